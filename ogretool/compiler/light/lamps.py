"""The scene's lights by OGRE's formulas. 1 shows an image at its own brightness."""

from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from ogretool.compiler.roles import classname_of
from ogretool.core.findings import Report, counted, examples
from ogretool.geometry.arrays import Array, scene_to_level_axes
from ogretool.geometry.transform import FORWARD, Quaternion, rotate
from ogretool.model.scene import Light, Scene
from ogretool.model.scene.falloff import attenuation, falloff

_LARGEST = 1e12
_SAMPLES_ACROSS = 3


@dataclass(frozen=True, slots=True)
class Lamp:
    light: Light
    colour: Array
    position: Array
    heading: Array
    lights_surfaces: bool = field(default=True, kw_only=True)
    lights_grid: bool = field(default=True, kw_only=True)

    @property
    def shape(self) -> tuple[object, ...]:
        """Equal for lamps on which the methods below agree."""
        light = self.light
        fading = light.range, light.constant, light.linear, light.quadratic
        return type(self), light.type, *fading, light.inner_angle, light.outer_angle, light.falloff

    def share(self, distances: Array, cosines: Array) -> Array:
        """`cosines` are of the angles off the lamp's axis."""
        return falloff(self.light, distances, cosines)

    def most_at(self, distances: Array) -> Array:
        """No more than this share arrives from that far or further."""
        light = self.light
        if light.type == "directional" or min(light.linear, light.quadratic) < 0:
            return np.ones_like(distances)
        return np.asarray(attenuation(light, distances) * (distances <= np.float64(light.range)))

    def on_surface(self, cosines: Array) -> Array:
        """The share that a surface takes of light that falls on it at a slant."""
        return np.asarray(np.maximum(cosines, 0))


@dataclass(frozen=True, slots=True)
class _BlenderSpot(Lamp):
    """Its edge fades in an S curve."""

    def share(self, distances: Array, cosines: Array) -> Array:
        edge = falloff(replace(self.light, constant=1, linear=0, quadratic=0, falloff=1), distances, cosines)
        return np.asarray(attenuation(self.light, distances) * edge * edge * (3 - 2 * edge))


@dataclass(frozen=True, slots=True)
class _PanelPoint(Lamp):
    """One point of a rectangular light."""

    def share(self, distances: Array, cosines: Array) -> Array:
        return np.asarray(falloff(self.light, distances, cosines) * cosines.clip(min=0))


def lamps_of(scene: Scene, report: Report, *, physical: bool) -> list[Lamp]:
    """The lights that are switched on, in level axes. In physical light, a `light` entity shines by its keys."""
    lamps, unusable = [], []
    for node, world in scene.placed_nodes():
        if physical and is_light_class(classname_of(node)):
            continue
        for light in (each for each in node.objects if isinstance(each, Light) and each.visible):
            facing = rotate(world.rotation, FORWARD)
            colour = [channel * light.power for channel in light.diffuse[:3]]
            shape = (light.constant, light.linear, light.quadratic, light.inner_angle, light.outer_angle, light.falloff)
            if (
                all(
                    abs(number) < _LARGEST for number in (*world.position, *facing, *colour, *shape, *light.source_size)
                )
                and light.range >= 0
            ):
                position, heading = scene_to_level_axes([world.position, facing]).astype(np.float32)
                lamp = Lamp(light, np.maximum(colour, 0), position, heading)
                lamps += _physical(lamp, world.rotation) if physical else [lamp]
            else:
                unusable.append(light.name or node.name)
    if unusable:
        report.loss(f"left out {counted(len(unusable), 'light')} with huge or invalid numbers: {examples(unusable)}")
    if not physical and (areas := sum(lamp.light.type == "rect" for lamp in lamps)):
        report.loss(f"baked {counted(areas, 'rectangular light')} as shining from a point")
    return lamps


def is_light_class(classname: str) -> bool:
    return classname.lower().startswith("light")


def _physical(lamp: Lamp, rotation: Quaternion) -> list[Lamp]:
    light = lamp.light
    if light.type == "spot" and light.gltf_white:
        return [_BlenderSpot(light, lamp.colour, lamp.position, lamp.heading)]
    if light.type != "rect":
        return [lamp]
    width, height = light.source_size
    steps = ((np.arange(_SAMPLES_ACROSS) + 0.5) / _SAMPLES_ACROSS - 0.5).tolist()
    offsets = scene_to_level_axes([rotate(rotation, (x * width, y * height, 0)) for x, y in product(steps, steps)])
    places = lamp.position + offsets.astype(np.float32)
    return [_PanelPoint(light, lamp.colour / len(places), place, lamp.heading) for place in places]
