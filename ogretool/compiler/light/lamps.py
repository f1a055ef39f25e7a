"""The scene's lights by OGRE's formulas, and what falls on texels from them. 1 shows an image at its own brightness."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ogretool.compiler.light.shadows import Shadows
from ogretool.compiler.light.texels import Texels
from ogretool.core.findings import Report, counted, examples
from ogretool.geometry.arrays import Array, dot, scene_to_level_axes, unit_vectors
from ogretool.geometry.transform import FORWARD, rotate
from ogretool.model.scene import Light, Scene
from ogretool.model.scene.falloff import falloff

FAINTEST = 1 / 2048
"""Light that is weaker is not worth a shadow ray."""

_FAR = 1e7
_LARGEST = 1e12

_LIT, _SHADED = 1, 2
# Around a surface's normal, which is the last column: six low rays and two steep ones.
_PROBES = np.array([(np.cos(turn), np.sin(turn), 0.3) for turn in np.arange(6) * np.pi / 3 + 0.2])
_PROBES = np.concatenate([_PROBES, [(0.3, 0.2, 1), (-0.3, -0.2, 1)]])
# The steep ones count twice. One wall seen from behind gives at most 5.
_VOTES = np.array([1, 1, 1, 1, 1, 1, 2, 2])
_VOTES_WHEN_BURIED = 6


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


def direct_light(texels: Texels, lamps: Sequence[Lamp], shadows: Shadows) -> Array:
    total = np.zeros((3, len(texels.slots)))
    for lamp in lamps:
        directions, distances, shares = lamp.arriving(texels.points)
        shares = shares * dot(directions, texels.normals).clip(min=0)
        if lamp.light.cast_shadows:
            rows = np.flatnonzero(shares * lamp.colour.max() > FAINTEST)
            states = np.zeros(len(shares), np.uint8)
            states[rows] = _LIT + shadows.in_shadow(texels.points[rows], directions[rows], distances[rows])
            shares *= _share_in_the_open(texels, states, lamp, shadows)
        total += lamp.colour[:, None] * shares
    return total.T


def _share_in_the_open(texels: Texels, states: Array, lamp: Lamp, shadows: Shadows) -> Array:
    """1 or 0 for most texels. Those at the edge of a shadow cast four more rays."""
    result: Array = (states == _LIT).astype(np.float64)
    first, second = texels.neighbours
    differ = np.flatnonzero(states[first] | states[second] == _LIT | _SHADED)
    edge = np.flatnonzero(np.bincount(texels.neighbours[:, differ].ravel()))
    points = texels.spread[edge].reshape(-1, 3)
    result[edge] = 1 - shadows.in_shadow(points, *lamp.arriving(points)[:2]).reshape(-1, 4).mean(axis=1)
    return result


def stop_leaks(light: Array, texels: Texels, curved: Array, shadows: Shadows, texel_size: float) -> Array:
    """Keep the engine's filtering from carrying light, or darkness, under a wall that stands on a chart.

    Two texels with a wall between them both take the darker light. One that is buried inside the wall has no say.
    """
    # On a hill, the straight way between two texels would run through the ground.
    raised = texels.points + texels.normals * (curved[:, None] * texel_size / 4)
    first, second = texels.neighbours
    walls = shadows.first_wall(raised[first], raised[second])
    pairs, walls = texels.neighbours[:, walls >= 0], walls[walls >= 0]
    is_ground = dot(shadows.walls["front"][walls], texels.normals[pairs]).max(axis=0) > 0.5
    pairs = pairs[:, ~(is_ground & curved[pairs[0]])]

    beside_walls = np.unique(pairs)
    sources = light.copy()
    sources[beside_walls[_are_buried(texels.points[beside_walls], texels.normals[beside_walls], shadows)]] = np.inf
    result = sources.copy()
    np.minimum.at(result, pairs.ravel(), sources[pairs[::-1].ravel()])
    return np.where(np.isinf(result), light, result)


def _are_buried(points: Array, normals: Array, shadows: Shadows) -> Array:
    across = unit_vectors(np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)]))
    frames = np.stack([across, np.cross(normals, across), normals], axis=1)
    result: Array = shadows.backs_seen(points, _PROBES @ frames) @ _VOTES >= _VOTES_WHEN_BURIED
    return result
