"""A terrain's map with its links and faults, as SVG or PNG. North is at the top, and layers lie side by side."""

import io
import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import numpy as np

from ogretool.core.findings import counted
from ogretool.core.limits import check_limit
from ogretool.core.names import printable
from ogretool.inspection.terrain import Chart
from ogretool.model.terrain.compass import STEPS, STRAIGHT
from ogretool.model.terrain.links import WALL

_PAPER, _INK, _LINK, _FAINT, _FAR_LINK = "#ffffff", "#20262b", "#5d6b75", "#c3ccd2", "#2f6fc0"
_GROUND = ("#d5e6cc", "#ddd3c4")
_FILLS = {"error": "#f6b9b4", "warning": "#fbe09b"}
_LINES = {"error": "#d1242f", "warning": "#c98200"}

_PITCH, _LARGEST_SIDE, _LEAST_WIDTH, _MARGIN = 84, 4000, 640, 16
_PITCH_FOR_LINKS, _PITCH_FOR_NAMES = 12, 36
_HALF_BLOCK = 0.36
_TEXT, _LINE_HEIGHT, _CHARACTER_WIDTH = 13, 19, 0.58
_FAULTS_LISTED = 12


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    colour: str


class Line(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float
    colour: str
    width: float


class Label(NamedTuple):
    x: float
    y: float
    text: str
    colour: str = _INK
    size: float = _TEXT
    is_centred: bool = False


Shape = Box | Line | Label


@dataclass(frozen=True, slots=True)
class Drawing:
    width: int
    height: int
    shapes: list[Shape]


def draw_chart(chart: Chart, size: tuple[int, int] | None = None) -> Drawing:
    """With no `size`, the picture is as large as the graph needs, within reason."""
    layer_count = int(chart.layers.max()) + 1
    abreast = layer_count if layer_count <= 3 else math.ceil(math.sqrt(layer_count))
    xs = chart.columns + chart.layers % abreast * (int(chart.columns.max()) + 2) + 0.5
    ys = chart.rows + chart.layers // abreast * (int(chart.rows.max()) + 2) + 0.5
    columns, rows = xs.max() + 0.5, ys.max() + 0.5
    captions = _captions(chart, layer_count)
    foot = len(captions) * _LINE_HEIGHT + _MARGIN
    if size is None:
        pitch = min(_PITCH, _LARGEST_SIDE / max(columns, rows))
        size = max(math.ceil(columns * pitch) + 2 * _MARGIN, _LEAST_WIDTH), math.ceil(rows * pitch) + 2 * _MARGIN + foot
    else:
        pitch = max(min((size[0] - 2 * _MARGIN) / columns, (size[1] - 2 * _MARGIN - foot) / rows), 0.1)
    check_limit("image_pixels", size[0] * size[1], "pixels")
    painter = _Painter(chart, np.c_[xs * pitch + (size[0] - columns * pitch) / 2, ys * pitch + _MARGIN].tolist(), pitch)
    shapes = [*painter.blocks(), *painter.links(), *painter.faulty_links(), *painter.names()]
    room = int((size[0] - 2 * _MARGIN) / (_TEXT * _CHARACTER_WIDTH * 0.9))
    for number, (text, colour) in enumerate(captions):
        shapes.append(Label(_MARGIN, size[1] - foot + (number + 0.5) * _LINE_HEIGHT, printable(text)[:room], colour))
    return Drawing(*size, shapes)


def _captions(chart: Chart, layer_count: int) -> list[tuple[str, str]]:
    layers = f" in {layer_count:,} layers, side by side" if layer_count > 1 else ""
    captions = [
        (f"{counted(len(chart.terrain), 'block')}{layers}; {counted(len(chart.marks), 'fault')}. North is up.", _INK),
        ("Grey: link.  Black: wall.  Blue: link to another layer, or around the world.", _LINK),
    ]
    captions += [(mark.label, _LINES[mark.severity]) for mark in chart.marks[:_FAULTS_LISTED]]
    if len(chart.marks) > _FAULTS_LISTED:
        captions.append((f"and {len(chart.marks) - _FAULTS_LISTED:,} more; validate lists them", _INK))
    return captions


class _Painter:
    def __init__(self, chart: Chart, centres: list[list[float]], pitch: float) -> None:
        self._chart = chart
        self._centres = centres
        self._pitch = pitch
        self._marks = sorted(chart.marks, key=lambda mark: mark.severity == "error")

    def blocks(self) -> Iterator[Shape]:
        is_small = self._pitch < _PITCH_FOR_LINKS
        half = self._pitch * (0.5 if is_small else _HALF_BLOCK)
        for (x, y), layer in zip(self._centres, self._chart.layers.tolist(), strict=True):
            yield Box(x - half, y - half, x + half, y + half, _GROUND[layer > 0])
        half = max(half, 3)
        for mark in self._marks:
            for x, y in (self._centres[block] for block in mark.blocks):
                yield Box(x - half, y - half, x + half, y + half, (_LINES if is_small else _FILLS)[mark.severity])

    def links(self) -> Iterator[Shape]:
        """Each block draws its own half of a link, so one that is not returned stops half way."""
        if self._pitch < _PITCH_FOR_LINKS:
            return
        for block, row in enumerate(self._chart.terrain.links.tolist()):
            x, y = self._centres[block]
            for direction, other in enumerate(row):
                east, north = (step * self._pitch for step in STEPS[direction])
                if other >= 0:
                    is_beside = math.dist(self._centres[other], (x + east, y - north)) < 1
                    colour = (_LINK if direction in STRAIGHT else _FAINT) if is_beside else _FAR_LINK
                    yield self._stub(block, direction, colour, 0.04 if direction in STRAIGHT else 0.02)
                elif other == WALL and direction in STRAIGHT:
                    mid_x, mid_y = x + east * _HALF_BLOCK, y - north * _HALF_BLOCK
                    dx, dy = north * _HALF_BLOCK, east * _HALF_BLOCK
                    yield Line(mid_x - dx, mid_y - dy, mid_x + dx, mid_y + dy, _INK, self._pitch * 0.04)

    def faulty_links(self) -> Iterator[Shape]:
        for mark in self._marks:
            for direction in mark.directions:
                yield self._stub(mark.blocks[0], direction, _LINES[mark.severity], 0.14)

    def names(self) -> Iterator[Shape]:
        if self._pitch < _PITCH_FOR_NAMES:
            return
        room = self._pitch * _HALF_BLOCK * 1.9 / _CHARACTER_WIDTH
        most = int(room / 8)
        for (x, y), name in zip(self._centres, map(printable, self._chart.terrain.names), strict=True):
            lines = [name] if len(name) <= most else [name[: min(len(name) // 2, most)], name[len(name) // 2 :][-most:]]
            size = min(self._pitch / 6, room / max(*map(len, lines), 1))
            for number, line in enumerate(lines):
                yield Label(x, y + (number - (len(lines) - 1) / 2) * size * 1.2, line, _INK, size, is_centred=True)

    def _stub(self, block: int, direction: int, colour: str, thickness: float) -> Line:
        x, y = self._centres[block]
        east, north = (step * self._pitch for step in STEPS[direction])
        ends = x + east * _HALF_BLOCK, y - north * _HALF_BLOCK, x + east / 2, y - north / 2
        return Line(*ends, colour, self._pitch * thickness)


def to_svg(drawing: Drawing) -> bytes:
    width, height = drawing.width, drawing.height
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        ' font-family="sans-serif">',
        *map(_svg_element, [Box(0, 0, width, height, _PAPER), *drawing.shapes]),
        "</svg>\n",
    ]
    return "\n".join(lines).encode()


def _svg_element(shape: Shape) -> str:
    if isinstance(shape, Box):
        size = f'width="{shape.right - shape.left:.1f}" height="{shape.bottom - shape.top:.1f}"'
        return f'<rect x="{shape.left:.1f}" y="{shape.top:.1f}" {size} fill="{shape.colour}"/>'
    if isinstance(shape, Line):
        ends = f"M{shape.x1:.1f} {shape.y1:.1f}L{shape.x2:.1f} {shape.y2:.1f}"
        return f'<path d="{ends}" stroke="{shape.colour}" stroke-width="{shape.width:.1f}"/>'
    place = f'x="{shape.x:.1f}" y="{shape.y + shape.size / 3:.1f}"' + ' text-anchor="middle"' * shape.is_centred
    return f'<text {place} font-size="{shape.size:.1f}" fill="{shape.colour}">{escape(shape.text)}</text>'


def to_png(drawing: Drawing) -> bytes:
    from PIL import Image, ImageDraw, ImageFont

    image = Image.new("RGB", (drawing.width, drawing.height), _PAPER)
    pen = ImageDraw.Draw(image)
    sizes = {round(shape.size) for shape in drawing.shapes if isinstance(shape, Label)}
    fonts = {size: ImageFont.load_default(max(size, 1)) for size in sizes}
    for shape in drawing.shapes:
        if isinstance(shape, Box):
            pen.rectangle(shape[:4], shape.colour)
        elif isinstance(shape, Line):
            pen.line(shape[:4], shape.colour, max(round(shape.width), 1))
        else:
            anchor = "mm" if shape.is_centred else "lm"
            pen.text((shape.x, shape.y), shape.text, shape.colour, fonts[round(shape.size)], anchor)
    output = io.BytesIO()
    image.save(output, "PNG", compress_level=3)
    return output.getvalue()
