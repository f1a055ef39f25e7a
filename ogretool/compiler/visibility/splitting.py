"""Splits space on the planes of occluders, the one-sided polygons that block sight, until no leaf has one inside."""

import math
from typing import NamedTuple

import numpy as np

from ogretool.compiler.visibility.shapes import WORLD_REACH, Shapes
from ogretool.compiler.visibility.tree import DEEPEST, ROOM, Tree, boxes_round, enclosure
from ogretool.compiler.visibility.windings import (
    MOST_CORNERS,
    Plane,
    alignment,
    area_and_perimeter,
    height_range,
    keep_front,
    plane_at,
    scaled,
)
from ogretool.geometry.arrays import Array, area_normals, expand_ranges, unit_vectors
from ogretool.geometry.jit import helper, kernel

ON_PLANE = 0.1
"""A polygon this near to a plane lies on it."""
SMALLEST_AREA = 0.01

# Leaving out an occluder costs culling and never correctness, so the smallest give way to a bound on the work.
_MOST_OCCLUDERS = 60_000
_NORMAL_STEPS, _DISTANCE_STEPS = 4096, 16
_ALMOST_ONE = float(np.nextafter(np.float32(1), np.float32(0)))

_NONE = -1
# Part of an occluder. `next` chains the pieces that wait in one node, and `node` is where it came to lie.
_PIECE = np.dtype([("first", "i8"), ("end", "i8"), ("plane", "i8"), ("next", "i8"), ("node", "i8"), ("area", "f8")])
_PIECES_PER_OCCLUDER = 8
_MOST_NODES = 400_000

# Moving a tilted piece onto a plane would open a gap that is wide, however thin. So it may only be a sliver away.
_SLIVER = 0.004
_PARALLEL = math.cos(0.01)
_SMALL_NODE = 32
_CANDIDATES, _CANDIDATES_IF_SMALL = 24, 8
_BALANCE_FLOOR, _CUT_PENALTY, _AXIAL_BONUS = 0.05, 40.0, 2.0
# Terrain and statues have no plane worth choosing. There a cut through the middle wins, rated as this many pieces.
_MIDDLE_CUT_PIECES = 4.0


class Occluders(NamedTuple):
    triangles: Array
    areas: Array
    plane_numbers: Array
    planes: Array
    """In pairs: plane `n ^ 1` is the reverse of plane `n`."""
    blocking_planes: int
    """What lies on a later plane only divides space, and can be seen through."""


def gather_occluders(shapes: Shapes, dividers: Array) -> Occluders:
    """The triangles `dividers` split the tree as well, but hide nothing."""
    faces, sides = shapes.blocks_sight[shapes.faces], shapes.blocks_sight[shapes.side_items]
    blocking = occluders_of(np.concatenate([shapes.triangles[faces], shapes.side_triangles[sides]]))
    if not len(dividers):
        return blocking
    clear = occluders_of(dividers)
    clear = clear._replace(plane_numbers=clear.plane_numbers + len(blocking.planes))
    triangles, areas, numbers, planes = (np.concatenate(pair) for pair in zip(blocking[:4], clear[:4], strict=True))
    return Occluders(triangles, areas, numbers, planes, len(blocking.planes))


def occluders_of(corners: Array) -> Occluders:
    corners = corners[(np.abs(corners) < WORLD_REACH).all(axis=(1, 2))]
    normals = area_normals(corners)
    areas = np.linalg.norm(normals, axis=1) / 2
    largest = np.argsort(-areas, kind="stable")[: min(_MOST_OCCLUDERS, (areas > SMALLEST_AREA).sum())]
    corners = corners[largest]
    numbers, planes = _shared_planes(corners, unit_vectors(normals[largest]))
    return Occluders(corners, areas[largest], numbers, planes, len(planes))


def _shared_planes(corners: Array, normals: Array) -> tuple[Array, Array]:
    """Triangles come largest first, and each takes the plane of the first that it lies on."""
    is_reversed = normals @ [1, np.e, np.pi] < 0
    own = _storable_planes(np.where(is_reversed[:, None], -normals, normals), corners.mean(axis=1))
    keys = np.rint(own * [_NORMAL_STEPS, _NORMAL_STEPS, _NORMAL_STEPS, _DISTANCE_STEPS]).astype(np.int64)
    _, firsts, groups = np.unique(keys.view("V32").ravel(), return_index=True, return_inverse=True)
    leaders = firsts[groups]
    heights = (corners * own[leaders, None, :3]).sum(axis=2) - own[leaders, 3:]
    leaders = np.where((np.abs(heights) < ON_PLANE / 2).all(axis=1), leaders, np.arange(len(own)))
    used, numbers = np.unique(leaders, return_inverse=True)
    return 2 * numbers + is_reversed, np.stack([own[used], -own[used]], axis=1).reshape(-1, 4)


