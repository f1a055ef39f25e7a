"""Tipsify (Sander, Nehab and Barczak, 2007): draw all of one vertex's fan, then go to a vertex still in the cache."""

from ogretool.geometry.arrays import Array
from ogretool.geometry.jit import inlined, kernel


@kernel
def tipsify(
    corners: Array,
    fans: Array,
    fan_starts: Array,
    waiting: Array,
    cached_at: Array,
    is_drawn: Array,
    trail: Array,
    cache_size: int,
    order: Array,
) -> None:
    """Fill `order`. `fans` lists the triangles at each vertex, and `waiting` counts those not yet drawn."""
    drawn, depth, unvisited, clock, centre = 0, 0, 0, cache_size + 1, -1
    while drawn < len(order):
        while centre < 0 or not waiting[centre]:  # a dead end: go back along the trail, or else start afresh
            if depth:
                depth -= 1
                centre = trail[depth]
            else:
                centre, unvisited = unvisited, unvisited + 1
        fan_begins = depth
        for triangle in fans[fan_starts[centre] : fan_starts[centre + 1]]:
            if not is_drawn[triangle]:
                is_drawn[triangle], order[drawn] = True, triangle
                drawn += 1
                for vertex in corners[3 * triangle : 3 * triangle + 3]:
                    trail[depth] = vertex
                    depth += 1
                    waiting[vertex] -= 1
                    if clock - cached_at[vertex] > cache_size:
                        cached_at[vertex] = clock
                        clock += 1
        centre = _next_centre(trail[fan_begins:depth], waiting, cached_at, clock, cache_size)


@inlined
def _next_centre(candidates: Array, waiting: Array, cached_at: Array, clock: int, cache_size: int) -> int:
    """The oldest vertex that will still be in the cache when its own fan is done, or else any with a fan to draw."""
    best, best_age = -1, -1
    for vertex in candidates:
        age = clock - cached_at[vertex]
        age = age if age + 2 * waiting[vertex] <= cache_size else 0
        if waiting[vertex] and age > best_age:
            best, best_age = vertex, age
    return best
