"""A mesh as a scene of one entity; and a whole scene, or one object of it, as a single mesh."""

from dataclasses import replace
from functools import partial
from itertools import zip_longest
from pathlib import PurePosixPath

import numpy as np

from ogretool.core.errors import AssetError, JobError
from ogretool.core.findings import examples
from ogretool.core.losses import Losses
from ogretool.core.names import did_you_mean
from ogretool.formats.context import Generated
from ogretool.formats.registry import stem_of
from ogretool.geometry.arrays import Array, Joiner
from ogretool.geometry.normals import vertex_normals
from ogretool.geometry.transform import BLACK, Transform
from ogretool.model.mesh import LIST_OF, Mesh, Semantic, SubMesh, VertexData, VertexElement
from ogretool.model.mesh.vertex_types import VERTEX_TYPES
from ogretool.model.scene import (
    BillboardSet,
    Camera,
    Entity,
    Light,
    ManualGeometry,
    Node,
    ParticleSystem,
    Plane,
    Scene,
    SceneObject,
    Unknown,
)
from ogretool.model.scene.extensions import count_extensions, count_pages
from ogretool.operations.flatten import Instance, Part, instances, is_hidden, mesh_of, parts_of
from ogretool.resources.bundle import Bundle

_LEFT_OUT = "flattening into one mesh leaves out {}"
_WITH_MESH = (Entity, ManualGeometry, Plane)
_WITHOUT_MESH = {
    Light: "light",
    Camera: "camera",
    BillboardSet: "billboard set",
    ParticleSystem: "particle system",
    Unknown: "placeholder",
}


def mesh_to_scene(bundle: Bundle[Mesh]) -> Bundle[Scene]:
    """The entity holds the mesh itself, so that a scene file gets it as a `.mesh` beside it."""
    name = stem_of(PurePosixPath(bundle.path).name) or bundle.generated.names.stem
    node = Node(name, objects=[Entity(name, bundle.root)])
    return bundle.with_root(Scene(Node(children=[node])), "scene")


def scene_to_mesh(bundle: Bundle[Scene], *, object: str | None = None, prefix: str = "") -> Bundle[Mesh]:
    result = bundle.with_root(_flattened(bundle) if object is None else _one_object(bundle, object, prefix), "mesh")
    return replace(result, generated=_still_needed(bundle.generated, result.root))


def _one_object(bundle: Bundle[Scene], name: str, prefix: str) -> Mesh:
    """An object's mesh as it is; or, for a node's name, all that is on and under the node."""
    names = (name, prefix + name)
    drawn = [(node, each) for node, each in bundle.root.objects(SceneObject) if isinstance(each, _WITH_MESH)]
    objects = [(node, each) for node, each in drawn if each.name in names]
    nodes = [] if objects else [node for node in bundle.root.nodes() if node.name in names]
    if len(objects) + len(nodes) > 1:
        message = (
            f"{len(objects) + len(nodes):,} {'objects' if objects else 'nodes'} are named '{name}'; taking the first"
        )
        bundle.report.add("warning", "convert/ambiguous-name", message)
    if objects:
        return _mesh_with_materials(bundle, *objects[0])
    if nodes:
        alone = Scene(Node(objects=nodes[0].objects, children=nodes[0].children))
        return _flattened(bundle.with_root(alone, "scene"))
    known = dict.fromkeys(each.name for _, each in drawn if each.name)
    hint = did_you_mean(name, known) or (f"; there are {examples(known)}" if known else "")
    raise JobError(f"no manual object, entity, plane or node is named '{name}'{hint}")


def _mesh_with_materials(bundle: Bundle[Scene], node: Node, subject: SceneObject) -> Mesh:
    mesh = mesh_of(bundle, subject)
    if mesh is None:
        assert isinstance(subject, Entity)
        raise AssetError(f"the mesh '{subject.mesh}' was not found; -r adds a place to look", line=subject.line)
    instance = Instance(node, Transform(), subject, mesh)
    submeshes = [replace(each, material=instance.material(number)) for number, each in enumerate(mesh.submeshes)]
    return replace(mesh, submeshes=submeshes)


