"""`transform`'s arithmetic on whole arrays. A quaternion is w, x, y, z along the last axis."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ogretool.geometry.arrays import Array, dot, unit_vectors
from ogretool.geometry.transform import NO_ROTATION, Transform


def normalised(rotations: Array) -> Array:
    """A zero quaternion is no rotation."""
    return np.where(rotations.any(axis=-1, keepdims=True), unit_vectors(rotations), NO_ROTATION)


def inverse(rotations: Array) -> Array:
    return np.asarray(rotations * (1, -1, -1, -1))


def multiply(first: Array, second: Array) -> Array:
    """The rotations `second`, then `first`."""
    (aw, ax, ay, az), (bw, bx, by, bz) = np.moveaxis(first, -1, 0), np.moveaxis(second, -1, 0)
    parts = (
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by + ay * bw + az * bx - ax * bz,
        aw * bz + az * bw + ax * by - ay * bx,
    )
    return np.stack(parts, axis=-1)


def rotate(rotations: Array, vectors: Array) -> Array:
    once = np.cross(rotations[..., 1:], vectors)
    return np.asarray(vectors + 2 * (rotations[..., :1] * once + np.cross(rotations[..., 1:], once)))


def angles_between(first: Array, second: Array) -> Array:
    """In radians, the short way round. The quaternions are of unit length."""
    chords = np.linalg.norm(first - _beside(first, second), axis=-1)
    return np.asarray(4 * np.arcsin(np.minimum(chords / 2, 1)))


def _beside(first: Array, second: Array) -> Array:
    """Of the two quaternions that stand for each rotation in `second`, the one nearer to `first`."""
    return np.where(dot(first, second)[..., None] < 0, -second, second)


def nlerp(start: Array, end: Array, shares: Array) -> Array:
    """OGRE's usual interpolation, which turns fastest half way. `shares` has a last axis of length one."""
    return normalised(start + shares * (_beside(start, end) - start))


def slerp(start: Array, end: Array, shares: Array) -> Array:
    """glTF's interpolation, which turns at an even pace."""
    start, end = normalised(start), normalised(end)
    # Kept above zero, where the two sines still have the right ratio.
    half = np.maximum(angles_between(start, end)[..., None] / 2, 1e-6)
    return unit_vectors(start * np.sin((1 - shares) * half) + _beside(start, end) * np.sin(shares * half))


def to_matrices(rotations: Array) -> Array:
    return rotate(rotations[..., None, :], np.eye(3)).swapaxes(-1, -2)


def from_matrices(turns: Array) -> Array:
    """The quaternions of rotation matrices."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(turns, (-2, -1), (0, 1))
    # Each row is the quaternion times one of its parts; the largest part gives the most exact one.
    multiples = [
        (1 + xx + yy + zz, zy - yz, xz - zx, yx - xy),
        (zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx),
        (xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy),
        (yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz),
    ]
    rows = np.moveaxis(np.array(multiples), (0, 1), (-2, -1))
    largest = rows.diagonal(axis1=-2, axis2=-1).argmax(axis=-1)
    return normalised(np.take_along_axis(rows, largest[..., None, None], axis=-2)[..., 0, :])


class Transforms(NamedTuple):
    """Many of `Transform`, a row each: one for each bone, or for each moment."""

    position: Array
    rotation: Array
    scale: Array

    @classmethod
    def of(cls, transforms: Sequence[Transform]) -> "Transforms":
        rows = np.array([(*each.position, *each.rotation, *each.scale) for each in transforms], float).reshape(-1, 10)
        return cls(rows[:, :3], normalised(rows[:, 3:7]), rows[:, 7:])

    @classmethod
    def nearest(cls, matrices: Array) -> "Transforms":
        """For 4 x 4 matrices, less any shear. One that mirrors gets a negative scale along x."""
        linear = matrices[..., :3, :3]
        sizes = np.linalg.norm(linear, axis=-2, keepdims=True)
        left, _, right = np.linalg.svd(np.nan_to_num(linear / sizes, posinf=0, neginf=0))
        turns = left @ right
        turns[..., 0] *= np.sign(np.linalg.det(turns))[..., None]
        return cls(matrices[..., :3, 3], from_matrices(turns), (turns * linear).sum(axis=-2))

    def rows(self, which: Array | slice | list[int]) -> "Transforms":
        return Transforms(self.position[which], self.rotation[which], self.scale[which])

    def single(self, row: int = 0) -> Transform:
        """One row, as float32."""
        position, rotation, scale = (tuple((part[row].astype(np.float32) + 0).tolist()) for part in self)
        return Transform(position, rotation, scale)

    def child(self, local: "Transforms") -> "Transforms":
        """As `Transform.child`."""
        position = self.position + rotate(self.rotation, self.scale * local.position)
        return Transforms(position, multiply(self.rotation, local.rotation), self.scale * local.scale)

    def local(self, world: "Transforms") -> "Transforms":
        """The children that would have these world transforms."""
        back, scale = inverse(self.rotation), np.where(self.scale == 0, 1, self.scale)
        position = rotate(back, world.position - self.position) / scale
        return Transforms(position, multiply(back, world.rotation), world.scale / scale)

    def keyed(self, keys: "Transforms") -> "Transforms":
        """Rest poses after keys of OGRE's kind: an offset, a further turn and a scale ratio."""
        turned = multiply(self.rotation, normalised(keys.rotation))
        return Transforms(self.position + keys.position, turned, self.scale * keys.scale)

    def keys_for(self, poses: "Transforms") -> "Transforms":
        """The keys that take these rest poses to others."""
        ratio = poses.scale / np.where(self.scale == 0, 1, self.scale)
        return Transforms(poses.position - self.position, multiply(inverse(self.rotation), poses.rotation), ratio)

    def matrices(self) -> Array:
        """4 x 4, for points as columns."""
        result = np.zeros((*self.position.shape[:-1], 4, 4))
        result[..., :3, :3] = to_matrices(self.rotation) * self.scale[..., None, :]
        result[..., :3, 3] = self.position
        result[..., 3, 3] = 1
        return result


def are_even(scales: Array) -> bool:
    """Whether each scale is the same on all axes and mirrors nothing, but for an exporter's rounding."""
    return bool((np.ptp(scales, axis=-1) <= 1e-4 * scales.min(axis=-1)).all())
