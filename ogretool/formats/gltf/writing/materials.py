"""Materials, from their PBR descriptions. One that has only passes keeps one image, with a lightmap and a glow."""

from collections.abc import Sequence
from dataclasses import dataclass

from ogretool.core.marks import IMAGE_KEY
from ogretool.formats.common.json_items import Json
from ogretool.formats.gltf.fields import json_number, write_extras
from ogretool.formats.gltf.vocabulary import EMISSIVE_STRENGTH, LIGHTMAP, TRANSMISSION, UNLIT
from ogretool.formats.gltf.writing.builder import Builder
from ogretool.formats.gltf.writing.textures import Textures, Use
from ogretool.model.material import BUILT_IN_MATERIALS, KEEP, Material
from ogretool.model.material.derivation import pbr_of
from ogretool.model.material.pbr import Map, Pbr
from ogretool.model.mesh import MAX_UV_SETS

_TEXTURE_USES: dict[str, Use] = {"add": "add", "modulate": "modulate"}


@dataclass(frozen=True, slots=True)
class WrittenMaterial:
    """A material's index, and what it asks of the vertices that it is drawn on."""

    index: int
    uv_sets: int = 0
    takes_colours: bool = True
    lit: bool = True


class Materials:
    def __init__(self, builder: Builder, textures: Textures) -> None:
        self._builder = builder
        self._textures = textures
        self._written: dict[str, WrittenMaterial] = {}

    def named(self, name: str) -> WrittenMaterial:
        if name not in self._written:
            assets = self._builder.context.assets
            material = assets.material(name) if assets else None
            self._written[name] = self._write(name, material) if material else self._write_stand_in(name)
        return self._written[name]

    def _write_stand_in(self, name: str) -> WrittenMaterial:
        """Plain white, as OGRE draws a material that no script defines."""
        if name and name not in BUILT_IN_MATERIALS:
            message = f"the material '{name}' was not found, so it is plain white; -r adds a place to look"
            self._builder.context.report.add("warning", "convert/missing-material", message)
        item = {"name": name, "pbrMetallicRoughness": {"metallicFactor": 0}}
        self._builder.keep(item, {"undefined": True})
        lit = name != "BaseWhiteNoLighting"
        if not lit:
            self._builder.extend(item, UNLIT, {})
        return WrittenMaterial(self._builder.add("materials", item), lit=lit)

    def _write(self, name: str, material: Material) -> WrittenMaterial:
        pbr = pbr_of(material)
        item: Json = {"name": name, "pbrMetallicRoughness": self._surface(pbr), **_coverage(pbr)}
        item |= self._texture("normalTexture", pbr.normal_map, scale=pbr.normal_scale)
        if pbr.occlusion_map:
            item |= self._texture("occlusionTexture", pbr.occlusion_map, strength=_share(pbr.occlusion_strength))
        else:
            item |= self._texture("occlusionTexture", pbr.lightmap, "occlusion")
        self._add_emission(item, pbr)
        if pbr.transmission or pbr.transmission_map:
            members = self._texture("transmissionTexture", pbr.transmission_map)
            self._builder.extend(item, TRANSMISSION, {"transmissionFactor": _share(pbr.transmission), **members})
        if lightmap := self._texture(LIGHTMAP, pbr.lightmap):
            self._builder.extend(item, LIGHTMAP, {**lightmap[LIGHTMAP], "intensity": 1})
        elif not pbr.lit:
            # Not beside a lightmap: a viewer that knows this extension would leave the occlusion out.
            self._builder.extend(item, UNLIT, {})
        if material.user_data:
            item["extras"] = write_extras(material.user_data)
        if material.user_data.get(IMAGE_KEY) == "":
            reference = item["pbrMetallicRoughness"].get("baseColorTexture")
            self._textures.sign(reference, item["extras"], is_clear="alphaMode" in item)
        self._note_losses(name, material, pbr)
        uv_sets = max((each.uv_set + 1 for each in pbr.maps if self._textures.has(each)), default=0)
        return WrittenMaterial(self._builder.add("materials", item), uv_sets, pbr.vertex_colour, pbr.lit)

    def _surface(self, pbr: Pbr) -> Json:
        surface: Json = {"baseColorFactor": _shares(pbr.base_colour), "metallicFactor": _share(pbr.metallic)}
        if pbr.roughness != 1:
            surface["roughnessFactor"] = _share(pbr.roughness)
        surface |= self._texture("baseColorTexture", pbr.base_colour_map, _TEXTURE_USES.get(pbr.blending, "colour"))
        return surface | self._texture("metallicRoughnessTexture", pbr.metal_roughness_map)

    def _add_emission(self, item: Json, pbr: Pbr) -> None:
        item |= self._texture("emissiveTexture", pbr.emissive_map)
        if pbr.emissive_map and "emissiveTexture" not in item:
            return  # without its image, all of the surface would glow
        if any(pbr.emissive):
            item["emissiveFactor"] = _shares(pbr.emissive)
        if pbr.emissive_strength != 1:
            strength = json_number(max(pbr.emissive_strength, 0))
            self._builder.extend(item, EMISSIVE_STRENGTH, {"emissiveStrength": strength})

    def _texture(self, key: str, source: Map | None, use: Use = "colour", **factors: float) -> Json:
        """The member that draws a map, or none if its image cannot be had."""
        reference = self._textures.reference(source, use) if source and source.uv_set < MAX_UV_SETS else None
        if reference is None:
            return {}
        return {key: reference | {name: json_number(value) for name, value in factors.items() if value != 1}}

    def _note_losses(self, name: str, material: Material, pbr: Pbr) -> None:
        units = [unit for each in material.passes for unit in each.units]
        kept = {each.image for each in pbr.maps}
        layers = [unit for unit in units if unit.images and not unit.cubic and unit.colour != KEEP]
        sentences = {
            "glTF cannot layer images, so one is kept for {}": len(layers) > len(pbr.maps)
            or any(unit.images[0] not in kept for unit in units if unit.images and not unit.cubic),
            "glTF has only alpha blending, which stands in for that of {}": pbr.blending in _TEXTURE_USES,
            "glTF cannot move or animate the images of {}": any(unit.moves for unit in units),
            "glTF cannot hold the reflection or cube maps of {}": any(u.environment_map or u.cubic for u in units),
            "a mesh has too few UV sets for a map of {}": any(each.uv_set >= MAX_UV_SETS for each in pbr.maps),
        }
        for sentence, applies in sentences.items():
            if applies:
                self._builder.losses.add(sentence, "material", name)


def _coverage(pbr: Pbr) -> Json:
    members: Json = {"doubleSided": True} if pbr.two_sided else {}
    if pbr.blending != "opaque":
        members["alphaMode"] = "BLEND"
    elif pbr.alpha_cutoff is not None:
        members |= {"alphaMode": "MASK", "alphaCutoff": json_number(max(pbr.alpha_cutoff, 0))}
    return members


def _share(value: float) -> float:
    return json_number(min(max(value, 0), 1))


def _shares(values: Sequence[float]) -> list[float]:
    return [_share(value) for value in values]
