"""A scene with its light baked into a lightmap: the same nodes, with new meshes and materials for what stands still."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ogretool.compiler.draft import Draft
from ogretool.compiler.entities.keys import KeyChanges
from ogretool.compiler.entities.nodes import add_entities, add_world_keys
from ogretool.compiler.gathering.artwork import Artwork
from ogretool.compiler.gathering.finishes import MOST_GAIN, Finish, Finishes
from ogretool.compiler.gathering.geometry import Geometry, gather
from ogretool.compiler.gathering.optics import is_glass, through_glass
from ogretool.compiler.light.lighting import Lighting
from ogretool.compiler.light.lightmaps import Lightmaps
from ogretool.compiler.light.modes import LightOptions
from ogretool.converters.route import Step
from ogretool.core.errors import AssetError, JobError
from ogretool.core.findings import Report, counted, examples
from ogretool.core.losses import Losses
from ogretool.formats.images import write_image
from ogretool.geometry.arrays import Array, area_normals, level_to_scene_axes, rotation_matrix, unit_vectors
from ogretool.geometry.groups import first_rows, label_rows, rows_by_label
from ogretool.geometry.rays import NOT_AVAILABLE, rays_available
from ogretool.geometry.transform import Transform, Vector
from ogretool.model.level.records import LIGHTMAP_SIZE
from ogretool.model.material import LIGHTMAP_UV_SET, MODULATE, Combine, Material
from ogretool.model.material.derivation import passes_from_pbr
from ogretool.model.material.pbr import Map, Pbr
from ogretool.model.material.srgb import linear, shown_colour
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from ogretool.model.scene import Entity, Light, Node, Scene, SkyDome
from ogretool.operations import scale
from ogretool.operations.every_mesh import mesh_names
from ogretool.operations.flatten import Instance, instances, parts_of
from ogretool.resources.bundle import Bundle

# What a level could not hold is no loss here, so only these of the compiler's findings are passed on.
_FINDINGS_OF_THE_BAKE = {
    f"convert/{name}" for name in ("missing-image", "missing-material", "dark-level", "light-fixture", "degenerate")
}
_USUAL_TEXELS = 150_000
_TEXEL_SIZES = (4, 32)
"""The baker's tolerances suit a level's units. A scene whose texels are far from these is baked at another scale."""


class _Baked(NamedTuple):
    lit: Lightmaps
    """In the scene's own units."""
    finishes: list[Finish]
    rows: dict[int, Array]
    """The triangles of each instance, by its number."""


def scene_baker(*, chooses_texel_size: bool, is_gltf: bool) -> Step:
    """A scene may be in any unit, so no one texel size suits all. glTF cannot draw an image brighter than it is."""

    def step(
        bundle: Bundle[Scene],
        *,
        light: str,
        texel_size: float,
        sky: Vector | None,
        bounces: int | None,
        light_quality: str,
    ) -> Bundle[Scene]:
        options = LightOptions(light, texel_size, sky, bounces, light_quality)
        return _lit_scene(bundle, options, chooses_texel_size, is_gltf)

    return step


