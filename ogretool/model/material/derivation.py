"""Passes from a PBR description, and the other way round, for a material that came with only one of them."""

from dataclasses import replace

from ogretool.geometry.transform import BLACK, WHITE, Colour, Vector, float32
from ogretool.model.material import ADD, ALPHA_BLEND, KEEP, OPAQUE, REPLACE, Combine, Material, Pass, TextureUnit
from ogretool.model.material.appearance import Appearance, appearance_of, tint_of
from ogretool.model.material.pbr import Map, Pbr
from ogretool.model.material.srgb import linear_colour, shown_colour
from ogretool.model.material.uv_transform import UvTransform

SHINIEST = 128.0
"""The most that OpenGL takes."""

_ADD_BY_ALPHA = ("src_alpha", "one")
_CLEAREST = 0.8  # glass that let all light through could not be seen at all


def pbr_of(material: Material) -> Pbr:
    return material.pbr or pbr_from_passes(material.passes)


def passes_from_pbr(pbr: Pbr) -> list[Pass]:
    """The surface, and a pass that adds its glow if an image gives that. The other maps have no place in a pass."""
    colour: Colour = (*pbr.base_colour[:3], _opacity(pbr))
    surface = Pass(_units(pbr.base_colour_map), cull="none" if pbr.two_sided else "clockwise")
    if pbr.alpha_cutoff is not None:
        surface.alpha_test = ("greater_equal", round(min(max(pbr.alpha_cutoff, 0), 1) * 255))
    elif pbr.blending != "opaque" or pbr.transmission > 0:
        surface.blend, surface.depth_write = ALPHA_BLEND, False
    if pbr.lit:
        surface.ambient = surface.diffuse = colour
        surface.specular, surface.shininess = highlight_of(pbr.roughness)
        surface.emissive = BLACK if pbr.emissive_map else _emission(pbr)
        surface.vertex_colour = pbr.vertex_colour
        surface.units += _tint(colour) if pbr.vertex_colour else []  # the vertices take the place of the pass's colour
    else:
        surface.lighting = False
        if surface.units and not pbr.vertex_colour:
            surface.units[0].colour = surface.units[0].alpha = REPLACE
        surface.units += _units(pbr.lightmap) + _tint(shown_colour(colour))
    return [surface, _glow_pass(pbr, surface)] if pbr.emissive_map and any(pbr.emission) else [surface]


def highlight_of(roughness: float) -> tuple[Colour, float]:
    """A specular colour and a shininess."""
    if roughness >= 1:
        return BLACK, 0.0
    gleam = float32((1 - max(roughness, 0)) / 2)
    return (gleam, gleam, gleam, 1.0), float32(min(2 / max(roughness, 0.1) ** 4 - 2, SHINIEST))


def unit_of(source: Map) -> TextureUnit:
    across, down = source.address_modes
    shrinking, enlarging, between = (word or "linear" for word in source.filtering)
    unit = TextureUnit(
        [source.image],
        uv_set=source.uv_set,
        address_mode=down if across == "clamp" else across,
        address_modes=None if across == down else (across, down),
        mipmaps=between != "none",
        filtering=(shrinking, enlarging, between) if "point" in (shrinking, enlarging) else None,
    )
    if source.is_transformed:
        UvTransform(*source.transform).set_on(unit)
    return unit


def _opacity(pbr: Pbr) -> float:
    alpha = pbr.base_colour[3]
    if pbr.transmission <= 0 or pbr.alpha_cutoff is not None:
        return alpha
    return float32(alpha * (1 - _CLEAREST * min(pbr.transmission, 1)))


def _emission(pbr: Pbr) -> Colour:
    red, green, blue = map(float32, pbr.emission)
    return red, green, blue, 1.0


def _units(source: Map | None) -> list[TextureUnit]:
    return [unit_of(source)] if source else []


def _tint(colour: Colour) -> list[TextureUnit]:
    """A unit that multiplies by a colour, for passes whose own colour is not used."""
    if colour == WHITE:
        return []
    rgb, alpha = (Combine("modulate", "src_manual", "src_current", part) for part in (colour[:3], colour[3:]))
    return [TextureUnit(colour=rgb, alpha=alpha)]


