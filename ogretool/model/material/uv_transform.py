"""Where a texture unit's scroll, scale, rotation and waves put its image at time zero, with OGRE's arithmetic."""

import math
from typing import NamedTuple

from ogretool.model.material import TextureUnit

_CENTRE = 0.5
_SMALLEST_SCALE = 1e-12


class UvTransform(NamedTuple):
    """Coordinates are multiplied by `scale`, turned from u towards v about the origin, and moved by `offset`."""

    scale: tuple[float, float] = (1.0, 1.0)
    radians: float = 0.0
    offset: tuple[float, float] = (0.0, 0.0)

    @classmethod
    def of(cls, unit: TextureUnit) -> "UvTransform":
        values = {"scroll_x": unit.scroll[0], "scroll_y": unit.scroll[1], "rotate": unit.rotate / 360}
        values |= {"scale_x": unit.scale[0], "scale_y": unit.scale[1]}
        values |= {wave.target: wave.base + wave.amplitude * wave_height(wave.shape, wave.phase) for wave in unit.waves}
        if not all(map(math.isfinite, values.values())):
            return cls()
        across, down = _inverse(values["scale_x"]), _inverse(values["scale_y"])
        radians = values["rotate"] % 1 * math.tau
        u, v = _turned(values["scroll_x"] - across * _CENTRE, values["scroll_y"] - down * _CENTRE, radians)
        return cls((across, down), radians, (u + _CENTRE, v + _CENTRE))

    def set_on(self, unit: TextureUnit) -> None:
        u, v = _turned(self.offset[0] - _CENTRE, self.offset[1] - _CENTRE, -self.radians)
        unit.scroll = (u + self.scale[0] * _CENTRE, v + self.scale[1] * _CENTRE)
        unit.scale = (_inverse(self.scale[0]), _inverse(self.scale[1]))
        unit.rotate = math.degrees(self.radians % math.tau)

    @property
    def axes(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """What a step in u, and a step in v, become."""
        return _turned(self.scale[0], 0, self.radians), _turned(0, self.scale[1], self.radians)


def _turned(u: float, v: float, radians: float) -> tuple[float, float]:
    cosine, sine = math.cos(radians), math.sin(radians)
    return (cosine * u - sine * v, sine * u + cosine * v)


def _inverse(scale: float) -> float:
    return 1 / math.copysign(max(abs(scale), _SMALLEST_SCALE), scale)


def wave_height(shape: str, phase: float) -> float:
    """From 0 to 1, at a share of the period of one of OGRE's wave shapes."""
    phase %= 1
    heights = {
        "sine": (math.sin(phase * math.tau) + 1) / 2,
        "triangle": abs((phase + 0.75) % 1 * 2 - 1),
        "sawtooth": phase,
        "inverse_sawtooth": 1 - phase,
    }
    return heights.get(shape, float(phase <= 0.5))
