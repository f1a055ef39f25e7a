"""A table as spreadsheets save it: its separator, header and rows, and edits that leave other bytes alone."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from ogretool.core.errors import AssetError
from ogretool.core.limits import check_limit
from ogretool.core.names import nearest_name
from ogretool.formats.common.text import EditableText, decode_text
from ogretool.model.terrain.compass import DIRECTIONS

COLUMNS = ("name", *DIRECTIONS, "mesh", "lod_mesh", "x", "y", "z")

_SEPARATORS = ",;\t|"
_TITLE_LINES = 50
# What a spreadsheet would take for a formula, or this reader for a comment. `-` and `-7` are neither.
_NOT_TEXT = re.compile(r"'*(?:[=+@]|-(?!\d*\Z)|# )")
_SPELLINGS = {
    **{column.replace("_", ""): column for column in COLUMNS},
    **dict(zip(("n", "ne", "e", "se", "s", "sw", "w", "nw"), DIRECTIONS, strict=True)),
    "block": "name",
    "blockname": "name",
    "lod": "lod_mesh",
}


@dataclass(frozen=True, slots=True)
class Header:
    separator: str
    line: int
    titles: list[str]
    places: dict[str, int]
    """Where in a row each of our columns is."""

    @property
    def others(self) -> list[str]:
        """The titles of the columns that mean nothing to us."""
        return [title for title in self.titles if title and _column(title) is None]


class _SharedCells(dict[str, str]):
    """One stripped string for all cells that are alike: a name stands in a table nine times."""

    def __missing__(self, cell: str) -> str:
        stripped = self[cell] = cell.strip()
        return stripped


def as_text(name: str) -> str:
    """A name as a cell. An apostrophe before it is a spreadsheet's sign of plain text."""
    return "'" + name if _NOT_TEXT.match(name) else name


def _from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NOT_TEXT.match(cell) else cell


def _column(title: str) -> str | None:
    return _SPELLINGS.get(re.sub(r"[\W_]+", "", title.lower()))


def find_header(text: str) -> Header:
    """The first line with a name column and a direction. What stands above it is a title."""
    for number, line in enumerate(islice(io.StringIO(text), _TITLE_LINES), start=1):
        for separator in _SEPARATORS:
            for _, titles in _rows(line, separator, number - 1, strict=False):
                columns = set(map(_column, titles))
                if "name" in columns and not columns.isdisjoint(DIRECTIONS):
                    return _header(separator, number, [title.strip() for title in titles])
    raise AssetError(f"no header was found; a terrain table begins with {','.join(COLUMNS[:9])}", line=1)


def _header(separator: str, line: int, titles: list[str]) -> Header:
    places: dict[str, int] = {}
    for place, column in enumerate(map(_column, titles)):
        if column and places.setdefault(column, place) != place:
            raise AssetError(f"the header has the column '{column}' twice", line=line)
    header = Header(separator, line, titles, places)
    absent = [direction for direction in DIRECTIONS if direction not in places]
    for title in header.others:
        near = nearest_name(title, absent)
        if near and abs(len(near) - len(title)) < 3:
            raise AssetError(f"the column '{title}' is not known; did you mean '{near}'?", line=line)
    return header


class Body(NamedTuple):
    lines: list[int]
    """Of each row that is a block."""
    columns: dict[str, list[str]]
    others: list[dict[int, str]]
    """For each block, its cells that are in no column of ours, by their place. Empty if there is no such column."""
    comments: int
    """With the lines of a title."""


