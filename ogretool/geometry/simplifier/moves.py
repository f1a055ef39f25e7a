"""Edge collapses, each of which moves a point onto a neighbour: what they cost, which are allowed, and making them.

The cost is mostly the volume that the surface sweeps, which is what its mean distance grows by. The quadrics add what
that cannot see: earlier moves, borders, seams and attributes.
"""

import math

from ogretool.geometry.arrays import Array
from ogretool.geometry.jit import helper, inlined, kernel
from ogretool.geometry.simplifier.distances import keeps_bound, reseat_riders
from ogretool.geometry.simplifier.quadrics import area_of, bequeath, straying
from ogretool.geometry.simplifier.surface import (
    BORDER,
    GONE,
    LEAST_FACING_COSINE,
    PLAIN,
    THINNEST,
    Surface,
    after,
    before,
    corner_at,
    facing_at,
    first_corner,
    index,
    next_corner,
    normal_of,
    place_at,
    place_of,
    point_at,
    wedge_at,
)
from ogretool.geometry.simplifier.vectors import cross, dot, minus, plus, unit
from ogretool.geometry.transform import Vector

_QUADRIC_WEIGHT = 0.3
_SHORT_EDGES_FIRST = 1e-5
"""Decides on flat ground, where all else costs nothing."""
_LEAST_TURN_COSINE = 0.1
_LEAST_LEAN_COSINE = 0.15


@kernel
def collapse(
    surface: Surface, chosen: Array, dearest: float, surplus: int, bound: float | None, movable: Array, costs: Array
) -> tuple[int, int]:
    """One pass: move those chosen points that still cost at most `dearest`, until `surplus` triangles are gone.

    Then drop the points that are gone from `movable`, and fill in the `costs` of the others. Returns how many
    triangles went and how many points are left. With none chosen, threads may each run it on their own points.
    """
    removed, left = 0, 0
    for point in chosen:
        record = surface.points[point]
        if record.is_stale:
            _choose(surface, point, bound, record.kind != PLAIN)
        is_barred = record.cost <= dearest and not _is_allowed(surface, point, index(record.target), bound)
        if is_barred:
            _choose(surface, point, bound, is_barred)
        if record.cost <= dearest and removed < surplus:
            if bound is not None:
                reseat_riders(surface, point, index(record.target))
            removed += _move(surface, point, index(record.target))
    for point in movable:
        record = surface.points[point]
        if record.kind != GONE:
            if record.is_stale:
                _choose(surface, point, bound, record.kind != PLAIN)
            movable[left], costs[left] = point, record.cost
            left += 1
    return removed, left


@helper
def _choose(surface: Surface, point: int, bound: float | None, with_care: bool) -> None:
    """Find a point's cheapest move. Most of a plain point's are allowed, so at first that is not asked."""
    record, origin, fan = surface.points[point], place_of(surface, point), surface.fan
    record.cost, record.is_stale = math.inf, False
    size, corner = 0, first_corner(surface, point)
    while corner >= 0:
        if size == len(fan):
            return
        ahead, behind = place_at(surface, after(corner)), place_at(surface, before(corner))
        fan[size, 0], fan[size, 1], fan[size, 2] = cross(minus(ahead, origin), minus(behind, origin))
        size, corner = size + 1, next_corner(surface, corner)
    corner = first_corner(surface, point)
    while corner >= 0:
        for side in range(2 if record.kind == BORDER else 1):
            onto = before(corner) if side else after(corner)
            target, place = point_at(surface, onto), place_at(surface, onto)
            cost = _swept(fan, size, minus(place, origin))
            if cost >= record.cost:
                continue
            if with_care:
                cost += _QUADRIC_WEIGHT * _fan_straying(surface, point, target, bound)
            else:
                cost += _QUADRIC_WEIGHT * straying(
                    surface.wedges, wedge_at(surface, corner), place, wedge_at(surface, onto)
                )
            if cost < record.cost and (not with_care or _is_allowed(surface, point, target, bound)):
                record.cost, record.target = cost, target
        corner = next_corner(surface, corner)


@inlined
def _swept(fan: Array, size: int, edge: Vector) -> float:
    """Six times the volume."""
    swept = _SHORT_EDGES_FIRST * dot(edge, edge) * math.sqrt(dot(edge, edge))
    for row in range(size):
        swept += abs(fan[row, 0] * edge[0] + fan[row, 1] * edge[1] + fan[row, 2] * edge[2])
    return swept


@inlined
def _hinge(surface: Surface, point: int, target: int, wedge: int) -> int:
    """The first corner of a wedge whose triangle also touches the target, or -1. It shows what the wedge becomes."""
    corner = first_corner(surface, point)
    while corner >= 0 and (wedge_at(surface, corner) != wedge or corner_at(surface, corner, target) < 0):
        corner = next_corner(surface, corner)
    return corner


@helper
def _fan_straying(surface: Surface, point: int, target: int, bound: float | None) -> float:
    """`straying` of all the point's wedges; infinite if one would stray past the bound on average."""
    total, corner = 0.0, first_corner(surface, point)
    while corner >= 0:
        onto, wedge = corner_at(surface, corner, target), wedge_at(surface, corner)
        if onto >= 0 and corner == _hinge(surface, point, target, wedge):
            own = straying(surface.wedges, wedge, place_of(surface, target), wedge_at(surface, onto))
            if bound is not None and own > bound * area_of(surface.wedges, wedge):
                return math.inf
            total += own
        corner = next_corner(surface, corner)
    return total


