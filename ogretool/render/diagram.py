"""The painter of wireframes and collision shapes: plain colours, lit from the viewer, with lines on the edges."""

from dataclasses import dataclass

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import Colour
from ogretool.render.fragments import Fragments
from ogretool.render.geometry import Triangles
from ogretool.render.tracing import Coat
from ogretool.shading.columns import column, dot, unit

_TOWARDS_LIGHT = unit(column((-0.35, 0.6, 0.7)))
_LINE_WIDTH = 1.0
_FLAT = 0.9999


@dataclass(frozen=True, slots=True)
class Ink:
    """The alpha of `fill` says how much it hides."""

    fill: Colour
    line: Colour
    two_sided: bool = False


class DiagramPainter:
    def __init__(self, inks: list[Ink], lined: Array, background: Colour) -> None:
        """Each part has an ink. `lined` says of each triangle whether the edge facing each corner has a line."""
        numbers = {ink: number for number, ink in enumerate(dict.fromkeys(inks))}
        self._inks = list(numbers)
        self._lined = lined
        self._background = column(background[:3])
        self.coats = [Coat(back=ink.two_sided, covers=ink.fill[3] == 1) for ink in self._inks]
        self.coat_of_part = np.array([numbers[ink] for ink in inks], np.intp)

    def background(self, rays: Array) -> Array:
        return np.broadcast_to(self._background, rays.shape)

    def paint(self, coat: int, fragments: Fragments, behind: Array) -> Array:
        fill, line = column(self._inks[coat].fill), column(self._inks[coat].line)
        seen_side = -np.sign(dot(fragments.facings, fragments.rays))
        brightness = 0.65 + 0.35 * dot(fragments.facings, _TOWARDS_LIGHT) * seen_side
        colours = behind + (fill[:3] * brightness - behind) * fill[3]
        distances = np.where(self._lined[fragments.hit].T, _pixels_to_edges(fragments), np.inf).min(axis=0)
        result: Array = colours + (line[:3] - colours) * (_LINE_WIDTH / 2 + 0.5 - distances).clip(0, 1) * line[3]
        return result


def _pixels_to_edges(fragments: Fragments) -> Array:
    """How far each fragment is, on the picture, from the edge that faces each corner of its triangle."""
    corners = fragments.triangles.positions[:, fragments.corners].astype(np.float64)
    point = fragments.positions.astype(np.float64)
    if fragments.view.parallel:
        corners[2], point[2] = -1, -1
    # The plane through the eye and an edge cuts the picture along that edge's line.
    planes = np.cross(corners[:, [1, 2, 0]], corners[:, [2, 0, 1]], axis=0)
    result: Array = np.abs(dot(planes, point / point[2])) / np.hypot(planes[0], planes[1]) / fragments.view.pixel
    return result


def all_edges(triangles: Triangles) -> Array:
    return np.ones(triangles.corners.shape, bool)


def creases(triangles: Triangles) -> Array:
    """Every edge but those between two triangles in one plane."""
    starts, ends = triangles.corners[:, [1, 2, 0]].ravel(), triangles.corners[:, [2, 0, 1]].ravel()
    keys = np.minimum(starts, ends) * triangles.positions.shape[1] + np.maximum(starts, ends)
    order = np.argsort(keys, kind="stable")
    one, other = order[:-1], order[1:]
    is_flat = dot(triangles.facings[:, one // 3], triangles.facings[:, other // 3]) > _FLAT
    inner = (keys[one] == keys[other]) & is_flat
    lined = np.ones(len(keys), bool)
    lined[one[inner]] = lined[other[inner]] = False
    return lined.reshape(-1, 3)
