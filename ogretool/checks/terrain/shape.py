"""Faults of a graph in which every link is returned: links that cannot all hold, and blocks cut off."""

from collections.abc import Iterator

import numpy as np

from ogretool.checks.terrain import rules
from ogretool.checks.terrain.fault import Fault, by_culprit, quoted
from ogretool.core.errors import JobError
from ogretool.core.findings import counted
from ogretool.core.names import did_you_mean
from ogretool.geometry.arrays import Array, lowest_connected
from ogretool.geometry.groups import rows_by_label
from ogretool.model.terrain.compass import DIAGONAL, DIRECTIONS, NORTHEAST, SOUTHEAST, STRAIGHT, beside, opposite
from ogretool.model.terrain.graph import Terrain, as_stored
from ogretool.model.terrain.links import WALL, corner_routes, pairs_of


def narrow_wraps(terrain: Terrain, links: Array) -> Iterator[Fault]:
    """One block in two straight directions. In a world that is two blocks wide, that is one mistake for all."""
    for first in STRAIGHT:
        for second in STRAIGHT[first // 2 + 1 :]:
            twice = (links[:, first] == links[:, second]) & (links[:, first] > np.arange(len(links)))
            blocks = np.flatnonzero(twice).tolist()
            if blocks:
                block, names = blocks[0], terrain.names
                other = names[links[block, first]]
                message = f"'{other}' lies both to the {DIRECTIONS[first]} and to the {DIRECTIONS[second]}"
                if len(blocks) > 1:
                    message += f", and it is the same for {counted(len(blocks) - 1, 'more pair')}"
                message += "; a world that wraps needs three blocks or more each way. In play a step to it is "
                message += f"always taken for one {DIRECTIONS[first]}, so the wrong side is turned off "
                message += f"(walk {names[block]},{other})"
                yield Fault(rules.CONFLICTING_LINK, block, message, (first, second), also=tuple(blocks[1:]))


def crooked_diagonals(terrain: Terrain, links: Array) -> Iterator[Fault]:
    """Diagonals that both ends agree on, and the straight steps do not. They become walls in `links`."""
    crooked = []
    for diagonal in (NORTHEAST, SOUTHEAST):
        others = links[:, diagonal]
        one, other = corner_routes(links, diagonal)
        has_route_back = np.maximum(*corner_routes(links, opposite(diagonal)))[np.maximum(others, 0)] >= 0
        wrong = (others >= 0) & (others != one) & (others != other) & ((one >= 0) | (other >= 0) | has_route_back)
        crooked += [(block, diagonal, int(others[block])) for block in np.flatnonzero(wrong).tolist()]
    for culprit, group in by_culprit(crooked, lambda link: (link[0], link[2])).items():
        # It is told from an end whose straight steps lead somewhere.
        ends = [((block, way, other), (other, opposite(way), block)) for block, way, other in group]
        told = [max(pair, key=lambda end: (_corner(links, *end[:2]) >= 0, end[0] == culprit)) for pair in ends]
        yield _crooked(terrain, links, [end for end in told if end[0] == told[0][0]])
    for block, diagonal, end in crooked:
        links[block, diagonal] = links[end, opposite(diagonal)] = WALL


def _corner(links: Array, block: int, diagonal: int) -> int:
    routes = (beside(diagonal), beside(diagonal)[::-1])
    return max(int(links[links[block, first], second]) if links[block, first] >= 0 else -1 for first, second in routes)


def _crooked(terrain: Terrain, links: Array, told: list[tuple[int, int, int]]) -> Fault:
    names, block = terrain.names, told[0][0]
    clauses = [
        f"{DIRECTIONS[way]} names '{names[other]}', but the steps {' and '.join(DIRECTIONS[to] for to in beside(way))} "
        f"lead to '{names[_corner(links, block, way)]}'"
        for _, way, other in told
    ]
    _, way, other = told[0]
    effect = f"'{names[other]}' is on in place of '{names[_corner(links, block, way)]}' (walk {names[block]})"
    directions = tuple(way for _, way, _ in told if way in DIAGONAL)
    return Fault(rules.CONFLICTING_LINK, block, f"{'; '.join(clauses)}. In play {effect}", directions)


def islands(terrain: Terrain, links: Array, start: str | None, ignored: set[int]) -> Iterator[Fault]:
    """Each part that is cut off from the start, or else from the largest part of its group."""
    blocks, _, others = pairs_of(links)
    # Blocks that name one absent block would be joined by it, and its absence is reported already.
    namers: dict[str, int] = {}
    joins = [(namers.setdefault(name, block), block) for (block, _), name in terrain.unknown.items()]
    firsts, seconds = np.array(joins, np.int64).reshape(-1, 2).T
    parts = lowest_connected(len(terrain), np.concatenate([blocks, firsts]), np.concatenate([others, seconds]))
    sizes = np.bincount(parts)
    roots = np.flatnonzero(sizes).tolist()
    groups = {root: terrain.slots[root].group if terrain.slots else "" for root in roots}
    mains = {groups[root]: root for root in sorted(roots, key=lambda root: (sizes[root], -root))}
    origins = dict(mains)
    start = start and as_stored(start, terrain.names)
    if start in terrain.names:
        first = terrain.names.index(start)
        origins[groups[parts[first]]] = first
    for root, island in zip(roots, rows_by_label(parts), strict=True):
        origin = origins[groups[root]]
        if root != parts[origin] and not ignored.issuperset(island.tolist()):
            yield _island(terrain, island.tolist(), origin, start)


def _island(terrain: Terrain, island: list[int], origin: int, start: str | None) -> Fault:
    names = terrain.names
    source = f"the start, '{start}'," if names[origin] == start else f"the rest, such as '{names[origin]}',"
    listed = quoted(names[block] for block in island)
    what = listed if len(island) == 1 else f"{counted(len(island), 'block')} ({listed})"
    message = f"no chain of links leads from {source} to {what}, which only a teleport would load"
    return Fault(rules.UNREACHABLE, island[0], message, also=tuple(island[1:]))


def require_block(terrains: list[Terrain], start: str | None, path: str) -> None:
    names = [name for terrain in terrains for name in terrain.names] if start else []
    if start and as_stored(start, names) not in names:
        raise JobError(f"--start names no block: '{start}'{did_you_mean(start, names)}", path=path)