def _lit_scene(bundle: Bundle[Scene], options: LightOptions, chooses_texel_size: bool, is_gltf: bool) -> Bundle[Scene]:
    if not rays_available():
        raise JobError(NOT_AVAILABLE)
    made = bundle.generated
    made = replace(made, meshes=dict(made.meshes), materials=dict(made.materials), files=dict(made.files))
    bundle = replace(bundle, root=bundle.root.copy(), generated=made)
    meshes_before = set(mesh_names(bundle))
    still = _standing_still(bundle)
    area = sum(
        np.linalg.norm(area_normals(np.nan_to_num(part.positions[part.triangles])), axis=1).sum() / 2
        for part in parts_of(still)
        if part.triangles.shape[1] == 3
    )
    if not 0 < area < math.inf:
        raise AssetError("there is nothing to bake light on: no triangle stands still")
    if chooses_texel_size:
        options = options._replace(texel_size=float(f"{math.sqrt(area / _USUAL_TEXELS):.2g}"))
    baked = _bake(bundle, still, options, 1 if is_gltf else MOST_GAIN)

    atlas, uvs = _atlas(bundle, baked.lit)
    losses = Losses()
    numbers = np.unique(baked.lit.triangles["finish"]).tolist()
    materials = {number: _add_material(bundle, baked.finishes[number], atlas, losses) for number in numbers}
    for number, rows in baked.rows.items():
        _replace_mesh(bundle, still[number], baked.lit.triangles[rows], uvs[rows], baked.finishes, materials, losses)
    losses.report_to(bundle.report)
    _forget_unused(bundle, meshes_before, {finish.material for finish in baked.finishes})
    if options.sky and any(options.sky) and not is_gltf:
        _show_sky(bundle, options.sky)
    bundle.report.figures["texel size"] = options.texel_size
    return bundle


def _show_sky(bundle: Bundle[Scene], colour: Vector) -> None:
    """A scene with no sky of its own gets a dome in the colour that lit it, as OGRE's loader shows no background."""
    if not any(sky.active for sky in bundle.root.skies):
        red, green, blue = (min(part, 1) for part in colour)
        passes = passes_from_pbr(Pbr((red, green, blue, 1), lit=False))
        passes[0].depth_write = False
        material = Material(bundle.generated.names.material("sky"), passes)
        bundle.generated.materials[material.name] = material
        bundle.root.skies.append(SkyDome(material.name))


def _forget_unused(bundle: Bundle[Scene], meshes: set[str], materials: set[str]) -> None:
    """Of these, the ones that were made in memory and that nothing draws any more need not be saved."""
    for name in meshes - set(mesh_names(bundle)):
        bundle.generated.meshes.pop(name, None)
    everything = instances(replace(bundle, report=Report()), hidden=True)
    for name in materials - {
        each.material(number) for each in everything for number in range(len(each.mesh.submeshes))
    }:
        bundle.generated.materials.pop(name, None)


def _standing_still(bundle: Bundle[Scene]) -> list[Instance]:
    moving: set[int] = set()
    for node in bundle.root.nodes():
        if node.animations or node.track_target or id(node) in moving:
            moving |= {id(node), *map(id, node.children)}
    still, left = [], []
    for each in instances(bundle):
        if id(each.node) in moving or each.mesh.skeleton or each.mesh.poses or each.mesh.animations:
            left.append(each.object.name or each.node.name)
        elif all(each.world.scale):
            still.append(each)
    if left:
        message = f"left {counted(len(left), 'moving object')} to be lit at run time: {examples(left)}"
        bundle.report.add("note", "convert/lit-at-run-time", message)
    return still


def _bake(bundle: Bundle[Scene], still: list[Instance], options: LightOptions, most_gain: float) -> _Baked:
    least, greatest = _TEXEL_SIZES
    factor = 1 if least <= options.texel_size <= greatest else 2 * least / options.texel_size
    staged = replace(bundle.with_root(_flat_scene(bundle.root, still), "scene"), report=Report())
    staged = scale.on_scene(staged, scale=factor)
    draft, artwork = Draft(), Artwork(staged, taken=())
    add_world_keys(draft, staged.root, KeyChanges())
    lighting = Lighting(staged, draft, options._replace(texel_size=options.texel_size * factor))
    finishes = Finishes(staged, artwork, evenly_lit=False, physical=True, most_gain=most_gain)
    geometry = gather(staged, finishes, draft)
    placed = add_entities(draft, staged.root, geometry.models, KeyChanges(), staged.report)
    bundle.report.progress("Baking light", 0.1)
    drawn = geometry.triangles[geometry.triangles["drawn"]]
    lit, _ = lighting.lightmaps(drawn, finishes, artwork, placed.origins, placed.entities)
    if not lit.is_physical:
        raise AssetError("there is no light to bake: no lamp, sky or glow falls on a lit material; --sky adds one")
    for finding in staged.report.findings:
        if finding.rule in _FINDINGS_OF_THE_BAKE:
            bundle.report.add(finding.severity, finding.rule, finding.message, where=finding.where)
    bundle.report.figures.update(staged.report.figures)
    lit.triangles["corners"] /= factor
    return _Baked(lit, finishes.made, dict(_rows_by_instance(lit, geometry)))


