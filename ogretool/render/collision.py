"""What a player bumps into, swims in or sets off, and the ink that each kind is drawn with."""

import re
from collections.abc import Iterator

import numpy as np

from ogretool.compiler.roles import Role, roles_of
from ogretool.geometry.arrays import Array
from ogretool.model.level.data import COLLISION_MESH_KEY, CURVES_MESH_KEY, DATA_KEY
from ogretool.model.level.records import Contents
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from ogretool.model.scene import Entity, Scene
from ogretool.operations.flatten import Instance, Part, instances, parts_of
from ogretool.render.diagram import Ink
from ogretool.resources.bundle import Bundle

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
    for instance in instances(bundle.with_root(scene, "scene"), hidden=True):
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
