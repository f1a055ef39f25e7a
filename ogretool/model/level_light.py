"""Quake 3 stores light at a quarter of the brightness that it shows."""

import numpy as np

from ogretool.model.arrays import Array

OVERBRIGHT = 4


def displayed_light(stored: Array) -> Array:
    """RGB bytes as the engine shows them: four times as bright, and scaled down as a whole where that passes 255."""
    brightest = np.maximum(np.maximum(stored[..., 0], stored[..., 1]), stored[..., 2])
    shown = stored * np.uint8(OVERBRIGHT)
    clipped = brightest > 255 // OVERBRIGHT
    shown[clipped] = stored[clipped].astype(np.uint16) * 255 // brightest[clipped][:, None]
    return shown


def stored_light(shown: Array) -> Array:
    """The dimmest RGB bytes that the engine shows so."""
    return ((shown.astype(np.uint16) + OVERBRIGHT // 2) // OVERBRIGHT).astype(np.uint8)
