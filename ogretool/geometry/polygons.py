"""Flat polygons, concave ones included, as triangles."""

from collections.abc import Iterator

import numpy as np

from ogretool.geometry.arrays import Array, area_normals, expand_ranges, starts_of

# Clipping ears takes quadratic time or worse, so its tests of a point are rationed.
_STEPS_AT_FIRST = 5_000_000
_STEPS_PER_CORNER = 10

_Point = list[float]


class Triangulator:
    """Cuts up the polygons of one file."""

    def __init__(self) -> None:
        self.unclipped = 0
        """How many concave polygons had to stay fans, because they cross themselves or are too intricate."""
        self._steps_left = _STEPS_AT_FIRST

    def triangles(self, points: Array, sizes: Array) -> Array:
        """Rows of numbers into `points`, the corners of each polygon in turn: n - 2 rows for n corners, in order."""
        counts = np.maximum(sizes.astype(np.int64) - 2, 0)
        firsts = starts_of(sizes)
        seconds = expand_ranges(firsts + 1, counts)
        triangles = np.stack([np.repeat(firsts, counts), seconds, seconds + 1], axis=1)
        if counts.max(initial=0) <= 1:
            return triangles
        self._steps_left += _STEPS_PER_CORNER * len(points)
        rows = starts_of(counts)
        for polygon, facing in _folded_fans(points[triangles], counts):
            first, row = firsts[polygon], rows[polygon]
            if ears := self._clip(_seen_from_the_front(points[first : first + sizes[polygon]], facing)):
                triangles[row : row + len(ears)] = first + np.array(ears)
            else:
                self.unclipped += 1
        return triangles

    def _clip(self, points: list[_Point]) -> list[list[int]] | None:
        """The triangles of a counter-clockwise outline."""
        left = list(range(len(points)))
        ears = []
        place = failures = 0
        while len(left) > 3:
            if self._steps_left < len(left) or failures > len(left):
                return None
            self._steps_left -= len(left)
            place %= len(left)
            ear = [left[place - 1], left[place], left[(place + 1) % len(left)]]
            if _is_ear([points[corner] for corner in ear], [points[corner] for corner in left]):
                ears.append(ear)
                del left[place]
                failures = 0
            else:
                place += 1
                failures += 1
        return [*ears, left]


def _folded_fans(corners: Array, counts: Array) -> Iterator[tuple[int, Array]]:
    """Each polygon whose fan has a triangle that faces backwards, with the way that the polygon faces."""
    owners = np.repeat(np.arange(len(counts)), counts)
    with np.errstate(all="ignore"):
        normals = area_normals(corners.astype(np.float64))
        facings = np.stack([np.bincount(owners, normals[:, axis], len(counts)) for axis in range(3)], axis=1)
        is_backwards = (normals * facings[owners]).sum(axis=1) < -1e-9 * (facings**2).sum(axis=1)[owners]
    return ((polygon, facings[polygon]) for polygon in np.unique(owners[is_backwards]).tolist())


def _seen_from_the_front(points: Array, facing: Array) -> list[_Point]:
    axis = int(np.argmax(np.abs(facing)))
    across = [(axis + 1) % 3, (axis + 2) % 3]
    flat: list[_Point] = points[:, across if facing[axis] > 0 else across[::-1]].tolist()
    return flat


def _turn(a: _Point, b: _Point, c: _Point) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _is_ear(ear: list[_Point], outline: list[_Point]) -> bool:
    a, b, c = ear
    return _turn(a, b, c) >= 0 and not any(
        _turn(a, b, point) >= 0 and _turn(b, c, point) >= 0 and _turn(c, a, point) >= 0 and point not in ear
        for point in outline
    )
