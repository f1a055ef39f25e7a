"""A node's transform, as it acts on geometry in a level's axes."""

from dataclasses import dataclass

import numpy as np

from ogretool.geometry.arrays import (
    Array,
    level_to_scene_axes,
    scene_to_level_axes,
    transform_normals,
    transform_points,
)
from ogretool.geometry.transform import NO_ROTATION, UNIT_SCALE, Transform, Vector, z_up_to_y_up
from ogretool.model.level.data import CarriedNode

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


def follows(model: Transform, world: Transform | None, origin: Vector) -> bool:
    """Whether a model that stood at `origin` has only moved along with the whole level."""
    along = (world or Transform()).child(z_up_to_y_up(origin), NO_ROTATION, UNIT_SCALE)
    return bool(np.allclose(np.concatenate(model), np.concatenate(along), atol=_UNCHANGED))


def reach_of(node: CarriedNode, transform: Transform) -> float:
    """About how far from the origin a node's brushes come to lie."""
    axial = node.sides[(np.abs(node.sides["normal"]) == 1).any(axis=1) & np.isfinite(node.sides["distance"])]
    with np.errstate(all="ignore"):
        points = np.vstack([np.zeros(3), axial["normal"] * axial["distance"][:, None]])
        return float(np.abs(Placement(transform).points(points)).max())