def _storable_planes(normals: Array, points: Array) -> Array:
    """Planes through the points that the engine will read exactly as they are."""
    normals = np.where(np.abs(normals) < 1e-6, 0, normals).astype(np.float32).astype(np.float64)
    # The engine takes a normal with a component of one for axial, and ignores its other components.
    is_slanted = np.count_nonzero(normals, axis=1, keepdims=True) > 1
    normals = np.where(is_slanted, np.clip(normals, -_ALMOST_ONE, _ALMOST_ONE), normals)
    return np.column_stack([normals, (normals * points).sum(axis=1).astype(np.float32)])


class Covers(NamedTuple):
    """The pieces of occluders that lie on the nodes' planes, in the order of the nodes."""

    points: Array
    starts: Array
    """Where each cover's corners start, and at the end their total."""
    boxes: Array
    sides: Array
    """0 for a cover that faces its node's front, 1 for one that faces its back."""
    node_starts: Array


class _Pool(NamedTuple):
    pieces: Array
    points: Array
    planes: Array


def build_tree(occluders: Occluders, world_box: Array) -> tuple[Tree, Covers]:
    count = len(occluders.areas)
    capacity = _PIECES_PER_OCCLUDER * count + 1024
    pool = _Pool(np.zeros(capacity, _PIECE), np.zeros((5 * capacity, 3)), occluders.planes)
    pool.points[: 3 * count] = occluders.triangles.reshape(-1, 3)
    whole = pool.pieces[:count]
    whole["first"], whole["end"] = 3 * np.arange(count), 3 * np.arange(count) + 3
    whole["plane"], whole["area"], whole["next"] = occluders.plane_numbers, occluders.areas, np.arange(count) - 1

    spare = min(2 * capacity, _MOST_NODES)
    tree = Tree(*(np.concatenate([top, np.zeros((spare, *top.shape[1:]), top.dtype)]) for top in enclosure(world_box)))
    waiting = np.full(len(tree.fronts), _NONE)
    waiting[ROOM] = count - 1
    depths = np.zeros(len(tree.fronts), np.int64)
    nodes = _split_all(pool, count, tree, waiting, depths, np.zeros(len(pool.planes)), np.zeros(len(pool.planes), "i8"))
    tree = Tree(tree.planes[:nodes].copy(), tree.fronts[:nodes].copy())
    return tree, _covers(pool, tree, occluders.blocking_planes)


def _covers(pool: _Pool, tree: Tree, blocking_planes: int) -> Covers:
    pieces = pool.pieces[(pool.pieces["node"] > 0) & (pool.pieces["plane"] < blocking_planes)]
    facings = (pool.planes[pieces["plane"], :3] * tree.planes[pieces["node"], :3]).sum(axis=1)
    # A speck can be near to a plane without lying along it.
    kept = np.flatnonzero((np.abs(facings) > 0.5) & (pieces["area"] > SMALLEST_AREA))
    kept = kept[np.argsort(pieces["node"][kept], kind="stable")]
    pieces = pieces[kept]
    counts = pieces["end"] - pieces["first"]
    points = pool.points[expand_ranges(pieces["first"], counts)]
    return Covers(
        points,
        np.append(0, np.cumsum(counts)),
        boxes_round(points, points, np.repeat(np.arange(len(pieces)), counts), len(pieces)),
        (facings[kept] < 0).astype(np.int64),
        np.searchsorted(pieces["node"], np.arange(len(tree.fronts) + 1)),
    )


@kernel
def _split_all(pool: _Pool, used: int, tree: Tree, waiting: Array, depths: Array, areas: Array, seen: Array) -> int:
    """Breadth first, so that running out of room leaves the tree evenly unfinished. Returns the number of nodes."""
    node, nodes = ROOM, ROOM + 1
    while node < nodes and nodes + 2 <= len(waiting):
        if waiting[node] != _NONE and depths[node] < DEEPEST - ROOM:
            plane = _choose_plane(pool, waiting[node], areas, seen)
            tree.planes[node, 0], tree.planes[node, 1], tree.planes[node, 2], tree.planes[node, 3] = plane
            tree.fronts[node] = nodes
            depths[nodes] = depths[nodes + 1] = depths[node] + 1
            used = _hand_down(pool, used, plane, node, nodes, waiting)
            nodes += 2
        node += 1
    return nodes


