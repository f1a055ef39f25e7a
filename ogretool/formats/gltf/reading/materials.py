"""glTF materials as PBR descriptions, with the passes that OGRE draws them by."""

from dataclasses import replace

from ogretool.formats.gltf.fields import read_extras
from ogretool.formats.gltf.reading.document import Document
from ogretool.formats.gltf.reading.textures import Textures
from ogretool.formats.gltf.vocabulary import (
    EMISSIVE_STRENGTH,
    LIGHTMAP,
    OURS,
    SPECULAR_GLOSSINESS,
    TRANSMISSION,
    UNLIT,
    Item,
)
from ogretool.geometry.transform import WHITE, ZERO, float32
from ogretool.model.material import Material
from ogretool.model.material.derivation import passes_from_pbr
from ogretool.model.material.pbr import Pbr

_DEFAULT_MATERIAL = "BaseWhite"


class Materials:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._generated = document.context.generated
        self._textures = Textures(document)
        self._names: dict[tuple[str, bool], str] = {}
        self._renamed: dict[str, str] = {}

    def item_of(self, primitive: Item) -> Item:
        return self._document.follow(primitive, "material", "materials") if "material" in primitive else Item({})

    def name_of(self, item: Item, *, coloured: bool) -> str:
        """The generated material. OGRE needs one of its own for vertices that are `coloured`."""
        if item.extension(OURS).flag("undefined") or not (item.pointer or coloured):
            item.dismiss(*item.members)  # it only stands in for a material that was not found
            return item.name(_DEFAULT_MATERIAL)
        key = (item.pointer, coloured)
        if key not in self._names:
            names = self._generated.names
            label = item.name() or f"material{item.pointer.rpartition('/')[2]}"
            name = self._names[key] = names.material(label.removeprefix(names.stem + "/"))
            pbr = replace(self._pbr(item), vertex_colour=coloured)
            self._generated.materials[name] = Material(name, passes_from_pbr(pbr), pbr=pbr, user_data=read_extras(item))
            self._renamed.setdefault(label, name)
        return self._names[key]

    def renamed(self, name: str) -> str | None:
        """What the material of this name in the file became, if a primitive has used it."""
        return self._renamed.get(name)

    def _pbr(self, item: Item) -> Pbr:
        map_of = self._textures.map_of
        older, lightmap = item.extension(SPECULAR_GLOSSINESS), item.extension(LIGHTMAP)
        normal, occlusion = item.child("normalTexture"), item.child("occlusionTexture")
        transmission = item.extension(TRANSMISSION)
        mode = item.choice("alphaMode", ("OPAQUE", "MASK", "BLEND"), "OPAQUE")
        if older:
            self._pass_over_fallback(item)
        if lightmap.members.get("intensity") == 1:
            lightmap.dismiss("intensity")
        return replace(
            self._older_surface(older) if older else self._surface(item.child("pbrMetallicRoughness")),
            emissive=item.numbers("emissiveFactor", ZERO),
            emissive_map=map_of(item.child("emissiveTexture")),
            emissive_strength=item.extension(EMISSIVE_STRENGTH).number("emissiveStrength", 1.0),
            normal_map=map_of(normal),
            normal_scale=normal.number("scale", 1.0),
            occlusion_map=map_of(occlusion),
            occlusion_strength=occlusion.number("strength", 1.0),
            transmission=transmission.number("transmissionFactor", 0.0),
            transmission_map=map_of(transmission.child("transmissionTexture")),
            blending="alpha" if mode == "BLEND" else "opaque",
            alpha_cutoff=item.number("alphaCutoff", 0.5) if mode == "MASK" else None,
            two_sided=item.flag("doubleSided"),
            lit=is_lit(item),
            lightmap=map_of(lightmap),
        )

    def _pass_over_fallback(self, item: Item) -> None:
        """It only stands in for viewers without the older extension. Its textures count among the unused."""
        members = item.child("pbrMetallicRoughness").members
        item.dismiss("pbrMetallicRoughness")
        if factors := {key: value for key, value in members.items() if not key.endswith("Texture")}:
            where = f"of material '{item.name()}'"
            self._document.context.report.pass_over("metal-roughness fallback", where, factors, matters=False)

    def _surface(self, item: Item) -> Pbr:
        return Pbr(
            base_colour=item.numbers("baseColorFactor", WHITE),
            base_colour_map=self._textures.map_of(item.child("baseColorTexture")),
            metallic=item.number("metallicFactor", 1.0),
            roughness=item.number("roughnessFactor", 1.0),
            metal_roughness_map=self._textures.map_of(item.child("metallicRoughnessTexture")),
        )

    def _older_surface(self, item: Item) -> Pbr:
        """Its gloss counts only without a map, which would mostly take it down."""
        is_even = "specularGlossinessTexture" not in item
        return Pbr(
            base_colour=item.numbers("diffuseFactor", WHITE),
            base_colour_map=self._textures.map_of(item.child("diffuseTexture")),
            roughness=float32(1 - item.number("glossinessFactor", 1.0)) if is_even else 1.0,
        )


def is_lit(material: Item) -> bool:
    extensions = material.child("extensions")
    return UNLIT not in extensions and LIGHTMAP not in extensions
