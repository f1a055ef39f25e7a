"""Faces that the renderer cannot draw, and brushes that collide wrongly."""

from collections.abc import Iterator

import numpy as np

from ogretool.checks.level import rules
from ogretool.checks.level.subject import Subject
from ogretool.core.findings import Finding
from ogretool.geometry.arrays import Array, expand_ranges, unit_vectors
from ogretool.model.level import Level
from ogretool.model.level.brushes import brush_polygons, convex_polygons
from ogretool.model.level.queries import PLAYER_SOLID, facets
from ogretool.model.level.records import FaceType

_MOST_POLYGON_VERTICES = 64
_MOST_CONTROL_POINTS = _MOST_FACETS = 1024
_AXIAL_NORMALS = np.kron(np.eye(3), [[-1], [1]])
# A compiler adds bevels everywhere or nowhere, so a few small brushes tell.
_BEVEL_SAMPLES, _MOST_SAMPLE_SIDES = 16, 32
_NOTICEABLE_WEDGE = 2.0
_PLAYER_HALF_SIZE = np.array([15, 15, 28])


def check_face_sizes(subject: Subject) -> Iterator[Finding]:
    most = subject.game.most_face_vertices
    if most is None:
        return
    most_indices = 6 * (most + 1) - 3
    faces, is_drawn = subject.level.faces, subject.level.is_drawn
    vertices, indices = faces["vertex_count"], faces["index_count"]
    too_large = is_drawn & (faces["type"] != FaceType.PATCH) & ((vertices > most) | (indices > most_indices))
    message = f"it has {{:,}} vertices and {{:,}} indices, and the limits are {most:,} and {most_indices:,}"
    yield from subject.at_first(rules.FACE_TOO_LARGE, "faces", too_large, message, vertices, indices)
    too_many = is_drawn & ~too_large & (faces["type"] == FaceType.POLYGON) & (vertices > _MOST_POLYGON_VERTICES)
    message = f"the polygon has {{}} vertices, and the limit is {_MOST_POLYGON_VERTICES}"
    yield from subject.at_first(rules.POLYGON_TOO_LARGE, "faces", too_many & subject.is_quake_3, message, vertices)


def check_patch_sizes(subject: Subject) -> Iterator[Finding]:
    if not subject.is_quake_3:
        return
    level = subject.level
    points = level.faces["patch_size"].prod(axis=1, dtype=np.int64) * (level.faces["type"] == FaceType.PATCH)
    message = f"the patch has {{:,}} control points, and the limit is {_MOST_CONTROL_POINTS:,}"
    yield from subject.at_first(rules.PATCH_TOO_LARGE, "faces", points > _MOST_CONTROL_POINTS, message, points)
    patches = np.flatnonzero((points > 0) & (points <= _MOST_CONTROL_POINTS))
    for face in patches[facets.most_facets(level, patches) > _MOST_FACETS].tolist():
        count = len(facets.facets_of(facets.control_points(level, face)))
        if count > _MOST_FACETS:
            message = f"the patch makes {count:,} collision facets, and the limit is {_MOST_FACETS:,}"
            yield subject.at_record(rules.PATCH_TOO_LARGE, "faces", face, message)
            return


def check_vertices(subject: Subject) -> Iterator[Finding]:
    level = subject.level
    faces, is_drawn = level.faces, level.is_drawn
    for column, noun, matters in (
        ("uv", "UV", is_drawn),
        ("normal", "normal", is_drawn),
        ("lightmap_uv", "lightmap UV", is_drawn & (faces["lightmap"] >= 0)),
    ):
        bad = np.nonzero(~np.isfinite(level.vertices[column]))[0]
        first, end = np.searchsorted(bad, [faces["first_vertex"], faces["first_vertex"] + faces["vertex_count"]])
        yield from subject.at_first(rules.BAD_VERTEX, "faces", matters & (end > first), f"a {noun} is not finite")


def check_side_order(subject: Subject) -> Iterator[Finding]:
    level = subject.level
    counts = level.brushes["side_count"]
    faults = (counts > 0) & (counts < 6)
    sides = level.brushes["first_side"][counts >= 6, None] + np.arange(6)
    normals = level.planes["normal"].take(level.brush_sides["plane"].take(sides), axis=0)
    faults[counts >= 6] = (np.abs(normals - _AXIAL_NORMALS) > 1e-3).reshape(-1, 18).any(axis=1)
    message = "the brush's first six sides are not the axial ones, in order"
    yield from subject.at_first(rules.BRUSH_SIDE_ORDER, "brushes", faults, message)


def check_bevels(subject: Subject) -> Iterator[Finding]:
    level = subject.level
    samples = _brushes_without_bevels(level)[:_BEVEL_SAMPLES]
    if not len(samples):
        return
    polygons = brush_polygons(level, samples)
    owners = polygons.solids.repeat(polygons.counts)
    for brush in samples.tolist():
        corners = polygons.points[owners == brush]
        if len(corners) and (depth := _deepest_wedge(level, brush, corners)) > _NOTICEABLE_WEDGE:
            message = f"the brush has no edge bevels, so a player is stopped up to {depth:.0f} units from it"
            yield subject.at_record(rules.MISSING_BEVELS, "brushes", brush, message)
            return


def _brushes_without_bevels(level: Level) -> Array:
    """Solid brushes with a side slanted to all three axes, and none slanted to just two as an edge bevel is."""
    brushes = level.brushes
    slants = np.count_nonzero(np.abs(level.planes["normal"]) > 1e-3, axis=1)[level.brush_sides["plane"]]
    sides = slants[expand_ranges(brushes["first_side"], brushes["side_count"])]
    owners = np.arange(len(brushes)).repeat(brushes["side_count"])
    has_two, has_three = (np.bincount(owners[sides == axes], minlength=len(brushes)) > 0 for axes in (2, 3))
    is_solid = level.shaders["contents"][brushes["shader"]] & int(PLAYER_SOLID) != 0
    return np.flatnonzero(has_three & ~has_two & is_solid & (brushes["side_count"] <= _MOST_SAMPLE_SIDES))


def _deepest_wedge(level: Level, brush: int, corners: Array) -> float:
    """How far the brush, with its planes pushed out by a player's box, reaches beyond where that box touches it."""
    first, count = level.brushes[["first_side", "side_count"]][brush].tolist()
    planes = level.planes[level.brush_sides["plane"][first : first + count]]
    normals = planes["normal"].astype(np.float64)
    pushed = convex_polygons(
        normals, planes["distance"] + np.abs(normals) @ _PLAYER_HALF_SIZE, np.array([count])
    ).points
    edges = np.cross(normals[:, None], normals).reshape(-1, 1, 3)
    bevels = unit_vectors(np.cross(edges, np.eye(3)).reshape(-1, 3))
    reach = (corners @ bevels.T).max(axis=0) + np.abs(bevels) @ _PLAYER_HALF_SIZE
    return float((pushed @ bevels.T - reach).max(initial=0))


CHECKS = (check_face_sizes, check_patch_sizes, check_vertices, check_side_order, check_bevels)
