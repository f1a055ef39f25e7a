"""Our compiler's brushes have flags and no shader. In a `.map`, only a shader can say that one is water, ice or sky."""

from dataclasses import replace

from ogretool.core.names import NameMaker, encode_name
from ogretool.geometry.arrays import Array, dot
from ogretool.model.level import Level
from ogretool.model.level.records import Contents, Surface
from ogretool.model.level.substances import CONTENTS_BY_NAME, SURFACE_BY_NAME
from ogretool.model.material.quake_shader import Shader
from ogretool.resources.bundle import Bundle

_LONGEST_STEM = 30


def with_named_shaders(bundle: Bundle[Level]) -> Level:
    """The script of the new shaders goes among the bundle's generated files. Plain solid brushes need none."""
    level = bundle.root
    shaders, sides = level.shaders.copy(), level.brush_sides
    made: list[Shader] = []
    stem = NameMaker("").file(bundle.generated.names.stem, "")[1:_LONGEST_STEM].lower()
    for number in (number for number, name in enumerate(level.shader_names) if name == "noshader"):
        _, surface, contents = shaders[number].tolist()
        words = [word for word, flag in CONTENTS_BY_NAME.items() if contents & flag and flag != Contents.SOLID]
        words += [word for word, flag in SURFACE_BY_NAME.items() if surface & flag]
        if surface & Surface.SKY:
            sides = _with_sky_inside(level, sides, number)
        elif words and surface & Surface.NODRAW:
            name = f"textures/{stem}/brush{len(made)}_{words[0]}"
            passable = [] if contents & Contents.SOLID else ["nonsolid", "trans"]
            made.append(Shader(name, [], ["nodraw", *words, *passable]))
            shaders["name"][number] = encode_name(name)
    if made:
        from ogretool.formats.quake_shader import write_shaders

        bundle.generated.files[f"scripts/{stem}_brushes.shader"] = write_shaders(made)
    return replace(level, shaders=shaders, brush_sides=sides)


def _with_sky_inside(level: Level, sides: Array, walls: int) -> Array:
    """The sides of the shader `walls` that face the level get the shader of the sky's faces."""
    drawn = level.faces["shader"]
    skies = drawn[level.shaders["surface_flags"][drawn] & int(Surface.SKY) != 0]
    sides, world = sides.copy(), level.models[0]
    planes = level.planes[sides["plane"]]
    faces_in = dot(planes["normal"], (world["min"] + world["max"]) / 2) > planes["distance"]
    sides["shader"][(sides["shader"] == walls) & faces_in] = skies[0] if len(skies) else walls
    return sides
