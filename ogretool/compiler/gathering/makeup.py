"""What a material is made of, by its user data or by the game's shader that it is named after."""

import re
from typing import Any, NamedTuple

from ogretool.compiler.roles import COMPILER_KEYS, Role, unusable_flags
from ogretool.core.losses import Losses
from ogretool.model.level.records import Surface
from ogretool.model.level.substances import COMMON_SHADERS, Substance
from ogretool.resources.bundle import Bundle

_LONGEST_NAME = 63
# A conversion may have put a prefix before the name, and Blender numbers its copies.
_GAME_NAME = re.compile(r"(?:.*?/)??(?:textures/|(?=common/))([!-~]+?)(?:\.\d{3})?", re.IGNORECASE)


class Makeup(NamedTuple):
    role: Role
    is_drawn: bool


PLAIN = Makeup(Role(), is_drawn=True)


def name_in_game(bundle: Bundle[Any], material: str) -> str | None:
    """The shader or texture that a material is named after. One with images of its own is not a mere texture."""
    match = _GAME_NAME.fullmatch(material)
    name = f"textures/{match[1]}" if match else material
    if not (match or name.lower().startswith("models/")) or len(name) > _LONGEST_NAME:
        return None
    game, defined = bundle.resources.game, bundle.material(material)
    is_texture = not (defined and defined.images) and game.image(name)
    return name if game.shader(name) or name.lower() in COMMON_SHADERS or is_texture else None


class Makeups:
    def __init__(self, bundle: Bundle[Any]) -> None:
        self._bundle = bundle
        self._known: dict[str, Makeup] = {}

    def of(self, material: str) -> Makeup:
        if material not in self._known:
            self._known[material] = self._find(material)
        return self._known[material]

    def _find(self, material: str) -> Makeup:
        role = Role()
        if name := name_in_game(self._bundle, material):
            shader = self._bundle.resources.game.shader(name)
            contents, surface = Substance.of(
                shader.surface_parameters if shader else COMMON_SHADERS.get(name.lower(), "").split()
            )
            role = Role(stated_contents=contents, surface=surface)
        defined, report = self._bundle.material(material), self._bundle.report
        data, losses = defined.user_data if defined else {}, Losses()
        for message in unusable_flags(data):
            report.add("warning", "convert/unusable-value", message, where=f"material '{material}'")
        for key in (key for key in data if key.lower() not in COMPILER_KEYS):
            losses.add(f"a level has no use for {{}} of the material '{material}'", "value", key)
        losses.report_to(report)
        return Makeup(role.with_flags(data), not role.surface & Surface.NODRAW)
