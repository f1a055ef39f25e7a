"""Measures of a compiled level that share no arithmetic with the compiler."""

from dataclasses import dataclass

import numpy as np

from ogretool.geometry.arrays import area_normals, unit_vectors
from ogretool.geometry.rays import RayTracer
from ogretool.model.level import PLAYER_BOX
from ogretool.model.level.queries import PLAYER_SOLID, LevelQueries
from ogretool.model.level.records import Surface

CENTRE, HALF = np.mean(PLAYER_BOX, axis=0), np.ptp(PLAYER_BOX, axis=0) / 2
# The engine keeps boxes 0.125 from a brush, and by the same rule lets them clip that much off a corner.
GRAZE = 0.13
# A box grown by this much on every side reaches at most 2 units further.
NEAR = 2 / 3**0.5


@dataclass(frozen=True)
class Collisions:
    stopped: int
    passed_through: int
    stopped_early: int


def _meet(corners, start, end, half):
    """Whether a moving box ever overlaps one of some triangles, by separating axes."""
    edges = np.roll(corners, -1, axis=1) - corners
    across = np.cross(edges[:, :, None], np.eye(3)).reshape(-1, 9, 3)
    axes = np.concatenate([np.broadcast_to(np.eye(3), corners.shape), area_normals(corners)[:, None], across], axis=1)
    spans = axes @ (corners - start).transpose(0, 2, 1)
    radii = np.abs(axes) @ half + 1e-12
    speeds = axes @ (end - start)
    times = np.stack([spans.min(axis=2) - radii, spans.max(axis=2) + radii]) / np.where(speeds == 0, 1e-30, speeds)
    enter, leave = times.min(axis=0).max(axis=1).clip(min=0), times.max(axis=0).min(axis=1).clip(max=1)
    return (enter <= leave).any()


def sweep_boxes(level, corners, count, tolerance=0):
    """Sweeps players at, and closely past, random points of the triangles that a level was compiled from.

    A `tolerance` is taken from, or added to, each side of the box.
    """
    random = np.random.default_rng(0)
    corners = corners[np.linalg.norm(area_normals(corners), axis=1) > 1e-3]
    chosen = corners[random.integers(len(corners), size=count)]
    aims = (chosen * random.dirichlet((0.4, 0.4, 0.4), count)[..., None]).sum(axis=1)
    aims += random.uniform(-1.2, 1.2, (count, 3)) * HALF
    ways = unit_vectors(unit_vectors(random.normal(size=(count, 3))) + unit_vectors(area_normals(chosen)))
    starts, ends = aims + ways * random.uniform(40, 200, (count, 1)), aims - ways * 60
    traces = LevelQueries(level).trace(starts - CENTRE, ends - CENTRE, PLAYER_BOX, mask=PLAYER_SOLID)

    lows, highs = corners.min(axis=1).T.copy(), corners.max(axis=1).T.copy()

    def touches(start, end, half):
        low, high = (np.minimum(start, end) - half)[:, None], (np.maximum(start, end) + half)[:, None]
        near = corners[((lows <= high) & (highs >= low)).all(axis=0)]
        return any(_meet(near[first : first + 512], start, end, half) for first in range(0, len(near), 512))

    stopped = passed = early = 0
    for start, end, trace, inside in zip(starts, ends, traces, _are_enclosed(corners, starts), strict=True):
        stop = start if trace["start_solid"] else start + (end - start) * trace["fraction"]
        if not trace["start_solid"]:
            passed += touches(start, stop, HALF - max(GRAZE, tolerance))
            stopped += trace["fraction"] < 1
        if (trace["start_solid"] and not inside) or (not trace["start_solid"] and trace["fraction"] < 1):
            early += not touches(stop, stop, HALF + max(NEAR, tolerance))
    return Collisions(int(stopped), int(passed), int(early))


def _are_enclosed(corners, points):
    """Deep inside a closed piece, a box is rightly stuck far from any triangle."""
    directions = np.tile(np.random.default_rng(0).normal(size=(16, 3)), (len(points), 1))
    hits = RayTracer(corners).nearest(np.repeat(points, 16, axis=0), directions)
    return (hits.triangle.reshape(-1, 16) >= 0).all(axis=1) & hits.from_behind.reshape(-1, 16).any(axis=1)


def drawn_faces(level):
    return np.flatnonzero(level.shaders["surface_flags"][level.faces["shader"]] & Surface.SKY == 0)


def own_brushes(level):
    """The world's brushes, less those that seal its sky."""
    brushes = level.brushes[: level.models[0]["brush_count"]]
    return brushes[level.shaders["surface_flags"][brushes["shader"]] & Surface.SKY == 0]


def light_at(level, points, normals=(0, 0, 1)):
    """The filtered lightmap at points on surfaces, as RGB where 1 shows an image as it is."""
    triangles, faces = level.face_triangles(drawn_faces(level))
    points, normals = np.broadcast_arrays(np.asarray(points, float).reshape(-1, 3), normals)
    corners = level.vertices["position"][triangles]
    # The two sides of a sheet lie in one place, so each moves a little towards its front.
    corners = corners - 0.01 * unit_vectors(area_normals(corners))[:, None]
    hits = RayTracer(corners).nearest(points + normals * 0.3, -normals, 4)
    assert (hits.triangle >= 0).all()
    uvs = (level.vertices["lightmap_uv"][triangles[hits.triangle]] * hits.weights[..., None]).sum(axis=1)
    return filtered(level, faces[hits.triangle], uvs)


def filtered(level, faces, uvs):
    pages, numbers = np.stack(level.lightmaps) / 255 * 4, level.faces["lightmap"][faces]
    lows, shares = np.divmod(uvs * 128 - 0.5, 1)
    total = 0
    for step in ((0, 0), (0, 1), (1, 0), (1, 1)):
        x, y = (lows + step).astype(int).clip(0, 127).T
        total += pages[numbers, y, x] * np.where(step, shares, 1 - shares).prod(axis=1, keepdims=True)
    return total


def seam_gaps(level):
    """How far the light differs between the two sides of each smooth edge that a chart border runs along."""
    triangles, faces = level.face_triangles(drawn_faces(level))
    edges = {}
    for vertices, face in zip(level.vertices[triangles], faces, strict=True):
        keys = [(*each["position"].round(2), *each["normal"].round(2)) for each in vertices]
        for one, other in ((0, 1), (1, 2), (2, 0)):
            edges[keys[one], keys[other]] = face, vertices["lightmap_uv"][[one, other]]
    along = np.linspace(0.1, 0.9, 5)[:, None]
    gaps = []
    for (one, other), (face, uvs) in edges.items():
        twin, twin_uvs = edges.get((other, one), (face, uvs[::-1]))
        if not np.array_equal(uvs, twin_uvs[::-1]):
            here = filtered(level, np.full(5, face), uvs[0] * along + uvs[1] * (1 - along))
            there = filtered(level, np.full(5, twin), twin_uvs[1] * along + twin_uvs[0] * (1 - along))
            gaps.append(np.abs(here - there).max())
    return np.array(gaps)
