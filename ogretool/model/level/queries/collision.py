"""Points, rays and swept boxes against brushes and patches, by Quake 3's rules."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.geometry.arrays import Array, dot, expand_ranges, starts_of
from ogretool.model.level import Level
from ogretool.model.level.queries import facets
from ogretool.model.level.queries.tree import Tree
from ogretool.model.level.records import FaceType

TRACE = np.dtype(
    [
        ("fraction", "f8"),
        ("point", "f8", 3),
        ("normal", "f8", 3),
        ("distance", "f8"),
        ("shader", "i4"),
        ("contents", "u4"),
        ("brush", "i4"),
        ("patch", "i4"),
        ("start_solid", "?"),
        ("all_solid", "?"),
    ]
)

GAP = 0.125
"""How far short of a surface a trace stops."""

_AXIAL_SIDES = 6
_PLANES_AT_ONCE = 1 << 17
_LIST_ENTRIES_AT_ONCE = 1 << 23


@dataclass(frozen=True, slots=True)
class Sweeps:
    """Boxes of one size, by their centres, and the `TRACE` records of the nearest hits so far."""

    starts: Array
    moves: Array
    half_size: Array
    hits: Array

    def __getitem__(self, part: slice) -> "Sweeps":
        return Sweeps(self.starts[part], self.moves[part], self.half_size, self.hits[part])

    def near(self, sweeps: Array, boxes: Array, margin: float) -> Array:
        """Whether each of some sweeps comes within a margin of its own one of `boxes`."""
        halves = self.moves[sweeps].T / 2
        offsets = ((boxes[:, 0] + boxes[:, 1]) / 2 - self.starts[sweeps]).T - halves
        sizes = ((boxes[:, 1] - boxes[:, 0]) / 2 + self.half_size + margin).T
        lengths = np.abs(halves)
        near = np.ones(len(sweeps), bool)
        # A segment and a box that miss are apart along an axis, or along an axis crossed with the segment.
        for a, b in ((0, 1), (1, 2), (2, 0)):
            near &= np.abs(offsets[a]) <= sizes[a] + lengths[a]
            across = np.abs(halves[a] * offsets[b] - halves[b] * offsets[a])
            near &= across <= sizes[a] * lengths[b] + sizes[b] * lengths[a]
        return near

    def are_still(self, sweeps: Array) -> Array:
        return np.asarray(~self.moves[sweeps].any(axis=1))

    def heights(self, sweeps: Array, normals: Array, distances: Array) -> tuple[Array, Array]:
        """How far in front of each plane the box's nearest corner starts and ends."""
        before = dot(normals, self.starts[sweeps]) - distances - np.abs(normals) @ self.half_size
        return before, before + dot(normals, self.moves[sweeps])

    def record(self, sweeps: Array, fractions: Array, **columns: Array | int) -> None:
        """Keep the nearest hit of each sweep. Being stuck counts as nearer than any."""
        ranks = fractions - columns["all_solid"]
        order = np.lexsort((ranks, sweeps))
        nearest = order[np.diff(sweeps[order], prepend=-1) != 0]
        earlier = self.hits[sweeps[nearest]]
        nearest = nearest[ranks[nearest] < earlier["fraction"] - earlier["all_solid"]]
        for name, values in {"fraction": fractions, **columns}.items():
            self.hits[name][sweeps[nearest]] = values if isinstance(values, int) else values[nearest]


