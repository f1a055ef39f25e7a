"""Lights, to and from KHR_lights_punctual.

OGRE's light has no unit: at 1 it shows a white surface as white. That takes pi lux, or pi candela at a distance of 1,
in most viewers. Blender counts 683 lumens for each watt, and so takes 683 times as much; our files follow Blender.
"""

import math
import re

import numpy as np

from ogretool.formats.common.json_items import Json
from ogretool.formats.gltf.fields import json_number, json_numbers
from ogretool.formats.gltf.vocabulary import OURS, Item
from ogretool.geometry.transform import float32
from ogretool.model.scene import Light
from ogretool.model.scene.falloff import attenuation

_DEFAULT = Light()
_NARROWEST, _WIDEST = 1e-3, 1.570796
_FAINTEST, _BRIGHTEST = 1e-30, 1e30
_WHITE, _BLENDER_WHITE = float32(math.pi), float32(683 * math.pi)
_BLENDER_VERSION = re.compile(r"Blender I/O v(\d{1,9})\.(\d{1,9})")
_FIRST_WITH_LUMENS = (3, 4)


def read_light(item: Item, generator: str = "") -> Light:
    """`generator` is the program that made the file."""
    light = Light(item.text("name"))
    light.type = item.choice("type", ("point", "spot", "directional"))  # type: ignore[assignment]
    light.diffuse = (*item.numbers("color", (1.0, 1.0, 1.0)), 1.0)
    stated = item.extension(OURS).number("white", 0.0)
    light.gltf_white = stated if stated > 0 else _white_of(generator, light)
    strength = item.number("intensity", 1.0) / light.gltf_white
    if light.type == "directional" or strength < _FAINTEST:
        light.power = float32(max(strength, 0))
    else:
        light.constant, light.quadratic = 0.0, float32(1 / strength)
    light.range = item.number("range", light.range)
    if light.type == "spot":
        cone = item.child("spot")
        light.inner_angle = float32(2 * min(abs(cone.number("innerConeAngle", 0.0)), math.pi / 2))
        light.outer_angle = float32(2 * min(abs(cone.number("outerConeAngle", math.pi / 4)), math.pi / 2))
    return light


def _white_of(generator: str, light: Light) -> float:
    if "Blender" not in generator:
        return _WHITE
    version = _BLENDER_VERSION.search(generator)
    if version and tuple(map(int, version.groups())) >= _FIRST_WITH_LUMENS:
        return _BLENDER_WHITE
    # Older exporters write Blender's watts, which a lamp spreads over the whole sphere.
    return _WHITE if light.type == "directional" else float32(4 * math.pi * _WHITE)


def write_light(light: Light, distance: float) -> Json:
    """glTF's lights all fade with the square of the distance, so the two agree only at `distance`."""
    peak = max(*light.diffuse[:3], 1.0)
    white = light.gltf_white or _BLENDER_WHITE
    intensity = white * light.power * peak
    written: Json = {"name": light.name, "type": "point" if light.type == "rect" else light.type}
    written["color"] = json_numbers(max(channel, 0) / peak for channel in light.diffuse[:3])
    if light.type != "directional":
        if light.range > 0:
            distance = min(distance, light.range / 2)
            if light.range != _DEFAULT.range:
                written["range"] = json_number(light.range)
        intensity *= distance**2 * float(attenuation(light, np.array(distance)))
    written["intensity"] = json_number(min(max(intensity, 0), _BRIGHTEST))
    if light.type == "spot":
        outer = min(max(light.outer_angle / 2, _NARROWEST), _WIDEST)
        inner = min(max(light.inner_angle / 2, 0), outer * (1 - _NARROWEST))
        written["spot"] = {"innerConeAngle": json_number(inner), "outerConeAngle": json_number(outer)}
    if white != _WHITE:
        written["extensions"] = {OURS: {"white": json_number(white)}}
    return written
