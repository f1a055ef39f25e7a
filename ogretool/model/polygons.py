"""Flat polygons, concave ones included, as triangles."""

import numpy as np

from ogretool.model.arrays import Array, area_normals, expand_ranges

_MOST_CLIPPING_STEPS = 5_000_000
"""Clipping ears takes quadratic time or worse, so one call gets this many tests of a point."""

_Point = list[float]


def triangulate(points: Array, sizes: Array) -> tuple[Array, int]:
    """Triangles as rows of numbers into `points`, which are the corners of each polygon in turn.

    A polygon of n corners gives n - 2 triangles, in the order of the polygons. The second result is how many concave
    polygons had to stay fans, because they cross themselves or are too intricate.
    """
    counts = np.maximum(sizes.astype(np.int64) - 2, 0)
    firsts = np.cumsum(sizes, dtype=np.int64) - sizes
    seconds = expand_ranges(firsts + 1, counts)
    triangles = np.stack([np.repeat(firsts, counts), seconds, seconds + 1], axis=1)
    if counts.max(initial=0) <= 1:
        return triangles, 0
    owners = np.repeat(np.arange(len(sizes)), counts)
    with np.errstate(all="ignore"):
        normals = area_normals(points[triangles].astype(np.float64))
        facings = np.stack([np.bincount(owners, normals[:, axis], len(sizes)) for axis in range(3)], axis=1)
        is_turned_over = (normals * facings[owners]).sum(axis=1) < -1e-9 * (facings**2).sum(axis=1)[owners]
    clipper, rows, unclipped = _EarClipper(), np.cumsum(counts) - counts, 0
    for polygon in np.unique(owners[is_turned_over]).tolist():
        first, row = firsts[polygon], rows[polygon]
        if ears := clipper.clip(_seen_from_the_front(points[first : first + sizes[polygon]], facings[polygon])):
            triangles[row : row + len(ears)] = first + np.array(ears)
        else:
            unclipped += 1
    return triangles, unclipped


def _seen_from_the_front(points: Array, facing: Array) -> list[_Point]:
    axis = int(np.argmax(np.abs(facing)))
    across = [(axis + 1) % 3, (axis + 2) % 3]
    flat: list[_Point] = points[:, across if facing[axis] > 0 else across[::-1]].tolist()
    return flat


def _turn(a: _Point, b: _Point, c: _Point) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


class _EarClipper:
    def __init__(self) -> None:
        self._steps_left = _MOST_CLIPPING_STEPS

    def clip(self, points: list[_Point]) -> list[list[int]] | None:
        """The triangles of a counter-clockwise outline."""
        left = list(range(len(points)))
        ears = []
        place = failures = 0
        while len(left) > 3:
            self._steps_left -= len(left)
            if self._steps_left < 0 or failures > len(left):
                return None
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


def _is_ear(ear: list[_Point], outline: list[_Point]) -> bool:
    a, b, c = ear
    return _turn(a, b, c) >= 0 and not any(
        _turn(a, b, point) >= 0 and _turn(b, c, point) >= 0 and _turn(c, a, point) >= 0 and point not in ear
        for point in outline
    )
