"""glTF multiplies matrices, so a turned child of an unevenly scaled parent shears. OGRE's children never do."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ogretool.geometry.arrays import Array, rotation_matrix
from ogretool.geometry.quaternions import from_matrices
from ogretool.geometry.transform import NO_ROTATION, UNIT_SCALE, Quaternion, Transform, Vector, float32, normalised

_TOLERANCE = 1e-5


def is_even(scale: Vector) -> bool:
    return max(scale) - min(scale) <= _TOLERANCE * abs(scale[0])


def shears(parent_scale: Vector, rotation: Quaternion) -> bool:
    """Whether glTF and OGRE disagree about a child so turned, under this world scale."""
    if rotation == NO_ROTATION or is_even(parent_scale):
        return False
    scale = np.array(parent_scale)
    disagreement = _matrix(rotation) * (scale[:, None] - scale)
    return bool((np.abs(disagreement) > _TOLERANCE * np.maximum.outer(np.abs(scale), np.abs(scale))).any())


class Frame(NamedTuple):
    """What a node hands down: OGRE's world scale there, and the shear that glTF applies before it."""

    scale: Vector = UNIT_SCALE
    shear: Array | None = None

    def place(self, local: Transform) -> tuple[Transform, "Frame"]:
        """The OGRE transform that puts a child where glTF's `local` does, and the child's own frame."""
        if self.shear is None and not shears(self.scale, local.rotation):
            return local, Frame(_vector(a * b for a, b in zip(self.scale, local.scale, strict=True)))
        return self.place_matrix(local.position, _matrix(local.rotation), local.scale)

    def place_matrix(self, position: Vector, linear: Array, scale: Vector = UNIT_SCALE) -> tuple[Transform, "Frame"]:
        """The same for a child that is scaled by `scale`, and then put through any 3 x 3 matrix."""
        outer, inner = np.array(self.scale), np.array(scale)
        shear = np.eye(3) if self.shear is None else self.shear
        turn, stretch = _turn_and_stretch(outer[:, None] * shear @ linear, outer * shear.diagonal() < 0)
        stretch *= inner
        world = stretch.diagonal()
        rest = np.divide(stretch, world[:, None], out=np.eye(3), where=world[:, None] != 0)
        own = np.divide(world, outer, out=inner, where=outer != 0)
        is_sheared = np.abs(stretch - np.diag(world)).max() > _TOLERANCE * np.abs(world).max()
        placed = Transform(_vector(shear @ position), _quaternion(turn), _vector(own))
        return placed, Frame(_vector(world), rest if is_sheared else None)


def _matrix(rotation: Quaternion) -> Array:
    return rotation_matrix(Transform(rotation=normalised(rotation)))


def _vector(values: Iterable[float]) -> Vector:
    x, y, z = (float32(value) + 0.0 for value in values)
    return (x, y, z)


def _turn_and_stretch(matrix: Array, mirrored: Array) -> tuple[Array, Array]:
    """A rotation and an upper triangle whose product is `matrix`. The `mirrored` axes stay so if they can."""
    turn, stretch = np.linalg.qr(matrix)
    signs = np.where((stretch.diagonal() < 0) != mirrored, -1.0, 1.0)
    if np.linalg.det(turn * signs) < 0:
        signs[np.abs(stretch.diagonal()).argmin() if not stretch.diagonal().all() else 0] *= -1
    return turn * signs, stretch * signs[:, None]


def _quaternion(turn: Array) -> Quaternion:
    w, *axis = from_matrices(turn).tolist()
    return (float32(w), *_vector(axis))
