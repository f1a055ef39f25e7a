"""OGRE's lights, worked out for each pixel. Like the engine by default, they cast no shadows."""

import math
from typing import NamedTuple

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import FORWARD, Colour, rotate
from ogretool.model.material import Pass
from ogretool.model.material.derivation import SHINIEST
from ogretool.model.scene import Light, Scene
from ogretool.model.scene.falloff import falloff
from ogretool.render.fragments import Fragments
from ogretool.render.pbr import Gloss
from ogretool.render.view import View
from ogretool.shading.columns import column, dot, unit

_MOST_LIGHTS = 32
_FILL = (0.3, 0.3, 0.3, 1.0)


class _Lamp(NamedTuple):
    """A light, with its place and direction in view space as columns."""

    light: Light
    position: Array
    direction: Array


def _studio_lamp(brightness: float, direction: tuple[float, ...]) -> _Lamp:
    colour: Colour = (brightness, brightness, brightness, 1.0)
    return _Lamp(Light(type="directional", diffuse=colour, specular=colour), column((0, 0, 0)), unit(column(direction)))


_STUDIO = [_studio_lamp(0.62, (0.45, -0.6, -0.65)), _studio_lamp(0.2, (-0.8, 0.1, -0.5))]


class Lighting:
    """The scene's lights. One that has none is lit from over the viewer's shoulder."""

    def __init__(self, scene: Scene | None, view: View) -> None:
        lamps = [
            _Lamp(light, column(view.points(world.position)), column(view.directions(rotate(world.rotation, FORWARD))))
            for node, world in (scene.placed_nodes() if scene else ())
            for light in node.objects
            if isinstance(light, Light) and light.visible
        ]
        lamps.sort(key=lambda lamp: 0 if lamp.light.type == "directional" else math.hypot(*lamp.position.ravel()))
        self._lamps = lamps[:_MOST_LIGHTS] or _STUDIO
        self._ambient = column((scene.ambient if scene and scene.ambient and lamps else _FILL)[:3])

    def shine(self, owner: Pass, fragments: Fragments, gloss: Gloss | None = None) -> tuple[Array, Array | None]:
        """The RGBA that a lit pass starts from, and its highlights. `gloss` takes the place of the pass's own."""
        specular, shininess, matte = gloss or Gloss(column(owner.specular[:3]), owner.shininess)
        diffuse = fragments.colours if owner.vertex_colour else column(owner.diffuse)
        ambient = diffuse[:3] if owner.vertex_colour else column(owner.ambient[:3])
        received = np.zeros((3, len(fragments)), np.float32)
        highlights = np.zeros_like(received) if specular.any() else None
        for lamp in self._lamps:
            towards, strength = _arriving(lamp, fragments)
            cosines = np.maximum(dot(fragments.normals, towards), 0)
            received += column(lamp.light.diffuse[:3]) * (cosines * strength)
            mirrored = (lamp.light.diffuse if gloss else lamp.light.specular)[:3]  # as in OGRE's metal lighting
            if highlights is not None and any(mirrored):
                gleam = np.maximum(dot(fragments.normals, unit(towards - fragments.headings)), 0)
                gleam **= np.clip(shininess, 1, SHINIEST)
                highlights += column(mirrored) * (gleam * strength * (cosines > 0))
        colours = np.empty((4, len(fragments)), np.float32)
        colours[:3] = column(owner.emissive[:3]) + ambient * self._ambient + diffuse[:3] * received * matte
        colours[3] = diffuse[3]
        return colours.clip(0, 1), None if highlights is None else highlights * specular


def _arriving(lamp: _Lamp, fragments: Fragments) -> tuple[Array, Array | float]:
    """The direction to a light from each fragment, and how much of it gets there."""
    light = lamp.light
    if light.type == "directional":
        return -lamp.direction, light.power
    offsets = lamp.position - fragments.positions
    distances = np.sqrt(dot(offsets, offsets))
    towards = offsets / distances
    return towards, light.power * falloff(light, distances, -dot(towards, lamp.direction))