def _flattened(bundle: Bundle[Scene]) -> Mesh:
    from ogretool.converters.rigged import joined, playable

    placed = instances(bundle)
    animated = playable(bundle, placed)
    kept = set(map(id, animated))
    still = [each for each in placed if id(each) not in kept]
    groups: dict[tuple[str, int], list[Part]] = {}
    for part in parts_of(still):
        groups.setdefault((part.material, part.triangles.shape[1]), []).append(part)
    if not (groups or animated):
        missing = dict.fromkeys(each.mesh for _, each in bundle.root.objects(Entity) if mesh_of(bundle, each) is None)
        cause = f": {examples(missing)} not found; -r adds a place to look" if missing else ""
        raise AssetError(f"there is no geometry to make a mesh of{cause}")
    _losses(bundle.root, still, animated).report_to(bundle.report)
    submeshes = [_merged(parts) for parts in groups.values()]
    return joined(bundle, animated, submeshes) if animated else Mesh(submeshes)


def _losses(scene: Scene, still: list[Instance], animated: list[Instance]) -> Losses:
    losses = Losses()
    lose = partial(losses.add, _LEFT_OUT)
    for _, each in scene.objects(SceneObject):
        if type(each) in _WITHOUT_MESH:
            lose(_WITHOUT_MESH[type(each)])
    for node in scene.nodes():
        lose("hidden entity", count=sum(map(is_hidden, node.objects)))
        lose("node animation", count=len(node.animations))
        lose("user data value", count=len(node.user_data) + sum(len(each.user_data) for each in node.objects))
        lose("track target", count=node.track_target is not None)
    lose("shadow setting", count=sum(not getattr(each.object, "cast_shadows", True) for each in (*still, *animated)))
    lose("ambient colour", count=any((scene.ambient or BLACK)[:3]))
    lose("background colour", count=any((scene.background or BLACK)[:3]))
    count_pages(scene, losses, _LEFT_OUT)
    count_extensions(scene, losses, _LEFT_OUT)
    lose("sky", count=len(scene.skies))
    lose("fog", count=scene.fog is not None and scene.fog.mode != "none")
    for mesh in dict.fromkeys(instance.mesh for instance in still):
        losses.add_counts(_LEFT_OUT, mesh.extras())
        for vertices in mesh.vertex_sets().values():
            lose("further vertex element", count=sum(not _is_flattened(each) for each in vertices.elements))
    for mesh in dict.fromkeys(instance.mesh for instance in animated):
        lose("level of detail", count=len(mesh.lods))
        lose("set of extreme points", count=sum(each.extremes is not None for each in mesh.submeshes))
    return losses


def _is_flattened(element: VertexElement) -> bool:
    if element.semantic == Semantic.UV:
        return VERTEX_TYPES[element.type].components <= 2
    lost_with_the_skeleton = (Semantic.BLEND_WEIGHTS, Semantic.BLEND_INDICES)
    kept = (Semantic.POSITION, Semantic.NORMAL, Semantic.DIFFUSE, Semantic.TANGENT, *lost_with_the_skeleton)
    return element.semantic in kept and element.index == 0


def _merged(parts: list[Part]) -> SubMesh:
    """One submesh with every attribute that any of the parts has."""
    joiner = Joiner(len(part.positions) for part in parts)
    has_normals = any(part.normals is not None for part in parts)
    with np.errstate(all="ignore"):
        vertices = VertexData.from_arrays(
            joiner.rows(part.positions for part in parts),
            normals=joiner.rows(map(_normals, parts)) if has_normals else None,
            colours=joiner.rows_if_any([part.colours for part in parts], (1, 1, 1, 1)),
            uvs=[joiner.rows(uv_set, (0, 0)) for uv_set in zip_longest(*(part.uvs for part in parts))],
        )
        if (tangents := joiner.rows_if_any([part.tangents for part in parts], (1, 0, 0, 1))) is not None:
            vertices.elements.append(VertexElement.of_floats(Semantic.TANGENT, tangents))
    primitives = joiner.primitives(part.triangles for part in parts)
    return SubMesh(parts[0].material, vertices, primitives.ravel(), LIST_OF[primitives.shape[1]])


def _normals(part: Part) -> Array:
    return vertex_normals(part.positions, part.triangles) if part.normals is None else part.normals


def _still_needed(generated: Generated, mesh: Mesh) -> Generated:
    """Of what was generated for the scene, the mesh's skeleton, its materials and their images."""
    used = {submesh.material for submesh in mesh.submeshes}
    materials = {name: material for name, material in generated.materials.items() if name in used}
    images = {image for material in materials.values() for image in material.images}
    files = {name: data for name, data in generated.files.items() if name in images}
    linked = [mesh.skeleton]
    skeletons = {}
    for name in linked:  # the list grows meanwhile
        if name in generated.skeletons and name not in skeletons:
            skeletons[name] = generated.skeletons[name]
            linked += [link.skeleton for link in skeletons[name].links]
    return Generated(generated.names, {}, materials, files, skeletons)
