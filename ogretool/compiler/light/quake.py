"""Light as q3map2 means it: `light` entities, the suns of sky shaders, and worldspawn's keys.

Its amounts are lightmap bytes, which add up as the screen shows them and not as linear light does. Here they are
divided so that 1 shows an image at its own brightness.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ogretool.compiler.light.lamps import Lamp, is_light_class
from ogretool.compiler.light.texels import frames_of
from ogretool.geometry.arrays import Array, unit_vectors
from ogretool.model.level import LevelEntity, quake_number
from ogretool.model.level.light import DEFAULT_INTENSITY, PHOTONS, SHOWN_OF_STORED, SPOT_BLUR, SPOT_RADIUS
from ogretool.model.material.quake_shader import Sun
from ogretool.model.scene import Light

_LINEAR, _NO_ANGLE, _NO_GRID = 1, 2, 16
_LINEAR_PHOTONS = PHOTONS / 8000
_STANDING = ("func_door", "func_static")
_NEAREST = 16
_MOST_SAMPLES = 16
_MOST_SKY_STEPS = 4
_LARGEST = 1e9
_NUMBER_KEYS = """_light light scale spawnflags radius fade _anglescale _deviance _deviation _jitter _samples _sun
    noradiosity"""
_OTHER_KEYS = "classname origin angle angles target targetname _color"


@dataclass(frozen=True, slots=True)
class EntityLamp(Lamp):
    reach: float | None
    """Where its light ends, if it fades evenly and not with the square of the distance."""
    spread: float | None
    """For a spot, its radius at a distance of 1."""
    slant_scale: float | None
    """None if it lights a surface alike at any slant."""

    @property
    def shape(self) -> tuple[object, ...]:
        return self.reach, self.spread, self.slant_scale

    def most_at(self, distances: Array) -> Array:
        distances = np.maximum(distances, _NEAREST)
        if self.reach is None:
            return np.asarray(PHOTONS * SHOWN_OF_STORED / (distances * distances))
        return np.asarray(np.maximum(self.reach - distances, 0) * SHOWN_OF_STORED)

    def share(self, distances: Array, cosines: Array) -> Array:
        if self.spread is None:
            return self.most_at(distances)
        inside = distances * (self.spread * cosines - np.sqrt((1 - cosines**2).clip(min=0)))
        return np.asarray(self.most_at(distances) * (inside / (2 * SPOT_BLUR)).clip(0, 1))

    def on_surface(self, cosines: Array) -> Array:
        return np.asarray(cosines > 0 if self.slant_scale is None else (cosines / self.slant_scale).clip(0, 1))


class WorldLight(NamedTuple):
    ambient: Array
    least: Array
    least_on_grid: Array

    @classmethod
    def of(cls, world: LevelEntity) -> "WorldLight":
        colour = _colour(world) * SHOWN_OF_STORED
        on_grid = _number(world, "_mingridlight" if world.get("_mingridlight") else "_minlight")
        amounts = _number(world, "_ambient", "ambient"), _number(world, "_minlight"), on_grid
        return cls(*(colour * max(amount, 0) for amount in amounts))

    def added_to(self, values: Array, from_quake_lights: Array, gains: Array) -> Array:
        """Ambient light stands in for bounced light. So it adds to Quake's lights, and gives way to any other."""
        other = (values * gains - from_quake_lights).max(axis=1, keepdims=True).clip(min=0)
        shares = (1 - other / max(self.ambient.max(), 1e-6)).clip(min=0)
        return np.asarray(np.maximum(values + shares * self.ambient / gains, self.least / gains), np.float32)


def _number(entity: LevelEntity, *keys: str) -> float:
    """The first that is not zero."""
    numbers = (quake_number(entity.get(key)) for key in keys)
    return next((number for number in numbers if 0 < abs(number) < _LARGEST), 0.0)


def _colour(entity: LevelEntity) -> Array:
    colour = np.nan_to_num(entity.vector("_color")).clip(0, _LARGEST)
    return np.asarray(colour if colour.any() else np.ones(3))


def standing_models(entities: Iterable[LevelEntity]) -> list[int]:
    """The brush models that cast shadows: those that stay in place, doors, which are mostly shut, and any that ask."""
    models = []
    for entity in entities:
        asked = entity.get("_castShadows") or entity.get("_cs")
        if entity.model and (quake_number(asked) > 0 if asked else entity.classname.lower() in _STANDING):
            models.append(entity.model)
    return models


def entity_lamps(entities: Iterable[LevelEntity], all_entities: Sequence[LevelEntity]) -> list[Lamp]:
    """Those of the `light` entities among `entities`. Their targets may be any entity."""
    targets = {each.get("targetname"): each.vector("origin") for each in all_entities[::-1] if each.get("targetname")}
    lights = (each for each in entities if is_light_class(each.classname) and each.get("noradiosity")[:1] != "1")
    return [lamp for each in lights for lamp in _lamps_of(each, targets.get(each.get("target")))]


