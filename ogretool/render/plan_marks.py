"""What is drawn on a floor plan: a mark for each entity, a key and a scale."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import Vector
from ogretool.model.level import PLAYER_STARTS, Level, LevelEntity
from ogretool.model.level.facing import entity_angles

_MARGIN, _KEY_HEIGHT = 0.03, 0.07
_TEXT, _OUTLINE = (215, 220, 228), (10, 10, 14)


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
