"""Runs the simplifier on all of a mesh's submeshes at once, so that the borders between them stay closed."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.geometry.adjacency import open_edges
from ogretool.geometry.arrays import Array, area_normals, starts_of, unit_vectors
from ogretool.geometry.groups import first_rows, label_rows
from ogretool.geometry.simplifier import Simplifier
from ogretool.geometry.transform import ZERO, Vector
from ogretool.geometry.welding import best_of_groups, label_places
from ogretool.model.mesh import Mesh, VertexData, owner_name
from ogretool.model.mesh.likeness import by_directions, by_motion, by_surface, motions, size_of
from ogretool.model.mesh.renumbering import owner_of, selected, surfaces_of

_HARD_EDGE = 2 * math.sin(math.radians(40) / 2)
"""Unit normals farther apart than this make a hard edge. Closer ones are the facets of a curve."""
_UV_WEIGHT = 0.1
"""What it costs to slide a texture, beside moving the surface as far."""
_COLOUR_WEIGHT = 0.02
"""The share of the mesh's size that a change from black to full colour counts as."""
_ROOM_WHEN_STUCK = 0.15
_HARMLESS_ERROR = 1e-3
_UV_SAMPLE = 4096
_SAME_COLUMN = 1e-4


class _Part(NamedTuple):
    """A submesh with vertices of its own: those that it draws."""

    used: Array
    positions: Array
    normals: Array
    attributes: Array
    triangles: Array


