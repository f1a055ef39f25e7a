"""Numbers to and from text, in bulk."""

from collections.abc import Iterator, Sequence

import numpy as np

from ogretool.formats.numbers import short_floats
from ogretool.model.arrays import Array, expand_ranges

_ROWS_AT_ONCE = 1 << 12
_EXACT_DIGITS = 15
_POWERS_OF_TEN = 10.0 ** np.arange(_EXACT_DIGITS + 1)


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


def parse_words(text: bytes) -> Array:
    """What `float` gives for each word, where one space follows every word. Raises `ValueError` as `float` does.

    Words like `-12.5` are read as whole numbers and then divided, which is as exact and several times as quick.
    """
    if b"_" in text:
        raise ValueError("`float` would take an underscore for a digit separator")
    characters = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(characters == ord(" "))
    starts = np.concatenate([[0], ends + 1])[:-1]
    negative = characters[starts] == ord("-")
    marks = np.flatnonzero(characters - np.uint8(ord("0")) > 9)
    marks_in_word = np.diff(np.flatnonzero(characters[marks] == ord(" ")), prepend=-1) - 1
    last_mark = marks[np.cumsum(marks_in_word + 1) - 2]
    has_point = (marks_in_word > 0) & (characters[last_mark] == ord("."))
    digits = ends - starts - marks_in_word
    is_plain = (marks_in_word - negative == has_point) & (digits >= 1) & (digits <= _EXACT_DIGITS)
    if 4 * is_plain.sum() <= 3 * len(ends):
        return np.fromiter(map(float, text.split(b" ")[:-1]), np.float64, len(ends))
    others = np.flatnonzero(~is_plain)
    blanked = characters.copy()
    blanked[expand_ranges(starts[others], (ends - starts)[others])] = ord("0")
    parsed = [float(text[start:end]) for start, end in zip(starts[others].tolist(), ends[others].tolist(), strict=True)]
    values = np.fromstring(blanked.tobytes().translate(None, b".-"), np.int64, sep=" ").astype(np.float64)
    values /= _POWERS_OF_TEN[np.where(has_point & is_plain, ends - last_mark - 1, 0)]
    np.negative(values, out=values, where=negative)
    values[others] = parsed
    return values
