"""Arrays as lines of text, in bulk."""

from collections.abc import Iterator, Sequence

import numpy as np

from ogretool.formats.numbers import short_floats
from ogretool.model.arrays import Array

_ROWS_AT_ONCE = 1 << 12


def format_rows(template: str, tables: Sequence[Array]) -> Iterator[bytes]:
    """The template once for each row, with the columns of all the tables in the place of its `{}`s.

    Floats are the shortest text that reads back as the same float32.
    """
    tables = [table[:, None] if table.ndim == 1 else table for table in tables]
    codes = ["%.9g" if table.dtype.kind == "f" else "%d" for table in tables for _ in range(table.shape[1])]
    line = template.replace("%", "%%").format(*codes).encode()
    for start in range(0, len(tables[0]), _ROWS_AT_ONCE):
        pieces = [table[start : start + _ROWS_AT_ONCE] for table in tables]
        rows = np.hstack([short_floats(piece) if piece.dtype.kind == "f" else piece for piece in pieces])
        yield line * len(rows) % tuple(rows.ravel().tolist())
