"""`NAME.terrain.csv`: a row for each block, with the names of its neighbours."""

import csv
import io
from functools import cache

import numpy as np

from ogretool.core.collector import collector_paused
from ogretool.core.errors import AssetError
from ogretool.core.findings import Report, counted, examples
from ogretool.core.names import encode_name
from ogretool.formats.common.numbers import short_floats
from ogretool.formats.common.text import decode_text
from ogretool.formats.context import ReadContext, WriteContext
from ogretool.formats.terrain_table.numbers import Notation
from ogretool.formats.terrain_table.sheet import COLUMNS, Body, Header, as_text, find_header, read_body
from ogretool.geometry.arrays import Array
from ogretool.model.terrain.compass import DIRECTIONS
from ogretool.model.terrain.graph import WALL_NAME, Terrain


def read(data: bytes, context: ReadContext) -> Terrain:
    text = decode_text(data)
    header = find_header(text)
    with collector_paused():
        body = read_body(text, header)
    lines, columns, names = body.lines, body.columns, body.columns["name"]
    if not names:
        raise AssetError("the table has no blocks below its header", line=header.line)
    for bad, cause in (("", "has no name"), (WALL_NAME, "is named '-', which marks a wall")):
        if bad in names:
            raise AssetError(f"the block in this row {cause}", line=lines[names.index(bad)])
    terrain = Terrain.from_names(
        names,
        [columns.get(direction, ()) for direction in DIRECTIONS],
        meshes=columns.get("mesh", ()),
        lod_meshes=columns.get("lod_mesh", ()),
        positions=_positions(columns, lines, header.separator, context.report),
    )
    terrain.lines = np.broadcast_to(np.array(lines)[:, None], (len(lines), 9))
    terrain.unread_columns, terrain.remarks = header.others, list(map(repr, body.others))
    _record_unread(header, body, context.report)
    return terrain


def _record_unread(header: Header, body: Body, report: Report) -> None:
    columns: dict[int, list[tuple[str, str]]] = {}
    for name, cells in zip(body.columns["name"], body.others, strict=False):
        for place, cell in cells.items():
            columns.setdefault(place, []).append((name, cell))
    for place, named_cells in sorted(columns.items()):
        title = f"'{header.titles[place].lower()}'" if header.titles[place] else f"number {place + 1}"
        report.pass_over("column", title, sorted(named_cells), line=header.line)
    if body.comments:
        message = f"titles and comments are not carried over, and the table has {body.comments:,}"
        report.add("note", "convert/comments", message)


def _positions(columns: dict[str, list[str]], lines: list[int], separator: str, report: Report) -> Array:
    """A row with some of x, y and z has zero for the others."""
    positions = np.full((len(lines), 3), np.nan)
    notation = Notation({cell for column in "xyz" for cell in columns.get(column, ())}, separator)
    for axis, column in enumerate("xyz"):
        cells = columns.get(column, ())
        values = {"": np.nan}
        for cell in dict.fromkeys(filter(None, cells)):
            try:
                values[cell] = notation.read(cell)
            except ValueError as error:
                raise AssetError(f"{column} is '{cell}', which {error}", line=lines[cells.index(cell)]) from None
        if doubtful := next(filter(notation.is_in_doubt, values), None):
            message = f"{column} is '{doubtful}', read as {values[doubtful]:g}; its mark may instead separate thousands"
            report.add("warning", "terrain/doubtful-number", message, line=lines[cells.index(doubtful)])
        if cells:
            positions[:, axis] = [values[cell] for cell in cells]
    given = ~np.isnan(positions).all(axis=1)
    positions[given] = np.nan_to_num(positions[given])
    return positions


def write(terrain: Terrain, context: WriteContext) -> bytes:
    _report_losses(terrain, context)
    columns = dict(zip(COLUMNS, [terrain.names, *zip(*terrain.link_names(), strict=True)], strict=False))
    if any(terrain.meshes):
        columns["mesh"] = terrain.meshes
    if any(terrain.lod_meshes):
        columns["lod_mesh"] = terrain.lod_meshes
    spelt = cache(as_text)  # a name stands in a table nine times
    columns = {column: list(map(spelt, cells)) for column, cells in columns.items()}
    if terrain.is_placed.any():
        for axis, values in zip("xyz", short_floats(terrain.positions + 0).T.tolist(), strict=True):
            columns[axis] = [f"{value:.9g}" if np.isfinite(value) else "" for value in values]
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(zip(*columns.values(), strict=True))
    return encode_name(output.getvalue())


def _report_losses(terrain: Terrain, context: WriteContext) -> None:
    report = context.report
    if terrain.slots:
        report.loss(f"a table holds no heights: those of {counted(len(terrain), 'page')} are left out")
    if terrain.turned:
        report.loss(f"a table holds no rotation or scale: that of {counted(len(terrain.turned), 'block')} is left out")
    if padded := [repr(name) for name in terrain.names if name != name.strip()]:
        report.loss(f"a table keeps no spaces around a name: {examples(padded)}")