def unusable_light_keys(entity: LevelEntity) -> list[str]:
    """Those of a `light` entity that mean nothing here, or lack their number."""
    numbers, others = _NUMBER_KEYS.split(), _OTHER_KEYS.split()
    usable = (key for key, value in entity.pairs if key.lower() in numbers and any(map(str.isdigit, value)))
    known = {*usable, *(key for key, _ in entity.pairs if key.lower() in others)}
    return [f"{key} = {value}" for key, value in entity.pairs if key not in known]


def _lamps_of(entity: LevelEntity, target: Sequence[float] | None) -> list[Lamp]:
    flags, colour = int(_number(entity, "spawnflags")), _colour(entity) / _colour(entity).max()
    strength = (_number(entity, "_light", "light") or DEFAULT_INTENSITY) * (_number(entity, "scale") or 1)
    deviance, samples = _number(entity, "_deviance", "_deviation", "_jitter"), int(_number(entity, "_samples"))
    position = np.nan_to_num(entity.vector("origin")).clip(-_LARGEST, _LARGEST).astype(np.float32)
    offset = np.zeros(3) if target is None else np.nan_to_num(target).clip(-_LARGEST, _LARGEST) - position
    heading = unit_vectors(offset).astype(np.float32)
    if strength <= 0:
        return []
    if heading.any() and entity.get("_sun")[:1] == "1":
        return _suns(colour * strength, -heading, deviance, samples)
    is_spot, is_junior = target is not None, entity.classname.lower().startswith("lightjunior")
    takes_slant = is_spot or not flags & (_LINEAR | _NO_ANGLE)
    spread = ((_number(entity, "radius") or SPOT_RADIUS) + SPOT_BLUR) / (math.hypot(*offset) or SPOT_RADIUS)
    count = min(samples, _MOST_SAMPLES) if deviance > 0 and samples > 1 else 1
    fade = (abs(_number(entity, "fade")) or 1) if flags & _LINEAR and not is_spot else None
    lamp = EntityLamp(
        Light(entity.get("targetname") or entity.classname),
        colour * (fade or strength / count),
        position,
        heading,
        reach=min(strength / count * _LINEAR_PHOTONS / fade, _LARGEST) if fade else None,
        spread=spread if is_spot else None,
        slant_scale=abs(_number(entity, "_anglescale")) or (1 if takes_slant else None),
        lights_surfaces=not is_junior,
        lights_grid=is_junior or not flags & _NO_GRID,
    )
    jitter = np.random.default_rng(0).uniform(-1, 1, (count - 1, 3)).astype(np.float32) * np.float32(deviance)
    return [lamp, *(replace(lamp, position=position + step) for step in jitter)]


def sun_lamps(sun: Sun) -> list[Lamp]:
    colour = unit_vectors(np.array(sun.colour).clip(min=0)) * sun.strength
    return _suns(colour, _direction(math.radians(sun.azimuth), math.radians(sun.elevation)), sun.deviance, sun.samples)


def skylight_lamps(colour: Array, steps: int) -> list[Lamp]:
    """`q3map_skyLight` is rings of weak suns, with one more straight above."""
    steps = min(steps, _MOST_SKY_STEPS)
    rings, around = steps - 1, 4 * (steps - 1)
    directions = [
        _direction(math.tau * (step + ring / rings) / around, (ring + 0.5) * math.pi / 2 / steps)
        for ring in range(rings)
        for step in range(around)
    ]
    directions += [np.array([0.0, 0, 1])] if directions else []
    return [lamp for each in directions for lamp in _suns(colour / len(directions), each, 0, 1)]


def _direction(azimuth: float, elevation: float) -> Array:
    level = math.cos(elevation)
    return np.array([math.cos(azimuth) * level, math.sin(azimuth) * level, math.sin(elevation)])


def _suns(colour: Array, towards: Array, deviance: float, samples: int) -> list[Lamp]:
    """A sun that is `deviance` degrees in radius, as several on a sunflower's spiral."""
    count = min(samples, _MOST_SAMPLES) if deviance > 0 and samples > 1 else 1
    steps = np.arange(count)
    angles, turns = math.radians(deviance) * np.sqrt(steps / count), steps * math.pi * (3 - 5**0.5)
    spread = np.stack([np.sin(angles) * np.cos(turns), np.sin(angles) * np.sin(turns), np.cos(angles)], axis=1)
    headings = -(spread @ frames_of(towards[None])[0]).astype(np.float32)
    light = Light(type="directional")
    return [Lamp(light, colour.clip(min=0) * SHOWN_OF_STORED / count, np.zeros(3), heading) for heading in headings]
