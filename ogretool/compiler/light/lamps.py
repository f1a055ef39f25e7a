"""The scene's lights by OGRE's formulas, and what falls on texels from them. 1 shows an image at its own brightness."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from ogretool.compiler.light.shadows import FAR, Shadows
from ogretool.compiler.light.texels import Texels, around, blocks_of
from ogretool.compiler.roles import classname_of
from ogretool.core.findings import Report, counted, examples
from ogretool.geometry.arrays import Array, dot, expand_ranges, scene_to_level_axes, starts_of
from ogretool.geometry.groups import label_rows, maxima, sums
from ogretool.geometry.transform import FORWARD, Quaternion, rotate
from ogretool.model.scene import Light, Scene
from ogretool.model.scene.falloff import attenuation, falloff

FAINTEST = 1 / 2048
"""Light that is weaker is not worth a shadow ray."""

_LARGEST = 1e12

_TILE = 16
_SHADES = 4
_SAMPLES_ACROSS = 3


@dataclass(frozen=True, slots=True)
class Lamp:
    light: Light
    colour: Array
    position: Array
    heading: Array
    lights_surfaces: bool = field(default=True, kw_only=True)
    lights_grid: bool = field(default=True, kw_only=True)

    def arriving(self, points: Array) -> tuple[Array, Array, Array]:
        """At each point: the direction of the lamp, its distance, and the share of its colour that arrives."""
        light = self.light
        if light.type == "directional":
            return np.broadcast_to(-self.heading, points.shape), np.full(len(points), FAR), np.ones(len(points))
        offsets = self.position - points
        distances = np.sqrt(dot(offsets, offsets)).clip(min=1e-3)
        directions = offsets / distances[:, None]
        return directions, distances, self.share(distances, -dot(directions, self.heading))

    def share(self, distances: Array, cosines: Array) -> Array:
        """`cosines` are of the angles off the lamp's axis."""
        return falloff(self.light, distances, cosines)

    def most_at(self, distances: Array) -> Array:
        """No more than this share arrives from that far or further."""
        light = self.light
        if light.type == "directional" or min(light.linear, light.quadratic) < 0:
            return np.ones(len(distances))
        return np.asarray(attenuation(light, distances) * (distances <= np.float64(light.range)))

    def on_surface(self, cosines: Array) -> Array:
        """The share that a surface takes of light that falls on it at a slant."""
        return cosines.clip(min=0)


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


def direct_light(texels: Texels, lamps: Sequence[Lamp], shadows: Shadows) -> Array:
    total = np.zeros((len(texels.slots), 3))
    if not lamps:
        return total
    tiles = Tiles(texels.points, label_rows(blocks_of(texels.slots, _TILE), texels.charts))
    neighbours = around(texels.neighbours, len(total))
    for lamp in lamps:
        rows = tiles.rows_near(lamp)
        points = texels.points.take(rows, axis=0)
        directions, distances, shares = lamp.arriving(points)
        shares = shares * lamp.on_surface(dot(directions, texels.normals.take(rows, axis=0)))
        colours = lamp.colour
        if lamp.light.cast_shadows:
            bright = np.flatnonzero(shares * lamp.colour.max() > FAINTEST)
            passing = shadows.passing(points[bright], directions[bright], distances[bright])
            rows, shares = rows[bright], shares[bright]
            _soften_edges(passing, rows, texels, neighbours, lamp, shadows)
            lit = np.flatnonzero(passing.any(axis=1))
            rows, shares, colours = rows[lit], shares[lit], passing[lit] * colours
        total[rows] += shares[:, None] * colours
    return total


class Tiles:
    """Points in small groups, so that a lamp costs nothing where it does not reach."""

    def __init__(self, points: Array, labels: Array) -> None:
        self._order, self._counts = np.argsort(labels, kind="stable"), np.bincount(labels)
        self._starts = starts_of(self._counts)
        self._centres = sums(labels, points) / self._counts[:, None]
        self._radii = maxima(labels, np.linalg.norm(points - self._centres[labels], axis=1))

    def rows_near(self, lamp: Lamp) -> Array:
        distances = (np.linalg.norm(self._centres - lamp.position, axis=1) - self._radii - 1).clip(min=0)
        near = lamp.most_at(distances) * lamp.colour.max() > (FAINTEST if lamp.light.cast_shadows else 0)
        result: Array = self._order[expand_ranges(self._starts[near], self._counts[near])]
        return result


def _soften_edges(passing: Array, rows: Array, texels: Texels, neighbours: Array, lamp: Lamp, shadows: Shadows) -> None:
    """Of the texels `rows`, those at the edge of a shadow cast four more rays, and `passing` takes their mean."""
    if not passing.any():
        return
    shades = np.zeros(len(texels.slots), np.uint8)
    shades[rows] = own = 1 + np.ceil(passing[:, 0] * _SHADES).astype(np.uint8)
    beside = shades.take(neighbours.take(rows, axis=1))
    edge = np.flatnonzero(((beside != own) & (beside != 0)).any(axis=0))
    points = texels.spread[rows[edge]].reshape(-1, 3)
    passing[edge] = shadows.passing(points, *lamp.arriving(points)[:2]).reshape(-1, 4, passing.shape[1]).mean(axis=1)
