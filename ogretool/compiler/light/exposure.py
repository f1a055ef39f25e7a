"""Between linear light and a lightmap's values, which the engine multiplies with an image as the screen shows it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ogretool.compiler.gathering.finishes import Finish
from ogretool.geometry.arrays import Array
from ogretool.model.material.srgb import linear, shown

GREY = np.full(3, 0.5, np.float32)
"""The albedo that stands in for a player's."""

_DARKEST_ALBEDO = 0.02
_PAST_WHITE = 2.0
"""So that the darker parts of an image can reach white too."""


def exposed(light: Array, albedo: Array, emission: Array | float = 0.0) -> Array:
    """What an image of that albedo must be multiplied by to show it in that light, under a glow that is added."""
    albedo = albedo.clip(min=_DARKEST_ALBEDO)
    glow = np.minimum(emission, 1.0)
    result: Array = (shown(albedo * light.clip(min=0) + glow) - shown(glow)) / shown(albedo)
    return result


def unexposed(values: Array, albedo: Array) -> Array:
    """The light that `exposed` turns into these values."""
    albedo = albedo.clip(min=_DARKEST_ALBEDO)
    result: Array = linear(values * shown(albedo)) / albedo
    return result


class Exposure(NamedTuple):
    """A row for each finish. The methods take the number of a finish for each row of light."""

    albedo: Array
    glow: Array
    gains: Array
    """By which its shader multiplies a lightmap already."""

    @classmethod
    def of(cls, finishes: Sequence[Finish]) -> "Exposure":
        # An image may be dark where it does not glow, so only its faintest glow counts.
        glows = [
            each.optics.emission.pixels.min(axis=(0, 1)) if each.optics.emission else (0, 0, 0) for each in finishes
        ]
        columns = [each.optics.albedo.mean for each in finishes], glows, [[each.gain] for each in finishes]
        return cls(*(np.array(column, np.float32) for column in columns))

    def values(self, light: Array, finishes: Array, *, clips: bool) -> Array:
        """If it `clips`, each channel ends where the screen's does, as in Blender's Standard view."""
        albedo = self.albedo[finishes].clip(min=_DARKEST_ALBEDO)
        values = exposed(np.minimum(light, _PAST_WHITE / albedo) if clips else light, albedo, self.glow[finishes])
        result: Array = values / self.gains[finishes]
        return result

    def brightened(self, values: Array, light: Array, finishes: Array) -> Array:
        albedo, gains = self.albedo[finishes], self.gains[finishes]
        result: Array = exposed(unexposed(values * gains, albedo) + light, albedo) / gains
        return result
