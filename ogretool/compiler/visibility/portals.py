"""Finds where leaves meet, and how much of each meeting is open to sight in each direction."""

import math
from typing import NamedTuple

import numpy as np

from ogretool.compiler.visibility.splitting import Covers
from ogretool.compiler.visibility.tree import DEEPEST, LEAF, ROOM, Tree, empty_boxes
from ogretool.compiler.visibility.windings import (
    Plane,
    area_and_perimeter,
    blank_polygons,
    copy_corners,
    fit_box,
    height,
    height_range,
    keep_front,
    octagon_corners,
    plane_at,
    plane_frames,
    scaled,
    step,
    widen_box,
    widen_octagon,
)
from ogretool.core.limits import check_limit
from ogretool.geometry.arrays import Array
from ogretool.geometry.jit import helper, kernel

COVER_GROWTH = 0.1
"""Covers are grown by this, and openings narrower than `_NARROWEST` are ignored. That closes T-junction cracks."""
_NARROWEST = 0.05
_ROUNDING = 1e-7
_STEPS_PER_COVER = 32

# A polygon on a stack: its number of corners, the nodes in front of it and behind it, and how many covers may touch it.
_TASK = np.dtype([("corners", "i8"), ("front", "i8"), ("back", "i8"), ("covers", "i8")])
_STACK_SIZE = 2 * DEEPEST + 2


class Portals(NamedTuple):
    """The polygons at which two leaves meet. Side 0 is the front of the node's plane."""

    nodes: Array
    leaves: Array
    """The leaf on each side."""
    areas: Array
    open_areas: Array
    """How much can be seen through from each side."""
    openings: Array
    """For each side, the octagon round what is open, in the frame of the node's plane."""


class LeafShapes(NamedTuple):
    boxes: Array
    volumes: Array
    centres: Array


class _Stack(NamedTuple):
    polygons: Array
    tasks: Array
    spares: Array
    """Two polygons to work in."""
    box: Array
    nearby: Array
    """The node's covers. Each task's covers come first, and its subtasks reorder only those."""


def find_portals(tree: Tree, covers: Covers, world_box: Array) -> tuple[Portals, LeafShapes]:
    nodes = len(tree.fronts)
    parents = np.zeros(nodes, np.int64)
    for layer, fronts, backs in tree.layers():
        parents[fronts] = parents[backs] = layer
    frames = plane_frames(tree.planes)
    reach = np.linalg.norm(np.abs(world_box).max(axis=0)) * np.array([1.0, 2.0] * 4)
    stacks = [
        _Stack(blank_polygons(_STACK_SIZE), np.zeros(_STACK_SIZE, _TASK), blank_polygons(2), np.zeros((2, 3)), nearby)
        for nearby in np.zeros((2, len(covers.sides)), np.int64)
    ]
    capacity, count = 0, 4 * nodes
    while count > capacity:
        check_limit("triangles", count, "portals")
        capacity = count
        portals = Portals(
            np.zeros(count, np.int64),
            np.zeros((count, 2), np.int64),
            np.zeros(count),
            np.zeros((count, 2)),
            np.zeros((count, 2, 8)),
        )
        boxes, sums = empty_boxes(nodes), np.zeros((nodes, 4))
        count = _find_all(tree, parents, frames, reach, covers, stacks[0], stacks[1], portals, boxes, sums)
    portals = Portals(*(column[:count] for column in portals))

    centres = sums[:, :3] / np.maximum(sums[:, 3:], 1)
    planes = tree.planes[portals.nodes, None]
    depths = np.abs((centres[portals.leaves] * planes[..., :3]).sum(axis=2) - planes[..., 3])
    volumes = np.bincount(portals.leaves.ravel(), (depths * portals.areas[:, None]).ravel() / 3, nodes)
    boxes[:ROOM], volumes[:ROOM] = empty_boxes(ROOM), 0
    return portals, LeafShapes(boxes, volumes, centres)


