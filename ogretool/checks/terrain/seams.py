"""The ground of a terrain's blocks: missing meshes and pages, cracks between them, and edges of unlike resolution."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ogretool.checks.rule import Rule
from ogretool.checks.terrain import rules
from ogretool.checks.terrain.fault import Fault, by_culprit, quoted
from ogretool.checks.terrain.placement import point_text
from ogretool.core.findings import counted
from ogretool.geometry.arrays import Array, area_normals, transform_points
from ogretool.geometry.transform import Transform
from ogretool.model.mesh import Mesh
from ogretool.model.terrain.compass import DIRECTIONS, EAST, NORTH, SOUTH, WEST, Axes, opposite
from ogretool.model.terrain.graph import Terrain
from ogretool.model.terrain.links import pairs_of
from ogretool.model.terrain.page import ALIGNMENTS, Rim
from ogretool.resources.terrain import GroundFiles

_SIDES = {EAST: (0, 1), WEST: (0, -1), NORTH: (1, 1), SOUTH: (1, -1)}
_SAME_PLACE = 1e-4
"""As a share of the block's width."""
_STEEPEST_GROUND = 1e-3

_AS_IT_IS = Transform()

DEFAULT_TOLERANCE = 0.001
"""The gap beyond which OGRE stitches the pages that it imports."""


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


def ground_of_meshes(terrain: Terrain, files: GroundFiles, axes: Axes) -> list[Edges | None]:
    outlines: dict[tuple[str, Transform], Edges] = {}
    edges: list[Edges | None] = [None] * len(terrain)
    for block, name in enumerate(terrain.meshes):
        if mesh := files.mesh(name):
            key = (name, terrain.turned.get(block, _AS_IT_IS))
            if key not in outlines:
                with np.errstate(all="ignore"):
                    outlines[key] = mesh_edges(mesh, key[1], axes)
            edges[block] = outlines[key]
    return edges


def missing_meshes(rule: Rule, names: list[str], files: GroundFiles) -> Iterator[Fault]:
    """One fault for each name; or one for all, when none is at hand and so the folder must be elsewhere."""
    users: dict[str, list[int]] = {}
    for block, name in enumerate(names):
        if name and not files.mesh(name):
            users.setdefault(name, []).append(block)
    what = "low-detail mesh" if rule is rules.MISSING_LOD_MESH else "mesh"
    if len(users) > 1 and users.keys() == set(names) - {""} and not users.keys() & files.errors:
        message = f"none of the {len(users):,} {what}es can be found ({quoted(users)}); -r gives their folder"
        yield Fault(rule, next(iter(users.values()))[0], message)
        return
    for name, blocks in users.items():
        more = f" ({counted(len(blocks), 'block')} use it)" if len(blocks) > 1 else ""
        yield Fault(rule, blocks[0], f"the {what} '{name}'{more} {files.why_absent(name)}", also=tuple(blocks[1:]))


def _first_users(terrain: Terrain) -> dict[tuple[str, str], int]:
    """The first block with each pair of a mesh and a low-detail mesh."""
    pairs = list(zip(terrain.meshes, terrain.lod_meshes, strict=True))
    return dict(zip(reversed(pairs), reversed(range(len(pairs))), strict=True))


def heavier_lod_meshes(terrain: Terrain, files: GroundFiles) -> Iterator[Fault]:
    for (name, lod_name), block in _first_users(terrain).items():
        full, low = files.triangles(name), files.triangles(lod_name)
        if full is not None and low is not None and low > full:
            message = f"the low-detail mesh '{lod_name}' has {counted(low, 'triangle')}, and '{name}' only {full:,}"
            yield Fault(rules.HEAVIER_LOD_MESH, block, message)


def lod_seams(terrain: Terrain, files: GroundFiles, axes: Axes, tolerance: float | None) -> Iterator[Fault]:
    """Where full meshes meet, any mix of levels does if each low-detail mesh has the edges of its full one."""
    for (name, lod_name), block in _first_users(terrain).items():
        if (low := files.mesh(lod_name)) and (full := files.mesh(name)):
            with np.errstate(all="ignore"):
                mine, theirs = (mesh_edges(each, terrain.turned.get(block, _AS_IT_IS), axes) for each in (full, low))
                gaps = {side: _gap(mine[side], theirs[side]) for side in mine if side in theirs}
            side = max(gaps, key=gaps.__getitem__, default=None)
            if side is not None and gaps[side] > (DEFAULT_TOLERANCE if tolerance is None else tolerance):
                message = f"the {DIRECTIONS[side]} edge of '{lod_name}' is up to {gaps[side]:.6g} off that of '{name}'"
                yield Fault(rules.LOD_SEAM, block, message)


def _gap(first: Edge, second: Edge) -> float:
    along = np.union1d(first.along, second.along)
    rises = np.interp(along, first.along, first.heights) - np.interp(along, second.along, second.heights)
    return float(np.abs(rises).max() - np.abs(first.heights).max() * 1e-6)


def ground_of_pages(terrain: Terrain, files: GroundFiles) -> list[Edges | None]:
    return [page_edges(rim, slot.world_size) if (rim := files.rim(slot)) else None for slot in terrain.slots]


