"""Changes single cells of a table, and leaves every other byte as it was."""

import re
from collections.abc import Iterable

from ogretool.formats.common.text import decode_text
from ogretool.formats.common.text_edits import EditableText
from ogretool.formats.terrain_table.sheet import find_header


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
        new = value or ""
        if quoted or any(mark in new for mark in (separator, '"', "\n")):
            new = '"' + new.replace('"', '""') + '"'
        written[place] = padding + new + rest[len(rest.rstrip()) :]
    return separator.join(written)
