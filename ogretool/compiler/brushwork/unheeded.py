"""What a `.map` and its shaders ask of q3map2, and this compiler does not do."""

import re
from collections.abc import Iterable, Iterator

from ogretool.compiler.brushwork.shaders import SideShaders
from ogretool.core.findings import Report, counted, examples
from ogretool.model.level import LevelEntity, quake_number
from ogretool.model.level.classes import OF_THE_WORLD

NOT_FOLLOWED = "map/not-followed"
HINTS = "map/hint-unused"

LEFT_OUT = {
    "_decal": "decals are not projected, and are left out",
    "_skybox": "its room is not shown round the level, and the sky's shader shows instead",
}
LIGHTMAP_SCALE_KEYS = ("_lightmapscale", "lightmapscale", "_ls")

_KEYS = {
    "_lightmapscale lightmapscale _ls": "only worldspawn's counts, for the whole level",
    "_lightmapsamplesize _samplesize _ss": "--texel-size sets the size of all texels",
    "_castshadows _cs": "the world's own brushes and models always cast shadows",
    "_receiveshadows _rs": "every surface takes shadows",
    "_shadeangle _smoothnormals _sn _sa _smooth": "the sides of brushes are shaded flat",
    "_celshader": "no outlines are made",
    "_indexmap alphamap": "terrain is not blended, and keeps the shaders of its sides",
    "_clone _ins _instance": "no brushes are copied from another entity",
    "_floodlight _maxlight _minvertexlight _ambientcolor": "it does not change the light",
    "_fog _foghull _farplanedist fogclip distancecull": "no fog is added, and nothing is culled by distance",
    "_frame frame _skin skin": "a model has its first frame and its own shaders",
}
_EFFECT_OF_KEY = {key: effect for keys, effect in _KEYS.items() for key in keys.split()}
_MODEL_FLAGS = 2 | 4

# Those that are followed, and those that only tune how q3map2 goes about its own work.
_HEEDED = re.compile(
    r"""q3map_( surfacelight | light(rgb|image|subdivide) | skylight | sun(ext)? | texturesize | globaltexture
    | notjunc | nolightmap | lightmap(mergable|axis|filterradius|sampleoffset) | forcesunlight | nofast | forcemeta
    | novertexshadows | vertexshadows | splotchfix | backsplash )""",
    re.VERBOSE,
)
_HINTS = {"hint": "the tree is chosen from all opaque faces", "lightgrid": "the light grid fills the whole level"}


def report_entities(entities: Iterable[tuple[LevelEntity, int | None]], report: Report) -> None:
    """One finding for each class or key, at the line of the first entity that has it."""
    lines: dict[tuple[str, str], list[int]] = {}
    for entity, line in entities:
        for found in _unheeded(entity):
            lines.setdefault(found, []).append(line or 0)
    for (what, effect), found_at in lines.items():
        message = f"{counted(len(found_at), 'entity', 'entities')} with {what}: {effect}"
        report.add("warning", NOT_FOLLOWED, message, line=min(found_at) or None)


def _unheeded(entity: LevelEntity) -> Iterator[tuple[str, str]]:
    classname = entity.classname.lower()
    if classname in LEFT_OUT:
        yield f"the class {classname}", LEFT_OUT[classname]
    is_model = classname == "misc_model"
    if not (is_model or entity.is_world or classname.startswith("func_")):
        return
    has_own_model = not (is_model or entity.is_world or classname in OF_THE_WORLD)
    heeded = LIGHTMAP_SCALE_KEYS * entity.is_world + ("_cs", "_castshadows") * has_own_model
    for key in dict.fromkeys(key.lower() for key, _ in entity.pairs):
        if key in _EFFECT_OF_KEY and key not in heeded:
            yield f"the key {key}", _EFFECT_OF_KEY[key]
    if is_model and int(quake_number(entity.get("spawnflags"))) & ~_MODEL_FLAGS:
        yield "spawnflags other than 2 and 4", "a model is either solid or not, and always has lightmaps"


def report_shaders(lines: dict[int, list[int]], shaders: SideShaders, report: Report) -> None:
    """`lines` are those of the sides and patches that have each shader."""
    for number, found in lines.items():
        shader, sides, line = shaders.made[number], counted(len(found), "side"), min(found) or None
        asked = [word for word in shader.words if word.startswith("q3map_") or word in ("tesssize", "antiportal")]
        if unheeded := [word for word in asked if not _HEEDED.fullmatch(word)]:
            message = f"{sides} with this shader, which is compiled without its {examples(unheeded)}"
            report.add("warning", NOT_FOLLOWED, message, line=line, where=shader.name)
        for word, effect in _HINTS.items():
            if word in shader.words:
                report.add("note", HINTS, f"{sides} to no effect: {effect}", line=line, where=shader.name)
