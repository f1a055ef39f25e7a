"""A terrain's grid in characters, north at the top."""

from collections.abc import Iterator
from typing import Any

from ogretool.core.names import printable
from ogretool.model.terrain.compass import EAST, NORTH, SOUTH, STEPS, STRAIGHT, WEST, opposite

Piece = tuple[str, str]
"""Some characters, and what they show: `block`, `link`, `error` or `warning`."""

_MOST_ROWS = 24
_MOST_LAYERS = 4
_LONGEST_LABEL = 16
_GAP = 3
_LINKS = {NORTH: "|", EAST: "-", SOUTH: "|", WEST: "-"}
_LEADS_AWAY = {NORTH: "^", EAST: ">", SOUTH: "v", WEST: "<"}
LEGEND = "- | link   # wall   < > ^ v link to elsewhere on the map   X faulty link   ! faulty block"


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
