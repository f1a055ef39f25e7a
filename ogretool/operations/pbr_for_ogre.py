"""Fits generated PBR materials to what a script can say, and gives their meshes what those maps need.

OGRE has no factor beside a map, so factors go into the images. It places normal and metal-roughness maps by plain
coordinates, so their transforms go into the vertices.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from ogretool.core.findings import LOSS
from ogretool.core.losses import Losses
from ogretool.core.releases import RELEASES, Release, ReleaseName
from ogretool.formats.channel_maps import BLUE, GREEN, RED, Channel, packed, with_scaled_normals
from ogretool.model.material import KEEP, OCCLUSION_UNIT, Material
from ogretool.model.material.derivation import passes_from_pbr, unit_of
from ogretool.model.material.pbr import Map, Pbr
from ogretool.model.material.uv_transform import UvTransform
from ogretool.model.mesh import Mesh, Semantic, VertexElement
from ogretool.model.mesh.posing import with_vertices
from ogretool.operations.normal_mapping import material_uses, meshes_in_memory, with_meshes, with_needed_tangents
from ogretool.resources.bundle import Bundle

_ALL_OF = Channel()


def fit_pbr_to_ogre(bundle: Bundle[Any], ogre: ReleaseName) -> Bundle[Any]:
    before = bundle.generated
    generated = replace(before, materials=dict(before.materials), files=dict(before.files))
    bundle = replace(bundle, generated=generated)
    release = RELEASES[ogre]
    if release.has_pbr_stages:
        bundle = _with_transforms_in_vertices(bundle)
    fitter = _Fitter(bundle, release)
    for name, material in generated.materials.items():
        if material.pbr:
            generated.materials[name] = fitter.fitted(material, material.pbr)
    fitter.report()
    old, new = ({image for each in made.materials.values() for image in each.images} for made in (before, generated))
    for image in old - new:
        generated.files.pop(image, None)
    return with_needed_tangents(bundle)


class _Fitter:
    def __init__(self, bundle: Bundle[Any], release: Release) -> None:
        self._bundle = bundle
        self._release = release
        self._losses, self._trifles = Losses(), Losses()
        self._made: dict[tuple[object, ...], str] = {}

    def report(self) -> None:
        self._losses.report_to(self._bundle.report)
        for message in self._trifles:
            self._bundle.report.add("note", LOSS, message)

    def fitted(self, material: Material, pbr: Pbr) -> Material:
        """With only what its script is to say."""
        pbr = self._without_unusable(pbr, material.name)
        occlusion, both = pbr.occlusion_map, pbr.metal_roughness_map
        shares_image = self._release.reads_packed_occlusion and bool(occlusion and both and occlusion.lies_as(both))
        if both:
            both = self._metal_roughness(pbr, both, occlusion if shares_image else None)
        passes = material.passes
        if occlusion and not shares_image:
            grey = self._changed(occlusion, "occlusion", [self._occlusion(pbr, occlusion)])
            unit = replace(unit_of(grey), name=OCCLUSION_UNIT, alpha=KEEP)
            passes = [replace(passes[0], units=[*passes[0].units, unit]), *passes[1:]]
        pbr = replace(
            pbr,
            normal_map=pbr.normal_map and self._normals(pbr.normal_map, pbr.normal_scale),
            metal_roughness_map=both,
            occlusion_map=both if shares_image else None,
            emissive_map=pbr.emissive_map if any(pbr.emission) else None,
            transmission_map=None,
        )
        return replace(material, passes=passes, pbr=pbr)

    def _without_unusable(self, pbr: Pbr, name: str) -> Pbr:
        def lose(sentence: str, **changes: Any) -> Pbr:
            self._losses.add(sentence, "material", name)
            return replace(pbr, **changes)

        if pbr.transmission > 0:
            lose("OGRE has no transmission, so alpha blending stands in for that of {}")
        if pbr.lightmap and pbr.occlusion_map and pbr.lightmap.lies_as(pbr.occlusion_map):
            pbr = replace(pbr, occlusion_map=None)  # the lightmap has those shadows
        if not pbr.lit and (pbr.normal_map or pbr.metal_roughness_map or pbr.occlusion_map):
            self._trifles.add("the maps that only light would show are left out of {}", "unlit material", name)
            pbr = replace(pbr, normal_map=None, metal_roughness_map=None, occlusion_map=None)
        if not self._release.has_pbr_stages and (pbr.normal_map or pbr.needs_metal_lighting):
            sentence = f"a script for {self._release} leaves out the normal map, metalness and roughness map of {{}}"
            pbr = lose(sentence, normal_map=None, metal_roughness_map=None, metallic=0.0)
        if pbr.normal_map and pbr.normal_map.is_transformed:
            pbr = lose("OGRE cannot move or scale a normal map, so that of {} is left out", normal_map=None)
        if both := pbr.metal_roughness_map:
            if both.is_transformed or both.uv_set:
                sentence = "OGRE cannot place the metal-roughness map of {}, which is left out"
                pbr = lose(sentence, metal_roughness_map=None, metallic=0.0)
            elif both.address_modes != ("wrap", "wrap") or both.filtering[1] == "point":
                lose("OGRE repeats and smooths the metal-roughness map of {}")
            elif both.filtering[0] == "point" or both.filtering[2] == "none":
                self._trifles.add("OGRE shrinks the metal-roughness map of {} in its own way", "material", name)
        if pbr.lit and pbr.metallic and not pbr.needs_metal_lighting:
            self._trifles.add("wholly rough metal is written as a matte colour in {}", "material", name)
        return pbr

    def _metal_roughness(self, pbr: Pbr, both: Map, occlusion: Map | None) -> Map:
        is_ready = occlusion is None or (occlusion.image == both.image and pbr.occlusion_strength == 1)
        if is_ready and pbr.roughness == pbr.metallic == 1:
            return both
        data = self._bundle.file(both.image)
        red = self._occlusion(pbr, occlusion) if occlusion else _ALL_OF
        channels = [red, Channel(data, GREEN, pbr.roughness), Channel(data, BLUE, pbr.metallic)]
        return self._changed(both, "packed", channels)

    def _occlusion(self, pbr: Pbr, occlusion: Map) -> Channel:
        return Channel(self._bundle.file(occlusion.image), RED, pbr.occlusion_strength, 1 - pbr.occlusion_strength)

    def _changed(self, source: Map, purpose: str, channels: list[Channel]) -> Map:
        return self._remade(source, purpose, tuple(channels), lambda _: packed(channels))

    def _normals(self, source: Map, scale: float) -> Map:
        if scale == 1:
            return source
        return self._remade(source, "scaled", scale, lambda data: with_scaled_normals(data, scale))

    def _remade(self, source: Map, purpose: str, recipe: object, make: Callable[[bytes], bytes | None]) -> Map:
        """The map with a new image. A missing or damaged one stays as it is."""
        key, generated = (source.image, recipe), self._bundle.generated
        if key not in self._made:
            self._made[key] = source.image
            if (data := self._bundle.file(source.image)) is None:
                return source
            if (made := make(data)) is None:
                self._losses.add("a factor is left out that belongs in {}", "damaged image", source.image)
                return source
            label = PurePosixPath(source.image).stem.removeprefix(generated.names.stem + "_")
            self._made[key] = generated.names.file(f"{label.removesuffix('_' + purpose)}_{purpose}", ".png")
            generated.files[self._made[key]] = made
        return replace(source, image=self._made[key])


def _with_transforms_in_vertices(bundle: Bundle[Any]) -> Bundle[Any]:
    """For each material whose maps all lie alike, and that has its vertices to itself."""
    materials = bundle.generated.materials
    placed = {name: first for name, each in materials.items() if each.pbr and (first := _shared_placement(each.pbr))}
    if not placed:
        return bundle
    uses = material_uses(bundle)
    for names in uses.values():
        for name in names if len(names) > 1 else ():
            placed.pop(name, None)
    meshes = meshes_in_memory(bundle)
    for (key, owner), names in uses.items():
        if source := placed.get(min(names)):
            meshes[key] = _with_placed_uvs(meshes[key], owner, source)
    for name, source in placed.items():
        if pbr := materials[name].pbr:
            plain = {
                field: replace(each, scale=(1.0, 1.0), radians=0.0, offset=(0.0, 0.0))
                for field, each in pbr.named_maps.items()
                if each.uv_set == source.uv_set
            }
            pbr = replace(pbr, **plain)  # type: ignore[arg-type]
            materials[name] = Material(name, passes_from_pbr(pbr), pbr=pbr)
    return with_meshes(bundle, meshes)


def _shared_placement(pbr: Pbr) -> Map | None:
    """The normal or metal-roughness map, if it has a transform that all maps of its UV set share."""
    first = pbr.normal_map or pbr.metal_roughness_map
    if first is None or not first.is_transformed:
        return None
    return first if len({each.transform for each in pbr.maps if each.uv_set == first.uv_set}) == 1 else None


def _with_placed_uvs(mesh: Mesh, owner: int | None, source: Map) -> Mesh:
    vertex_sets = mesh.vertex_sets()
    vertices = vertex_sets[owner]
    if old := vertices.element(Semantic.UV, source.uv_set):
        transform = UvTransform(*source.transform)
        uvs = old.columns(2) @ np.array(transform.axes) + transform.offset
        new = replace(VertexElement.of_floats(Semantic.UV, uvs, old.index), source=old.source, offset=old.offset)
        vertex_sets[owner] = replace(vertices, elements=[new if each is old else each for each in vertices.elements])
    return with_vertices(mesh, vertex_sets)
