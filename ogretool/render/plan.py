"""A level's floors from above, north up: the higher the lighter, with its entities and what a point can see."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ogretool.geometry.arrays import Array, area_normals, expand_ranges, unit_vectors
from ogretool.geometry.rays import RayTracer
from ogretool.geometry.transform import Vector
from ogretool.model.level import PLAYER_STARTS, Level, LevelEntity
from ogretool.model.level.facing import entity_angles
from ogretool.model.level.patches import level_triangles
from ogretool.model.level.queries import LevelQueries
from ogretool.model.level.records import Contents, Surface
from ogretool.render.shot import Shot
from ogretool.render.tracing import in_batches
from ogretool.resources.bundle import Bundle

_MARGIN, _KEY_HEIGHT = 0.03, 0.07
_TEXT, _OUTLINE = (215, 220, 228), (10, 10, 14)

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


class Kind(NamedTuple):
    label: str
    colour: tuple[int, int, int]
    prefixes: tuple[str, ...] = ()
    """The beginnings of its class names."""
    radius: float = 1.0


_START = Kind("start", (80, 230, 120), (*PLAYER_STARTS, "team_ctf_redspawn", "team_ctf_bluespawn"), 1.5)
_VIEWER = Kind("viewpoint", (255, 255, 255), radius=1.8)
_OTHER = Kind("other", (150, 155, 165), ("",), 0.6)
_KINDS = (
    _START,
    Kind("flag", (255, 110, 220), ("team_ctf_redflag", "team_ctf_blueflag", "team_ctf_neutralflag"), 1.5),
    Kind("weapon", (255, 85, 70), ("weapon_",), 1.2),
    Kind("ammo", (255, 175, 60), ("ammo_",), 0.8),
    Kind("item", (70, 205, 255), ("item_", "holdable_")),
    Kind("light", (255, 250, 170), ("light",), 0.6),
    Kind("mover", (60, 220, 200), ("func_",)),
    Kind("trigger", (180, 130, 255), ("trigger_",)),
    _OTHER,
)


class Mark(NamedTuple):
    """A box in the level's x and y; for a point entity, one of no size."""

    kind: Kind
    low: tuple[float, float]
    high: tuple[float, float]
    yaw: float = 0.0


@dataclass(frozen=True, slots=True)
class Sheet:
    """Where the level lies on a picture. `scale` is in pixels per unit."""

    size: tuple[int, int]
    middle: tuple[float, float]
    scale: float

    @classmethod
    def around(cls, points: Array, size: tuple[int, int]) -> "Sheet":
        low, high = (points[:, :2].min(axis=0), points[:, :2].max(axis=0)) if len(points) else np.zeros((2, 2))
        room = np.multiply(size, (1 - 2 * _MARGIN, 1 - 2 * _MARGIN - _KEY_HEIGHT))
        scale = float((room / np.maximum(high - low, 64)).min())
        x, y = (low + high) / 2
        return cls(size, (x, y - size[1] * _KEY_HEIGHT / 2 / scale), scale)

    def to_level(self, x: Array, y: Array) -> tuple[Array, Array]:
        return self.middle[0] + (x - self.size[0] / 2) / self.scale, self.middle[1] - (
            y - self.size[1] / 2
        ) / self.scale

    def to_pixels(self, point: tuple[float, float]) -> tuple[float, float]:
        """Kept near the picture, however far off the point is."""
        offsets = np.subtract(point, self.middle) * (self.scale, -self.scale)
        x, y = np.nan_to_num(offsets).clip(np.negative(self.size), self.size) + np.divide(self.size, 2)
        return x, y


def plan_marks(level: Level, viewer: Vector | None) -> list[Mark]:
    """The smallest kinds first, so that they hide nothing."""
    marks = [mark for entity in level.entities if (mark := _mark_of(entity, level))]
    marks += [Mark(_VIEWER, viewer[:2], viewer[:2])] if viewer else []
    return sorted(marks, key=lambda mark: (mark.low == mark.high, mark.kind.radius))


def _mark_of(entity: LevelEntity, level: Level) -> Mark | None:
    kind = next(kind for kind in _KINDS if entity.classname.lower().startswith(kind.prefixes))
    x, y, _ = entity.vector("origin")
    if entity.model and entity.model < len(level.models):
        low, high = (level.models[corner][entity.model].tolist() for corner in ("min", "max"))
        return Mark(kind, (x + low[0], y + low[1]), (x + high[0], y + high[1]))
    return Mark(kind, (x, y), (x, y), entity_angles(entity)[1]) if entity.get("origin") else None


def mark_plan(image: Image.Image, sheet: Sheet, marks: list[Mark]) -> None:
    pen = ImageDraw.Draw(image)
    dot = max(min(sheet.size[0] / 200, sheet.size[1] / 150), 1)
    for mark in marks:
        _draw_mark(pen, mark.kind, sheet.to_pixels(mark.low), sheet.to_pixels(mark.high), mark.yaw, dot)
    font = ImageFont.load_default(3 * dot)
    left, baseline = sheet.size[0] * _MARGIN, sheet.size[1] * (1 - _KEY_HEIGHT / 2)
    counts = Counter(mark.kind for mark in marks)
    for kind in (kind for kind in (_VIEWER, *_KINDS) if counts[kind]):
        _draw_mark(pen, kind, (left, baseline), (left, baseline), 90, dot)
        label = kind.label if kind is _VIEWER else f"{kind.label} {counts[kind]}"
        pen.text((left + 2.5 * dot, baseline), label, _TEXT, font, "lm")
        left += pen.textlength(label, font) + 6 * dot
    _draw_scale(pen, sheet, font, dot)


def _draw_mark(
    pen: ImageDraw.ImageDraw, kind: Kind, one: tuple[float, float], other: tuple[float, float], yaw: float, dot: float
) -> None:
    radius, width = kind.radius * dot, math.ceil(dot / 4)
    if one != other:
        (left, right), (top, bottom) = (sorted(pair) for pair in zip(one, other, strict=True))
        pen.rectangle((left, top, right, bottom), outline=kind.colour, width=width)
    elif kind is _START:
        turns = [(math.radians(yaw + turn), length * radius) for turn, length in ((0, 1.4), (135, 1.1), (225, 1.1))]
        points = [(one[0] + length * math.cos(turn), one[1] - length * math.sin(turn)) for turn, length in turns]
        pen.polygon(points, kind.colour, _OUTLINE)
    else:
        pen.circle(one, radius, kind.colour, _OUTLINE, width)


def _draw_scale(pen: ImageDraw.ImageDraw, sheet: Sheet, font: Any, dot: float) -> None:
    units = 2.0 ** math.floor(math.log2(sheet.size[0] / 8 / sheet.scale))
    right, baseline = sheet.size[0] * (1 - _MARGIN), sheet.size[1] * (1 - _KEY_HEIGHT / 2) + 2 * dot
    pen.line((right - units * sheet.scale, baseline, right, baseline), _TEXT, math.ceil(dot / 3))
    pen.text((right, baseline - dot), f"{units:g} units", _TEXT, font, "rs")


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
