"""Geometry that exists only in a scene or in memory becomes `.mesh` files, with entities that name them."""

from typing import TYPE_CHECKING

from ogretool.core.findings import counted, examples
from ogretool.model.scene import Entity, ManualGeometry, Node, Scene, SceneObject, Unknown
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh


def bake_manual_objects(bundle: Bundle[Scene], *, manual_objects: str = "mesh") -> Bundle[Scene]:
    """The scene with every mesh named, and no `ManualGeometry` left."""
    if not any(_holds_mesh(thing) for node in bundle.root.nodes() for thing in node.objects):
        return bundle
    scene = bundle.root.copy()
    baker = _Baker(bundle, keep_geometry=manual_objects == "mesh")
    for node in scene.nodes():
        node.objects = [baker.baked(node, thing) for thing in node.objects]
    if baker.left_out:
        what = f"{counted(len(baker.left_out), 'manual object')} ({examples(baker.left_out)})"
        bundle.report.loss(f"the geometry of {what} is not saved; an Unknown record keeps each one's place")
    return bundle.with_root(scene, "scene")


def _holds_mesh(thing: SceneObject) -> bool:
    return not isinstance(thing.mesh, str) if isinstance(thing, Entity) else isinstance(thing, ManualGeometry)


class _Baker:
    def __init__(self, bundle: Bundle[Scene], *, keep_geometry: bool) -> None:
        self._generated = bundle.generated
        self._keep_geometry = keep_geometry
        self._names = {id(mesh): name for name, mesh in bundle.generated.meshes.items()}
        self.left_out: list[str] = []

    def baked(self, node: Node, thing: SceneObject) -> SceneObject:
        label = thing.name or node.name
        if isinstance(thing, Entity) and not isinstance(thing.mesh, str):
            thing.mesh = self._file_of(thing.mesh, label)
        if not isinstance(thing, ManualGeometry):
            return thing
        stand_in: SceneObject
        if self._keep_geometry and thing.mesh.submeshes:
            stand_in = Entity(thing.name, self._file_of(thing.mesh, label))
            stand_in.cast_shadows, stand_in.visible = thing.cast_shadows, thing.visible
        else:
            self.left_out.append(label)
            stand_in = Unknown(thing.name, "ManualObject")
        stand_in.user_data, stand_in.extension, stand_in.line = thing.user_data, thing.extension, thing.line
        return stand_in

    def _file_of(self, mesh: "Mesh", label: str) -> str:
        """Entities that share a mesh share its file."""
        if id(mesh) not in self._names:
            name = self._names[id(mesh)] = self._generated.names.file(mesh.name or label or "mesh", ".mesh")
            self._generated.meshes[name] = mesh
        return self._names[id(mesh)]
