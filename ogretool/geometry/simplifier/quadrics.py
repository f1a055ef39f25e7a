"""What each wedge remembers of the original surface, and the kernel that works that out.

A wedge's quadric measures the squared distance from the planes of the triangles that it has absorbed, by their area
(Garland and Heckbert), and how far its attributes would stray from those triangles' gradients (Hoppe). Its row has ten
numbers of a symmetric 4 x 4 matrix and the area; then, for each attribute, four of the gradients and its own value.
"""

import math

from ogretool.geometry.arrays import Array
from ogretool.geometry.jit import helper, inlined, kernel
from ogretool.geometry.simplifier.surface import (
    BORDER,
    FIXED,
    GONE,
    LEAST_FACING_COSINE,
    PLAIN,
    SEAM,
    THINNEST,
    Surface,
    after,
    before,
    facing_at,
    first_corner,
    index,
    next_corner,
    place_at,
    point_at,
    wedge_at,
)
from ogretool.geometry.simplifier.vectors import cross, dot, minus, plus, scaled, unit
from ogretool.geometry.transform import Vector

_AREA = 10
FIRST_ATTRIBUTE = 11
PER_ATTRIBUTE = 5
VALUE = 4
_BORDER_WEIGHT = 4.0
_SEAM_WEIGHT = 1.0
_FOLDED_COSINE = -0.9


@kernel
def prepare(surface: Surface) -> None:
    """Link the corners, sum the quadrics and sort the points into kinds."""
    for corner in range(len(surface.corners) - 1, -1, -1):
        point = surface.points[point_at(surface, corner)]
        surface.corners[corner].next, point.first_corner = point.first_corner, corner
    for corner in range(0, len(surface.corners), 3):
        _add_triangle(surface, corner)
    for point in range(len(surface.points)):
        _classify(surface, point)


@inlined
def straying(wedges: Array, wedge: int, place: Vector, heir: int) -> float:
    """How far a wedge would lie from what it remembers, in a place and with its heir's attributes, times its area."""
    q, (x, y, z) = wedges[wedge], place
    error = q[9] + x * (q[0] * x + 2 * (q[3] * y + q[4] * z + q[6]))
    error += y * (q[1] * y + 2 * (q[5] * z + q[7])) + z * (q[2] * z + 2 * q[8])
    for at in range(FIRST_ATTRIBUTE, len(q), PER_ATTRIBUTE):
        value = wedges[heir, at + VALUE]
        error += value * (value * q[_AREA] - 2 * (q[at] * x + q[at + 1] * y + q[at + 2] * z + q[at + 3]))
    return math.sqrt(abs(error) * q[_AREA])


@inlined
def area_of(wedges: Array, wedge: int) -> float:
    area: float = wedges[wedge, _AREA]
    return area


@inlined
def bequeath(wedges: Array, wedge: int, heir: int) -> None:
    for column in range(FIRST_ATTRIBUTE):
        wedges[heir, column] += wedges[wedge, column]
    for at in range(FIRST_ATTRIBUTE, wedges.shape[1], PER_ATTRIBUTE):
        for column in range(at, at + VALUE):
            wedges[heir, column] += wedges[wedge, column]


@inlined
def _add_plane(q: Array, normal: Vector, offset: float, weight: float) -> None:
    x, y, z = normal
    terms = (x * x, y * y, z * z, x * y, x * z, y * z, x * offset, y * offset, z * offset, offset * offset)
    for column in range(_AREA):
        q[column] += weight * terms[column]


