"""A material boiled down to what a one-layer format can hold: glTF, MTL, or a compiled level's surface."""

from dataclasses import dataclass

from ogretool.geometry.transform import BLACK, WHITE, Colour
from ogretool.model.material import ADD, ALPHA_BLEND, KEEP, MODULATE, OPAQUE, Blend, Material, Pass, TextureUnit
from ogretool.model.material.pbr import Blending

_BLENDINGS: dict[Blend, Blending] = {
    OPAQUE: "opaque",
    ADD: "add",
    ("src_alpha", "one"): "add",
    ("src_colour", "one"): "add",
    ("one", "one_minus_src_colour"): "add",
    MODULATE: "modulate",
    ("zero", "src_colour"): "modulate",
    ("dest_colour", "src_colour"): "modulate",
    ALPHA_BLEND: "alpha",
}


@dataclass(frozen=True, slots=True)
class Appearance:
    texture: TextureUnit | None = None
    lightmap: TextureUnit | None = None
    colour: Colour = WHITE
    emissive: Colour = BLACK
    lit: bool = True
    vertex_colour: bool = False
    blending: Blending = "opaque"
    alpha_cutoff: float | None = None
    two_sided: bool = False
    dropped_layers: int = 0
    """How many more images the material draws."""


def appearance_of(material: Material | None) -> Appearance:
    """An absent material looks as OGRE draws it: lit and white."""
    if material is None or not material.passes:
        return Appearance()
    first = material.passes[0]
    layers = [(owner, unit) for owner in material.passes for unit in owner.units if unit.images]
    lightmap = next((unit for _, unit in layers if unit.is_lightmap), None)
    pictures = [(owner, unit) for owner, unit in layers if not unit.is_lightmap]
    coloured = [(owner, unit) for owner, unit in pictures if unit.colour != KEEP and not unit.is_occlusion]
    owner, texture = min(coloured, key=_effect_rank) if coloured else (first, None)
    # A later pass may take the image again, only for its alpha.
    others = [
        unit
        for _, unit in pictures
        if unit is not texture and not (texture and unit.colour == KEEP and unit.images == texture.images)
    ]
    maps = material.pbr.maps if material.pbr else []
    beside = {each.image for each in maps} - {unit.images[0] for _, unit in layers}
    return Appearance(
        texture=texture,
        lightmap=lightmap,
        colour=owner.diffuse if owner.lighting else tint_of(owner),
        emissive=owner.emissive if owner.lighting else BLACK,
        lit=owner.lighting,
        vertex_colour=any(_takes_vertex_colour(each) for each in (first, owner)),
        blending=_BLENDINGS.get(first.blend, "alpha"),
        alpha_cutoff=first.alpha_test[1] / 255 if first.alpha_test else None,
        two_sided=first.cull == "none",
        dropped_layers=len(others) + len(beside),
    )


def _effect_rank(layer: tuple[Pass, TextureUnit]) -> tuple[bool, bool, bool]:
    """Reflections, glows and moving layers are effects; the surface itself is the first layer that is none."""
    owner, unit = layer
    is_added = _BLENDINGS.get(owner.blend) == "add" or unit.colour.operation == "add"
    moves = any(unit.scroll_speed) or bool(unit.turns_per_second or unit.waves)
    return unit.environment_map is not None, is_added, moves


def tint_of(owner: Pass) -> Colour:
    """The colour that a unit of the pass gives by hand."""
    for unit in owner.units:
        if len(unit.colour.manual) >= 3:
            red, green, blue = unit.colour.manual[:3]
            return (red, green, blue, unit.alpha.manual[0] if unit.alpha.manual else 1.0)
    return WHITE


def _takes_vertex_colour(owner: Pass) -> bool:
    if owner.lighting:
        return owner.vertex_colour
    if not owner.units:
        return True
    combine = owner.units[0].colour
    return combine.operation != "source1" and combine.second in ("src_current", "src_diffuse")
