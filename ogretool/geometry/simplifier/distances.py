"""How far the points that are gone lie from the surface.

Under an error bound each such point *rides* on the triangle nearest to it, in a linked list, so that a move need only
look at the riders of the triangles that it changes.
"""

import math

from ogretool.geometry.arrays import Array
from ogretool.geometry.jit import helper, inlined, kernel
from ogretool.geometry.simplifier.surface import (
    GONE,
    Surface,
    after,
    before,
    corner_at,
    first_corner,
    index,
    next_corner,
    place_at,
    place_of,
    point_at,
)
from ogretool.geometry.simplifier.vectors import distance_to_triangle
from ogretool.geometry.transform import Vector


@helper
def keeps_bound(surface: Surface, point: int, target: int, bound: float) -> bool:
    """Whether the point, and all that ride on its triangles, would stay within the bound of the surface."""
    corner = first_corner(surface, point)
    while corner >= 0:
        rider = index(surface.triangles[corner // 3].first_rider)
        while rider >= 0:
            if _nearest_after(surface, rider, point, target, bound) < 0:
                return False
            rider = index(surface.points[rider].next_rider)
        corner = next_corner(surface, corner)
    return _nearest_after(surface, point, point, target, bound) >= 0


@helper
def reseat_riders(surface: Surface, point: int, target: int) -> None:
    """Before a move: put the point, and all that ride on its triangles, on those that will be nearest."""
    points, waiting, corner = surface.points, point, first_corner(surface, point)
    while corner >= 0:
        triangle = surface.triangles[corner // 3]
        while triangle.first_rider >= 0:
            rider = index(triangle.first_rider)
            triangle.first_rider, points[rider].next_rider, waiting = points[rider].next_rider, waiting, rider
        corner = next_corner(surface, corner)
    while waiting >= 0:
        rider, waiting = waiting, index(points[waiting].next_rider)
        triangle = surface.triangles[_nearest_after(surface, rider, point, target, math.inf)]
        points[rider].next_rider, triangle.first_rider = triangle.first_rider, rider


@helper
def _nearest_after(surface: Surface, rider: int, point: int, target: int, bound: float) -> int:
    """The triangle that would lie nearest to a rider after a move, or -1 if none would lie within the bound."""
    nearest, place, new = -1, place_of(surface, rider), place_of(surface, target)
    for end, other in ((point, target), (target, point)):
        corner = first_corner(surface, end)
        while corner >= 0:
            if corner_at(surface, corner, other) < 0:
                ahead, behind = place_at(surface, after(corner)), place_at(surface, before(corner))
                distance = distance_to_triangle(place, new, ahead, behind)
                if distance <= bound:
                    nearest, bound = corner // 3, distance
            corner = next_corner(surface, corner)
    return nearest


@kernel
def farthest(surface: Surface, gone: Array, left: Array, greatest: float) -> float:
    """The greatest distance of some points from the triangles that are `left`, if that is past `greatest`.

    A point's search ends once it cannot give the greatest, which most often is in the fan of the point that took it in.
    """
    points, last_found = surface.points, 0
    for point in gone:
        place, heir = place_of(surface, point), index(points[point].target)
        while points[heir].kind == GONE:
            heir = index(points[heir].target)
        points[point].target, nearest = _walk(surface, place, heir, greatest)
        step = 0
        while step < len(left) and nearest > greatest:
            outwards = (last_found + (step + 1) // 2 * (1 if step % 2 else -1)) % len(left)
            nearest = _nearer(surface, place, 3 * left[outwards], nearest)
            last_found, step = outwards if nearest <= greatest else last_found, step + 1
        greatest = max(greatest, nearest)
    return greatest


@helper
def _walk(surface: Surface, place: Vector, point: int, enough: float) -> tuple[int, float]:
    """Go from fan to fan while that leads nearer to a place. Returns the last fan's point, and the distance."""
    nearest, corner = _nearer_in_fan(surface, place, point, math.inf, enough), first_corner(surface, point)
    while corner >= 0 and nearest > enough:
        neighbour = point_at(surface, after(corner))
        distance = _nearer_in_fan(surface, place, neighbour, nearest, enough)
        if distance < nearest:
            point, nearest, corner = neighbour, distance, first_corner(surface, neighbour)
        else:
            corner = next_corner(surface, corner)
    return point, nearest


@helper
def _nearer_in_fan(surface: Surface, place: Vector, point: int, nearest: float, enough: float) -> float:
    corner = first_corner(surface, point)
    while corner >= 0 and nearest > enough:
        nearest, corner = _nearer(surface, place, corner, nearest), next_corner(surface, corner)
    return nearest


@inlined
def _nearer(surface: Surface, place: Vector, corner: int, nearest: float) -> float:
    """The distance to a corner's triangle, if that is less than `nearest`."""
    a, b, c = place_at(surface, corner), place_at(surface, after(corner)), place_at(surface, before(corner))
    for axis in range(3):
        if not min(a[axis], b[axis], c[axis]) - nearest < place[axis] < max(a[axis], b[axis], c[axis]) + nearest:
            return nearest
    return min(nearest, distance_to_triangle(place, a, b, c))
