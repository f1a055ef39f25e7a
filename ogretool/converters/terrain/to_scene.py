"""A terrain graph as a scene: a node for each block, with its links as user data."""

import numpy as np

from ogretool.core.findings import counted
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import Transform
from ogretool.model.scene import Entity, Node, Scene, UserData
from ogretool.model.terrain.compass import AXES, LINK_KEYS, LOD_MESH_KEY, Axes
from ogretool.model.terrain.graph import Terrain
from ogretool.model.terrain.links import lay_out, two_way
from ogretool.resources.bundle import Bundle
from ogretool.resources.terrain import GroundFiles

_BLOCK_SIZE = 100.0
"""For blocks that have neither a position nor a mesh to measure."""
_MESHES_MEASURED = 8


def terrain_to_scene(bundle: Bundle[Terrain], *, north: str) -> Bundle[Scene]:
    terrain, report = bundle.root, bundle.report
    if terrain.slots:
        report.loss(f"the heights of {counted(len(terrain), 'page')} are left out: only their links are kept")
    scene = Scene()
    for block, (links, (x, y, z)) in enumerate(zip(terrain.link_names(), _positions(bundle, north), strict=True)):
        # A block without links needs one key all the same, to be known as a block.
        user_data: UserData = {key: name for key, name in zip(LINK_KEYS, links, strict=True) if name}
        user_data = user_data or {LINK_KEYS[0]: ""}
        if terrain.lod_meshes[block]:
            user_data[LOD_MESH_KEY] = terrain.lod_meshes[block]
        _, rotation, scale = terrain.turned.get(block, Transform())
        node = Node(terrain.names[block], (x, y, z), rotation, scale, user_data=user_data)
        if terrain.meshes[block]:
            node.objects.append(Entity(node.name, terrain.meshes[block]))
        scene.root.children.append(node)
    return bundle.with_root(scene, "scene")


def _positions(bundle: Bundle[Terrain], north: str) -> list[list[float]]:
    """As given. A block without one is placed by its links, from the first block of its part that has one."""
    terrain = bundle.root
    positions, placed = terrain.positions.copy(), terrain.is_placed
    if not placed.all():
        axes = AXES[north]
        layout = lay_out(two_way(terrain.links))
        squares = layout.spread()
        size = _size_from_positions(positions[placed], squares[placed], axes)
        size = _size_from_meshes(bundle, axes) if size is None else size
        laid = (squares * size) @ np.array(axes[:2])
        origins = np.zeros_like(laid)
        anchors = np.flatnonzero(placed)[::-1]
        origins[layout.parts[anchors]] = positions[anchors] - laid[anchors]
        positions[~placed] = (laid + origins[layout.parts])[~placed]
        how = f"by the links, {size[0]:g} by {size[1]:g} units each" if size.any() else "at the origin, like its mesh"
        message = f"{counted(int((~placed).sum()), 'block')} without a position: each is put {how}"
        bundle.report.add("note", "convert/placed", message)
    rows: list[list[float]] = (positions + 0).tolist()
    return rows


def _size_from_positions(positions: Array, squares: Array, axes: Axes) -> Array | None:
    if not len(positions) or not (steps := np.ptp(squares, axis=0)).any():
        return None
    sizes = np.ptp(positions @ np.array(axes[:2]).T, axis=0) / np.maximum(steps, 1)
    size: Array = np.where(steps > 0, sizes, sizes[steps.argmax()])
    return size


def _size_from_meshes(bundle: Bundle[Terrain], axes: Axes) -> Array:
    """Zero if the meshes lie side by side already, and so hold the placing themselves."""
    files = GroundFiles(bundle)
    boxes = []
    for name in list(dict.fromkeys(filter(None, bundle.root.meshes)))[:_MESHES_MEASURED]:
        if mesh := files.mesh(name):
            bounds = mesh.measure_bounds()
            boxes.append(np.nan_to_num([bounds.minimum, bounds.maximum], posinf=0, neginf=0) @ np.array(axes[:2]).T)
    if not boxes:
        return np.full(2, _BLOCK_SIZE)
    size: Array = np.ptp(boxes, axis=1).max(axis=0)
    return size * bool((np.ptp(np.mean(boxes, axis=1), axis=0) <= size / 2).all())