@kernel
def _find_all(
    tree: Tree,
    parents: Array,
    frames: Array,
    reach: Array,
    covers: Covers,
    stack: _Stack,
    inner: _Stack,
    portals: Portals,
    boxes: Array,
    sums: Array,
) -> int:
    """Push each node's plane down both its subtrees. Returns the number of portals, even if they did not all fit."""
    count = 0
    for node in range(len(parents)):
        if tree.fronts[node] == LEAF:
            continue
        task = stack.tasks[0]
        task.corners = _cross_section(tree, parents, node, frames[node], reach, stack.polygons[0], stack.spares[0])
        task.front, task.back = tree.fronts[node], tree.fronts[node] + 1
        task.covers = covers.node_starts[node + 1] - covers.node_starts[node]
        for index in range(task.covers):
            stack.nearby[index] = covers.node_starts[node] + index
        top = _next_portal(tree, covers, stack, 0 if task.corners else -1)
        while top >= 0:
            if count < len(portals.nodes):
                portals.nodes[count] = node
                _record(stack, top, portals, count, boxes, sums)
                _find_openings(covers, stack, top, inner, plane_at(tree.planes, node), frames[node], portals, count)
            count += 1
            top = _next_portal(tree, covers, stack, top - 1)
    return count


@helper
def _cross_section(
    tree: Tree, parents: Array, node: int, frame: Array, reach: Array, target: Array, spare: Array
) -> int:
    """The part of a node's plane that is inside the node."""
    corners = octagon_corners(reach, frame, target)
    while node:
        parent = parents[node]
        inwards = scaled(plane_at(tree.planes, parent), 1.0 if tree.fronts[parent] == node else -1.0)
        corners = copy_corners(spare[: keep_front(target[:corners], inwards, spare)], target)
        node = parent
    return corners


@helper
def _next_portal(tree: Tree, covers: Covers, stack: _Stack, top: int) -> int:
    """Work on the stack until the polygon on top has a leaf on both sides. Returns the top, or -1 at the end."""
    while top >= 0:
        task = stack.tasks[top]
        polygon = stack.polygons[top][: task.corners]
        is_front = tree.fronts[task.front] != LEAF
        node = task.front if is_front else task.back
        child = tree.fronts[node]
        if child == LEAF:
            break
        plane = plane_at(tree.planes, node)
        low, high = height_range(polygon, plane)
        if low < -_ROUNDING and high > _ROUNDING:
            whole = stack.spares[0][: copy_corners(polygon, stack.spares[0])]
            other = stack.tasks[top + 1]
            other.covers = task.covers = _touching(covers, whole, stack, task.covers)
            other.front, other.back = (child + 1, task.back) if is_front else (task.front, child + 1)
            other.corners = keep_front(whole, scaled(plane, -1.0), stack.polygons[top + 1])
            task.corners = keep_front(whole, plane, stack.polygons[top])
            top += 1
        elif high <= _ROUNDING:
            child += 1
        task.front, task.back = (child, task.back) if is_front else (task.front, child)
    return top


@helper
def _touching(covers: Covers, polygon: Array, stack: _Stack, count: int) -> int:
    """Of the first `count` nearby covers, move those that touch the polygon's box to the start, and count them."""
    box, nearby = stack.box, stack.nearby
    fit_box(box, polygon)
    kept = 0
    for index in range(count):
        cover = nearby[index]
        touches = True
        for axis in range(3):
            touches &= covers.boxes[cover, 0, axis] - 2 * COVER_GROWTH <= box[1, axis]
            touches &= covers.boxes[cover, 1, axis] + 2 * COVER_GROWTH >= box[0, axis]
        if touches:
            nearby[index], nearby[kept] = nearby[kept], cover
            kept += 1
    return kept


