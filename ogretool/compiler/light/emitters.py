"""Glowing surfaces as lights.

A ray that is sent at random seldom finds a small or distant one, so rays are also aimed at points on them. Aimed rays
are poor for a surface that is near and large. Each kind counts for a share that depends on the distance, and the two
shares add up to 1.
"""

import numpy as np

from ogretool.compiler.gathering.optics import Paint, painted
from ogretool.compiler.light.shadows import Shadows
from ogretool.compiler.light.texels import interpolated
from ogretool.geometry.arrays import Array, area_normals, dot, unit_vectors
from ogretool.geometry.groups import label_rows
from ogretool.geometry.rays import Hits

_POINTS = 4096
_NEIGHBOURHOOD = 256
# The plastic number's powers: steps that spread points evenly over a square.
_EVEN_STEPS = np.array([0.7548776662, 0.5698402910])


def z_order(points: Array) -> Array:
    """The rows in their order on a Z curve, on which those that follow each other mostly lie near each other."""
    if not len(points):
        return np.zeros(0, np.int64)
    cells = ((points - points.min(axis=0)) / max(np.ptp(points, axis=0).max(), 1) * 1023).astype(np.int64)
    return np.argsort(sum(((cells >> bit) & 1) @ (1, 2, 4) << 3 * bit for bit in range(10)), kind="stable")


class Emitters:
    def __init__(self, triangles: Array, paints: list[Paint | None], two_sided: Array, shadows: Shadows) -> None:
        """`paints` and `two_sided` have an item for each finish."""
        self.paints, self._shadows = paints, shadows
        glows = np.array([paint is not None for paint in paints], bool)
        self._caster_glows = np.append(glows[shadows.casters["finish"]], False)
        triangles = triangles[glows[triangles["finish"]]]
        areas = np.linalg.norm(area_normals(triangles["corners"]), axis=1) / 2
        brightness = np.array([paint.mean.sum() if paint else 0 for paint in paints])[triangles["finish"]]
        # How far random rays are the better kind: the square of it is about the area that glows in one place.
        places = label_rows(triangles["finish"], np.floor(triangles["corners"].mean(axis=1) / _NEIGHBOURHOOD))
        weighted = np.bincount(triangles["finish"], areas * np.bincount(places, areas)[places], len(paints))
        self._nearness = weighted / np.bincount(triangles["finish"], areas, len(paints)).clip(min=1e-9)
        self._two_sided = two_sided

        # By the root of their power, so that a lake of lava leaves some points for the lamps.
        wanted = np.sqrt(areas * brightness)
        count = _POINTS if len(triangles) else 0
        rows = np.searchsorted(np.cumsum(wanted), (np.arange(count) + 0.5) / _POINTS * wanted.sum())
        along, across = ((np.arange(count)[:, None] + 0.5) * _EVEN_STEPS % 1).T
        weights = np.stack([1 - np.sqrt(along), np.sqrt(along) * across, np.sqrt(along) * (1 - across)], axis=1)
        stands_for = areas[rows] * wanted.sum() / wanted[rows] / _POINTS
        powers = painted(paints, triangles, rows, weights) * (stands_for / np.pi)[:, None]
        powers *= 1 - painted(shadows.clearness, triangles, rows, weights).max(axis=1, keepdims=True)
        points = interpolated(triangles["corners"][rows], weights)
        # In this order, even steps through the points spread evenly over the surfaces.
        keep = z_order(points)
        keep = keep[powers.any(axis=1)[keep]]
        rows, self._powers, self._points = rows[keep], powers[keep].astype(np.float32), points[keep].astype(np.float32)
        self._fronts = triangles["front"][rows].astype(np.float32)
        self._finishes = triangles["finish"][rows]
        self._is_caster = triangles["casts_shadow"][rows]

    def __bool__(self) -> bool:
        return bool(len(self._points))

    def met_by(self, hits: Hits) -> tuple[Array, Array]:
        """Which random rays ended on a glowing surface, and their share of its light."""
        casters = self._shadows.casters
        rows = np.flatnonzero(self._caster_glows[hits.triangle])
        numbers = casters["finish"][hits.triangle[rows]]
        is_facing = self._two_sided[numbers] | ~hits.from_behind[rows]
        shares = is_facing * self._random_share(numbers, hits.distance[rows] ** 2)
        return rows, painted(self.paints, casters, hits.triangle[rows], hits.weights[rows]) * shares[:, None]

    def _random_share(self, finishes: Array, squared_distances: Array) -> Array:
        near = self._nearness[finishes] ** 2
        result: Array = near / (near + (squared_distances.astype(np.float64) * 5) ** 2 + 1e-12)
        return result

    def aimed_at(self, points: Array, normals: Array | None, turns: Array) -> tuple[Array, Array]:
        """The direction and the light of a ray from each point, of some that lie near each other.

        `turns` are from 0 to 1, and choose where it is aimed. With `normals`, the light is what that surface takes.
        """
        centre = points.mean(axis=0)
        offsets = centre - self._points
        squared = dot(offsets, offsets) + dot(points - centre, points - centre).mean() + 1
        facing = self._facing(slice(None), unit_vectors(offsets))
        chances = np.cumsum(self._powers.sum(axis=1) * (facing + 0.3) / squared, dtype=np.float64)
        chosen = np.searchsorted(chances, turns * chances[-1]).clip(max=len(chances) - 1)

        offsets = self._points[chosen] - points
        squared = dot(offsets, offsets).clip(min=1e-6)
        directions = offsets / np.sqrt(squared)[:, None]
        shares = 1 - self._random_share(self._finishes[chosen], squared) * self._is_caster[chosen]
        shares *= self._facing(chosen, -directions) / squared * chances[-1] / np.diff(chances, prepend=0)[chosen]
        if normals is not None:
            shares *= dot(directions, normals).clip(min=0)
        light = np.zeros_like(points)
        rows = np.flatnonzero(shares > 0)
        passing = self._shadows.passing(points[rows], directions[rows], np.sqrt(squared[rows]))
        light[rows] = self._powers[chosen[rows]] * shares[rows, None] * passing
        return directions, light

    def _facing(self, rows: Array | slice, directions: Array) -> Array:
        cosines = dot(self._fronts[rows], directions)
        return np.where(self._two_sided[self._finishes[rows]], np.abs(cosines), cosines.clip(min=0))
