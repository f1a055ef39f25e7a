"""glTF's colours are linear light. The colours of an unlit OGRE material are what the screen shows."""

import numpy as np
from numpy.typing import ArrayLike

from ogretool.geometry.arrays import Array


def to_linear(shown: ArrayLike) -> Array:
    """sRGB from 0 to 1 as linear light. A fourth channel is alpha, and stays."""
    result = np.clip(np.asarray(shown, np.float64), 0, 1)
    rgb = result[..., :3]
    rgb[...] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return result


def to_shown(linear: ArrayLike) -> Array:
    result = np.clip(np.asarray(linear, np.float64), 0, 1)
    rgb = result[..., :3]
    rgb[...] = np.where(rgb <= 0.0031308, rgb * 12.92, 1.055 * rgb ** (1 / 2.4) - 0.055)
    return result
