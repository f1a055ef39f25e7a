"""The scene's lights, by OGRE's formulas. A result of 1 shows an image at its own brightness."""

from dataclasses import dataclass

import numpy as np

from ogretool.core.findings import Report, counted, examples
from ogretool.geometry.arrays import Array, dot, scene_to_level_axes
from ogretool.geometry.transform import FORWARD, rotate
from ogretool.model.scene import Light, Scene
from ogretool.model.scene.falloff import falloff

FAINTEST = 1 / 2048
"""Light that is weaker is not worth a shadow ray."""

_FAR = 1e7
_LARGEST = 1e12


@dataclass(frozen=True, slots=True)
class Lamp:
    light: Light
    colour: Array
    position: Array
    heading: Array

    def arriving(self, points: Array) -> tuple[Array, Array, Array]:
        """At each point: the direction of the lamp, its distance, and the share of its colour that arrives."""
        light = self.light
        if light.type == "directional":
            return np.broadcast_to(-self.heading, points.shape), np.full(len(points), _FAR), np.ones(len(points))
        offsets = self.position - points
        distances = np.sqrt(dot(offsets, offsets)).clip(min=1e-3)
        directions = offsets / distances[:, None]
        return directions, distances, falloff(light, distances, -dot(directions, self.heading))


def lamps_of(scene: Scene, report: Report) -> list[Lamp]:
    """The lights that are switched on, in level axes."""
    lamps, unusable = [], []
    for node, world in scene.placed_nodes():
        for light in (each for each in node.objects if isinstance(each, Light) and each.visible):
            facing = rotate(world.rotation, FORWARD)
            colour = [channel * light.power for channel in light.diffuse[:3]]
            shape = (light.constant, light.linear, light.quadratic, light.inner_angle, light.outer_angle, light.falloff)
            if (
                all(abs(number) < _LARGEST for number in (*world.position, *facing, *colour, *shape))
                and light.range >= 0
            ):
                position, heading = scene_to_level_axes([world.position, facing]).astype(np.float32)
                lamps.append(Lamp(light, np.maximum(colour, 0), position, heading))
            else:
                unusable.append(light.name or node.name)
    if unusable:
        report.loss(f"left out {counted(len(unusable), 'light')} with huge or invalid numbers: {examples(unusable)}")
    if areas := sum(lamp.light.type == "rect" for lamp in lamps):
        report.loss(f"baked {counted(areas, 'rectangular light')} as shining from a point")
    return lamps
