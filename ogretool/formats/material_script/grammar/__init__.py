"""What OGRE's scripts may hold, as data: each block's properties, their values, and the releases that know them.

The facts are those of OGRE's script translators, and `sweeps/scripts.py` holds them against the engine.
"""

from ogretool.formats.material_script.grammar.effects import COMPOSITOR, PARTICLE_SYSTEM
from ogretool.formats.material_script.grammar.materials import MATERIAL, SAMPLER
from ogretool.formats.material_script.grammar.overlays import ELEMENTS, FONT, OVERLAY
from ogretool.formats.material_script.grammar.programs import PROGRAMS, SHARED_PARAMETERS
from ogretool.formats.material_script.grammar.terms import Section

SCRIPT = Section(
    "script",
    blocks={
        "material": MATERIAL,
        "sampler": SAMPLER,
        "shared_params": SHARED_PARAMETERS,
        "particle_system": PARTICLE_SYSTEM,
        "compositor": COMPOSITOR,
        "overlay": OVERLAY,
        "font": FONT,
        **PROGRAMS,
        **ELEMENTS,
    },
    is_open=True,
)


def _all_sections() -> list[Section]:
    sections = [SCRIPT]
    for section in sections:  # the list grows meanwhile
        sections += [each for each in dict.fromkeys(section.blocks.values()) if each not in sections]
    return sections


BLOCK_KEYWORDS = frozenset(keyword for section in _all_sections() for keyword in section.blocks)
KEYWORDS = BLOCK_KEYWORDS.union(name for section in _all_sections() for name in section.properties)
"""Out of its place, such a word is a fault and not a plugin's."""
