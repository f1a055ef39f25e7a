"""The triangles as the simplifier's kernels hold them.

A *point* is a place on the surface. A *wedge* is a point as one side of a seam sees it, with that side's attributes.
Corner `3t + c` belongs to triangle `t`, and the corners at a point, its *fan*, form a linked list.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.geometry.jit import inlined
from ogretool.geometry.transform import Vector

PLAIN, SEAM, BORDER, FIXED, GONE = range(5)
"""The kinds of point. One on a seam or an open border moves only along it."""
LEAST_FACING_COSINE = 0.05
THINNEST = 1e-4
"""The height of a needle of a triangle, over its length."""

POINT = np.dtype(
    [
        *((axis, "f8") for axis in "xyz"),
        ("cost", "f8"),
        *((f"normal_{axis}", "f4") for axis in "xyz"),  # of the original surface
        ("target", "i4"),  # where it would best go; once it is gone, where it went
        ("first_corner", "i4"),
        ("uses", "i4"),  # scratch
        ("next_rider", "i4"),
        ("kind", "u1"),
        ("is_stale", "?"),  # whether its cost is out of date
    ],
    align=True,
)
CORNER = np.dtype([("point", "u4"), ("wedge", "u4"), ("next", "i4")], align=True)
TRIANGLE = np.dtype(
    [
        *((axis, "f4") for axis in "xyz"),  # the direction that it must never turn away from
        ("group", "i4"),
        ("first_rider", "i4"),
        ("is_gone", "?"),
    ],
    align=True,
)

index: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""numba compiles a function anew for each width of integer that it is given, so all are given the widest."""


class Surface(NamedTuple):
    points: Array
    corners: Array
    triangles: Array
    wedges: Array
    """A row for each: see `quadrics`."""
    group_sizes: Array
    fan: Array
    """A normal for each triangle at one point. From here on all is scratch, of which each thread has its own."""
    marks: Array
    """A number for each point."""
    last_mark: Array
    """One number."""


@inlined
def first_corner(surface: Surface, point: int) -> int:
    return index(surface.points[point].first_corner)


@inlined
def next_corner(surface: Surface, corner: int) -> int:
    return index(surface.corners[corner].next)


@inlined
def point_at(surface: Surface, corner: int) -> int:
    return index(surface.corners[corner].point)


@inlined
def wedge_at(surface: Surface, corner: int) -> int:
    return index(surface.corners[corner].wedge)


@inlined
def _unsigned(number: int) -> int:
    """This spares numba its care for negative numbers in each index and remainder."""
    return number & 0x7FFFFFFF


@inlined
def after(corner: int) -> int:
    return _unsigned(corner - 2 if _unsigned(corner) % 3 == 2 else corner + 1)


@inlined
def before(corner: int) -> int:
    return _unsigned(corner + 2 if _unsigned(corner) % 3 == 0 else corner - 1)


@inlined
def corner_at(surface: Surface, corner: int, point: int) -> int:
    """Which other corner of the same triangle lies at a point, or -1."""
    if point_at(surface, after(corner)) == point:
        return after(corner)
    return before(corner) if point_at(surface, before(corner)) == point else -1


@inlined
def place_of(surface: Surface, point: int) -> Vector:
    record = surface.points[point]
    return (record.x, record.y, record.z)


@inlined
def place_at(surface: Surface, corner: int) -> Vector:
    return place_of(surface, point_at(surface, corner))


@inlined
def normal_of(surface: Surface, point: int) -> Vector:
    record = surface.points[point]
    return (np.float64(record.normal_x), np.float64(record.normal_y), np.float64(record.normal_z))


@inlined
def facing_at(surface: Surface, corner: int) -> Vector:
    record = surface.triangles[corner // 3]
    return (np.float64(record.x), np.float64(record.y), np.float64(record.z))
