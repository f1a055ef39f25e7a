"""Bezier patches as triangles: within a tolerance of the curve, and with no cracks between neighbours."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ogretool.core.limits import check_limit
from ogretool.geometry.arrays import Array, area_normals, unit_vectors
from ogretool.model.level import Level
from ogretool.model.level.records import VERTEX, FaceType

# A span of three control points becomes 2 ** depth segments.
_DEEPEST = 7
_SAME_POINT = 8  # control points within 1/8 of a unit are taken as shared
_FIELDS = ("position", "uv", "lightmap_uv", "normal", "colour")


class Nets(NamedTuple):
    """Patch faces that are not yet part of a level."""

    faces: Array
    vertices: Array
    patch_steps: Array | None = None


class Triangles(NamedTuple):
    vertices: Array
    """`VERTEX` records."""
    indices: Array
    """Rows of three, clockwise as in a level."""
    faces: Array
    """The face that each triangle comes from."""

    @property
    def corners(self) -> Array:
        """Positions shaped (n, 3, 3)."""
        result: Array = self.vertices["position"][self.indices]
        return result


def level_triangles(level: Level, faces: Array, max_error: float) -> Triangles:
    """The triangles of faces of any type: first those of polygons and meshes, then those of patches."""
    types = level.faces["type"][faces]
    indices, owners = level.face_triangles(faces[(types == FaceType.POLYGON) | (types == FaceType.MESH)])
    curved = tessellate(level, faces[types == FaceType.PATCH], max_error)
    if not len(curved.indices):
        return Triangles(level.vertices, indices, owners)
    return Triangles(
        np.concatenate([level.vertices, curved.vertices]),
        np.concatenate([indices, curved.indices + len(level.vertices)]),
        np.concatenate([owners, curved.faces]),
    )


def tessellate(level: Level | Nets, patches: Array, max_error: float) -> Triangles:
    """Triangles that lie within `max_error` of these patch faces."""
    if not len(patches):
        return Triangles(np.empty(0, VERTEX), np.empty((0, 3), np.int64), np.empty(0, np.int64))
    check_limit("triangles", int(level.faces["vertex_count"][patches].sum(dtype=np.int64)), "patch control points")
    nets = [_control_net(level, face) for face in patches]
    steps = [(1 << rows, 1 << columns) for rows, columns in _span_depths([net[..., :3] for net in nets], max_error)]
    for number, (along, down) in enumerate([] if level.patch_steps is None else level.patch_steps[patches].tolist()):
        if along:
            steps[number][0][:], steps[number][1][:] = min(down, 1 << _DEEPEST), min(along, 1 << _DEEPEST)
    cells = sum(int(rows.sum()) * int(columns.sum()) for rows, columns in steps)
    check_limit("triangles", 2 * cells, "patch triangles (a larger --patch-error makes fewer)")

    triangles_of = cache(_grid_triangles)
    samples, indices, first = [], [], 0
    for net, (rows, columns) in zip(nets, steps, strict=True):
        down = _basis(tuple(rows.tolist())) @ net.reshape(len(net), -1)
        grid = _basis(tuple(columns.tolist())) @ down.reshape(-1, *net.shape[1:])
        samples.append(grid.reshape(-1, net.shape[-1]))
        indices.append(triangles_of(*grid.shape[:2]) + first)
        first += len(samples[-1])
    vertices = _as_vertices(np.concatenate(samples))
    triangles = np.concatenate(indices)
    faces = np.repeat(patches, [len(each) for each in indices])
    # An edge that is pinched to a point, as at the tip of a cone, gives triangles with no area.
    has_area = area_normals(vertices["position"][triangles].astype(np.float64)).any(axis=1)
    return Triangles(vertices, triangles[has_area], faces[has_area])


def straight_net(level: Level, face: int) -> Array:
    """The control points of the patch that joins those of this one by straight lines."""
    net = _control_net(level, face)
    for axis in (0, 1):
        doubled = np.moveaxis(net, axis, 0).repeat(2, axis=0)
        net = np.moveaxis((doubled[:-1] + doubled[1:]) / 2, 0, axis)
    return _as_vertices(net.reshape(-1, net.shape[-1]))


def _control_net(level: Level | Nets, face: int) -> Array:
    """All attributes side by side, shaped (rows, columns, values)."""
    record = level.faces[face]
    width, height = record["patch_size"].tolist()
    points = level.vertices[record["first_vertex"] :][: width * height]
    with np.errstate(invalid="ignore"):
        values = np.concatenate([points[name] for name in _FIELDS], axis=1, dtype=np.float64)
    return np.where(np.isfinite(values), values, 0).reshape(height, width, -1)


def _as_vertices(values: Array) -> Array:
    vertices = np.empty(len(values), VERTEX)
    vertices["position"], vertices["uv"], vertices["lightmap_uv"] = values[:, :3], values[:, 3:5], values[:, 5:7]
    vertices["normal"] = unit_vectors(values[:, 7:10])
    vertices["colour"] = np.rint(values[:, 10:])
    return vertices


@cache
def _basis(steps: tuple[int, ...]) -> Array:
    """The weights of a line of control points at each sample along it."""
    weights = np.zeros((sum(steps) + 1, 2 * len(steps) + 1))
    row = 0
    for span, segments in enumerate(steps):
        t = np.linspace(0, 1, segments + 1)
        weights[row : row + len(t), 2 * span : 2 * span + 3] = np.stack([(1 - t) ** 2, 2 * t * (1 - t), t**2], axis=1)
        row += len(t) - 1
    return weights


def _grid_triangles(height: int, width: int) -> Array:
    corners = (np.arange(height - 1)[:, None] * width + np.arange(width - 1)).reshape(-1, 1)
    quads: Array = corners + np.array([0, width, 1, 1, width, width + 1])
    return quads.reshape(-1, 3)


def _span_depths(nets: list[Array], max_error: float) -> list[tuple[Array, Array]]:
    """For each patch, the depth of each span down its rows and of each span along its columns."""
    cells, spans, starts = [], [], [0]
    for net in nets:
        windows = sliding_window_view(net, (3, 3), axis=(0, 1))[::2, ::2]
        down, along = windows.shape[:2]
        cells.append(np.moveaxis(windows, 2, -1).reshape(-1, 3, 3, 3))
        spans.append(np.indices((down, along)).reshape(2, -1).T + np.array([starts[-1], starts[-1] + down]))
        starts += [starts[-1] + down, starts[-1] + down + along]
    all_cells, all_spans = np.concatenate(cells), np.concatenate(spans)
    depths = np.zeros(starts[-1], np.int64)
    np.maximum.at(depths, all_spans, _cell_depths(all_cells, max_error))
    _match_neighbours(depths, all_cells, all_spans)
    pieces = np.split(depths, starts[1:-1])
    return list(zip(pieces[::2], pieces[1::2], strict=True))


def _cell_depths(cells: Array, max_error: float) -> Array:
    """The least depths, down and along, at which the two bends and the twist of each cell add up to the error."""

    def largest(differences: Array) -> Array:
        result: Array = np.linalg.norm(differences, axis=-1).max(axis=(1, 2))
        return result

    bends = np.stack([largest(np.diff(cells, 2, axis=axis)) / 4 for axis in (1, 2)], axis=1)
    twist = largest(np.diff(np.diff(cells, axis=1), axis=2))
    depths = np.zeros((len(cells), 2), np.int64)
    for _ in range(2 * _DEEPEST):
        errors = bends / 4.0**depths
        too_coarse = np.flatnonzero(errors.sum(axis=1) + twist / 2.0 ** depths.sum(axis=1) > max_error)
        gains = np.where(depths < _DEEPEST, errors - 1e-9 * depths, -1)
        depths[too_coarse, gains[too_coarse].argmax(axis=1)] += 1
    return depths


def _match_neighbours(depths: Array, cells: Array, spans: Array) -> None:
    """Deepen spans until cells that share an edge, or half of one, put the same vertices on it."""
    edges = np.concatenate([cells[:, :, 0], cells[:, :, 2], cells[:, 0], cells[:, 2]])
    owners = np.concatenate([spans[:, 0], spans[:, 0], spans[:, 1], spans[:, 1]])
    has_length = np.ptp(edges, axis=1).any(axis=1)
    edges, owners = edges[has_length], owners[has_length]
    near, far = (edges[:, 0] + edges[:, 1]) / 2, (edges[:, 1] + edges[:, 2]) / 2
    middle = (near + far) / 2
    halves = [np.stack([edges[:, 0], near, middle], axis=1), np.stack([middle, far, edges[:, 2]], axis=1)]
    curves = np.rint(np.concatenate([edges, *halves]) * _SAME_POINT) + 0.0
    # The same key whichever way a curve runs.
    ends = curves[:, 0], curves[:, 2]
    keys = np.concatenate([np.minimum(*ends), np.maximum(*ends), curves[:, 1]], axis=1)
    shared = np.unique(keys.view("V72").ravel(), return_inverse=True)[1]
    halved = np.repeat([0, 1, 1], len(edges))
    owners = np.tile(owners, 3)
    is_whole_edge = np.isin(shared, shared[: len(edges)])
    shared, halved, owners = shared[is_whole_edge], halved[is_whole_edge], owners[is_whole_edge]
    while True:
        needed = np.zeros(3 * len(edges), np.int64)
        np.maximum.at(needed, shared, depths[owners] - halved)
        before = depths.copy()
        np.maximum.at(depths, owners, np.minimum(needed[shared] + halved, _DEEPEST))
        if np.array_equal(before, depths):
            return