@helper
def _choose_plane(pool: _Pool, head: int, areas: Array, seen: Array) -> Plane:
    """The best of the planes with the most area. `areas` is all zeros, and is left so."""
    pieces = planes = 0
    total = 0.0
    index = head
    while index != _NONE:
        piece = pool.pieces[index]
        number = piece.plane & ~1
        if areas[number] == 0:
            seen[planes] = number
            planes += 1
        areas[number] += piece.area + SMALLEST_AREA
        pieces, total, index = pieces + 1, total + piece.area, piece.next

    best, best_score = plane_at(pool.planes, seen[0]), 0.0
    if pieces > _SMALL_NODE:
        best = _middle_cut(pool, head)
        best_score = _MIDDLE_CUT_PIECES * total / pieces * _rating(pool, head, best)
    for rank in range(min(planes, _CANDIDATES if pieces > _SMALL_NODE else _CANDIDATES_IF_SMALL)):
        for other in range(rank + 1, planes):
            if areas[seen[other]] > areas[seen[rank]]:
                seen[rank], seen[other] = seen[other], seen[rank]
        plane = plane_at(pool.planes, seen[rank])
        score = areas[seen[rank]] * _rating(pool, head, plane)
        if score > best_score:
            best, best_score = plane, score
    for rank in range(planes):
        areas[seen[rank]] = 0
    return best


@helper
def _middle_cut(pool: _Pool, head: int) -> Plane:
    """The axial plane through the middle of the pieces, across their widest spread."""
    best, widest = (1.0, 0.0, 0.0, 0.0), -np.inf
    for axis in range(3):
        count = total = squares = 0.0
        index = head
        while index != _NONE:
            here = pool.points[pool.pieces[index].first, axis]
            count, total, squares, index = count + 1, total + here, squares + here * here, pool.pieces[index].next
        spread = squares - total * total / count
        if spread > widest:
            best, widest = (1.0 * (axis == 0), 1.0 * (axis == 1), 1.0 * (axis == 2), total // count), spread
    return best


@helper
def _rating(pool: _Pool, head: int, plane: Plane) -> float:
    """High for a plane that is axial, divides the pieces evenly and cuts few."""
    pieces = in_front = behind = cut = 0
    index = head
    while index != _NONE:
        piece = pool.pieces[index]
        low, high = height_range(pool.points[piece.first : piece.end], plane)
        in_front += high > ON_PLANE
        behind += low < -ON_PLANE
        cut += (high > ON_PLANE) & (low < -ON_PLANE)
        pieces, index = pieces + 1, piece.next
    is_axial = abs(plane[0]) + abs(plane[1]) + abs(plane[2]) == 1
    balance = _BALANCE_FLOOR + (min(in_front, behind) - cut) / pieces
    return balance / (1 + _CUT_PENALTY * cut / pieces) * (_AXIAL_BONUS if is_axial else 1.0)


@helper
def _hand_down(pool: _Pool, used: int, plane: Plane, node: int, front: int, waiting: Array) -> int:
    """Keep a node's pieces on its plane and pass the others to its children. Returns the pieces now in the pool."""
    index = waiting[node]
    while index != _NONE:
        piece = pool.pieces[index]
        following = piece.next
        low, high = height_range(pool.points[piece.first : piece.end], plane)
        is_parallel = abs(alignment(plane, plane_at(pool.planes, piece.plane))) > _PARALLEL
        if max(-low, high) <= (ON_PLANE if is_parallel else _SLIVER):
            piece.node = node
        elif low >= -_SLIVER or high <= _SLIVER:
            child = front + (high <= _SLIVER)
            piece.next, waiting[child] = waiting[child], index
        else:
            for side in range(2):
                if _add_part(pool, used, index, scaled(plane, 1.0 - 2 * side)):
                    pool.pieces[used].next, waiting[front + side] = waiting[front + side], used
                    used += 1
        index = following
    return used


@helper
def _add_part(pool: _Pool, used: int, index: int, plane: Plane) -> bool:
    """Add the part of a piece that is in front of the plane, if there is room."""
    first = pool.pieces[used - 1].end
    if used == len(pool.pieces) or first + MOST_CORNERS > len(pool.points):
        return False
    whole, part = pool.pieces[index], pool.pieces[used]
    part.first, part.plane = first, whole.plane
    part.end = first + keep_front(pool.points[whole.first : whole.end], plane, pool.points[first:])
    part.area = area_and_perimeter(pool.points[first : part.end])[0]
    return True
