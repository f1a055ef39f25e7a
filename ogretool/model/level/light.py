"""Quake 3 stores light at a quarter of the brightness that it shows."""

import numpy as np

from ogretool.geometry.arrays import Array

OVERBRIGHT = 4
SHOWN_OF_STORED = OVERBRIGHT / 255
"""From a stored byte to the factor by which it multiplies an image."""

# What q3map2 makes of a `light` entity. It stores PHOTONS * intensity / distance ** 2.
PHOTONS = 7500
DEFAULT_INTENSITY = 300.0
SPOT_RADIUS = 64.0
SPOT_BLUR = 16.0

_BRIGHTEST_UNCLIPPED = 255 // OVERBRIGHT


def displayed_light(stored: Array, overbright: int = 2) -> Array:
    """RGB bytes as the engine shows them: doubled so many times, and scaled down as a whole where that passes 255."""
    rows = stored.reshape(-1, 3)
    brightest = _brightest(rows)
    shown = rows << np.uint8(overbright)
    clipped = np.flatnonzero(brightest > 255 >> overbright)
    shown[clipped] = rows.take(clipped, axis=0) * np.uint16(255) // brightest.take(clipped)[:, None]
    return shown.reshape(stored.shape)


def clipped_light(stored: Array) -> Array:
    """What `displayed_light` loses: the values that it scales down, with zeros for all others."""
    result: Array = stored * (_brightest(stored) > _BRIGHTEST_UNCLIPPED)[..., None]
    return result


def stored_light(shown: Array, clipped: Array | None = None) -> Array:
    """The dimmest RGB bytes that the engine shows so; or those of `clipped`, wherever they still give `shown`."""
    stored = ((shown.astype(np.uint16) + OVERBRIGHT // 2) // OVERBRIGHT).astype(np.uint8)
    if clipped is not None and clipped.shape == shown.shape:
        unchanged = (displayed_light(clipped) == shown).all(axis=-1)
        stored[unchanged] = clipped[unchanged]
    return stored


def for_quake_3(stored: Array, overbright: int) -> Array:
    """The RGB bytes that Quake 3 shows as a game of another overbright shows these."""
    return stored if 1 << overbright == OVERBRIGHT else stored_light(displayed_light(stored, overbright))


def _brightest(light: Array) -> Array:
    result: Array = np.maximum(np.maximum(light[..., 0], light[..., 1]), light[..., 2])
    return result
