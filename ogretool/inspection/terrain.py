"""A terrain graph as plain data: its counts, and where each block lies on a map."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ogretool.formats.common.numbers import short_float
from ogretool.geometry.arrays import Array
from ogretool.model.terrain.compass import DIAGONAL
from ogretool.model.terrain.graph import Terrain
from ogretool.model.terrain.layout import lay_out, side_by_side
from ogretool.model.terrain.links import UNKNOWN, WALL, has_diagonals
from ogretool.model.terrain.page import Page

_FARTHEST_GAP = 3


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
