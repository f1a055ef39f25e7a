"""What a picture is to show. Each choice is a flag of `ogretool render`."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from ogretool.core.errors import JobError
from ogretool.geometry.transform import Vector

Mode = Literal["shaded", "wireframe", "collision"]
MODES: tuple[Mode, ...] = get_args(Mode)

DEFAULT_SIZE = (800, 600)
_LONGEST_SIDE = 8192
_FARTHEST = 1e15


@dataclass(frozen=True, slots=True, kw_only=True)
class Shot:
    """Points are in the file's own axes. `fov` is in degrees, across the picture."""

    eye: Vector | None = None
    look: Vector | None = None
    fov: float | None = None
    size: tuple[int, int] = DEFAULT_SIZE
    mode: Mode = "shaded"
    plan: bool = False
    at: Vector | None = None
    animation: str | None = None
    time: float | None = None
    up_axis: str | None = None
    lod: int = 0

    def __post_init__(self) -> None:
        points = [point for point in (self.eye, self.look, self.at) if point is not None]
        is_aimed = self.eye is not None or self.look is not None or self.fov is not None
        faults = {
            f"--mode must be one of {', '.join(MODES)}": self.mode not in MODES,
            f"each side of --size must be from 1 to {_LONGEST_SIDE}": not all(
                0 < n <= _LONGEST_SIDE for n in self.size
            ),
            "--fov must be above 0 and below 180": self.fov is not None and not 0 < self.fov < 180,
            f"a point must lie within {_FARTHEST:g} of the origin": not all(math.hypot(*p) < _FARTHEST for p in points),
            "--look must be another point than --eye": self.eye is not None and self.eye == self.look,
            "--lod must be 0 or more": self.lod < 0,
            "--time is a moment of the clip that --animation names": self.time is not None and self.animation is None,
            "--time must be 0 or more seconds": self.time is not None and not 0 <= self.time < math.inf,
            "--plan has its own view, and takes no --eye, --look, --fov or --mode": (
                self.plan and (is_aimed or self.mode != "shaded")
            ),
            "--at shades a plan, and takes no --eye, --look, --fov or --mode": (
                self.at is not None and (is_aimed or self.mode != "shaded")
            ),
        }
        for message, applies in faults.items():
            if applies:
                raise JobError(message)
