"""A level's floors from above, north up: the higher the lighter, with its entities and what a point can see."""

import math

import numpy as np
from PIL import Image

from ogretool.geometry.arrays import Array, area_normals, expand_ranges, unit_vectors
from ogretool.geometry.rays import RayTracer
from ogretool.geometry.transform import Vector
from ogretool.model.level import Level
from ogretool.model.level.patches import level_triangles
from ogretool.model.level.queries import LevelQueries
from ogretool.model.level.records import Contents, Surface
from ogretool.render.plan_marks import Sheet, mark_plan, plan_marks
from ogretool.render.shot import Shot
from ogretool.render.tracing import in_batches
from ogretool.resources.bundle import Bundle

_PATCH_ERROR = 2.0
_STEEPEST_FLOOR = 0.3
_LEDGE = 20.0
_LARGEST_SMOOTHED = 2048 * 2048
_PAPER = (22, 24, 30)
# The lowest and the highest colour of each kind of floor.
_PLAIN = ((52, 68, 96), (205, 218, 232))
_HIDDEN = ((40, 46, 58), (98, 106, 120))
_SEEN = ((150, 96, 32), (255, 226, 150))
_LIQUIDS = {Contents.WATER: (50, 130, 230), Contents.LAVA: (235, 80, 30), Contents.SLIME: (90, 190, 60)}


def draw_plan(bundle: Bundle[Level], shot: Shot) -> Array:
    level = bundle.root
    corners, faces = _floors(level)
    seen = None if shot.at is None else _seen_faces(bundle, shot.at)[faces]
    marks = plan_marks(level, shot.at)
    fineness = 2 if math.prod(shot.size) <= _LARGEST_SMOOTHED else 1
    sheet = Sheet.around(corners.reshape(-1, 3), (shot.size[0] * fineness, shot.size[1] * fineness))
    hit, heights = _from_above(corners, seen, sheet)
    image = Image.fromarray(_colour_floors(level, faces, seen, hit, heights, sheet))
    mark_plan(image, sheet, marks)
    return np.asarray(image.reduce(fineness))


def _floors(level: Level) -> tuple[Array, Array]:
    """The world's drawn triangles that face up, and the face of each."""
    world = level.models[:1]
    faces = expand_ranges(world["first_face"], world["face_count"])
    flags = level.shaders["surface_flags"][level.faces["shader"][faces]]
    triangles = level_triangles(level, faces[flags & (Surface.NODRAW | Surface.SKY) == 0], _PATCH_ERROR)
    corners = triangles.corners.astype(np.float64)
    is_floor = -unit_vectors(area_normals(corners))[:, 2] > _STEEPEST_FLOOR  # a level's fronts are clockwise
    return corners[is_floor], triangles.faces[is_floor]


def _seen_faces(bundle: Bundle[Level], point: Vector) -> Array:
    level, queries = bundle.root, LevelQueries(bundle.root)
    if level.leaves["cluster"][queries.leaf_at(point)] < 0:
        message = "the point lies in a wall or outside the level, from where the engine draws everything"
        bundle.report.add("warning", "convert/outside-level", message)
    seen = np.zeros(len(level.faces), bool)
    seen[queries.faces_in(queries.visible_leaves(point))] = True
    return seen


def _from_above(corners: Array, seen: Array | None, sheet: Sheet) -> tuple[Array, Array]:
    """The triangle at each pixel, or -1, and its height there. A floor that is seen shows through all that are not."""
    width, height = sheet.size
    bottom, top = corners[..., 2].min(initial=0), corners[..., 2].max(initial=0)
    lifts = np.append(np.zeros(len(corners)) if seen is None else seen * (top - bottom + 1), 0)
    tracer = RayTracer(corners + lifts[:-1, None, None] * (0, 0, 1))
    start_height = top + lifts.max() + 1
    hit, heights = np.empty(width * height, np.int32), np.empty(width * height, np.float32)

    def trace(start: int, end: int) -> None:
        y, x = np.divmod(np.arange(start, end), width)
        origins = np.column_stack([*sheet.to_level(x + 0.5, y + 0.5), np.full(len(x), start_height)])
        hits = tracer.nearest(origins, (0, 0, -1))
        hit[start:end], heights[start:end] = hits.triangle, start_height - hits.distance - lifts[hits.triangle]

    in_batches(trace, width * height)
    return hit.reshape(height, width), heights.reshape(height, width)


def _colour_floors(level: Level, faces: Array, seen: Array | None, hit: Array, heights: Array, sheet: Sheet) -> Array:
    pixels = np.full((*hit.shape, 3), _PAPER, np.uint8)
    on_floor = hit >= 0
    if not on_floor.any():
        return pixels
    ramps = np.array(
        [_PLAIN] * len(faces) if seen is None else np.where(seen[:, None, None], _SEEN, _HIDDEN), np.float32
    )
    contents = level.shaders["contents"][level.faces["shader"][faces]]
    for liquid, colour in _LIQUIDS.items() if seen is None else ():
        ramps[contents & liquid != 0] = colour
    low, high = np.percentile(heights[on_floor][::16], (2, 98))
    shares = ((heights[on_floor] - low) / (high - low)).clip(0, 1) if high > low else np.full(on_floor.sum(), 0.5)
    triangles = hit[on_floor]
    for channel in range(3):
        darkest, lightest = ramps[triangles, 0, channel], ramps[triangles, 1, channel]
        pixels[..., channel][on_floor] = darkest + (lightest - darkest) * shares
    pixels[_below_ledges(heights, max(_LEDGE, 3 / sheet.scale)) & on_floor] //= 3
    return pixels


def _below_ledges(heights: Array, drop: float) -> Array:
    padded = np.pad(heights, 1, "edge")
    neighbours = np.maximum.reduce([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]])
    result: Array = neighbours - heights > drop
    return result