@helper
def _is_allowed(surface: Surface, point: int, target: int, bound: float | None) -> bool:
    allowed = _keeps_seams(surface, point, target) and _keeps_facing(surface, point, target)
    allowed = allowed and _keeps_topology(surface, point, target)
    if bound is not None:
        allowed = allowed and _fan_straying(surface, point, target, bound) < math.inf
        return allowed and keeps_bound(surface, point, target, bound)
    return allowed


@inlined
def _keeps_seams(surface: Surface, point: int, target: int) -> bool:
    """Whether each wedge has one heir at the target, the point stays on its border, and no group is used up."""
    lost, smallest_group, corner = 0, len(surface.triangles), first_corner(surface, point)
    wedge, heir = -1, -1
    while corner >= 0:
        if wedge_at(surface, corner) != wedge:
            wedge = wedge_at(surface, corner)
            hinge = _hinge(surface, point, target, wedge)
            if hinge < 0:
                return False
            heir = wedge_at(surface, corner_at(surface, hinge, target))
        onto = corner_at(surface, corner, target)
        if onto >= 0:
            if wedge_at(surface, onto) != heir:
                return False
            lost += 1
            smallest_group = min(smallest_group, surface.group_sizes[surface.triangles[corner // 3].group])
        corner = next_corner(surface, corner)
    return lost < smallest_group and (lost == 1 or surface.points[point].kind != BORDER)


@inlined
def _keeps_facing(surface: Surface, point: int, target: int) -> bool:
    """Whether no triangle would flip, now or little by little, or become a needle."""
    old, new, corner = place_of(surface, point), place_of(surface, target), first_corner(surface, point)
    while corner >= 0:
        if corner_at(surface, corner, target) < 0:
            ahead, facing = place_at(surface, after(corner)), facing_at(surface, corner)
            base, side = minus(place_at(surface, before(corner)), ahead), minus(new, ahead)
            was, normal = cross(base, minus(old, ahead)), cross(base, side)
            size = math.sqrt(dot(normal, normal))
            others = plus(
                normal_of(surface, point_at(surface, after(corner))),
                normal_of(surface, point_at(surface, before(corner))),
            )
            lean = dot(normal, unit(plus(others, normal_of(surface, target)))) / size
            if lean < _LEAST_LEAN_COSINE and lean < dot(unit(was), unit(plus(others, normal_of(surface, point)))):
                return False  # it would stand on edge, or face away from the normals that shade it
            if (
                size <= THINNEST * max(dot(base, base), dot(side, side))
                or dot(normal, was) < _LEAST_TURN_COSINE * size * math.sqrt(dot(was, was))
                or dot(normal, facing) < LEAST_FACING_COSINE * size * dot(facing, facing)
            ):
                return False
        corner = next_corner(surface, corner)
    return True


@inlined
def _keeps_topology(surface: Surface, point: int, target: int) -> bool:
    """Whether the two share no neighbour but across their own edge, and no piece would be flattened or vanish."""
    marks = surface.marks
    surface.last_mark[0] += 2
    beside, opposite = surface.last_mark[0], surface.last_mark[0] + 1
    corner = first_corner(surface, point)
    while corner >= 0:
        if corner_at(surface, corner, target) >= 0:
            third = point_at(surface, before(corner)) + point_at(surface, after(corner)) - target
            marks[third] = opposite
            if next_corner(surface, first_corner(surface, third)) < 0:
                return False
        corner = next_corner(surface, corner)
    lids, kept = 0, 0  # two triangles that span the same three points would lie back to back
    for end, other in ((target, point), (point, target)):
        corner, has_lid = first_corner(surface, end), False
        while corner >= 0:
            if corner_at(surface, corner, other) < 0:
                ahead, behind = point_at(surface, after(corner)), point_at(surface, before(corner))
                has_lid |= marks[ahead] == opposite and marks[behind] == opposite
                kept += 1
                if end == target:
                    marks[ahead], marks[behind] = max(marks[ahead], beside), max(marks[behind], beside)
                elif marks[ahead] == beside or marks[behind] == beside:
                    return False
            corner = next_corner(surface, corner)
        lids += has_lid
    return lids < 2 and kept > 0


@helper
def _move(surface: Surface, point: int, target: int) -> int:
    """Returns how many triangles that removes."""
    points, corners, corner = surface.points, surface.corners, first_corner(surface, point)
    while corner >= 0:
        hinge = _hinge(surface, point, target, wedge_at(surface, corner))
        heir = wedge_at(surface, corner_at(surface, hinge, target))
        if corner == hinge:
            bequeath(surface.wedges, wedge_at(surface, corner), heir)
        elif corner_at(surface, corner, target) < 0:
            corners[corner].wedge = heir
        corner = next_corner(surface, corner)
    lost, corner = 0, first_corner(surface, point)
    while corner >= 0:
        following = next_corner(surface, corner)
        points[point_at(surface, after(corner))].is_stale = points[point_at(surface, before(corner))].is_stale = True
        if corner_at(surface, corner, target) >= 0:
            _unlink(surface, after(corner))
            _unlink(surface, before(corner))
            surface.triangles[corner // 3].is_gone = True
            surface.group_sizes[surface.triangles[corner // 3].group] -= 1
            lost += 1
        else:
            corners[corner].point, corners[corner].next = target, points[target].first_corner
            points[target].first_corner = corner
        corner = following
    points[point].first_corner, points[point].kind = -1, GONE
    return lost


@inlined
def _unlink(surface: Surface, corner: int) -> None:
    point = surface.points[point_at(surface, corner)]
    earlier = index(point.first_corner)
    if earlier == corner:
        point.first_corner = next_corner(surface, corner)
        return
    while next_corner(surface, earlier) != corner:
        earlier = next_corner(surface, earlier)
    surface.corners[earlier].next = next_corner(surface, corner)
