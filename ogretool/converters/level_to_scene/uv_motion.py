"""Quake applies a stage's `tcMod` lines in order. OGRE always scales about the centre, scrolls, then rotates."""

import math
from collections.abc import Callable

from ogretool.model.material import TextureUnit, WaveTransform
from ogretool.model.material.quake_shader import Setting, Wave
from ogretool.model.material.uv_transform import UvTransform

_SHAPES = {"sin": "sine", "square": "square", "triangle": "triangle"}
_RAMPS = {"sawtooth": "sawtooth", "inversesawtooth": "inverse_sawtooth"}
_SMALLEST_SCALE = 1e-6
_AXES = ("x", "y")


def apply_uv_changes(unit: TextureUnit, changes: list[Setting], approximate: Callable[[str], None]) -> None:
    scale, offset, velocity = [1.0, 1.0], [0.0, 0.0], [0.0, 0.0]
    radians = 0.0
    stretch = turbulence = None
    for change in changes:
        factors, shift = (1.0, 1.0), (0.0, 0.0)
        match change.kind, change.numbers:
            case "scale", (u, v):
                factors = (u, v)
            case "transform", (uu, uv, vu, vv, u, v):
                factors, shift = (uu, vv), (u, v)
                if uv or vu:
                    approximate("a tcMod transform is taken as a scale and a rotation")
                    factors = (math.hypot(uu, uv), math.copysign(math.hypot(vu, vv), uu * vv - uv * vu))
                    radians += math.atan2(uv, uu)
            case "scroll", (u, v):
                velocity = [velocity[0] + u, velocity[1] + v]
            case "rotate", (degrees,):
                unit.turns_per_second += degrees / 360
            case "stretch", _:
                stretch = change.wave
            case "turb", (_, amplitude, phase, frequency):
                turbulence = Wave("sin", 0.0, amplitude, phase, frequency)
        for axis, factor in enumerate(factors):
            scale[axis] *= factor
            velocity[axis] *= factor
            offset[axis] = offset[axis] * factor + shift[axis]

    scale = [factor if abs(factor) > _SMALLEST_SCALE else _SMALLEST_SCALE for factor in scale]
    UvTransform((scale[0], scale[1]), radians, (offset[0], offset[1])).set_on(unit)
    unit.scroll_speed = (0 - velocity[0], 0 - velocity[1])
    if stretch:
        unit.waves += [_wave(f"scale_{name}", stretch, unit.scale[axis], 0) for axis, name in enumerate(_AXES)]
    if turbulence:
        approximate("tcMod turb sways a whole image instead of rippling it")
        still = [(name, unit.scroll[axis]) for axis, name in enumerate(_AXES) if not velocity[axis]]
        unit.waves += [_wave(f"scroll_{name}", turbulence, 1, rest) for name, rest in still]


def ogre_shape(wave: Wave) -> str:
    return (_SHAPES | _RAMPS).get(wave.shape, "sine")


def wave_range(wave: Wave) -> tuple[float, float]:
    """The value at a wave's trough, and how far above it the crest lies."""
    return (wave.base, wave.amplitude) if wave.shape in _RAMPS else (wave.base - wave.amplitude, 2 * wave.amplitude)


def _wave(target: str, wave: Wave, factor: float, rest: float) -> WaveTransform:
    low, span = wave_range(wave)
    return WaveTransform(target, ogre_shape(wave), rest + low * factor, wave.frequency, wave.phase, span * factor)
