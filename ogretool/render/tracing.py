"""Finds what each pixel shows, has a painter colour it from back to front, and smooths the edges."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ogretool.core.findings import Report
from ogretool.core.parallel import on_threads
from ogretool.geometry.arrays import Array
from ogretool.geometry.groups import rows_by_label
from ogretool.geometry.rays import RayTracer
from ogretool.render.fragments import Fragments
from ogretool.render.geometry import Triangles
from ogretool.render.view import View

_BATCH = 1 << 16
_MOST_THREADS = 8
_MOST_LAYERS = 24
_SAME_DEPTH = 2e-4
_VISIBLE_STEP = 10
_SUBPIXELS = np.array([[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]], np.float32)
_ALWAYS_AN_EDGE = -1


@dataclass(frozen=True, slots=True)
class Coat:
    """What tracing has to know of one of a painter's materials."""

    front: bool = True
    back: bool = False
    covers: bool = True
    """Whether it hides all that lies behind it."""
    ragged: bool = False
    """Whether it has edges inside its triangles."""


class Painter(Protocol):
    """Colours are shaped (3, rays), from 0 to 1."""

    coats: list[Coat]
    coat_of_part: Array

    def background(self, rays: Array) -> Array: ...

    def paint(self, coat: int, fragments: Fragments, behind: Array) -> Array: ...


class _Layer(NamedTuple):
    """The next surface on some of a batch's rays."""

    rays: Array
    triangles: Array
    weights: Array
    depths: Array


class Surfaces:
    """Some of the triangles, ready for rays."""

    def __init__(self, triangles: Triangles, chosen: Array) -> None:
        self.numbers = np.flatnonzero(chosen)
        self._tracer = RayTracer(triangles.positions.T[triangles.corners[self.numbers]])

    def meet(self, origins: Array, directions: Array, reach: Array | float = np.inf) -> _Layer:
        hits = self._tracer.nearest(origins.T, directions.T, reach)
        rays = np.flatnonzero(hits.triangle >= 0)
        triangles = self.numbers[hits.triangle[rays]]
        return _Layer(rays, triangles, hits.weights.take(rays, axis=0), hits.distance[rays])


def in_batches(
    work: Callable[[int, int], None], count: int, size: int = _BATCH, on_done: Callable[[float], None] | None = None
) -> None:
    """Call `work(start, end)` over a range, on all cores: numpy and the tracer let other threads run."""
    starts = range(0, count, size)
    batches = on_threads(lambda start: work(start, min(start + size, count)), starts, _MOST_THREADS)
    for done, _ in enumerate(batches, start=1):
        if on_done:
            on_done(done / len(starts))


def draw(triangles: Triangles, view: View, painter: Painter, report: Report) -> Array:
    """RGB bytes shaped (height, width, 3): one ray a pixel, and four more where an edge shows."""
    report.progress("Drawing", 0.3)
    camera = _Camera(triangles, view, painter)
    width, height = view.size
    pixels, marks = np.empty((3, width * height), np.uint8), np.empty(width * height, np.int32)

    def draw_centres(start: int, end: int) -> None:
        y, x = np.divmod(np.arange(start, end, dtype=np.int32), width)
        colours, marks[start:end] = camera.sample(x + np.float32(0.5), y + np.float32(0.5))
        pixels[:, start:end] = colours * 255 + 0.5

    def draw_edges(start: int, end: int) -> None:
        y, x = (place[:, None] for place in np.divmod(edges[start:end], width))
        colours, _ = camera.sample((x + _SUBPIXELS[:, 0]).ravel(), (y + _SUBPIXELS[:, 1]).ravel())
        pixels[:, edges[start:end]] = sum(colours[:, each :: len(_SUBPIXELS)] for each in range(4)) * (255 / 4) + 0.5

    in_batches(draw_centres, width * height, _BATCH, lambda done: report.progress("Drawing", 0.3 + 0.4 * done))
    edges = np.flatnonzero(_edge_pixels(pixels.reshape(3, height, width), marks.reshape(height, width)))
    size = _BATCH // len(_SUBPIXELS)
    in_batches(draw_edges, len(edges), size, lambda done: report.progress("Smoothing edges", 0.7 + 0.3 * done))
    return pixels.T.reshape(height, width, 3)