def _flat_scene(scene: Scene, still: list[Instance]) -> Scene:
    """A node for each instance, named by its number, and one for each node's lights and keys."""
    nodes = [
        Node(str(number), *each.world, [each.object], user_data=each.node.user_data)
        for number, each in enumerate(still)
    ]
    has_mesh = {id(each.node) for each in still}
    for node, world in scene.placed_nodes():
        lights = [each for each in node.objects if isinstance(each, Light)]
        nodes.append(Node(node.name, *world, [*lights], user_data={} if id(node) in has_mesh else node.user_data))
    return replace(scene, root=Node(children=nodes))


def _rows_by_instance(lit: Lightmaps, geometry: Geometry) -> Iterator[tuple[int, Array]]:
    objects = lit.triangles["object"]
    for rows in rows_by_label(objects):
        yield int(geometry.nodes[objects[rows[0]]].name), rows


def _atlas(bundle: Bundle[Scene], lit: Lightmaps) -> tuple[Map, Array]:
    """One image of all the pages, and the place of each corner on it."""
    across = 1 << math.ceil(math.log2(len(lit.pages)) / 2)
    down = 1 << math.ceil(math.log2(math.ceil(len(lit.pages) / across)))
    pages = np.zeros((down * across, LIGHTMAP_SIZE, LIGHTMAP_SIZE, 3), np.uint8)
    for target, page in zip(pages, lit.pages, strict=False):
        target[:] = np.rint(page.clip(0, 1) * 255)
    pixels = pages.reshape(down, across, *pages.shape[1:]).swapaxes(1, 2).reshape(down * LIGHTMAP_SIZE, -1, 3)
    name = bundle.generated.names.file("lightmap", ".png")
    bundle.generated.files[name] = write_image(pixels, "PNG")
    bundle.report.figures["lightmap"] = f"{pixels.shape[1]} x {pixels.shape[0]}"
    cells = np.stack([lit.page_of % across, lit.page_of // across], axis=1)
    # Mipmaps would mix the light of surfaces that only lie side by side in the image.
    atlas = Map(name, LIGHTMAP_UV_SET, ("clamp", "clamp"), ("linear", "linear", "none"))
    return atlas, (lit.uvs + cells[:, None]) / (across, down)


def _add_material(bundle: Bundle[Scene], finish: Finish, atlas: Map, losses: Losses) -> str:
    pbr = finish.pbr or Pbr()
    if pbr.normal_map or pbr.metal_roughness_map or pbr.metallic or pbr.occlusion_map:
        losses.add("baked light has no place for the metal, normals or occlusion of {}", "material", finish.material)
    if (source := bundle.material(finish.material)) and not source.pbr:
        units = [unit for each in source.passes for unit in each.units if unit.images]
        if source.unread or len(units) > len(pbr.maps) or any(unit.moves or unit.environment_map for unit in units):
            losses.add(
                "baked light keeps one still image and its glow, and no other effect, of {}", "material", source.name
            )
    # The baked UVs are those of the main image, with its transform in them.
    base, glow = (
        each and Map(each.image, 0, each.address_modes, each.filtering)
        for each in (pbr.base_colour_map, pbr.emissive_map)
    )
    if any(pbr.emission) and not glow:
        glow = Map(bundle.generated.names.file("glow", ".png"))
        bundle.generated.files[glow.image] = write_image(np.full((1, 1, 3), 255, np.uint8), "PNG")
    red, green, blue, alpha = pbr.base_colour
    if finish.gain > 1:
        red, green, blue = (linear(part * finish.gain / 2) for part in shown_colour(pbr.base_colour)[:3])
    lit = Pbr(
        (red, green, blue, alpha), base, pbr.vertex_colour, emissive=pbr.emissive, emissive_map=glow,
        emissive_strength=pbr.emissive_strength, transmission=pbr.transmission, blending=pbr.blending,
        alpha_cutoff=pbr.alpha_cutoff, two_sided=finish.two_sided, lit=False, lightmap=atlas,
    )  # fmt: skip
    material = Material(
        bundle.generated.names.material(finish.material.rpartition("/")[2] + "_lit"), passes_from_pbr(lit), pbr=lit
    )
    if is_glass(pbr):
        tint = np.append(through_glass(np.clip(pbr.base_colour[:3], 0, 1)), 1).tolist()
        material.passes = passes_from_pbr(Pbr(tuple(tint), base, two_sided=finish.two_sided, lit=False))
        material.passes[0].blend, material.passes[0].depth_write = MODULATE, False
    if finish.gain > 1:
        # Last, since OGRE clamps the colour after each unit.
        units = material.passes[0].units
        units.sort(key=lambda unit: unit.is_lightmap)
        units[-1].colour = Combine("modulate_x2")
        material.pbr = None
    bundle.generated.materials[material.name] = material
    return material.name


def _replace_mesh(
    bundle: Bundle[Scene],
    instance: Instance,
    triangles: Array,
    uvs: Array,
    finishes: list[Finish],
    materials: dict[int, str],
    losses: Losses,
) -> None:
    """Give the instance a mesh of its own. Submeshes that take no light stay as they are."""
    old, subject = instance.mesh, instance.object
    numbers = np.unique(triangles["finish"]).tolist()
    baked = {finishes[number].material for number in numbers}
    submeshes = [
        _submesh(triangles[own], uvs[own], instance.world, finishes[number], materials[number])
        for number in numbers
        for own in [triangles["finish"] == number]
    ]
    for number, submesh in enumerate(old.submeshes):
        if instance.material(number) not in baked or not len(old.triangles_of(submesh)):
            submeshes.append(replace(submesh, material=instance.material(number)))
    losses.add_counts("the meshes with baked light are without their {}", old.extras())
    is_shared = any(each.vertices is None for each in submeshes)
    name = bundle.generated.names.file(f"{instance.node.name}_lit", ".mesh")
    bundle.generated.meshes[name] = Mesh(submeshes, old.shared_vertices if is_shared else None)
    entity = subject if isinstance(subject, Entity) else Entity(subject.name, user_data=subject.user_data)
    entity = replace(entity, mesh=name, material=None, submesh_materials={}, variant_of=None)
    instance.node.objects = [entity if each is subject else each for each in instance.node.objects]


def _submesh(triangles: Array, uvs: Array, world: Transform, finish: Finish, material: str) -> SubMesh:
    """Back in the node's own space."""
    turn = rotation_matrix(world)
    positions = (level_to_scene_axes(triangles["corners"].reshape(-1, 3)) - world.position) @ turn / world.scale
    normals = unit_vectors(level_to_scene_axes(triangles["normals"].reshape(-1, 3)) @ turn * world.scale)
    columns = [
        positions,
        normals,
        triangles["colours"].reshape(-1, 4),
        triangles["uvs"].reshape(-1, 2),
        uvs.reshape(-1, 2),
    ]
    indices = label_rows(np.hstack(columns).astype(np.float32))
    points, directions, colours, *uv_sets = (each[first_rows(indices)].astype(np.float32) for each in columns)
    vertices = VertexData.from_arrays(
        points, normals=directions, colours=colours if finish.takes_colours else None, uvs=uv_sets
    )
    return SubMesh(
        material,
        vertices,
        indices.reshape(-1, 3)[:, [0, 2, 1] if world.mirrors else [0, 1, 2]].ravel().astype(np.uint32),
    )
