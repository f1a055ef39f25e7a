"""The heights along a block's four sides, and how those of two blocks compare."""

from dataclasses import dataclass

import numpy as np

from ogretool.geometry.arrays import Array, area_normals, transform_points
from ogretool.geometry.transform import Transform
from ogretool.model.mesh import Mesh
from ogretool.model.terrain.compass import EAST, NORTH, SOUTH, WEST, Axes
from ogretool.model.terrain.page import Rim

_SIDES = {EAST: (0, 1), WEST: (0, -1), NORTH: (1, 1), SOUTH: (1, -1)}
_SAME_PLACE = 1e-4
"""As a share of the block's width."""
_STEEPEST_GROUND = 1e-3


@dataclass(frozen=True, slots=True, eq=False)
class Edge:
    """Measured from the block's position."""

    along: Array
    """Rising eastward or northward."""
    heights: Array
    across: float


Edges = dict[int, Edge]


def page_edges(rim: Rim, world_size: float) -> Edges:
    along = np.linspace(-0.5, 0.5, rim.size) * world_size
    return {
        side: Edge(along, rim.edges[side].astype(float), sign * world_size / 2) for side, (_, sign) in _SIDES.items()
    }


def mesh_edges(mesh: Mesh, turn: Transform, axes: Axes) -> Edges:
    """The outline of the ground, which is what faces up: skirts, walls and a cavern's roof are no part of it."""
    parts = [mesh.vertices_of(submesh).positions[mesh.triangles_of(submesh)] for submesh in mesh.submeshes]
    corners = np.concatenate([np.empty((0, 3, 3)), *parts])
    corners = transform_points(turn, corners[np.isfinite(corners).all(axis=(1, 2))])
    normals = area_normals(corners) * (-1 if turn.mirrors else 1)
    rise, least = normals @ axes.up, _STEEPEST_GROUND * np.linalg.norm(normals, axis=1)
    is_ground = rise > least if (rise > least).any() else rise < -least
    points = corners[is_ground].reshape(-1, 3) @ np.array(axes).T
    if not len(points):
        return {}
    slack = _SAME_PLACE * np.ptp(points[:, :2], axis=0).max()
    edges = {}
    for side, (axis, sign) in _SIDES.items():
        reach = points[:, axis] * sign
        border = points[reach >= reach.max() - slack]
        border = border[np.argsort(border[:, 1 - axis], kind="stable")]
        firsts = np.flatnonzero(np.diff(border[:, 1 - axis], prepend=-np.inf) > slack)
        edges[side] = Edge(border[firsts, 1 - axis], np.maximum.reduceat(border[:, 2], firsts), reach.max() * sign)
    return edges


@dataclass(frozen=True, slots=True, eq=False)
class Join:
    """Two edges at the places where both have a height, as measured from the first block."""

    along: Array
    heights: Array
    rises: Array
    """How much higher the second is, were both blocks at one height."""
    counts: tuple[int, int]
    lowest: float
    highest: float
    noise: float
    """What float32 rounding alone can make of these heights."""


def join(first: Edge, second: Edge, shift: float) -> Join | None:
    """None if they share no stretch. Edges of unlike resolution are compared at the vertices of the coarser."""
    places = first.along, second.along + shift
    start, end = max(each[0] for each in places), min(each[-1] for each in places)
    if not end > start:
        return None
    slack = _SAME_PLACE * (end - start)
    mine, theirs = (each[(each >= start - slack) & (each <= end + slack)] for each in places)
    along = np.union1d(mine, theirs) if len(mine) == len(theirs) else min(mine, theirs, key=len)
    if not len(along):
        along = np.array([start, end])
    heights = np.interp(along, places[0], first.heights)
    rises = np.interp(along, places[1], second.heights) - heights
    noise = float(np.abs(heights).max()) * 1e-6
    return Join(along, heights, rises, (len(mine), len(theirs)), float(rises.min()), float(rises.max()), noise)
