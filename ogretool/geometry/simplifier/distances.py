"""How far the points that are gone lie from the surface.

Under an error bound each such point *rides* on the triangle nearest to it, in a linked list, so that a move need only
look at the riders of the triangles that it changes.
"""

import math

from ogretool.geometry.arrays import Array
from ogretool.geometry.jit import helper, kernel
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
def farthest(surface: Surface, gone: Array, remaining: Array) -> float:
    """The greatest distance of these points from the surface. A search ends once it cannot give the greatest."""
    points, greatest, last_found = surface.points, 0.0, 0
    for point in gone:
        place, heir = place_of(surface, point), index(points[point].target)
        while points[heir].kind == GONE:
            heir = index(points[heir].target)
        points[point].target = heir
        nearest, corner = _distance_to_fan(surface, place, heir, greatest), first_corner(surface, heir)
        while corner >= 0 and nearest > greatest:
            nearest = min(nearest, _distance_to_fan(surface, place, point_at(surface, after(corner)), greatest))
            corner = next_corner(surface, corner)
        step = 0
        while step < len(remaining) and nearest > greatest:
            outwards = (last_found + (step + 1) // 2 * (1 if step % 2 else -1)) % len(remaining)
            nearest = min(nearest, _distance_to_fan(surface, place, remaining[outwards], greatest))
            last_found, step = outwards if nearest <= greatest else last_found, step + 1
        greatest = max(greatest, nearest)
    return greatest


@helper
def _distance_to_fan(surface: Surface, place: Vector, point: int, enough: float) -> float:
    nearest, corner = math.inf, first_corner(surface, point)
    while corner >= 0 and nearest > enough:
        ahead, behind = place_at(surface, after(corner)), place_at(surface, before(corner))
        nearest = min(nearest, distance_to_triangle(place, place_of(surface, point), ahead, behind))
        corner = next_corner(surface, corner)
    return nearest
