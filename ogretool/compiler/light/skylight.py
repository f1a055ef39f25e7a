"""The light that comes from the sky."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ogretool.geometry.arrays import Array


@dataclass(frozen=True, slots=True, eq=False)
class Skylight:
    sides: Array
    """The linear colour towards +X, -X, +Y, -Y, +Z and -Z, between which it blends."""

    @classmethod
    def even(cls, colour: ArrayLike) -> "Skylight":
        return cls(np.tile(np.array(colour, np.float32), (6, 1)))

    def __bool__(self) -> bool:
        return bool(self.sides.any())

    def towards(self, directions: Array) -> Array:
        shares = directions * np.abs(directions)
        result: Array = shares.clip(min=0) @ self.sides[0::2] - shares.clip(max=0) @ self.sides[1::2]
        return result