class Reduction:
    """One mesh on its way down, level by level. It must have triangles.

    With `up` it is a block of terrain: its rim stays as it is, and ground goes on facing up.
    """

    def __init__(self, mesh: Mesh, up: Vector = ZERO) -> None:
        surfaces, vertex_sets = surfaces_of(mesh), mesh.vertex_sets()
        for owner in surfaces:
            if not np.isfinite(vertex_sets[owner].positions).all():
                raise AssetError("it cannot be simplified: some positions are not finite", where=owner_name(owner))
        self.size, motion = size_of(mesh), motions(mesh)
        parts = {
            number: _part(vertex_sets[owner], mesh.triangles_of(mesh.submeshes[number]), motion.get(owner), self.size)
            for owner, numbers in surfaces.items()
            for number in numbers
        }
        self._submeshes = list(parts)
        counts = np.array([len(part.used) for part in parts.values()])
        self._used = np.concatenate([part.used for part in parts.values()])
        self._positions = np.concatenate([part.positions for part in parts.values()])
        self._normals = np.concatenate([part.normals for part in parts.values()])
        self._triangles = np.concatenate(
            [part.triangles + first for part, first in zip(parts.values(), starts_of(counts), strict=True)]
        )
        self._groups = np.arange(len(parts)).repeat([len(part.triangles) for part in parts.values()])
        self.full_count = len(self._triangles)

        self._places = label_places(self._positions)
        self._sides = self._tell_sides(mesh, parts, motion)
        self._wedges = self._sides["hard edges"]
        leaders = first_rows(self._wedges)
        width = max(part.attributes.shape[1] for part in parts.values())
        attributes = [
            np.pad(part.attributes, ((0, 0), (0, width - part.attributes.shape[1]))) for part in parts.values()
        ]
        self._start = partial(
            Simplifier,
            self._positions[leaders],
            self._wedges[self._triangles],
            places=self._places[leaders],
            attributes=np.concatenate(attributes)[leaders],
            locked=self._rim(up)[leaders] if any(up) else None,
            groups=self._groups,
            up=up,
        )
        self._simplifier = self._start()
        self._is_stuck = False

    def _tell_sides(self, mesh: Mesh, parts: dict[int, _Part], motion: dict[int | None, Array]) -> dict[str, Array]:
        """Ever finer labels for the vertices in one place, by what parts them."""
        rows: list[Array] = []
        taken = np.zeros((4, 1), np.int64)
        places_of_parts = np.split(self._places, np.cumsum([len(part.used) for part in parts.values()])[:-1])
        for (number, part), places in zip(parts.items(), places_of_parts, strict=True):
            vertices = selected(mesh.vertices_of(mesh.submeshes[number]), part.used)
            moves = motion.get(owner_of(mesh, number))
            own = places if len(parts) == 1 else label_rows(places)
            moving = by_motion(own, None if moves is None else moves[part.used])
            painted = by_surface(moving, vertices)
            rows.append(np.stack([own, moving, painted, by_directions(painted, vertices, _HARD_EDGE)]) + taken)
            taken = rows[-1].max(axis=1, keepdims=True) + 1
        causes = ("borders between submeshes", "seams in its skin weights or poses", "UV or colour seams", "hard edges")
        return dict(zip(causes, np.concatenate(rows, axis=1), strict=True))

    def _rim(self, up: Vector) -> Array:
        """Which vertices lie on a side of the box or an open border, or straight above or below one, as on a skirt."""
        flat = self._positions[:, np.array(up) == 0]
        reach = _SAME_COLUMN * self.size
        on_rim = ((flat <= flat.min(axis=0) + reach) | (flat >= flat.max(axis=0) - reach)).any(axis=1)
        on_rim[self._triangles.ravel()[open_edges(self._places[self._triangles])]] = True
        columns = label_places(np.pad(flat, ((0, 0), (0, 1))))
        return np.isin(columns, columns[on_rim])

    @property
    def count(self) -> int:
        return self._simplifier.count

    def reduce(self, target: int) -> dict[int, Array]:
        """Go on down to `target` triangles, or as near as may be. Returns those of each submesh."""
        if not self._is_stuck:
            self._go_down(target)
        numbers, corners = self._simplifier.triangles()
        if len(self._wedges) > self._wedges.max() + 1:
            # A wedge stands for several vertices, whose normals differ a little. Take the one that suits the face.
            was = self._triangles[numbers]
            faces = unit_vectors(area_normals(self._positions[first_rows(self._wedges)[corners]].astype(np.float64)))
            wanted = (self._normals[was] + faces[:, None]).reshape(-1, 3)
            best = best_of_groups(self._wedges, self._normals, corners.ravel(), wanted).reshape(-1, 3)
            corners = np.where(self._wedges[was] == corners, was, best)
        groups = np.arange(len(self._submeshes))
        rows = np.split(self._used[corners], np.searchsorted(self._groups[numbers], groups[1:]))
        # Without indices a submesh would draw all its vertices, so one with nothing but degenerate triangles keeps one.
        spares = self._used[self._triangles[np.searchsorted(self._groups, groups)]]
        return {
            number: left if len(left) else spare[None]
            for number, left, spare in zip(self._submeshes, rows, spares, strict=True)
        }

    def _go_down(self, target: int) -> None:
        """The last moves that seams allow can wreck a shape. If the target is missed anyway, they are not made."""
        count_before = self.count
        self._simplifier.reduce(target)
        self._is_stuck = self.count > target
        if self._is_stuck and self.count < count_before and self.error() > _HARMLESS_ERROR * self.size:
            room = min(round(self.count * _ROOM_WHEN_STUCK), self.count - target)
            gentler_target = min(self.count + room, count_before)
            self._simplifier = self._start()
            self._simplifier.reduce(gentler_target)

    def error(self) -> float:
        """The greatest distance from a vertex of the original to the surface as it is now."""
        return self._simplifier.error()

    def obstacles(self) -> tuple[int, list[str]]:
        """The submesh that has most triangles left, and what holds them, the greatest cause first."""
        numbers, corners = self._simplifier.triangles()
        corners, groups = first_rows(self._wedges)[corners], self._groups[numbers]
        fullest = int(np.bincount(groups, minlength=1).argmax())
        left, own = np.unique(corners), np.unique(self._places[corners[groups == fullest]])
        holds, before = {}, np.ones(len(own), np.int64)
        for cause, labels in self._sides.items():
            sides = np.bincount(self._places[left[np.unique(labels[left], return_index=True)[1]]])[own]
            holds[cause], before = np.count_nonzero(sides > before), sides
        points = self._places[corners]
        holds["open borders"] = np.count_nonzero(np.isin(own, points.ravel()[open_edges(points)]))
        causes = [cause for cause in sorted(holds, key=lambda each: -holds[each]) if holds[cause] > len(own) / 8]
        return self._submeshes[fullest], causes or ["its shape, which would fold over or lose a piece"]


def _part(vertices: VertexData, triangles: Array, motion: Array | None, size: float) -> _Part:
    is_used = np.zeros(vertices.count, bool)
    is_used[triangles] = True
    used = np.flatnonzero(is_used)
    columns = [np.empty((vertices.count, 0))]
    with np.errstate(all="ignore"):
        sample = triangles[:: len(triangles) // _UV_SAMPLE + 1]
        lengths = np.linalg.norm(np.diff(vertices.positions[sample].astype(np.float64), axis=1), axis=2).sum()
        for uvs in vertices.uvs:
            if uv_lengths := np.nansum(np.linalg.norm(np.diff(uvs[sample].astype(np.float64), axis=1), axis=2)):
                columns.append(uvs * (_UV_WEIGHT * lengths / uv_lengths))
        if vertices.colours is not None:
            columns.append(vertices.colours * (_COLOUR_WEIGHT * size))
        if motion is not None:
            columns.append(motion * size)
        attributes = np.hstack(columns)[used]
    attributes[~np.isfinite(attributes)] = 0
    normals = np.zeros((len(used), 3), np.float32) if vertices.normals is None else vertices.normals[used]
    own_triangles = triangles if is_used.all() else (np.cumsum(is_used) - 1)[triangles]
    return _Part(used, vertices.positions[used], normals, attributes, own_triangles)
