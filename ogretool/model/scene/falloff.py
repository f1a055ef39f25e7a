"""How a light fades with distance and towards the edge of its cone, by OGRE's formulas."""

import math

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.model.scene import Light

_TINY = 1e-6


def attenuation(light: Light, distances: Array) -> Array:
    """The share of a light that is left at each distance, whatever its range.

    OGRE's loader makes omitted terms zero. With none left the engine divides by zero, and the light is blinding.
    """
    shares: Array = 1 / np.maximum(light.constant + (light.linear + light.quadratic * distances) * distances, _TINY)
    return shares


def falloff(light: Light, distances: Array, cosines: Array) -> Array:
    """The share of a point or spot light that arrives. `cosines` are of the angles off the light's axis."""
    shares: Array = (distances <= np.float64(light.range)) * attenuation(light, distances)
    if light.type == "spot":
        inner, outer = math.cos(light.inner_angle / 2), math.cos(light.outer_angle / 2)
        inside = ((cosines - outer) / max(inner - outer, _TINY)).clip(0, 1)
        shares *= np.where(inside > 0, inside ** max(light.falloff, 0), 0)
    return shares
