"""`--translate X,Y,Z`: moves everything."""

from typing import TYPE_CHECKING

from ogretool.geometry.transform import Transform, Vector
from ogretool.model.scene import Scene
from ogretool.operations.moving import moved_mesh, moved_scene
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh
    from ogretool.model.mesh.skeleton import Skeleton


def on_mesh(bundle: "Bundle[Mesh]", *, translate: Vector) -> "Bundle[Mesh]":
    return moved_mesh(bundle, Transform(translate))


def on_skeleton(bundle: "Bundle[Skeleton]", *, translate: Vector) -> "Bundle[Skeleton]":
    from ogretool.operations.skeletons import on_moved_skeleton

    return on_moved_skeleton(bundle, Transform(translate))


def on_scene(bundle: Bundle[Scene], *, translate: Vector) -> Bundle[Scene]:
    return moved_scene(bundle, Transform(translate))