def read_body(text: str, header: Header) -> Body:
    body = "".join(text.split("\n", header.line)[header.line :])
    check_limit("objects", body.count("\n"), "rows")
    width = max(header.places.values()) + 1
    others = set(range(len(header.titles))) - set(header.places.values())
    check_limit("objects", body.count("\n") * width // len(COLUMNS), "rows' worth of cells")
    lines: list[int] = []
    cells: list[str] = []
    further: list[dict[int, str]] = []
    above = text.split("\n", header.line)[: header.line - 1]
    comments = sum(bool(line.strip(f"{_SEPARATORS} \r")) and not line.startswith("sep=") for line in above)
    shared = _SharedCells().__getitem__
    for line, row in _rows(body, header.separator, header.line, strict=True):
        if others:
            further.append({at: cell.strip() for at, cell in enumerate(row) if at in others and cell.strip()})
        comments += "#" in row[0] and _is_comment(row)
        if len(row) != width:
            if any(map(str.strip, row[len(header.titles) :])) and not _is_comment(row):
                message = f"this row has {len(row)} cells and the header has {len(header.titles)}"
                raise AssetError(f"{message}; quote a value that holds a '{header.separator}'", line=line)
            row = row[:width] + [""] * (width - len(row))
        lines.append(line)
        cells += map(shared, row)
    columns = {column: cells[place::width] for column, place in header.places.items()}
    title = header.titles[header.places["name"]]
    doubtful = [number for number, name in enumerate(columns["name"]) if name[:1] in ("", "#") or name == title]
    skipped = {number for number in doubtful if _is_no_block(cells[number * width : (number + 1) * width], header)}
    if skipped:
        kept = [number for number in range(len(lines)) if number not in skipped]
        lines = [lines[number] for number in kept]
        further = further and [further[number] for number in kept]
        columns = {column: [values[number] for number in kept] for column, values in columns.items()}
    if "'" in body:
        columns = {column: list(map(_from_text, values)) for column, values in columns.items()}
    return Body(lines, columns, further, comments)


def _is_comment(row: list[str]) -> bool:
    return row[0].lstrip().startswith("# ")


def _is_no_block(row: list[str], header: Header) -> bool:
    """A blank row, a comment, or the header once more."""
    cells = [row[place] for place in header.places.values()]
    return not any(cells) or _is_comment(row) or list(map(_column, cells)) == list(header.places)


def _rows(text: str, separator: str, lines_before: int, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line that it starts on."""
    # After the last line comes one more, which only a quote that is never closed takes in.
    reader = csv.reader(io.StringIO(text + "\n\0"), delimiter=separator, skipinitialspace=True)
    line = lines_before + 1
    try:
        for row in reader:
            if row and row[-1].endswith("\n\0") and strict:
                raise AssetError("a quote is opened and never closed", line=line)
            if row and row != ["\0"]:
                yield line, row
            line = lines_before + reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise AssetError(f"the row cannot be read, as if a quote were never closed: {error}", line=line) from None


def edit_cells(data: bytes, edits: Iterable[tuple[int, str, str | None]]) -> bytes:
    """Each edit is the line that a row starts on, a column and its new value; None takes the row out.

    An edit is passed over if the table has no such column.
    """
    header = find_header(decode_text(data))
    text = EditableText(data)
    separator = re.escape(header.separator)
    cell = re.compile(rf'( *)("(?:[^"]|"")*+")?([^{separator}\r\n]*+)({separator})?')
    rows: dict[int, dict[int, str | None]] = {}
    for line, column, value in edits:
        if column in header.places:
            rows.setdefault(line, {})[header.places[column]] = value
    for line, values in rows.items():
        start = text.start_of(line)
        cells = [cell.match(text.text, start)]
        while cells[-1] and cells[-1][4]:
            cells.append(cell.match(text.text, cells[-1].end()))
        found = [each for each in cells if each]
        end = found[-1].end()
        if None in values.values():
            text.replace(start, text.start_of_next_line(end), "")
        else:
            text.replace(start, end, _row(found, values, header.separator))
    return text.encode()


def _row(found: list[re.Match[str]], values: dict[int, str | None], separator: str) -> str:
    cells = [(each[1], each[2] or "", each[3]) for each in found]
    cells += [("", "", "")] * (max(values) + 1 - len(cells))
    written = ["".join(parts) for parts in cells]
    for place, value in values.items():
        padding, quoted, rest = cells[place]
        new = as_text(value or "")
        if quoted or any(mark in new for mark in (separator, '"', "\n")):
            new = '"' + new.replace('"', '""') + '"'
        written[place] = padding + new + rest[len(rest.rstrip()) :]
    return separator.join(written)