@helper
def _record(stack: _Stack, top: int, portals: Portals, portal: int, boxes: Array, sums: Array) -> None:
    task = stack.tasks[top]
    polygon = stack.polygons[top][: task.corners]
    portals.areas[portal] = area_and_perimeter(polygon)[0]
    for side in range(2):
        leaf = portals.leaves[portal, side] = task.back if side else task.front
        widen_box(boxes[leaf], polygon)
        sums[leaf, 3] += len(polygon)
        for corner in range(len(polygon)):
            for axis in range(3):
                sums[leaf, axis] += polygon[corner, axis]


@helper
def _find_openings(
    covers: Covers, stack: _Stack, top: int, inner: _Stack, plane: Plane, frame: Array, portals: Portals, portal: int
) -> None:
    task = stack.tasks[top]
    for side in range(2):
        first = inner.tasks[0]
        first.corners = copy_corners(stack.polygons[top][: task.corners], inner.polygons[0])
        first.covers = 0
        for index in range(task.covers):
            if covers.sides[stack.nearby[index]] == side:
                inner.nearby[first.covers] = stack.nearby[index]
                first.covers += 1
        opening = portals.openings[portal, side]
        for direction in range(8):
            opening[direction] = -math.inf
        portals.open_areas[portal, side] = _uncovered(covers, inner, scaled(plane, 1.0 - 2 * side), frame, opening)


@helper
def _uncovered(covers: Covers, stack: _Stack, facing: Plane, frame: Array, opening: Array) -> float:
    """Take the covers from the polygon on the stack. Widens `opening` round what is left, and returns its area."""
    total = 0.0
    steps = _STEPS_PER_COVER * stack.tasks[0].covers
    top = 0
    while top >= 0:
        task = stack.tasks[top]
        polygon = stack.polygons[top][: task.corners]
        count = _touching(covers, polygon, stack, task.covers) if steps > 0 else 0
        steps -= 1
        if count:
            # One from the middle parts the others best, as in a quicksort.
            cover = stack.nearby[count // 2]
            stack.nearby[count // 2], stack.nearby[count - 1] = stack.nearby[count - 1], cover
            task.covers = count - 1
            top = _subtract(covers.points[covers.starts[cover] : covers.starts[cover + 1]], facing, stack, top)
            continue
        area, perimeter = area_and_perimeter(polygon)
        if 2 * area > _NARROWEST * perimeter:
            total += area
            widen_octagon(opening, frame, polygon)
        top -= 1
    return total


@helper
def _subtract(cover: Array, facing: Plane, stack: _Stack, top: int) -> int:
    """Replace the polygon on top by its convex parts outside the cover. Returns the new top."""
    corners, covers = stack.tasks[top].corners, stack.tasks[top].covers
    if top + len(cover) > len(stack.tasks):
        return top
    for corner in range(len(cover)):
        if height_range(stack.polygons[top][:corners], _beyond_edge(cover, corner, facing))[0] >= 0:
            return top
    rest, spare = stack.spares[0], stack.spares[1]
    copy_corners(stack.polygons[top][:corners], rest)
    for corner in range(len(cover)):
        edge = _beyond_edge(cover, corner, facing)
        if height_range(rest[:corners], edge)[1] > _ROUNDING:
            stack.tasks[top].corners = keep_front(rest[:corners], edge, stack.polygons[top])
            stack.tasks[top].covers = covers
            top += 1
            corners = keep_front(rest[:corners], scaled(edge, -1.0), spare)
            rest, spare = spare, rest
    return top - 1


@helper
def _beyond_edge(cover: Array, corner: int, facing: Plane) -> Plane:
    """The plane whose front is outside one edge of the grown cover. Nothing is in front for an edge with no length."""
    dx, dy, dz = step(cover, corner - 1, corner)
    x, y, z = dy * facing[2] - dz * facing[1], dz * facing[0] - dx * facing[2], dx * facing[1] - dy * facing[0]
    length = math.sqrt(x * x + y * y + z * z)
    if length < 1e-5:
        return 0.0, 0.0, 0.0, 1.0
    return scaled((x, y, z, height(cover, corner, (x, y, z, 0.0)) + COVER_GROWTH * length), 1 / length)
