"""The painter of wireframes and collision shapes: plain colours, lit from the viewer, with lines on the edges."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ogretool.compiler.roles import Role, roles_of
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import Colour
from ogretool.model.level.data import COLLISION_MESH_KEY, CURVES_MESH_KEY, DATA_KEY
from ogretool.model.level.records import Contents
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from ogretool.model.scene import Entity, Scene
from ogretool.operations.flatten import Instance, Part, instances, parts_of
from ogretool.render.fragments import Fragments
from ogretool.render.geometry import Triangles
from ogretool.render.tracing import Coat
from ogretool.resources.bundle import Bundle
from ogretool.shading.columns import column, dot, unit

_TOWARDS_LIGHT = unit(column((-0.35, 0.6, 0.7)))
_LINE_WIDTH = 1.0
_FLAT = 0.9999


@dataclass(frozen=True, slots=True)
class Ink:
    """The alpha of `fill` says how much it hides."""

    fill: Colour
    line: Colour
    two_sided: bool = False


class DiagramPainter:
    def __init__(self, inks: list[Ink], lined: Array, background: Colour) -> None:
        """Each part has an ink. `lined` says of each triangle whether the edge facing each corner has a line."""
        numbers = {ink: number for number, ink in enumerate(dict.fromkeys(inks))}
        self._inks = list(numbers)
        self._lined = lined
        self._background = column(background[:3])
        self.coats = [Coat(back=ink.two_sided, covers=ink.fill[3] == 1) for ink in self._inks]
        self.coat_of_part = np.array([numbers[ink] for ink in inks], np.intp)

    def background(self, rays: Array) -> Array:
        return np.broadcast_to(self._background, rays.shape)

    def paint(self, coat: int, fragments: Fragments, behind: Array) -> Array:
        fill, line = column(self._inks[coat].fill), column(self._inks[coat].line)
        seen_side = -np.sign(dot(fragments.facings, fragments.rays))
        brightness = 0.65 + 0.35 * dot(fragments.facings, _TOWARDS_LIGHT) * seen_side
        colours = behind + (fill[:3] * brightness - behind) * fill[3]
        distances = np.where(self._lined[fragments.hit].T, _pixels_to_edges(fragments), np.inf).min(axis=0)
        result: Array = colours + (line[:3] - colours) * (_LINE_WIDTH / 2 + 0.5 - distances).clip(0, 1) * line[3]
        return result


def _pixels_to_edges(fragments: Fragments) -> Array:
    """How far each fragment is, on the picture, from the edge that faces each corner of its triangle."""
    corners = fragments.triangles.positions[:, fragments.corners].astype(np.float64)
    point = fragments.positions.astype(np.float64)
    if fragments.view.parallel:
        corners[2], point[2] = -1, -1
    # The plane through the eye and an edge cuts the picture along that edge's line.
    planes = np.cross(corners[:, [1, 2, 0]], corners[:, [2, 0, 1]], axis=0)
    result: Array = np.abs(dot(planes, point / point[2])) / np.hypot(planes[0], planes[1]) / fragments.view.pixel
    return result


def all_edges(triangles: Triangles) -> Array:
    return np.ones(triangles.corners.shape, bool)


def creases(triangles: Triangles) -> Array:
    """Every edge but those between two triangles in one plane."""
    starts, ends = triangles.corners[:, [1, 2, 0]].ravel(), triangles.corners[:, [2, 0, 1]].ravel()
    keys = np.minimum(starts, ends) * triangles.positions.shape[1] + np.maximum(starts, ends)
    order = np.argsort(keys, kind="stable")
    one, other = order[:-1], order[1:]
    is_flat = dot(triangles.facings[:, one // 3], triangles.facings[:, other // 3]) > _FLAT
    inner = (keys[one] == keys[other]) & is_flat
    lined = np.ones(len(keys), bool)
    lined[one[inner]] = lined[other[inner]] = False
    return lined.reshape(-1, 3)


_SOLID = Ink((0.74, 0.76, 0.8, 1.0), (0.12, 0.13, 0.16, 0.8))
_MOVER = Ink((0.45, 0.8, 0.5, 1.0), (0.05, 0.25, 0.1, 0.8))
_INKS = {
    Contents.SOLID: _SOLID,
    Contents.TRIGGER: Ink((1.0, 0.85, 0.2, 0.3), (1.0, 0.85, 0.2, 1.0)),
    Contents.PLAYERCLIP: Ink((0.95, 0.3, 0.75, 0.25), (0.95, 0.3, 0.75, 1.0)),
    Contents.LAVA | Contents.SLIME: Ink((1.0, 0.35, 0.1, 0.5), (1.0, 0.35, 0.1, 1.0)),
    Contents.WATER: Ink((0.2, 0.55, 1.0, 0.4), (0.2, 0.55, 1.0, 1.0)),
}
_CONTENTS = re.compile(r"contents=(0x[0-9a-f]{1,8})")


def collision_parts(bundle: Bundle[Scene]) -> tuple[list[Part], list[Ink]]:
    """A level's node shows its brushes and solid patches; any other shows what compiling it would make solid."""
    scene = bundle.root.copy()
    for node in scene.nodes():
        if DATA_KEY in node.user_data or COLLISION_MESH_KEY in node.user_data:
            names = (node.user_data.get(key) for key in (COLLISION_MESH_KEY, CURVES_MESH_KEY))
            node.objects = [Entity(node.name, str(name)) for name in names if name]
    parts: list[Part] = []
    inks: list[Ink] = []
    roles = roles_of(scene)
    for instance in instances(bundle.with_root(scene, "scene"), hidden=True, job="render"):
        role = roles[id(instance.node)].with_flags(instance.object.user_data)
        if role.drawn and isinstance(instance.object, Entity) and not instance.object.visible:
            continue
        for ink, piece in _by_ink(instance, role):
            parts += parts_of([piece])
            inks.append(ink)
    return parts, inks


def _by_ink(instance: Instance, role: Role) -> Iterator[tuple[Ink, Instance]]:
    """The submeshes of each ink. Hulls on shared vertices are joined, since a level has thousands."""
    mesh = instance.mesh
    groups: dict[tuple[Ink, VertexData], list[Array]] = {}
    for submesh in mesh.submeshes:
        if ink := _ink(role, submesh.name or ""):
            groups.setdefault((ink, mesh.vertices_of(submesh)), []).append(mesh.triangles_of(submesh).ravel())
    for (ink, vertices), runs in groups.items():
        if len(indices := np.concatenate(runs)):
            yield ink, instance._replace(mesh=Mesh([SubMesh("", vertices, indices)]))


def _ink(role: Role, submesh_name: str) -> Ink | None:
    stated = None if role.is_trigger else _CONTENTS.search(submesh_name)
    contents = int(stated[1], 16) if stated else role.contents
    ink = next((ink for kind, ink in _INKS.items() if contents & kind), None)
    return _MOVER if ink is _SOLID and role.holder else ink
