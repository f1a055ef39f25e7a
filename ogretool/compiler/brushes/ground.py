"""Fewer triangles for a dense surface that is no prop, such as the ground or a cave."""

import numpy as np

from ogretool.geometry.adjacency import at_edges, find_shared_edges, weld
from ogretool.geometry.arrays import Array, area_normals, dot, unit_vectors
from ogretool.geometry.groups import first_rows

# The simplifier measures from the old vertices only. The rest of the tolerance is for what lies between them.
_ERROR = 0.75
_CREASE = 0.2
_LEAST_GAIN = 0.1


def simplified(triangles: Array, groups: Array, tolerance: float) -> Array:
    """Borders stay, so that no crack opens between groups; and so do creases, which may be the edges of stairs."""
    points = weld(triangles["corners"], groups)
    positions = triangles["corners"].reshape(-1, 3)[first_rows(points.ravel())]
    shared = find_shared_edges(points)
    first, second = shared.triangles
    smooth = shared.where(dot(triangles["front"][first], triangles["front"][second]) > _CREASE)
    is_kept = np.ones(points.size, bool)
    is_kept[smooth.first] = is_kept[smooth.second] = False
    locked = np.zeros(len(positions), bool)
    locked[at_edges(points, np.flatnonzero(is_kept))] = True
    # A vertex that goes takes two triangles along. A building has few that may go, and is spared compiling the kernels.
    if 2 * np.count_nonzero(~locked) < _LEAST_GAIN * len(triangles):
        return triangles
    from ogretool.geometry.simplifier import Simplifier

    places = np.arange(len(positions))
    simplifier = Simplifier(positions, points, places=places, locked=locked, up=(0, 0, 1), max_error=tolerance * _ERROR)
    simplifier.reduce()
    rows, corners = simplifier.triangles()
    left: Array = triangles[rows]
    left["corners"] = positions[corners]
    left["front"] = unit_vectors(area_normals(left["corners"]))
    return np.compress(left["front"].any(axis=1), left)
