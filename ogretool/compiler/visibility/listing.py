"""Finds the leaves that each face and brush touches."""

from collections.abc import Callable

import numpy as np

from ogretool.compiler.visibility.portals import LeafShapes
from ogretool.compiler.visibility.shapes import Hulls, Shapes
from ogretool.compiler.visibility.tree import DEEPEST, LEAF, Listing, Tree
from ogretool.compiler.visibility.windings import (
    alignment,
    blank_polygons,
    copy_corners,
    height_range,
    keep_front,
    plane_at,
    scaled,
)
from ogretool.core.limits import check_limit
from ogretool.geometry.arrays import Array, area_normals, unit_vectors
from ogretool.geometry.jit import helper, kernel
from ogretool.model.level import Level

_TOUCH = 0.002
# Sight stops at a node's plane, which a face may lie just behind. So each face is listed from this far off as well.
_STAND_OFF = 0.5


def list_items(level: Level, shapes: Shapes, tree: Tree, leaves: LeafShapes) -> tuple[Listing, Listing]:
    """All the pairs of a leaf and an item, and then those in which a structural brush holds the leaf's centre."""
    normals = unit_vectors(area_normals(shapes.triangles))
    offsets = normals[:, None] * _STAND_OFF
    clear = ~shapes.blocks_sight[shapes.faces]
    inwards = -unit_vectors(area_normals(shapes.side_triangles))
    parts = [
        triangle_listing(tree, shapes.triangles, normals, shapes.faces),
        triangle_listing(tree, shapes.triangles + offsets, normals, shapes.faces),
        triangle_listing(tree, (shapes.triangles - offsets)[clear], -normals[clear], shapes.faces[clear]),
        triangle_listing(tree, shapes.side_triangles, inwards, shapes.side_items),
    ]
    nodes = np.zeros(DEEPEST + 1, np.int64)
    near = _collect(lambda found: _list_hulls(tree, shapes.hulls, nodes, found), shapes.hulls.items)
    has_sides = np.isin(near.items, shapes.side_items)
    is_boxed = (near.items >= len(level.faces)) & ~has_sides
    # A leaf touches a brush if it meets a side, or else lies wholly within.
    filled = _not_beyond_a_side(level, near.only(has_sides), np.stack([leaves.centres] * 2, axis=1))
    boxed = _not_beyond_a_side(level, near.only(is_boxed), np.nan_to_num(leaves.boxes, posinf=0, neginf=0))
    return Listing.joined([*parts, near.only(~has_sides & ~is_boxed), filled, boxed]).distinct(), filled


def triangle_listing(tree: Tree, triangles: Array, normals: Array, items: Array) -> Listing:
    corners, facings = np.ascontiguousarray(triangles), np.column_stack([normals, np.zeros(len(normals))])
    polygons, tasks = blank_polygons(DEEPEST + 2), np.zeros((DEEPEST + 1, 2), np.int64)
    return _collect(lambda found: _list_triangles(tree, corners, facings, polygons, tasks, found), items)


def _collect(fill: Callable[[Listing], int], items: Array) -> Listing:
    """Run a kernel that lists shapes by their number, again if its results did not fit."""
    capacity, count = -1, 6 * len(items)
    while count > capacity:
        capacity = count
        found = Listing(np.zeros(count, np.int64), np.zeros(count, np.int64))
        count = fill(found)
        check_limit("triangles", count // 4, "pieces of faces and brushes in leaves (in fours)")
    return Listing(found.leaves[:count], items[found.items[:count]]).distinct()


def _not_beyond_a_side(level: Level, listing: Listing, boxes: Array) -> Listing:
    """The pairs of a leaf and a brush in which the leaf's box is not wholly outside one of the brush's sides."""
    brushes = level.brushes[listing.items - len(level.faces)]
    centres, halves = boxes.mean(axis=1), (boxes[:, 1] - boxes[:, 0]) / 2
    is_kept = np.ones(len(brushes), bool)
    pairs, side = np.arange(len(brushes)), 0
    while len(pairs := pairs[is_kept[pairs] & (brushes["side_count"][pairs] > side)]):
        planes = level.planes[level.brush_sides["plane"][brushes["first_side"][pairs] + side]]
        normals, leaves = planes["normal"], listing.leaves[pairs]
        nearest = (normals * centres[leaves] - np.abs(normals) * halves[leaves]).sum(axis=1)
        is_kept[pairs] = nearest <= planes["distance"] + _TOUCH
        side += 1
    return listing.only(is_kept)


@helper
def _add(found: Listing, count: int, leaf: int, shape: int) -> int:
    if count < len(found.leaves):
        found.leaves[count], found.items[count] = leaf, shape
    return count + 1


@kernel
def _list_triangles(tree: Tree, triangles: Array, facings: Array, polygons: Array, tasks: Array, found: Listing) -> int:
    """Clip each triangle down the tree. One that lies on a plane goes to the side that it faces."""
    count = 0
    spare = polygons[len(polygons) - 1]
    for shape in range(len(triangles)):
        top, node, corners = 0, 0, copy_corners(triangles[shape], polygons[0])
        while top >= 0:
            if tree.fronts[node] == LEAF:
                count = _add(found, count, node, shape)
                top -= 1
                node, corners = tasks[top, 0], tasks[top, 1]
                continue
            plane, node = plane_at(tree.planes, node), tree.fronts[node]
            low, high = height_range(polygons[top][:corners], plane)
            if low < -_TOUCH and high > _TOUCH:
                whole = spare[: copy_corners(polygons[top][:corners], spare)]
                tasks[top, 0], tasks[top, 1] = node + 1, keep_front(whole, scaled(plane, -1.0), polygons[top])
                top += 1
                corners = keep_front(whole, plane, polygons[top])
            elif low < -_TOUCH or (high <= _TOUCH and alignment(plane, plane_at(facings, shape)) < 0):
                node += 1
    return count


@kernel
def _list_hulls(tree: Tree, hulls: Hulls, nodes: Array, found: Listing) -> int:
    """Take each hull down every side that it has a point on, or near. That may find too many leaves, never too few."""
    count = first = 0
    for shape in range(len(hulls.ends)):
        points, first = hulls.points[first : hulls.ends[shape]], hulls.ends[shape]
        nodes[0], waiting = 0, 1
        while waiting:
            waiting -= 1
            node = nodes[waiting]
            if tree.fronts[node] == LEAF:
                count = _add(found, count, node, shape)
                continue
            low, high = height_range(points, plane_at(tree.planes, node))
            if high > -_STAND_OFF:
                nodes[waiting], waiting = tree.fronts[node], waiting + 1
            if low < _STAND_OFF:
                nodes[waiting], waiting = tree.fronts[node] + 1, waiting + 1
    return count
