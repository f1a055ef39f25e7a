"""`--optimize`: orders triangles for the vertex cache and vertices for fetching, and drops what draws nothing."""

from dataclasses import replace

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.geometry.groups import label_rows
from ogretool.geometry.jit import compile_notice
from ogretool.geometry.vertex_cache import cache_misses, cache_order
from ogretool.model.mesh import Mesh
from ogretool.model.mesh.edge_lists import renewed
from ogretool.model.mesh.likeness import by_motion, motions
from ogretool.model.mesh.renumbering import in_order_of_use, surfaces_of, triangles_by_level, with_triangles
from ogretool.operations.surfaces import check_room_for
from ogretool.resources.bundle import Bundle


def on_mesh(bundle: Bundle[Mesh], *, optimize: bool) -> Bundle[Mesh]:
    check_room_for("--optimize", bundle)
    mesh, triangles = bundle.root, {}
    motion, vertex_sets = motions(mesh), mesh.vertex_sets()
    with compile_notice(bundle.report, 0):
        for owner, numbers in surfaces_of(mesh).items():
            places = by_motion(label_rows(vertex_sets[owner].positions), motion.get(owner))
            for number in numbers:
                levels = triangles_by_level(mesh, number)
                triangles[number] = {level: _reordered(_drawn(rows, places)) for level, rows in levels.items()}
    mesh = in_order_of_use(with_triangles(mesh, triangles))
    narrowed = [replace(submesh, wide_indices=False) for submesh in mesh.submeshes]
    return bundle.with_root(renewed(replace(mesh, submeshes=narrowed)), "mesh")


def _drawn(triangles: Array, places: Array) -> Array:
    """Without those that have two corners in one place. One always stays, since no indices mean "draw all"."""
    corners = places[triangles]
    has_area = (corners != np.roll(corners, 1, axis=1)).all(axis=1)
    return triangles[has_area] if has_area.any() else triangles[:1]


def _reordered(triangles: Array) -> Array:
    """An order that another tool has made better already is kept."""
    return min(triangles, triangles[cache_order(triangles)], key=cache_misses)
