"""Keeps the engine's filtering from carrying light, or darkness, under a wall that stands on a chart."""

from dataclasses import dataclass

import numpy as np

from ogretool.compiler.light.shadows import Shadows
from ogretool.compiler.light.texels import Texels, around, frames_of
from ogretool.geometry.arrays import Array, dot

# Around a surface's normal, which is the last column: six low rays and two steep ones.
_PROBES = np.array([(np.cos(turn), np.sin(turn), 0.3) for turn in np.arange(6) * np.pi / 3 + 0.2])
_PROBES = np.concatenate([_PROBES, [(0.3, 0.2, 1), (-0.3, -0.2, 1)]])
# The steep ones count twice. One wall seen from behind gives at most 5.
_VOTES = np.array([1, 1, 1, 1, 1, 1, 2, 2])
_VOTES_WHEN_BURIED = 6


@dataclass(frozen=True, slots=True)
class Barriers:
    """Where walls stand among some texels."""

    is_walled: Array
    """For each pair of neighbours."""
    pairs: Array
    """Those pairs, shaped (2, n)."""
    buried: Array
    """The texels among them that lie inside a wall."""

    @classmethod
    def among(cls, texels: Texels, curved: Array, shadows: Shadows, texel_size: float) -> "Barriers":
        # On a hill, the straight way between two texels would run through the ground.
        raised = texels.points + texels.normals * (curved[:, None] * texel_size / 4)
        first, second = neighbours = texels.neighbours[:2]
        is_walled = shadows.walled_off(raised.take(first, axis=0), raised.take(second, axis=0), 1)
        bent = np.flatnonzero(is_walled & curved[first])
        walls = shadows.first_wall(*raised[neighbours[:, bent]])
        is_walled[bent] = dot(shadows.casters["front"][walls], texels.normals[neighbours[:, bent]]).max(axis=0) <= 0.5
        is_walled &= ~_round_a_corner(texels, is_walled)
        pairs = neighbours[:, is_walled]
        # Where solids overlap or have lost their hidden faces, a buried texel sees fronts too. Its own wall tells.
        is_behind = shadows.leaves_a_solid(raised[pairs.ravel()], raised[pairs[::-1].ravel()])
        unsure = np.setdiff1d(pairs, behind := pairs.ravel()[is_behind])
        buried = np.union1d(behind, unsure[are_buried(texels.points[unsure], texels.normals[unsure], shadows)])
        return cls(is_walled, pairs, buried)

    @classmethod
    def joined(cls, parts: list["Barriers"], firsts: Array) -> "Barriers":
        """Those of several sets of texels, which begin at the rows `firsts`."""
        shifted = [
            (each.is_walled, each.pairs + first, each.buried + first) for each, first in zip(parts, firsts, strict=True)
        ]
        return cls(*map(np.hstack, zip(*shifted, strict=True)))

    def by_themselves(self) -> tuple[Array, "Barriers"]:
        """The texels beside walls, and the barriers among just those."""
        beside = np.unique(self.pairs)
        pairs, buried = np.searchsorted(beside, self.pairs), np.searchsorted(beside, self.buried)
        return beside, Barriers(np.ones(pairs.shape[1], bool), pairs, buried)

    def stop_leaks(self, light: Array) -> Array:
        """Two texels with a wall between them both take the darker light. One that is buried has no say."""
        sources = light.copy()
        sources[self.buried] = np.inf
        result = sources.copy()
        for channel in range(3):
            np.minimum.at(result[:, channel], self.pairs.ravel(), sources[self.pairs[::-1].ravel(), channel])
        return np.where(np.isinf(result), light, result)


def _round_a_corner(texels: Texels, is_walled: Array) -> Array:
    """Which neighbours are joined by way of a third, as they are across the very corner of a crate."""
    table = around(texels.neighbours[:, ~is_walled], len(texels.slots))
    first, second, _ = texels.neighbours[:, is_walled]
    result = np.zeros(len(is_walled), bool)
    result[is_walled] = (table[:, None, first] == table[None, :, second]).any(axis=(0, 1))
    return result


def are_buried(points: Array, normals: Array, shadows: Shadows) -> Array:
    result: Array = shadows.backs_seen(points, _PROBES @ frames_of(normals)) @ _VOTES >= _VOTES_WHEN_BURIED
    return result