def _glow_pass(pbr: Pbr, surface: Pass) -> Pass:
    """It takes the surface's alpha, so that it is cut out and fades where the surface does."""
    glow = Pass(_units(pbr.emissive_map), False, blend=ADD, cull=surface.cull, depth_write=False)
    glow.units[0].colour = REPLACE
    alpha = 1.0
    if surface.alpha_test or pbr.blending != "opaque":
        alpha, glow.units[0].alpha = pbr.base_colour[3], KEEP
        glow.units += [replace(unit, colour=KEEP) for unit in _units(pbr.base_colour_map)]
        glow.alpha_test, glow.blend = surface.alpha_test, ADD if surface.alpha_test else _ADD_BY_ALPHA
    glow.units += _tint(shown_colour((*pbr.emission, alpha)))
    return glow


def pbr_from_passes(passes: list[Pass]) -> Pbr:
    """One image with its glow, occlusion and lightmap. Further layers and all movement are left out."""
    first = passes[0] if passes else Pass()
    look = appearance_of(Material("", passes))
    glow_pass, glow = _glow(passes, look)
    if glow is not None and glow is look.texture:
        look = appearance_of(Material("", [replace(first, units=[])]))
    colour = look.colour if look.lit else linear_colour(look.colour)
    if look.lit and first.vertex_colour:
        colour = tint_of(first) if colour == WHITE else colour
    emission = look.emissive
    if glow is not None:
        emission = WHITE if glow_pass is first else linear_colour(tint_of(glow_pass))
    # A fragment at the cutoff is kept, so a cutoff of zero would keep all.
    cutoff = None if look.alpha_cutoff is None or look.blending != "opaque" else max(look.alpha_cutoff, 1 / 255)
    pbr = Pbr(
        base_colour=_stand_in_colour(colour, look),
        base_colour_map=map_of(look.texture),
        vertex_colour=look.vertex_colour,
        roughness=_roughness(first) if look.lit else 1.0,
        occlusion_map=map_of(next((unit for unit in first.units if unit.is_occlusion), None)),
        emissive_map=map_of(glow),
        blending=look.blending,
        alpha_cutoff=cutoff,
        two_sided=first.cull != "clockwise",
        lit=look.lit,
        lightmap=map_of(look.lightmap),
    )
    return with_emission(pbr, emission[:3])


def with_emission(pbr: Pbr, emission: Vector) -> Pbr:
    """What is brighter than 1 goes into the strength."""
    strength = max(1.0, *emission)
    red, green, blue = (float32(max(channel, 0) / strength) for channel in emission)
    return replace(pbr, emissive=(red, green, blue), emissive_strength=strength)


def map_of(unit: TextureUnit | None) -> Map | None:
    if unit is None or unit.cubic or not unit.images:
        return None
    shrinking, enlarging, between = (
        word.replace("anisotropic", "linear") for word in unit.filtering or ("linear", "linear", "linear")
    )
    filtering = (shrinking, enlarging, between if unit.mipmaps else "none")
    modes = unit.address_modes or (unit.address_mode, unit.address_mode)
    return Map(unit.images[0], unit.uv_set, modes, filtering, *UvTransform.of(unit))


def _glow(passes: list[Pass], look: Appearance) -> tuple[Pass, TextureUnit | None]:
    """The first still image that is added to the surface, by a unit of the first pass or by a later pass."""
    for owner in passes:
        is_first = owner is passes[0]
        for unit in owner.units:
            is_added = unit.colour.operation == "add" if is_first else owner.blend in (ADD, _ADD_BY_ALPHA)
            if not (is_added and unit.images) or unit.moves or unit.environment_map or unit.is_lightmap:
                continue
            if unit is not look.texture and (look.lit or look.lightmap):
                return owner, unit
            if passes[0].lighting and passes[0].blend in (OPAQUE, ALPHA_BLEND) and (is_first or not owner.lighting):
                return owner, unit  # the only image, on a lit surface of plain colour
    return Pass(), None


def _stand_in_colour(colour: Colour, look: Appearance) -> Colour:
    """A plain colour that is added or multiplied gets the alpha that looks most alike."""
    red, green, blue, alpha = (min(max(channel, 0.0), 1.0) for channel in colour)
    if look.texture is None and look.blending in ("add", "modulate"):
        alpha *= max(red, green, blue) if look.blending == "add" else 1 - min(red, green, blue)
    return red, green, blue, alpha


def _roughness(owner: Pass) -> float:
    if not (any(owner.specular[:3]) and owner.shininess > 0):
        return 1.0
    # Shininess stops at its limit, and so only the colour of one of our highlights tells smoother surfaces apart.
    smooth = float32(round(1 - 2 * owner.specular[0], 6))
    if smooth > 0 and highlight_of(smooth) == (owner.specular, owner.shininess):
        return smooth
    return float32((2 / (owner.shininess + 2)) ** 0.25)
