"""A scene's geometry in world space, for whatever needs triangles rather than a tree."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ogretool.core.findings import Report, counted
from ogretool.core.limits import check_limit
from ogretool.core.memory import check_geometry
from ogretool.geometry.arrays import Array, transform_normals, transform_points, unit_vectors
from ogretool.geometry.transform import ZERO, Transform
from ogretool.model.mesh import Mesh, Semantic, SubMesh
from ogretool.model.scene import Entity, ManualGeometry, Node, Plane, Scene, SceneObject
from ogretool.model.scene.shapes import PREFABS, plane_mesh
from ogretool.resources.bundle import Bundle

MISSING_MESH = "convert/missing-mesh"
_CAN_HIDE = (Entity, ManualGeometry)


class Instance(NamedTuple):
    """An entity, plane or manual object, with its mesh and its place in the world."""

    node: Node
    world: Transform
    object: SceneObject
    mesh: Mesh

    def material(self, submesh: int) -> str:
        own = self.mesh.submeshes[submesh].material
        return self.object.material_of(submesh, own) if isinstance(self.object, Entity) else own


@dataclass(frozen=True, slots=True, eq=False)
class Part:
    """One submesh of one object, in world space, with only the vertices that it uses.

    Arrays may be shared with other parts and with the mesh: do not write to them.
    """

    node: Node
    object: SceneObject
    material: str
    positions: Array
    """float64."""
    normals: Array | None
    tangents: Array | None
    """With the handedness as a fourth column."""
    colours: Array | None
    """RGBA from 0 to 1."""
    uvs: list[Array]
    triangles: Array
    """Rows of three vertex numbers, counter-clockwise from the front; of two or one for lines and points."""


def mesh_of(bundle: Bundle[Scene], subject: SceneObject) -> Mesh | None:
    """The mesh that an object draws; None if its file is missing, or if it is of a kind that has no mesh."""
    if isinstance(subject, Plane):
        return plane_mesh(subject)
    if isinstance(subject, ManualGeometry):
        return subject.mesh
    if not isinstance(subject, Entity):
        return None
    if isinstance(subject.mesh, str) and subject.mesh in PREFABS:
        return PREFABS[subject.mesh]()
    return bundle.mesh(subject.mesh)


def is_hidden(subject: SceneObject) -> bool:
    return isinstance(subject, _CAN_HIDE) and not subject.visible


def instances(bundle: Bundle[Scene], *, hidden: bool = False, job: str = "") -> list[Instance]:
    """Every visible object that has a mesh, within the limits for a `job`. Each missing mesh is reported once."""
    found: list[Instance] = []
    missing: dict[str, list[Entity]] = {}
    submeshes = triangles = vertices = 0
    for node, world in bundle.root.placed_nodes():
        for subject in node.objects:
            if is_hidden(subject) and not hidden:
                continue
            mesh = mesh_of(bundle, subject)
            if mesh is not None:
                submeshes += len(mesh.submeshes)
                check_limit("objects", submeshes, "submeshes in all instances", path=bundle.path)
                extent = mesh.extent()
                triangles, vertices = triangles + extent[0], vertices + extent[1]
                check_limit("triangles", triangles, "triangles in all instances", path=bundle.path)
                found.append(Instance(node, world, subject, mesh))
            elif isinstance(subject, Entity):
                missing.setdefault(str(subject.mesh), []).append(subject)
    check_geometry(job, triangles, vertices, bundle.path)
    _report_missing(missing, bundle.report)
    return found


def _report_missing(missing: dict[str, list[Entity]], report: Report) -> None:
    for name, users in missing.items():
        left_out = counted(len(users), "entity is", "entities are")
        message = f"the mesh '{name}' was not found, so {left_out} left out; -r adds a place to look"
        report.add("warning", MISSING_MESH, message, line=users[0].line)


def parts_of(placed: list[Instance]) -> Iterator[Part]:
    """Every submesh that draws something, lines and points too."""
    in_own_space: dict[SubMesh, Part] = {}
    for instance in placed:
        for number, submesh in enumerate(instance.mesh.submeshes):
            if submesh not in in_own_space:
                in_own_space[submesh] = _unplaced_part(instance, submesh)
            if len(in_own_space[submesh].triangles):
                yield _placed(in_own_space[submesh], instance, instance.material(number))


def _unplaced_part(instance: Instance, submesh: SubMesh) -> Part:
    vertices, primitives = instance.mesh.compacted(submesh)
    tangent = vertices.element(Semantic.TANGENT)
    return Part(
        instance.node, instance.object, submesh.material, vertices.positions, vertices.normals,
        None if tangent is None else tangent.columns(4, 1.0), vertices.colours, vertices.uvs, primitives,
    )  # fmt: skip


def _placed(part: Part, instance: Instance, material: str) -> Part:
    world = instance.world
    with np.errstate(all="ignore"):
        positions = transform_points(world, part.positions)
        normals = None if part.normals is None else transform_normals(world, part.normals)
        tangents = None if part.tangents is None else _placed_tangents(world, part.tangents)
    turns_over = world.mirrors and part.triangles.shape[1] == 3
    return replace(
        part, node=instance.node, object=instance.object, material=material,
        positions=positions, normals=normals, tangents=tangents,
        triangles=part.triangles[:, [0, 2, 1]] if turns_over else part.triangles,
    )  # fmt: skip


def _placed_tangents(world: Transform, tangents: Array) -> Array:
    directions = unit_vectors(transform_points(world._replace(position=ZERO), tangents[:, :3]))
    return np.hstack([directions, tangents[:, 3:] * (-1 if world.mirrors else 1)])
