"""`--rotate X,Y,Z`: turns everything by these degrees about the X axis, then the Y axis, then the Z axis."""

import math
from typing import TYPE_CHECKING

from ogretool.geometry.transform import NO_ROTATION, Transform, Vector, about_axis, multiply
from ogretool.model.scene import Scene
from ogretool.operations.moving import moved_mesh, moved_scene
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh
    from ogretool.model.mesh.skeleton import Skeleton


def on_mesh(bundle: "Bundle[Mesh]", *, rotate: Vector) -> "Bundle[Mesh]":
    return moved_mesh(bundle, _turn(rotate))


def on_skeleton(bundle: "Bundle[Skeleton]", *, rotate: Vector) -> "Bundle[Skeleton]":
    from ogretool.operations.skeletons import on_moved_skeleton

    return on_moved_skeleton(bundle, _turn(rotate))


def on_scene(bundle: Bundle[Scene], *, rotate: Vector) -> Bundle[Scene]:
    return moved_scene(bundle, _turn(rotate))


def _turn(degrees: Vector) -> Transform:
    rotation = NO_ROTATION
    for axis, angle in zip(((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)), degrees, strict=True):
        rotation = multiply(about_axis(axis, math.radians(angle)), rotation)
    return Transform(rotation=rotation)
