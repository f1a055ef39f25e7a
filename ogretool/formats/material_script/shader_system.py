"""The `rtshader_system` blocks with which OGRE's shader generator draws normal maps and metal.

Its metal lighting reads a pass in its own way: `specular` holds roughness and metalness, colours are taken as the
screen shows them, and only a unit that is added late can glow.
"""

from collections.abc import Sequence
from dataclasses import replace

from ogretool.geometry.transform import BLACK, WHITE
from ogretool.model.material import KEEP, Combine, Pass, TextureUnit
from ogretool.model.material.derivation import SHINIEST, highlight_of, map_of, pbr_from_passes
from ogretool.model.material.pbr import Map, Pbr
from ogretool.model.material.srgb import linear_colour, shown_colour

_ADD_A_COLOUR = Combine("add", "src_manual", "src_current")
_TYPICAL_ROUGHNESS = 0.5


class Stages:
    """Gathers the lines of one technique's blocks into a PBR description.

    In one pass a later stage replaces an earlier one of its kind, such as an inherited one. The first pass wins.
    """

    def __init__(self) -> None:
        self._normal_map: Map | None = None
        self._normal_pass: Pass | None = None
        self._metal_pass: Pass | None = None
        self._metal_roughness_map: Map | None = None
        self._has_occlusion = False

    def apply(self, name: str, values: Sequence[str], owner: Pass, unit: TextureUnit | None) -> bool:
        """Take one line of a pass's block, or of its `unit`'s. Returns whether the model holds all of it."""
        match [name, *values]:
            case ["normal_map", space, *rest] if unit:
                owner.units = [each for each in owner.units if each is not unit]
                # The shader generator places a normal map by the plain coordinates.
                plain = TextureUnit(unit.images[:1], uv_set=unit.uv_set, mipmaps=unit.mipmaps)
                plain.address_mode, plain.address_modes = unit.address_mode, unit.address_modes
                plain.filtering = unit.filtering
                return self._take_normal_map(plain, space, owner) and not rest
            case ["lighting_stage", "normal_map", image, *rest]:
                plain = TextureUnit([image], uv_set=_uv_set(rest[1:]))
                return self._take_normal_map(plain, rest[0] if rest else "tangent_space", owner) and len(rest) < 3
            case ["lighting_stage", "metal_roughness", *rest] if (
                owner.lighting and (self._metal_pass or owner) is owner
            ):
                self._metal_pass, self._has_occlusion = owner, "occlusion" in rest[2:]
                sampling = [word for word in rest[2:] if word != "occlusion"]
                self._metal_roughness_map = map_of(TextureUnit(rest[1:2], uv_set=_uv_set(sampling[1:])))
                return not sampling
        return [name, *values] == ["texturing_stage", "late_add_blend"]

    def _take_normal_map(self, unit: TextureUnit, space: str, owner: Pass) -> bool:
        if self._normal_pass is owner:
            self._normal_map = None
        if space == "object_space" or self._normal_map:
            owner.units.append(replace(unit, colour=KEEP, alpha=KEEP))  # a layer that shows nothing
            return False
        self._normal_map, self._normal_pass = map_of(unit), owner
        return space == "tangent_space"  # the others have heights in their alpha

    def finish(self, passes: list[Pass]) -> Pbr | None:
        """None if there was no such line. A metal pass is left with the colours that a plain pass would need."""
        owner = self._metal_pass
        if owner is None:
            return replace(pbr_from_passes(passes), normal_map=self._normal_map) if self._normal_map else None
        both = self._metal_roughness_map
        roughness, metallic = (1.0, 1.0) if both else owner.specular[:2]
        owner.specular, owner.shininess = highlight_of(_TYPICAL_ROUGHNESS if both else roughness)
        for unit in owner.units:
            if unit.colour._replace(manual=()) == _ADD_A_COLOUR and len(unit.colour.manual) >= 3:
                red, green, blue = unit.colour.manual[:3]
                owner.emissive, owner.units = (red, green, blue, 1.0), [u for u in owner.units if u is not unit]
        pbr = pbr_from_passes(passes)
        return replace(
            pbr,
            base_colour=pbr.base_colour if owner.vertex_colour else linear_colour(pbr.base_colour),
            metallic=metallic,
            roughness=roughness,
            metal_roughness_map=both,
            normal_map=self._normal_map,
            occlusion_map=both if self._has_occlusion else pbr.occlusion_map,
        )


def _uv_set(words: Sequence[str]) -> int:
    return int(words[0]) if words and words[0] in "01234567" and len(words[0]) == 1 else 0


def metal_pass(owner: Pass, pbr: Pbr) -> Pass:
    """The first pass as metal lighting has to find it."""
    red, green, blue, _ = WHITE if owner.vertex_colour else shown_colour(pbr.base_colour)
    colour = (red, green, blue, owner.diffuse[3])
    result = replace(owner, ambient=colour, diffuse=colour, emissive=BLACK)
    if pbr.metal_roughness_map is None:
        # Without the shader generator this is a highlight of an odd colour, so it is as small as can be.
        result.specular, result.shininess = (pbr.roughness, pbr.metallic, 0.0, 1.0), SHINIEST
    else:
        result.specular, result.shininess = highlight_of(_TYPICAL_ROUGHNESS)
    if any(owner.emissive[:3]):
        result.units = [*owner.units, TextureUnit(colour=_ADD_A_COLOUR._replace(manual=owner.emissive[:3]), alpha=KEEP)]
    return result
