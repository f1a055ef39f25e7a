"""Between linear light and what the screen shows (sRGB). Values are from 0 up, single or in arrays."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from ogretool.geometry.transform import Colour, float32

if TYPE_CHECKING:
    from ogretool.geometry.arrays import Array

Light = TypeVar("Light", float, "Array")


def linear(value: Light) -> Light:
    result: Light = (value <= 0.04045) * value / 12.92 + (value > 0.04045) * ((value + 0.055) / 1.055) ** 2.4
    return result


def shown(value: Light) -> Light:
    result: Light = (value <= 0.0031308) * value * 12.92 + (value > 0.0031308) * (1.055 * value ** (1 / 2.4) - 0.055)
    return result


def linear_colour(colour: Colour) -> Colour:
    return _each_channel(linear, colour)


def shown_colour(colour: Colour) -> Colour:
    return _each_channel(lambda channel: round(shown(channel), 6), colour)


def _each_channel(change: Callable[[float], float], colour: Colour) -> Colour:
    red, green, blue = (float32(change(max(channel, 0.0))) for channel in colour[:3])
    return red, green, blue, colour[3]
