"""Builds the edge lists of stencil shadows, record for record as OGRE's `EdgeListBuilder` does."""

from dataclasses import replace

import numpy as np

from ogretool.geometry.arrays import Array, area_normals, dot, starts_of
from ogretool.geometry.groups import label_rows
from ogretool.model.mesh import Mesh
from ogretool.model.mesh.extras import EDGE, EDGE_TRIANGLE, EdgeGroup, EdgeList
from ogretool.model.mesh.renumbering import owner_of, surfaces_of, triangles_by_level

_NO_TRIANGLE = 0xFFFFFFFF


def with_edge_lists(mesh: Mesh) -> Mesh:
    """The mesh with a list for itself and for each generated level of detail, if it can have them."""
    surfaces = surfaces_of(mesh)
    if not surfaces or misread_submesh(mesh) is not None:
        return replace(mesh, edge_lists=[])
    vertex_sets = {owner: each for owner, each in mesh.vertex_sets().items() if owner is None or owner in surfaces}
    set_numbers = {owner: number for number, owner in enumerate(vertex_sets)}
    counts = np.array([vertices.count for vertices in vertex_sets.values()])
    positions = np.concatenate([vertices.positions for vertices in vertex_sets.values()])
    places = label_rows(positions)

    levels: dict[int, list[Array]] = {}
    for index_set, number in enumerate(sorted(number for numbers in surfaces.values() for number in numbers)):
        for level, rows in triangles_by_level(mesh, number).items():
            records = np.zeros(len(rows), EDGE_TRIANGLE)
            records["index_set"], records["vertex_set"] = index_set, set_numbers[owner_of(mesh, number)]
            records["vertices"] = rows
            levels.setdefault(level, []).append(records)

    lists = []
    for level, parts in levels.items():
        triangles = np.concatenate(parts)
        triangles = triangles[np.argsort(triangles["vertex_set"], kind="stable")]
        corners = triangles["vertices"] + starts_of(counts)[triangles["vertex_set"], None]
        triangles["welded"] = welded = label_rows(places[corners].ravel()).reshape(-1, 3)
        with np.errstate(all="ignore"):
            normals = area_normals(positions[corners])
            triangles["plane"] = np.column_stack([normals, -dot(normals, positions[corners[:, 0]])])
        lists.append(_edge_list(level, triangles[(welded != np.roll(welded, 1, axis=1)).all(axis=1)], len(counts)))
    return replace(mesh, edge_lists=lists)


def misread_submesh(mesh: Mesh) -> int | None:
    """The first whose vertices OGRE would mistake: it numbers vertex sets one way to build, another to load."""
    owners = [owner for owner in surfaces_of(mesh) if owner is not None]
    return next((owner for place, owner in enumerate(owners) if owner != place), None)


def renewed(mesh: Mesh) -> Mesh:
    """A changed mesh with new edge lists, if it had any."""
    return with_edge_lists(mesh) if mesh.edge_lists else mesh


def _edge_list(level: int, triangles: Array, set_count: int) -> EdgeList:
    vertices, welded = (
        np.stack([triangles[name].ravel(), np.roll(triangles[name], -1, axis=1).ravel()], axis=1)
        for name in ("vertices", "welded")
    )
    openers, closers = _pair_sides(welded.astype(np.int64))
    edges = np.zeros(len(openers), EDGE)
    edges["triangles"] = np.column_stack([openers // 3, np.where(closers < 0, _NO_TRIANGLE, closers // 3)])
    edges["vertices"], edges["welded"], edges["open"] = vertices[openers], welded[openers], closers < 0
    firsts = np.searchsorted(triangles["vertex_set"], np.arange(set_count + 1)).tolist()
    first_edges = np.searchsorted(openers // 3, firsts)
    groups = [
        EdgeGroup(number, firsts[number], firsts[number + 1] - firsts[number], part)
        for number, part in enumerate(np.split(edges, first_edges[1:-1]))
    ]
    return EdgeList(level, not edges["open"].any(), triangles, groups)


def _pair_sides(sides: Array) -> tuple[Array, Array]:
    """The sides that open an edge, in order, and the side that closes each, or -1.

    A side closes the oldest open edge that runs against it. So of the sides between two points, the nth that runs
    one way pairs with the nth that runs the other.
    """
    starts, ends = sides.T
    keys = (np.minimum(starts, ends) * (sides.max(initial=0) + 1) + np.maximum(starts, ends)) * 2 + (starts > ends)
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    against = np.searchsorted(keys, keys ^ 1) + np.arange(len(keys)) - np.searchsorted(keys, keys)
    is_paired = against < np.searchsorted(keys, keys ^ 1, side="right")
    partners = np.full(len(sides), -1)
    partners[order[is_paired]] = order[against[is_paired]]
    openers = np.flatnonzero((partners < 0) | (partners > np.arange(len(sides))))
    return openers, partners[openers]
