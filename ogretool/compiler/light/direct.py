"""What falls on texels straight from the lamps. 1 shows an image at its own brightness.

One ray from each patch, its *probe*, tells which lamps it sees, and so about how bright it is. A lamp that adds little
to that gets no further ray, and nor does one on which all probes nearby agree. The others get a ray from each texel, as
a patch's strongest lamps always do.
"""

from typing import NamedTuple

import numpy as np

from ogretool.compiler.light.lamp_table import LampTable, Places
from ogretool.compiler.light.patches import Patchwork
from ogretool.compiler.light.shadows import Shadows
from ogretool.compiler.light.texels import Texels, around
from ogretool.geometry.arrays import Array, dot, expand_ranges, starts_of
from ogretool.geometry.groups import maxima, sums

_STRONGEST = 3
# Shares of a patch's light.
_SLIGHT, _NOTABLE = 1 / 20, 1 / 6
_SHADES = 4
_LAMPS_A_BATCH = 32


class _Probes(NamedTuple):
    """A row for each pair of a lamp and a patch."""

    numbers: Array
    patches: Array
    bounds: Array
    is_sure: Array
    """Whether it was picked for itself, and not by chance."""
    passing: Array
    light: Array


def direct_light(texels: Texels, patchwork: Patchwork, lamps: LampTable, shadows: Shadows) -> Array:
    total = np.zeros((len(texels.slots), 3), np.float32)
    if not len(lamps):
        return total
    counts = np.bincount(patchwork.labels)
    probes = _probe(_places(texels, patchwork), lamps, shadows)
    numbers, patches = probes.numbers, probes.patches
    brightness = sums(patches, probes.light, len(counts)).max(axis=1)[patches]
    is_strong = _are_strongest(patches, probes.bounds * probes.is_sure, len(counts))
    is_slight = ~is_strong & (~probes.is_sure | (probes.bounds < _SLIGHT * brightness))
    if is_slight.any():
        total += patchwork.on_texels(sums(patches, probes.light * is_slight[:, None], len(counts)).astype(np.float32))

    some_pass = probes.passing[:, 0] + probes.passing[:, 1] + probes.passing[:, 2]
    is_seen, is_hidden = (_nearby(probes, marks, patchwork, len(lamps)) for marks in (some_pass > 0, some_pass < 3))
    is_notable = is_strong | (is_seen & (probes.bounds > _NOTABLE * brightness))
    kept = np.flatnonzero(is_strong | (is_seen & ~is_slight))
    kept = kept[np.argsort(numbers[kept], kind="stable")]
    by_patch, firsts = np.argsort(patchwork.labels, kind="stable"), starts_of(counts)
    neighbours = around(texels.neighbours, len(total))
    for batch in np.split(kept, np.flatnonzero(np.diff(numbers[kept] // _LAMPS_A_BATCH)) + 1):
        rows = by_patch[expand_ranges(firsts[patches[batch]], counts[patches[batch]])]
        pairs = np.repeat(batch, counts[patches[batch]])
        own, points = numbers[pairs], texels.points.take(rows, axis=0)
        directions, distances, shares = lamps.arriving(own, points, texels.normals.take(rows, axis=0))
        is_bright = shares * lamps.brightness[own] > lamps.faintest[own]
        traced = np.flatnonzero(is_bright & (is_notable[pairs] | is_hidden[pairs]))
        points, directions = points.take(traced, axis=0), directions.take(traced, axis=0)
        passing = np.ones((len(rows), 3), np.float32)
        passing[traced] = lamps.passing(own[traced], points, directions, distances[traced], shadows)

        edge = _at_edges(own % _LAMPS_A_BATCH, rows, passing[:, 0], is_bright, is_notable[pairs], neighbours)
        four, points = own[edge].repeat(4), texels.spread.take(rows[edge], axis=0).reshape(-1, 3)
        more = lamps.passing(four, points, *lamps.arriving(four, points)[:2], shadows)
        passing[edge] = sum(more[each::4] for each in range(4)) / 4
        passing *= lamps.colours.take(own, axis=0) * (shares * is_bright)[:, None]
        total += sums(rows, passing, len(total))
    return total


def _places(texels: Texels, patchwork: Patchwork) -> Places:
    """Each patch, as seen from its middle texel."""
    labels = patchwork.labels
    offsets = texels.points - patchwork.means(texels.points)[labels]
    closeness = -dot(offsets, offsets)
    rows = np.flatnonzero(closeness == maxima(labels, closeness)[labels])
    rows = rows[np.unique(labels[rows], return_index=True)[1]]
    points, normals = texels.points[rows], texels.normals[rows]
    offsets, turns = texels.points - points[labels], texels.normals - normals[labels]
    strays = np.sqrt(dot(offsets, offsets)), np.abs(dot(offsets, normals[labels])), np.sqrt(dot(turns, turns))
    return Places(points, normals, *(maxima(labels, each).astype(np.float32) for each in strays))


def _probe(places: Places, lamps: LampTable, shadows: Shadows) -> _Probes:
    assert places.normals is not None
    parts = []
    for numbers, patches, bounds, weights in lamps.picks(places):
        points = places.points.take(patches, axis=0)
        directions, distances, shares = lamps.arriving(numbers, points, places.normals.take(patches, axis=0))
        passing = lamps.passing(numbers, points, directions, distances, shadows)
        light = passing * lamps.colours.take(numbers, axis=0) * (shares * weights)[:, None]
        parts.append((numbers, patches, bounds, weights == 1, passing, light))
    return _Probes(*map(np.concatenate, zip(*parts, strict=True)))


def _are_strongest(patches: Array, bounds: Array, count: int) -> Array:
    rest = bounds
    for _ in range(_STRONGEST):
        rest = rest * (rest < maxima(patches, rest, count)[patches])
    return np.asarray(rest < bounds)


def _nearby(probes: _Probes, marks: Array, patchwork: Patchwork, lamp_count: int) -> Array:
    """For each probe, whether it or that of a touching patch to the same lamp is marked."""
    table = np.zeros((patchwork.labels.max() + 1, -(-lamp_count // 64) * 64), bool)
    table[probes.patches, probes.numbers] = marks
    bits = np.packbits(table, axis=1).view(np.uint64)
    np.bitwise_or.at(bits, patchwork.links.ravel(), bits[patchwork.links[::-1].ravel()])
    return np.asarray(np.unpackbits(bits.view(np.uint8), axis=1)[probes.patches, probes.numbers] > 0)


def _at_edges(layers: Array, rows: Array, passing: Array, is_bright: Array, wanted: Array, neighbours: Array) -> Array:
    """Which of the `wanted` pairs lie at the edge of a shadow. `layers` number their lamps from 0."""
    shades = np.zeros((layers.max(initial=0) + 1) * neighbours.shape[1], np.uint8)
    firsts = layers * neighbours.shape[1]
    shades[firsts + rows] = own = (1 + np.ceil(passing * _SHADES).astype(np.uint8)) * is_bright
    pairs = np.flatnonzero(wanted & is_bright)
    firsts, rows, own, is_edge = firsts[pairs], rows[pairs], own[pairs], np.zeros(len(pairs), bool)
    for side in neighbours:
        beside = shades.take(firsts + side.take(rows))
        is_edge |= (beside != own) & (beside != 0)
    result: Array = pairs[is_edge]
    return result
