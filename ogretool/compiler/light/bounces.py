"""The light that reaches each patch from the sky, from glowing surfaces and from the other patches.

Each patch sends out rays once and remembers the patches that they end on, so that a bounce costs no new ray. Where the
result is noisy, more rays follow. Every batch of rays has a seed of its own, so threads change nothing.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ogretool.compiler.light.emitters import Emitters, z_order
from ogretool.compiler.light.layout import MOST_THREADS
from ogretool.compiler.light.patches import denoised, local_means
from ogretool.compiler.light.shadows import GOLDEN, Shadows
from ogretool.compiler.light.skylight import Skylight
from ogretool.compiler.light.texels import frames_of
from ogretool.core.parallel import on_threads
from ogretool.geometry.arrays import Array, starts_of, unit_vectors
from ogretool.geometry.groups import sums
from ogretool.geometry.rays import Hits

_RAYS_A_BATCH = 1 << 15
_SETTLED = 0.002
_MOST_BOUNCES = 20
_FULL_BOUNCES = 2
"""Later ones add little and evenly, and use a quarter of the rays."""
_MOST_REPEATS = 12
_UNSEEN_NOISE = 0.004


class Quality(NamedTuple):
    rays: int
    """For all patches together. Where those would get too few, they are made larger."""
    fewest: int
    most: int
    """For one patch."""

    def rays_each(self, count: int) -> int:
        return int(np.clip(self.rays // max(count, 1) // 8 * 8, self.fewest, self.most))

    def patch_side(self, texels: int) -> int:
        return int(np.clip(math.ceil(math.sqrt(texels * self.fewest / self.rays)), 2, 8))


QUALITIES = {
    "draft": Quality(500_000, 32, 64),
    "normal": Quality(2_500_000, 48, 256),
    "final": Quality(40_000_000, 192, 1536),
}


class _Seen(NamedTuple):
    """What some rays found. The arrays are shaped (points, rays), with three channels before that."""

    ends: Array
    tints: Array | None
    first_light: Array
    """From the sky and from glowing surfaces."""

    def reflected(self, radiance: Array, step: int = 1) -> Array:
        light = radiance.take(self.ends[:, ::step], axis=1)
        return light if self.tints is None else light * self.tints[..., ::step]


@dataclass(slots=True)
class Surroundings:
    """All that a ray can see."""

    shadows: Shadows
    sky: Skylight | None
    emitters: Emitters
    end_of: Callable[[Hits], Array]
    """The column of `radiance` that each ray ends on."""
    radiance: Array
    """The light that surfaces reflect, shaped (3, n)."""

    def look(self, points: Array, directions: Array) -> _Seen:
        """Both are shaped (points, rays, 3)."""
        shape, directions = points.shape[:2], directions.reshape(-1, 3)
        hits, tints = self.shadows.follow(points.reshape(-1, 3), directions)
        light = np.zeros((3, len(directions)), np.float32)
        if self.sky:
            rows = np.flatnonzero(self.shadows.sees_sky(hits.triangle))
            light[:, rows] = self.sky.towards(directions[rows]).T
        if self.emitters:
            rows, glow = self.emitters.met_by(hits)
            light[:, rows] = glow.T
        if tints is not None:
            light *= tints.T
            tints = tints.T.astype(np.float16).reshape(3, *shape)
        return _Seen(self.end_of(hits).reshape(shape), tints, light.reshape(3, *shape))

    def around(self, points: Array, quality: Quality) -> tuple[Array, Array]:
        """At points in the air: the sum of the light from all sides, and of its directions for each channel."""
        rays = min(quality.rays_each(4 * len(points)), 256)
        total, flows = np.zeros((len(points), 3)), np.zeros((len(points), 3, 3))

        def measure(rows: Array) -> None:
            # All points look the same ways, so that a player's light does not flicker as they walk.
            heights, turns = _lattice(rays, np.full((2, 1, 1), 0.5, np.float32))
            directions = np.broadcast_to(_directions(1 - 2 * heights, turns), (len(rows), rays, 3))
            origins = np.repeat(points[rows, None].astype(np.float32), rays, axis=1)
            seen = self.look(origins, directions)
            light = (seen.first_light + seen.reflected(self.radiance)).transpose(1, 2, 0) * 4
            if self.emitters:
                aims, glow = self.emitters.aimed_at(origins.reshape(-1, 3), None, np.tile(heights[0], len(rows)))
                light = np.hstack([light, glow.reshape(origins.shape)])
                directions = np.hstack([directions, aims.reshape(origins.shape)])
            total[rows], flows[rows] = light.sum(axis=1) / rays, light.transpose(0, 2, 1) @ directions / rays

        list(on_threads(measure, _batches(points, rays), MOST_THREADS))
        return total, flows


class Gather:
    """The rays of all patches. `labels` gives the patch of each texel, from whose `points` they start."""

    def __init__(self, points: Array, normals: Array, labels: Array, links: Array, quality: Quality) -> None:
        self._counts, self._links, self._quality = np.bincount(labels), links, quality
        self._points, self._starts = points[np.argsort(labels, kind="stable")], starts_of(self._counts)
        self._frames = frames_of(unit_vectors(sums(labels, normals)).astype(np.float32))
        self._rays = quality.rays_each(len(self._counts))
        self._batches = _batches(self._points[self._starts], self._rays)

    def light(
        self,
        surroundings: Surroundings,
        direct: Array,
        reflect: Callable[[Array], Array],
        bounces: int | None,
        progress: Callable[[float], None] = lambda _share: None,
    ) -> Array:
        """What falls on each patch beside its `direct` light. `surroundings` then has the radiance that goes with it.

        `reflect` gives the radiance for the light on the patches. With `bounces` None, they go on until it settles.
        """
        halves = np.zeros((2, len(direct), 3), np.float32)

        def look(number: int) -> _Seen:
            seen, halves[:, self._batches[number]] = self._look(surroundings, number, 0)
            return seen._replace(first_light=np.zeros(0))

        views = []
        for view in on_threads(look, range(len(self._batches)), MOST_THREADS):
            views.append(view)
            progress(len(views) / len(self._batches) / 2)
        if bounces != 0:
            surroundings.radiance = self._bounce(views, direct + halves.mean(axis=0), reflect, bounces)
            for rows, view in zip(self._batches, views, strict=True):
                halves[:, rows] += _halves(view.reflected(surroundings.radiance))
        views.clear()
        return self._refined(surroundings, direct, halves, progress)

    def _look(self, surroundings: Surroundings, number: int, repeat: int) -> tuple[_Seen, Array]:
        """What a batch's rays see, and the mean light of each half of them before any bounce."""
        rows, rays = self._batches[number], self._rays
        random = np.random.default_rng([number, repeat])
        heights, turns = _lattice(rays, random.random((2, len(rows), 1), np.float32))
        directions = _directions(np.sqrt(1 - heights), turns) @ self._frames[rows]
        texels = self._starts[rows, None] + (np.arange(rays) // 2 + repeat) % self._counts[rows, None]
        points = self._points.take(texels, axis=0)
        seen = surroundings.look(points, directions)
        halves = _halves(seen.first_light)
        if surroundings.emitters:
            normals = np.repeat(self._frames[rows, 2], rays // 2, axis=0)
            aims = (np.arange(rays // 2) + random.random((len(rows), 1))) / (rays // 2)
            _, glow = surroundings.emitters.aimed_at(points[:, : rays // 2].reshape(-1, 3), normals, aims.ravel())
            halves += _halves(glow.T.reshape(3, len(rows), -1))
        return seen, halves

    def _bounce(
        self, views: list[_Seen], first: Array, reflect: Callable[[Array], Array], bounces: int | None
    ) -> Array:
        """The radiance after all but the last bounce."""
        total, added = first.copy(), first
        for bounce in range(1, bounces or _MOST_BOUNCES):
            radiance, step = reflect(added), 1 if bounce < _FULL_BOUNCES else 4
            before, added = added.sum(axis=0), np.empty_like(total)

            def gather(number: int, radiance: Array = radiance, step: int = step, added: Array = added) -> None:
                added[self._batches[number]] = views[number].reflected(radiance, step).mean(axis=2).T

            list(on_threads(gather, range(len(views)), MOST_THREADS))
            total += added
            if np.quantile(added.max(axis=1) / (total.max(axis=1) + 1e-3), 0.95) < _SETTLED:
                return reflect(total)
        if bounces is None:
            # By now each bounce is a fixed share of the last, so the rest is a geometric series.
            ratio = (added.sum(axis=0) / before.clip(min=1e-9)).clip(max=0.98)
            total += added * ratio / (1 - ratio)
        return reflect(total)

    def _refined(
        self, surroundings: Surroundings, direct: Array, halves: Array, progress: Callable[[float], None]
    ) -> Array:
        light = halves.mean(axis=0)
        variances = local_means((np.abs(halves[0] - halves[1]).mean(axis=1) / 2) ** 2, self._links)
        # The screen shows about the root of the light, so noise stands out in the dark.
        visible = np.sqrt(variances / (local_means((light + direct).mean(axis=1), self._links) + 0.01)) / 2
        wanted = np.array([np.sqrt((visible[rows] ** 2).mean()) for rows in self._batches]) / _UNSEEN_NOISE
        affordable = min(self._quality.rays, 4 * self._rays * len(light)) / _RAYS_A_BATCH
        repeats = (wanted**2 - 1).clip(0, _MOST_REPEATS)
        repeats = np.rint(repeats * min(1, affordable / max(repeats.sum(), 1))).astype(int)

        def repeat(number: int) -> None:
            rows, count = self._batches[number], repeats[number] + 1
            for each in range(1, count):
                seen, first = self._look(surroundings, number, each)
                light[rows] += first.mean(axis=0) + seen.reflected(surroundings.radiance).mean(axis=2).T
            light[rows] /= count
            variances[rows] /= count

        for done, _ in enumerate(on_threads(repeat, range(len(repeats)), MOST_THREADS)):
            progress(0.5 + done / len(repeats) / 2)
        return denoised(light, variances, self._frames[:, 2], self._links)


def _halves(light: Array) -> Array:
    """The means of the even and of the odd rays, shaped (2, points, 3). Their difference tells the noise."""
    return np.stack([light[..., half::2].mean(axis=2).T for half in (0, 1)])


def _lattice(count: int, shifts: Array) -> tuple[Array, Array]:
    """Two numbers from 0 to 1 for each ray, which together cover the square evenly."""
    steps = np.arange(count, dtype=np.float32)
    return (steps + shifts[0]) / np.float32(count), (np.arange(count) * GOLDEN % 1).astype(np.float32) + shifts[1]


def _directions(cosines: Array, turns: Array) -> Array:
    sines, angles = np.sqrt((1 - cosines * cosines).clip(min=0)), turns * np.float32(math.tau)
    return np.stack([sines * np.cos(angles), sines * np.sin(angles), cosines], axis=-1)


def _batches(points: Array, rays: int) -> list[Array]:
    """Rows of points that lie near each other."""
    if not len(points):
        return []
    return np.array_split(z_order(points), math.ceil(len(points) * rays / _RAYS_A_BATCH))
