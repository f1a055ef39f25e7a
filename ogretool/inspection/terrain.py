"""A terrain graph as plain data: its counts, where each block lies on a map, and that map in characters."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ogretool.core.names import printable
from ogretool.formats.common.numbers import short_float
from ogretool.geometry.arrays import Array
from ogretool.model.terrain.compass import DIAGONAL, EAST, NORTH, SOUTH, STEPS, STRAIGHT, WEST, opposite
from ogretool.model.terrain.graph import Terrain
from ogretool.model.terrain.links import UNKNOWN, WALL, has_diagonals, lay_out, side_by_side
from ogretool.model.terrain.page import Page

_FARTHEST_GAP = 3

Piece = tuple[str, str]
"""Some characters, and what they show: `block`, `link`, `error` or `warning`."""

_MOST_ROWS = 24
_MOST_LAYERS = 4
_LONGEST_LABEL = 16
_GAP = 3
_LINKS = {NORTH: "|", EAST: "-", SOUTH: "|", WEST: "-"}
_LEADS_AWAY = {NORTH: "^", EAST: ">", SOUTH: "v", WEST: "<"}
LEGEND = "- | link   # wall   < > ^ v link to elsewhere on the map   X faulty link   ! faulty block"


@dataclass(frozen=True, slots=True)
class Mark:
    """A fault as a map shows it: on some blocks, and on some sides of the first."""

    blocks: tuple[int, ...]
    directions: tuple[int, ...]
    severity: str
    label: str


@dataclass(frozen=True, slots=True, eq=False)
class Chart:
    """Columns run east and rows south, from 0. A block that would lie under another is on the next layer."""

    terrain: Terrain
    columns: Array
    rows: Array
    layers: Array
    marks: list[Mark]


def chart_of(terrain: Terrain, meant: Array, placed_squares: Array | None, marks: Iterable[Mark]) -> Chart:
    """`meant` are the links without their faults, and `placed_squares` where the positions put every block."""
    if terrain.slots:
        groups = np.unique([slot.group for slot in terrain.slots], return_inverse=True)[1]
        slots = np.array([(slot.x, slot.y) for slot in terrain.slots])
        squares = side_by_side(np.stack([_close_gaps(axis) for axis in slots.T], axis=1), groups)
    else:
        squares = lay_out(meant).spread() if placed_squares is None else placed_squares
    columns, rows = _close_gaps(squares[:, 0]), _close_gaps(-squares[:, 1])
    heights = np.nan_to_num(terrain.positions[:, 1])
    order = np.lexsort((-heights, rows, columns))
    is_top = np.diff(columns[order], prepend=-1).astype(bool) | np.diff(rows[order], prepend=-1).astype(bool)
    places = np.arange(len(order))
    layers = np.empty_like(places)
    layers[order] = places - np.maximum.accumulate(np.where(is_top, places, 0))
    return Chart(terrain, columns, rows, layers, list(marks))


def _close_gaps(values: Array) -> Array:
    """Counted from 0, with long empty stretches cut short, so that one far block does not shrink the rest."""
    distinct, numbers = np.unique(values, return_inverse=True)
    closed: Array = np.concatenate([[0], np.cumsum(np.minimum(np.diff(distinct), _FARTHEST_GAP))])[numbers]
    return closed


def summarise_terrain(chart: Chart) -> dict[str, Any]:
    terrain, links = chart.terrain, chart.terrain.links
    places = zip(chart.columns.tolist(), chart.rows.tolist(), chart.layers.tolist(), strict=True)
    return {
        "counts": {
            "blocks": len(terrain),
            "links": int(((links >= 0) | (links == UNKNOWN)).sum()),
            "walls": int((links == WALL).sum()),
            "meshes": len(set(terrain.meshes) - {""}),
            "lod_meshes": len(set(terrain.lod_meshes) - {""}),
            "layers": int(chart.layers.max()) + 1,
        },
        "diagonals": "linked" if has_diagonals(links) or (links[:, DIAGONAL] == UNKNOWN).any() else "implied",
        "groups": dict(Counter(slot.group for slot in terrain.slots)),
        "blocks": [
            {"name": name, "column": column, "row": row, "layer": layer, "links": row_of_links}
            for name, (column, row, layer), row_of_links in zip(
                terrain.names, places, terrain.link_names(), strict=True
            )
        ],
    }


def summarise_page(page: Page) -> dict[str, Any]:
    heights = page.heights
    corners = {"sw": heights[0, 0], "se": heights[0, -1], "nw": heights[-1, 0], "ne": heights[-1, -1]}
    return {
        "counts": {"samples": heights.size, "triangles": 2 * (len(heights) - 1) ** 2},
        "size": len(heights),
        "world_size": short_float(page.world_size),
        "position": [short_float(value) for value in page.position],
        "alignment": page.alignment,
        "batch_sizes": [page.min_batch, page.max_batch],
        "min_height": short_float(heights.min()),
        "max_height": short_float(heights.max()),
        **{f"height_{corner}": short_float(height) for corner, height in corners.items()},
    }


def grid_lines(blocks: list[dict[str, Any]], faults: list[dict[str, Any]], width: int) -> Iterator[list[Piece]]:
    """Takes the data of the terrain's summary. A large world is cut down to the part around its first fault."""
    widths = [0] * (max(block["column"] for block in blocks) + 1)
    for block in blocks:
        widths[block["column"]] = max(widths[block["column"]], len(_label(block["name"])) + 1)
    columns, rows = len(widths), max(block["row"] for block in blocks) + 1
    fits = sum(widths) + _GAP * (columns + 1) <= width
    most_columns = columns if fits else max((width - _GAP) // (max(widths) + _GAP), 3)
    focus = blocks[faults[0]["blocks"][0] if faults else 0]
    left = max(min(focus["column"] - most_columns // 2, columns - most_columns), 0)
    top = max(min(focus["row"] - _MOST_ROWS // 2, rows - _MOST_ROWS), 0)
    layers: dict[int, dict[tuple[int, int], int]] = {}
    for number, block in enumerate(blocks):
        x, y = block["column"] - left, block["row"] - top
        if 0 <= x < most_columns and 0 <= y < _MOST_ROWS:
            layers.setdefault(block["layer"], {})[x, y] = number
    if columns > most_columns or rows > _MOST_ROWS:
        around = f"the part around '{printable(focus['name'])}'"
        yield [(f"{columns:,} x {rows:,} blocks, of which this is {around}; render draws it all", "link")]
    marks = _marks(faults)
    for layer in sorted(layers)[:_MOST_LAYERS]:
        if layer:
            yield [(f"layer {layer + 1}: under or over the blocks above", "link")]
        yield from _lines(_canvas(blocks, layers[layer], marks), widths[left:])
    if len(layers) > _MOST_LAYERS:
        yield [(f"and {len(layers) - _MOST_LAYERS:,} more layers", "link")]


def _label(name: str) -> str:
    """Long names differ at their ends."""
    name = printable(name)
    return name if len(name) <= _LONGEST_LABEL else "~" + name[1 - _LONGEST_LABEL :]


def _marks(faults: list[dict[str, Any]]) -> dict[tuple[int, int | None], str]:
    """The worst severity on each block and side."""
    marks: dict[tuple[int, int | None], str] = {}
    for fault in sorted(faults, key=lambda each: each["severity"] == "error"):
        marks |= {(block, None): fault["severity"] for block in fault["blocks"]}
        marks |= {(fault["blocks"][0], side): fault["severity"] for side in fault["sides"]}
    return marks


def _canvas(
    blocks: list[dict[str, Any]], squares: dict[tuple[int, int], int], marks: dict[tuple[int, int | None], str]
) -> dict[tuple[int, int], Piece]:
    """Blocks lie at odd places, and their links between them."""
    canvas: dict[tuple[int, int], Piece] = {}
    for (x, y), number in squares.items():
        block, severity = blocks[number], marks.get((number, None))
        name = _label(block["name"])
        canvas[2 * x + 1, 2 * y + 1] = (name + "!", severity) if severity else (name, "block")
        for direction, (east, north) in enumerate(STEPS):
            place, link = (2 * x + 1 + east, 2 * y + 1 - north), block["links"][direction]
            beside = blocks[squares[x + east, y - north]] if (x + east, y - north) in squares else None
            if (number, direction) in marks:
                canvas[place] = ("X", marks[number, direction])
            elif direction in STRAIGHT and link and (place not in canvas or canvas[place][0] == "#"):
                is_plain = beside and beside["name"] == link and beside["links"][opposite(direction)] == block["name"]
                canvas[place] = ("#" if link == "-" else (_LINKS if is_plain else _LEADS_AWAY)[direction], "link")
    return canvas


def _lines(canvas: dict[tuple[int, int], Piece], widths: list[int]) -> Iterator[list[Piece]]:
    columns, rows = zip(*canvas, strict=True)
    for y in range(min(rows), max(rows) + 1):
        pieces = (canvas.get((x, y), ("", "link")) for x in range(max(columns) + 1))
        yield [(text.center(widths[x // 2] if x % 2 else _GAP), kind) for x, (text, kind) in enumerate(pieces)]
