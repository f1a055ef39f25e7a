"""A node's transform, as it acts on geometry in a level's axes."""

from dataclasses import dataclass

import numpy as np

from ogretool.model.arrays import (
    Array,
    level_to_scene_axes,
    scene_to_level_axes,
    transform_normals,
    transform_points,
)
from ogretool.model.transform import NO_ROTATION, UNIT_SCALE, Transform

_UNCHANGED = 1e-6


@dataclass(frozen=True, slots=True)
class Placement:
    transform: Transform

    @property
    def only_moves(self) -> bool:
        _, rotation, scale = self.transform
        return bool(np.abs(np.subtract((*np.abs(rotation), *scale), (*NO_ROTATION, *UNIT_SCALE))).max() < _UNCHANGED)

    @property
    def offset(self) -> Array:
        return scene_to_level_axes(self.transform.position)

    @property
    def is_identity(self) -> bool:
        return self.only_moves and not self.offset.any()

    def points(self, points: Array) -> Array:
        return scene_to_level_axes(transform_points(self.transform, level_to_scene_axes(points)))

    def normals(self, normals: Array) -> Array:
        if self.only_moves:
            return normals
        return scene_to_level_axes(transform_normals(self.transform, level_to_scene_axes(np.nan_to_num(normals))))
