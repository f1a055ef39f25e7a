"""`--center`: moves the middle of the geometry's box to the origin."""

import numpy as np

from ogretool.geometry.arrays import transform_points
from ogretool.geometry.transform import Transform
from ogretool.model.mesh import Bounds, Mesh
from ogretool.model.scene import Scene
from ogretool.operations.flatten import instances
from ogretool.operations.moving import moved_mesh, moved_scene
from ogretool.resources.bundle import Bundle


def on_mesh(bundle: Bundle[Mesh], *, center: bool) -> Bundle[Mesh]:
    return moved_mesh(bundle, _to_origin(bundle.root.measure_bounds()))


def on_scene(bundle: Bundle[Scene], *, center: bool) -> Bundle[Scene]:
    boxes = [
        Bounds.around([transform_points(each.world, vertices.positions)])
        for each in instances(bundle)
        for vertices in each.mesh.vertex_sets().values()
        if vertices.count
    ]
    return moved_scene(bundle, _to_origin(Bounds.around([np.array([box.minimum, box.maximum]) for box in boxes])))


def _to_origin(box: Bounds) -> Transform:
    x, y, z = (0 - (low + high) / 2 for low, high in zip(box.minimum, box.maximum, strict=True))
    return Transform((x, y, z))