class Collider:
    def __init__(self, level: Level, tree: Tree, limited: bool) -> None:
        self.level = level
        self.tree = tree
        self._limited = limited
        self._tests = 0
        planes = level.planes[level.brush_sides["plane"]]
        self.normals = planes["normal"].astype(np.float64)
        self.distances = planes["distance"].astype(np.float64)
        contents = level.shaders["contents"]
        self.brush_contents = contents[level.brushes["shader"]] * (level.brushes["side_count"] > 0)
        self.face_contents = contents[level.faces["shader"]] * (level.faces["type"] == FaceType.PATCH)
        # The engine takes a brush's box from its first six sides, whichever way they face.
        sides = level.brushes["first_side"][:, None].astype(np.intp) + np.arange(_AXIAL_SIDES)
        extents = np.append(self.distances, 0).take(sides, mode="clip")
        self.brush_boxes = np.stack([-extents[:, 0::2], extents[:, 1::2]], axis=1)
        self._facets: dict[int, Array] = {}
        self._facet_count = 0

    def _count_tests(self, count: int) -> None:
        self._tests += count
        if self._limited:
            check_limit("triangles", self._tests // 4, "collision tests (in fours)")

    def contents_at(self, points: Array) -> Array:
        contents = np.zeros(len(points), np.uint32)
        leaves = self.level.leaves[["first_brush", "brush_count"]][self.tree.leaves_at(points)]
        for part in _batches(leaves["brush_count"]):
            owners, entries = _spread(
                np.arange(len(points))[part], leaves["first_brush"][part], leaves["brush_count"][part]
            )
            brushes = self.level.leaf_brushes[entries]
            boxes, places = self.brush_boxes[brushes], points[owners]
            near = ((places >= boxes[:, 0] - GAP) & (places <= boxes[:, 1] + GAP)).all(axis=1)
            near &= self.brush_contents[brushes] != 0
            for some, own, rows, sides in self._sides(owners[near], brushes[near]):
                in_front = dot(self.normals[sides], points[some[rows]]) > self.distances[sides]
                inside = np.bincount(rows[in_front], minlength=len(some)) == 0
                np.bitwise_or.at(contents, some[inside], self.brush_contents[own[inside]])
        return contents

    def _sides(self, owners: Array, brushes: Array) -> Iterator[tuple[Array, Array, Array, Array]]:
        """Batches of owners and brushes, with their sides and the row of the batch that each belongs to."""
        records = self.level.brushes[brushes]
        for part in _batches(records["side_count"]):
            rows = np.arange(len(records[part]))
            self._count_tests(int(records["side_count"][part].sum()))
            yield owners[part], brushes[part], *_spread(rows, records["first_side"][part], records["side_count"][part])

    def trace(self, sweeps: Sweeps, mask: int, model: int) -> None:
        level = self.level
        if model:
            holders, brush_list, face_list = level.models, np.arange(len(level.brushes)), np.arange(len(level.faces))
        else:
            holders, brush_list, face_list = level.leaves, level.leaf_brushes, level.leaf_faces
        brush_lists = _Lists(holders["first_brush"], holders["brush_count"], brush_list, self.brush_contents & mask)
        patch_lists = _Lists(holders["first_face"], holders["face_count"], face_list, self.face_contents & mask)
        # At worst a sweep meets every leaf.
        entries = len(holders) + int(brush_lists.counts.sum() + patch_lists.counts.sum())
        step = max(_LIST_ENTRIES_AT_ONCE // entries, 1)
        for first in range(0, len(sweeps.starts), step):
            part = sweeps[first : first + step]
            if model:
                met = np.arange(len(part.starts)), np.full(len(part.starts), model)
            else:
                met = self.tree.leaves_along(part.starts, part.moves, part.half_size)
            self._count_tests(int((1 + brush_lists.counts[met[1]] + patch_lists.counts[met[1]]).sum()))
            self._meet_brushes(part, *brush_lists.pairs(*met))
            self._meet_patches(part, *patch_lists.pairs(*met))

    def _meet_brushes(self, sweeps: Sweeps, owners: Array, brushes: Array) -> None:
        near = sweeps.near(owners, self.brush_boxes[brushes], GAP)
        for some, own, rows, sides in self._sides(owners[near], brushes[near]):
            before, after = sweeps.heights(some[rows], self.normals[sides], self.distances[sides])
            firsts = np.flatnonzero(np.diff(rows, prepend=-1))
            is_still = sweeps.are_still(some)
            if is_still.any():
                # A box at rest is held against the brush's box in place of its first six sides.
                outside = ~sweeps.near(some, self.brush_boxes[own], 0)
                replaced = is_still[rows] & (np.arange(len(rows)) - firsts[rows] < _AXIAL_SIDES)
                before[replaced] = after[replaced] = outside[rows[replaced]]
            fractions, entered = _first_contact(before, after, firsts, rows)
            inside = np.maximum.reduceat(before, firsts) <= 0
            stuck = inside & (np.maximum.reduceat(after, firsts) <= 0)
            sweeps.hits["start_solid"][some[inside]] = True
            side = sides[entered]
            sweeps.record(
                some,
                np.where(stuck, 0, fractions),
                normal=self.normals[side] * ~stuck[:, None],
                distance=self.distances[side] * ~stuck,
                shader=np.where(stuck, self.level.brushes["shader"][own], self.level.brush_sides["shader"][side]),
                contents=self.brush_contents[own],
                brush=own,
                all_solid=stuck,
            )

    def _meet_patches(self, sweeps: Sweeps, owners: Array, patches: Array) -> None:
        if not len(patches):
            return
        numbers, slots = np.unique(patches, return_inverse=True)
        controls = [facets.control_points(self.level, face).reshape(-1, 3) for face in numbers.tolist()]
        boxes = np.array([(points.min(axis=0), points.max(axis=0)) for points in controls])
        # Facets are costly to make, and those beyond the brush that was hit are not needed.
        so_far = replace(sweeps, moves=sweeps.moves * sweeps.hits["fraction"][:, None])
        near = so_far.near(owners, boxes[slots], 1)
        if not near.any():
            return
        owners = owners[near]
        numbers, slots = np.unique(patches[near], return_inverse=True)
        each = [self._facets_of(face) for face in numbers.tolist()]
        corners, counts = np.concatenate(each), np.array([len(own) for own in each])
        boxes = np.stack([corners.min(axis=1), corners.max(axis=1)], axis=1)
        firsts, faces = starts_of(counts), numbers.repeat(counts)
        for part in _batches(counts[slots] * 4):
            some, own = _spread(owners[part], firsts[slots[part]], counts[slots[part]])
            near = so_far.near(some, boxes[own], 1)
            self._count_tests(len(near) + int(near.sum()) * facets.PLANES_PER_FACET)
            self._meet_facets(sweeps, some[near], corners[own[near]], faces[own[near]])

    def _facets_of(self, face: int) -> Array:
        if face not in self._facets:
            self._facets[face] = facets.facets_of(facets.control_points(self.level, face))
            self._facet_count += len(self._facets[face])
            check_limit("objects", self._facet_count, "collision facets", where=f"faces[{face}]")
        return self._facets[face]

    def _meet_facets(self, sweeps: Sweeps, owners: Array, corners: Array, faces: Array) -> None:
        normals, distances = facets.facet_planes(corners)
        before, after = sweeps.heights(owners[:, None], normals, distances)
        stuck = (before.max(axis=1) <= 0) & sweeps.are_still(owners)
        rows = np.arange(len(owners))
        if sweeps.half_size.any():
            firsts = rows * facets.PLANES_PER_FACET
            fractions, entered = _first_contact(before.ravel(), after.ravel(), firsts, rows.repeat(before.shape[1]))
            entered -= firsts
            fractions[entered == facets.BACK] = 1
        else:
            fractions, entered = _ray_contact(before, after), np.full(len(rows), facets.SURFACE)
        sweeps.hits["start_solid"][owners[stuck]] = True
        sweeps.record(
            owners,
            np.where(stuck, 0, fractions),
            normal=normals[rows, entered] * ~stuck[:, None],
            distance=distances[rows, entered] * ~stuck,
            shader=self.level.faces["shader"][faces],
            contents=self.face_contents[faces],
            brush=-1,
            patch=faces,
            all_solid=stuck,
        )


class _Lists:
    """The brushes or faces of each leaf or model, less those that a trace passes through."""

    def __init__(self, firsts: Array, counts: Array, items: Array, blocks: Array) -> None:
        kept = blocks[items] != 0
        kept_before = np.concatenate([[0], np.cumsum(kept)])
        self.items = items[kept]
        self.firsts = kept_before.take(firsts, mode="clip")
        self.counts = kept_before.take(firsts + counts, mode="clip") - self.firsts
        self._item_count = max(len(blocks), 1)

    def pairs(self, sweeps: Array, holders: Array) -> tuple[Array, Array]:
        """Each sweep with each item of the leaves that it meets, once."""
        owners, entries = _spread(sweeps, self.firsts[holders], self.counts[holders])
        keys = np.sort(owners * self._item_count + self.items[entries])
        return np.divmod(keys[np.diff(keys, prepend=-1) != 0], self._item_count)


def _first_contact(before: Array, after: Array, firsts: Array, rows: Array) -> tuple[Array, Array]:
    """When a sweep enters each convex hull (1 for never), and by which plane. Hulls start at `firsts`."""
    fall = np.where(before == after, 1, before - after)
    stays_out = (before > 0) & ((after >= GAP) | (after >= before))
    entering = np.where(before > 0, np.maximum((before - GAP) / fall, 0), -1)
    leaving = np.where((before <= 0) & (after > 0), np.minimum((before + GAP) / fall, 1), 1)
    leaving[stays_out] = -1
    latest = np.maximum.reduceat(entering, firsts)
    planes = np.minimum.reduceat(np.where(entering < latest[rows], len(rows), np.arange(len(rows))), firsts)
    return np.where((latest >= 0) & (latest < np.minimum.reduceat(leaving, firsts)), latest, 1), planes


def _ray_contact(before: Array, after: Array) -> Array:
    """A facet has no volume, so a ray must pass through its front, within its borders."""
    start, end = before[:, facets.SURFACE], after[:, facets.SURFACE]
    pierces = (start > 0) & (end <= 0)
    fall = np.where(pierces, start - end, 1)
    at_surface = before + (after - before) * (start / fall)[:, None]
    pierces &= (at_surface[:, facets.BORDERS] <= 1e-6).all(axis=1)
    return np.where(pierces, np.maximum((start - GAP) / fall, 0), 1)


def _spread(owners: Array, firsts: Array, counts: Array) -> tuple[Array, Array]:
    return owners.repeat(counts), expand_ranges(firsts, counts)


def _batches(sizes: Array) -> Iterator[slice]:
    """Runs of items whose sizes add up to little more than one batch."""
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // _PLANES_AT_ONCE, prepend=-1)).tolist()
    return map(slice, cuts, [*cuts[1:], len(sizes)])
