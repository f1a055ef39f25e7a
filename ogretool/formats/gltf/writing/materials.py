"""OGRE's passes as glTF materials: one image, with a lightmap and a glow."""

from dataclasses import dataclass

import numpy as np

from ogretool.formats.common.json_items import Json
from ogretool.formats.gltf.fields import json_number, json_numbers
from ogretool.formats.gltf.vocabulary import LIGHTMAP, UNLIT, to_linear
from ogretool.formats.gltf.writing.builder import Builder
from ogretool.formats.gltf.writing.textures import Textures, Use
from ogretool.model.material import ADD, BUILT_IN_MATERIALS, Material, Pass, TextureUnit
from ogretool.model.material.appearance import Appearance, appearance_of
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
        look = appearance_of(material)
        first = material.passes[0] if material.passes else Pass()
        surface = _surface(look, first)
        item: Json = {"name": name, "pbrMetallicRoughness": surface, **_coverage(look, first)}
        if any(look.emissive[:3]):
            item["emissiveFactor"] = json_numbers(np.clip(look.emissive[:3], 0, 1))
        glow = _glow(material, look) if look.lit or look.lightmap else None
        used = [
            self._attach(surface, "baseColorTexture", look.texture, _TEXTURE_USES.get(look.blending, "colour")),
            self._attach(item, "occlusionTexture", look.lightmap, "occlusion"),
            self._attach(item, "emissiveTexture", glow, "colour"),
        ]
        if "emissiveTexture" in item:
            item["emissiveFactor"] = [1, 1, 1]
        if look.lightmap and (lightmap := self._textures.reference(look.lightmap)):
            self._builder.extend(item, LIGHTMAP, {**lightmap, "intensity": 1})
        elif not look.lit:
            # Not beside a lightmap: a viewer that knows this extension would leave the occlusion out.
            self._builder.extend(item, UNLIT, {})
        self._note_losses(name, material, look, look.dropped_layers - bool(glow))
        return WrittenMaterial(self._builder.add("materials", item), max(used), look.vertex_colour, look.lit)

    def _attach(self, item: Json, key: str, unit: TextureUnit | None, use: Use) -> int:
        """Returns how many UV sets the texture needs."""
        if unit is None or unit.cubic or not 0 <= unit.uv_set < MAX_UV_SETS:
            return 0
        reference = self._textures.reference(unit, use)
        if reference is None:
            return 0
        item[key] = reference
        return unit.uv_set + 1

    def _note_losses(self, name: str, material: Material, look: Appearance, dropped_layers: int) -> None:
        units = [unit for each in material.passes for unit in each.units]
        sentences = {
            "glTF cannot layer images, so one is kept for {}": dropped_layers > 0,
            "glTF has only alpha blending, which stands in for that of {}": look.blending in _TEXTURE_USES,
            "glTF cannot move or animate the images of {}": any(map(_moves, units)),
            "glTF cannot hold the reflection or cube maps of {}": any(u.environment_map or u.cubic for u in units),
        }
        for sentence, applies in sentences.items():
            if applies:
                self._builder.losses.add(sentence, "material", name)


def _surface(look: Appearance, first: Pass) -> Json:
    colour = np.clip(look.colour, 0, 1) if look.lit else to_linear(look.colour)
    if look.blending in _TEXTURE_USES and look.texture is None:
        colour[3] *= colour[:3].max() if look.blending == "add" else 1 - colour[:3].min()
    surface: Json = {"baseColorFactor": json_numbers(colour), "metallicFactor": 0}
    if look.lit and any(first.specular[:3]) and first.shininess > 0:
        surface["roughnessFactor"] = json_number((2 / (first.shininess + 2)) ** 0.25)
    return surface


def _coverage(look: Appearance, first: Pass) -> Json:
    members: Json = {} if first.cull == "clockwise" else {"doubleSided": True}
    if look.blending != "opaque":
        members["alphaMode"] = "BLEND"
    elif look.alpha_cutoff is not None:
        # A fragment at the cutoff is kept, so a cutoff of zero would keep all.
        members |= {"alphaMode": "MASK", "alphaCutoff": json_number(max(look.alpha_cutoff, 1 / 255))}
    return members


def _glow(material: Material, look: Appearance) -> TextureUnit | None:
    """The first still image that a later pass adds to the surface."""
    added = (unit for each in material.passes[1:] if each.blend == ADD for unit in each.units if unit.images)
    still = (unit for unit in added if not (_moves(unit) or unit.environment_map or unit.is_lightmap))
    return next((unit for unit in still if unit is not look.texture), None)


def _moves(unit: TextureUnit) -> bool:
    return len(unit.images) > 1 or any(unit.scroll_speed) or bool(unit.turns_per_second or unit.waves)