def missing_pages(terrain: Terrain, files: GroundFiles) -> Iterator[Fault]:
    for block, slot in enumerate(terrain.slots):
        if files.rim(slot) is None:
            yield Fault(rules.MISSING_PAGE, block, f"the page '{slot.file}' {files.why_absent(slot.file)}")


@dataclass(frozen=True, slots=True)
class _Seam:
    block: int
    direction: int
    other: int
    join: Join
    lift: float
    """How much higher the other block's position is."""

    @property
    def gap(self) -> float:
        return max(self.join.highest + self.lift, -self.join.lowest - self.lift)

    def seen_from(self, block: int) -> tuple[int, int]:
        """The side of that block, and the block beyond it."""
        return (self.direction, self.other) if block == self.block else (opposite(self.direction), self.block)


class Seams:
    """`edges` has None for a block whose ground is not known. Blocks of one mesh share their `Edges`."""

    def __init__(self, terrain: Terrain, edges: list[Edges | None], axes: Axes, tolerance: float | None) -> None:
        self._terrain = terrain
        self._edges = edges
        self._axes = axes
        self._tolerance = DEFAULT_TOLERANCE if tolerance is None else tolerance
        self._positions = np.where(terrain.is_placed[:, None], terrain.positions, 0)

    def faults(self, links: Array) -> Iterator[Fault]:
        cracked, unlike = [], []
        for seam in self._seams(links):
            if seam.gap > self._tolerance + seam.join.noise + abs(seam.lift) * 1e-6:
                cracked.append(seam)
            if seam.join.counts[0] != seam.join.counts[1]:
                unlike.append(seam)
        for culprit, group in by_culprit(cracked, lambda seam: (seam.block, seam.other)).items():
            yield self._crack(culprit, group)
        for culprit, group in by_culprit(unlike, lambda seam: (seam.block, seam.other)).items():
            yield self._mismatch(culprit, group)

    def _seams(self, links: Array) -> Iterator[_Seam]:
        blocks, directions, others = pairs_of(links, (NORTH, EAST))
        placed = self._terrain.is_placed
        offsets = (self._positions[others] - self._positions[blocks]) @ np.array(self._axes).T
        offsets *= not self._terrain.slots  # the pages of a group lie in line, whatever their alignment
        shifts = np.where(directions == NORTH, offsets[:, 0], offsets[:, 1])
        comparable = placed[blocks] == placed[others]
        joins: dict[tuple[int, int, int, float], Join | None] = {}
        columns = (each[comparable].tolist() for each in (blocks, directions, others, shifts, offsets[:, 2]))
        for block, direction, other, shift, lift in zip(*columns, strict=True):
            mine, theirs = self._edges[block], self._edges[other]
            if mine and theirs:
                key = (id(mine), direction, id(theirs), shift)
                if key not in joins:
                    joins[key] = join(mine[direction], theirs[opposite(direction)], shift)
                if found := joins[key]:
                    yield _Seam(block, direction, other, found, lift)

    def _crack(self, block: int, group: list[_Seam]) -> Fault:
        worst = max(group, key=lambda seam: seam.gap)
        side, other = worst.seen_from(block)
        gaps = np.abs(worst.join.rises + worst.lift)
        place = int(gaps.argmax())
        is_higher = (worst.join.rises[place] + worst.lift > 0) == (block == worst.other)
        message = (
            f"its {DIRECTIONS[side]} edge is up to {worst.gap:.6g} {'higher' if is_higher else 'lower'} than that "
        )
        message += f"of '{self._terrain.names[other]}', at {point_text(self._point(worst, place))}; "
        wide = np.flatnonzero(gaps > self._tolerance)
        if self._terrain.slots and len(wide):
            unit = "row" if worst.direction == EAST else "column"
            message += f"{unit} {wide[0]} differs" if len(wide) == 1 else f"{unit}s {wide[0]} to {wide[-1]} differ"
        else:
            message += f"{len(wide)} of {len(gaps)} vertices differ"
        message += f" by more than {self._tolerance:g}"
        rest = [seam.seen_from(block)[1] for seam in group if seam is not worst]
        if rest:
            message += f". It does not meet {quoted(self._terrain.names[each] for each in rest)} either"
        return Fault(rules.SEAM, block, message, tuple(seam.seen_from(block)[0] for seam in group))

    def _point(self, seam: _Seam, place: int) -> Array:
        slots, edges = self._terrain.slots, self._edges[seam.block] or {}
        along, across = seam.join.along[place], edges[seam.direction].across
        flat = (along, across) if seam.direction == NORTH else (across, along)
        axes = ALIGNMENTS[slots[seam.block].alignment] if slots else self._axes
        point: Array = self._positions[seam.block] + np.array([*flat, seam.join.heights[place]]) @ axes
        return point

    def _mismatch(self, block: int, group: list[_Seam]) -> Fault:
        unit = "samples" if self._terrain.slots else "vertices"
        clauses = []
        for seam in group:
            side, other = seam.seen_from(block)
            mine, theirs = seam.join.counts[:: 1 if block == seam.block else -1]
            name = self._terrain.names[other]
            clauses.append(f"its {DIRECTIONS[side]} edge has {mine:,} {unit} and that of '{name}' has {theirs:,}")
        sides = tuple(seam.seen_from(block)[0] for seam in group)
        return Fault(rules.RESOLUTION_MISMATCH, block, "; ".join(clauses), sides)
