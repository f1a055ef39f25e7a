"""Builds the edge lists of stencil shadows, record for record as OGRE's `EdgeListBuilder` does."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ogretool.geometry.arrays import Array, area_normals, dot, starts_of
from ogretool.geometry.groups import label_rows, relabel
from ogretool.model.mesh import Mesh
from ogretool.model.mesh.extras import EDGE, EDGE_TRIANGLE, EdgeGroup, EdgeList
from ogretool.model.mesh.renumbering import owner_of, surfaces_of, triangles_by_level

_NO_TRIANGLE = 0xFFFFFFFF
_NEXT_CORNER = np.array([1, 2, 0])


def with_edge_lists(mesh: Mesh) -> Mesh:
    """The mesh with a list for itself and for each generated level of detail, if it can have them."""
    surfaces = surfaces_of(mesh)
    if not surfaces or misread_submesh(mesh) is not None:
        return replace(mesh, edge_lists=[])
    vertex_sets = {owner: each for owner, each in mesh.vertex_sets().items() if owner is None or owner in surfaces}
    set_numbers = {owner: number for number, owner in enumerate(vertex_sets)}
    first_vertices = starts_of(np.array([vertices.count for vertices in vertex_sets.values()]))
    positions = np.concatenate([vertices.positions for vertices in vertex_sets.values()])
    places = label_rows(positions)

    levels: dict[int, list[tuple[int, int, Array]]] = {}
    for index_set, number in enumerate(sorted(number for numbers in surfaces.values() for number in numbers)):
        for level, rows in triangles_by_level(mesh, number).items():
            levels.setdefault(level, []).append((set_numbers[owner_of(mesh, number)], index_set, rows))

    lists = []
    for level, parts in levels.items():
        triangles = _records(sorted(parts, key=lambda part: part[0]))
        corners = triangles["vertices"] + first_vertices[triangles["vertex_set"], None]
        triangles["welded"] = welded = relabel(places[corners.ravel()]).reshape(-1, 3)
        with np.errstate(all="ignore"):
            at_corners = positions.take(corners, axis=0)
            triangles["plane"][:, :3] = normals = area_normals(at_corners)
            triangles["plane"][:, 3] = -dot(normals, at_corners[:, 0])
        a, b, c = welded.T
        lists.append(_edge_list(level, triangles.compress((a != b) & (b != c) & (c != a)), len(vertex_sets)))
    return replace(mesh, edge_lists=lists)


def misread_submesh(mesh: Mesh) -> int | None:
    """The first whose vertices OGRE would mistake: it numbers vertex sets one way to build, another to load."""
    owners = [owner for owner in surfaces_of(mesh) if owner is not None]
    return next((owner for place, owner in enumerate(owners) if owner != place), None)


def renewed(mesh: Mesh) -> Mesh:
    """A changed mesh with new edge lists, if it had any."""
    return with_edge_lists(mesh) if mesh.edge_lists else mesh


def _records(parts: list[tuple[int, int, Array]]) -> Array:
    """From the vertex set, index set and triangles of each submesh."""
    triangles, start = np.zeros(sum(len(rows) for _, _, rows in parts), EDGE_TRIANGLE), 0
    for vertex_set, index_set, rows in parts:
        own = triangles[start : (start := start + len(rows))]
        own["vertex_set"], own["index_set"], own["vertices"] = vertex_set, index_set, rows
    return triangles


def _edge_list(level: int, triangles: Array, set_count: int) -> EdgeList:
    ends = {
        name: (triangles[name].ravel(), triangles[name][:, _NEXT_CORNER].ravel()) for name in ("vertices", "welded")
    }
    openers, closers = _pair_sides(*(each.astype(np.int64) for each in ends["welded"]))
    edges = np.zeros(len(openers), EDGE)
    edges["open"] = is_open = closers < 0
    edges["triangles"].T[:] = openers // 3, np.where(is_open, _NO_TRIANGLE, closers // 3)
    for name, (start, end) in ends.items():
        edges[name].T[:] = start[openers], end[openers]
    firsts = triangles["vertex_set"].searchsorted(np.arange(set_count + 1))
    spans = zip(pairwise(firsts.tolist()), pairwise(openers.searchsorted(3 * firsts).tolist()), strict=True)
    groups = [
        EdgeGroup(number, first, end - first, edges[slice(*own_edges)])
        for number, ((first, end), own_edges) in enumerate(spans)
    ]
    return EdgeList(level, not is_open.any(), triangles, groups)


def _pair_sides(starts: Array, ends: Array) -> tuple[Array, Array]:
    """The sides that open an edge, in order, and the side that closes each, or -1.

    A side closes the oldest open edge that runs against it. So of the sides between two points, the nth that runs
    one way pairs with the nth that runs the other.
    """
    keys = (np.minimum(starts, ends) * (starts.max(initial=0) + 1) + np.maximum(starts, ends)) * 2 + (starts > ends)
    order = keys.argsort(kind="stable")
    keys, numbers = keys[order], np.arange(len(keys))
    # Sorted, those that run down follow those that run up.
    runs = np.concatenate([[0], (keys[1:] != keys[:-1]).cumsum()])[: len(keys)]
    against = np.minimum(numbers + np.bincount(runs)[runs], len(keys) - 1)
    is_paired = (keys[against] == keys + 1) & (keys & 1 == 0)
    up, down = order[is_paired], order[against[is_paired]]
    partners = np.full(len(keys), -1)
    partners[up], partners[down] = down, up
    (openers,) = ((partners < 0) | (partners > numbers)).nonzero()
    return openers, partners[openers]