def _edge_pixels(pixels: Array, marks: Array) -> Array:
    """Those that differ from a neighbour both in the triangles that they show and in colour."""
    edges = np.zeros(marks.shape, bool)
    for one, other in ((np.s_[..., 1:], np.s_[..., :-1]), (np.s_[..., 1:, :], np.s_[..., :-1, :])):
        steps = np.maximum(pixels[one], pixels[other]) - np.minimum(pixels[one], pixels[other])
        differ = ((marks[one] != marks[other]) | (marks[one] == _ALWAYS_AN_EDGE)) & (steps.max(axis=0) > _VISIBLE_STEP)
        edges[one] |= differ
        edges[other] |= differ
    return edges


class _Camera:
    def __init__(self, triangles: Triangles, view: View, painter: Painter) -> None:
        self._triangles, self._view, self._painter = triangles, view, painter
        self._coats = painter.coat_of_part[triangles.parts].astype(np.min_scalar_type(len(painter.coats)))
        flags = [(coat.front, coat.back, coat.covers, coat.ragged) for coat in painter.coats]
        front, back, covers, self._ragged = np.array(flags, bool).reshape(-1, 4)[self._coats].T
        # There is one eye, so backs can be culled before any ray is cast.
        drawn = np.where(triangles.show_fronts(view), front, back) & (triangles.areas > 0)
        self._solid, self._clear = Surfaces(triangles, drawn & covers), Surfaces(triangles, drawn & ~covers)

    def sample(self, x: Array, y: Array) -> tuple[Array, Array]:
        """The colour at each place, and a mark that is the same wherever the same triangles show."""
        origins, directions = self._view.rays(x, y)
        solid = self._solid.meet(origins, directions)
        reach = np.full(len(x), np.inf, np.float32)
        reach[solid.rays] = solid.depths * (1 + _SAME_DEPTH)  # a decal lies in its wall's plane, and is drawn on it
        colours, marks = np.zeros((3, len(x)), np.float32), np.zeros(len(x), np.int32)
        if len(solid.rays) < len(x):
            open_sky = np.flatnonzero(np.isinf(reach))
            colours[:, open_sky] = self._painter.background(directions.take(open_sky, axis=1))
        ragged = np.zeros(len(x), bool)
        for layer in (solid, *reversed(list(self._clear_layers(origins, directions, reach)))):
            self._paint(layer, directions, colours)
            marks[layer.rays] = (marks[layer.rays] * 31 + layer.triangles + 1) & 0x7FFFFFFF
            ragged[layer.rays] |= self._ragged[layer.triangles]
        return np.nan_to_num(colours.clip(0, 1), copy=False), np.where(ragged, _ALWAYS_AN_EDGE, marks)

    def _clear_layers(self, origins: Array, directions: Array, reach: Array) -> Iterator[_Layer]:
        """The see-through surfaces within reach, from front to back."""
        rays, depths = np.arange(len(reach)), np.zeros_like(reach)
        for _ in range(_MOST_LAYERS if len(self._clear.numbers) else 0):
            found = self._clear.meet(origins + directions * depths, directions, reach - depths)
            if not len(found.rays):
                return
            origins, directions = origins.take(found.rays, axis=1), directions.take(found.rays, axis=1)
            rays, reach, depths = rays[found.rays], reach[found.rays], depths[found.rays] + found.depths
            yield found._replace(rays=rays, depths=depths)
            depths = depths * np.float32(1 + _SAME_DEPTH / 4)

    def _paint(self, layer: _Layer, directions: Array, colours: Array) -> None:
        coats = self._coats[layer.triangles]
        for own in rows_by_label(coats):
            rays, weights = layer.rays[own], np.ascontiguousarray(layer.weights.take(own, axis=0).T)
            fragments = Fragments(
                self._triangles,
                self._view,
                layer.triangles[own],
                weights,
                layer.depths[own],
                directions.take(rays, axis=1),
            )
            painted = self._painter.paint(int(coats[own[0]]), fragments, colours.take(rays, axis=1))
            for channel, values in zip(colours, painted, strict=True):
                channel[rays] = values
