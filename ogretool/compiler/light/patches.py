"""Texels in patches: small groups with no wall between them. Bounced light is found for each patch."""

from dataclasses import dataclass

import numpy as np

from ogretool.compiler.light.leaks import Barriers
from ogretool.compiler.light.texels import Texels, around, blocks_of
from ogretool.geometry.arrays import Array
from ogretool.geometry.groups import connected, sums

_SMOOTHING_ROUNDS = 24
_VARIANCE_ROUNDS = 4
_MOST_PUT_BACK = 0.1
_LEAST_ALIKE = 0.9


@dataclass(frozen=True, slots=True)
class Patchwork:
    """The patches among some texels."""

    labels: Array
    """The patch of each texel."""
    links: Array
    """Pairs of patches that touch, shaped (2, n)."""
    neighbours: Array
    """Those of each texel that no wall parts it from, shaped (8, texels)."""
    side: int

    @classmethod
    def of(cls, texels: Texels, barriers: Barriers, side: int) -> "Patchwork":
        """A patch is at most `side` texels across, and nearly flat."""
        pairs = texels.neighbours[:, ~barriers.is_walled]
        first, second, _ = pairs
        kinds = blocks_of(texels.slots, side) * 512 + (np.rint(texels.normals * 2.9) + 3).astype(np.int64) @ (1, 8, 64)
        alike = kinds[first] == kinds[second]
        labels = connected(len(kinds), first[alike], second[alike])
        ends = np.sort(labels[pairs[:2, ~alike]], axis=0)
        links = np.stack(np.divmod(np.unique(ends[0] * len(labels) + ends[1]), len(labels)))
        return cls(labels, links, around(pairs, len(labels)), side)

    def means(self, values: Array) -> Array:
        result: Array = (sums(self.labels, values) / np.bincount(self.labels)[:, None]).astype(np.float32)
        return result

    def on_texels(self, values: Array) -> Array:
        """The patches' values, without steps between them."""
        values = values[self.labels]
        for _ in range(-(-(self.side**2) // 6) if self.side > 1 else 0):
            values = (values + sum(values.take(row, axis=0) for row in self.neighbours)) / np.float32(9)
        return values


def local_means(values: Array, links: Array) -> Array:
    """One number for each patch, averaged over the patches nearby."""
    ends, others = links.ravel(), links[::-1].ravel()
    counts = np.bincount(ends, minlength=len(values)) + 1
    for _ in range(_VARIANCE_ROUNDS):
        values = (values + np.bincount(ends, values[others], len(values))) / counts
    return values


def denoised(light: Array, variances: Array, normals: Array, links: Array) -> Array:
    """Linked patches even out their light wherever it differs by no more than its noise."""
    first, second = links[:, (normals[links[0]] * normals[links[1]]).sum(axis=1) > _LEAST_ALIKE]
    count = len(light)
    degrees = np.bincount(first, minlength=count) + np.bincount(second, minlength=count)
    rates = 1 / (np.maximum(degrees[first], degrees[second]) + 1).astype(np.float32)
    noise = (variances[first] + variances[second] + 1e-12).astype(np.float32)
    channels = light.T.astype(np.float32, order="C")

    def even_out(values: Array, steps: Array) -> None:
        for channel, step in zip(values, steps, strict=True):
            channel += np.bincount(first, step, count) - np.bincount(second, step, count)

    # Smoothing also flattens real peaks. What it took, smoothed in the same way, has little noise and puts them back.
    smooth, all_weights = channels.copy(), []
    for done in range(_SMOOTHING_ROUNDS):
        steps = smooth.take(second, axis=1) - smooth.take(first, axis=1)
        # Each round leaves less noise, and so takes a smaller step for a real one.
        sizes = np.abs(steps).mean(axis=0) ** 2 / noise * np.float32((done + 1) ** 1.5 / 3)
        all_weights.append((rates / (1 + sizes.clip(max=1e3) ** 2)).astype(np.float16))
        even_out(smooth, steps * all_weights[-1])
    channels -= smooth
    for weights in all_weights:
        even_out(channels, (channels.take(second, axis=1) - channels.take(first, axis=1)) * weights)
    return np.asarray((smooth + channels.clip(-_MOST_PUT_BACK * smooth, _MOST_PUT_BACK * smooth)).T)