@helper
def _add_triangle(surface: Surface, first: int) -> None:
    origin = place_at(surface, first)
    along, across = minus(place_at(surface, first + 1), origin), minus(place_at(surface, first + 2), origin)
    normal = cross(along, across)
    area, normal = math.sqrt(dot(normal, normal)) / 2, unit(normal)
    if dot(facing_at(surface, first), normal) <= LEAST_FACING_COSINE:
        triangle = surface.triangles[first // 3]
        triangle.x, triangle.y, triangle.z = normal
    if 2 * area <= THINNEST * max(dot(along, along), dot(across, across)):
        return  # its plane and gradients would be wild
    wedges = surface.wedges
    rows = wedges[wedge_at(surface, first)], wedges[wedge_at(surface, first + 1)], wedges[wedge_at(surface, first + 2)]
    for q in rows:
        _add_plane(q, normal, -dot(normal, origin), area)
        q[_AREA] += area
    to_second, to_third = scaled(cross(across, normal), 0.5 / area), scaled(cross(along, normal), 0.5 / area)
    for at in range(FIRST_ATTRIBUTE, wedges.shape[1], PER_ATTRIBUTE):
        value, second, third = rows[0][at + VALUE], rows[1][at + VALUE], rows[2][at + VALUE]
        gradient = minus(scaled(to_second, second - value), scaled(to_third, third - value))
        offset = value - dot(gradient, origin)
        for q in rows:
            _add_plane(q, gradient, offset, area)
            for axis in range(3):
                q[at + axis] += area * gradient[axis]
            q[at + 3] += area * offset


@helper
def _classify(surface: Surface, point: int) -> None:
    """Also stiffens the borders and seams that leave the point."""
    points, first = surface.points, first_corner(surface, point)
    kind, open_edges, normal, corner = PLAIN, 0, (0.0, 0.0, 0.0), first
    while corner >= 0:
        normal = plus(normal, facing_at(surface, corner))
        points[point_at(surface, after(corner))].uses += 1
        points[point_at(surface, before(corner))].uses += 1
        surface.marks[point_at(surface, before(corner))] = -corner  # negative, so that no later mark is mistaken for it
        kind = kind if wedge_at(surface, corner) == wedge_at(surface, first) else SEAM
        corner = next_corner(surface, corner)
    corner = first
    while corner >= 0:
        ahead, behind = points[point_at(surface, after(corner))], points[point_at(surface, before(corner))]
        open_edges += (ahead.uses == 1) + (behind.uses == 1)
        across = -index(surface.marks[point_at(surface, after(corner))])
        weight = _BORDER_WEIGHT if ahead.uses == 1 else _stiffness(surface, corner, across)
        if weight:
            _stiffen(surface, corner, weight)
        corner = next_corner(surface, corner)
    corner = first
    while corner >= 0:
        points[point_at(surface, after(corner))].uses = points[point_at(surface, before(corner))].uses = 0
        corner = next_corner(surface, corner)
    points[point].normal_x, points[point].normal_y, points[point].normal_z = unit(normal)
    if open_edges:
        kind = BORDER if open_edges == 2 else FIXED
    points[point].kind = max(points[point].kind, kind) if first >= 0 else GONE


@inlined
def _stiffness(surface: Surface, corner: int, across: int) -> float:
    """Of the edge that leaves one corner and arrives at another. A fold is the rim of a sheet with two faces."""
    if dot(facing_at(surface, corner), facing_at(surface, across)) < _FOLDED_COSINE:
        return _BORDER_WEIGHT
    starts_alike = wedge_at(surface, across) == wedge_at(surface, corner)
    ends_alike = wedge_at(surface, before(across)) == wedge_at(surface, after(corner))
    return 0.0 if starts_alike and ends_alike else _SEAM_WEIGHT


@helper
def _stiffen(surface: Surface, corner: int, weight: float) -> None:
    """Hold both ends of the edge that leaves a corner to a plane that stands upright on it."""
    start = place_at(surface, corner)
    edge = minus(place_at(surface, after(corner)), start)
    normal = unit(cross(edge, cross(edge, minus(place_at(surface, before(corner)), start))))
    for end in (corner, after(corner)):
        _add_plane(surface.wedges[wedge_at(surface, end)], normal, -dot(normal, start), weight * dot(edge, edge))
