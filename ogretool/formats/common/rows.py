"""Numbers to and from text, in bulk."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from ogretool.formats.common.numbers import short_floats
from ogretool.geometry.arrays import Array, expand_ranges

_ROWS_AT_ONCE = 1 << 12
_GROUP = 10_000
_LARGE = 1e6
_EXACT_DIGITS = 15
_POWERS_OF_TEN = 10.0 ** np.arange(_EXACT_DIGITS + 1)


def _digit_groups() -> tuple[Array, Array, Array]:
    """The numbers up to 9999 as four characters: all digits; without leading zeros; without trailing zeros."""
    digits = np.arange(_GROUP)[:, None] // [1000, 100, 10, 1] % 10
    masks = (True, digits.cumsum(axis=1) > 0, digits[:, ::-1].cumsum(axis=1)[:, ::-1] > 0)
    full, no_leading, no_trailing = (
        ((digits + ord("0")) * mask).astype(np.uint8).view("<u4").ravel() for mask in masks
    )
    return full, no_leading, no_trailing


_FULL, _NO_LEADING, _NO_TRAILING = _digit_groups()


def format_rows(template: str, tables: Sequence[Array]) -> Iterator[bytes]:
    """The template once for each row, with the columns of all the tables in the place of its `{}`s.

    Floats are short text that reads back as the same float32, and whole numbers are never negative. Text is
    laid out four characters to a cell, with NULs as padding that is taken out last, which is quicker than `%`.
    """
    texts = [part.encode() + bytes(-len(part) % 4) for part in template.split("{}")]
    literals = [np.frombuffer(text, "<u4") for text in texts]
    for start in range(0, len(tables[0]), _ROWS_AT_ONCE):
        pieces = [np.atleast_2d(table[start : start + _ROWS_AT_ONCE].T) for table in tables]
        columns = [column for piece in pieces for column in _cells(np.ascontiguousarray(piece)).swapaxes(0, 1)]
        fixed = [np.broadcast_to(literal[:, None], (len(literal), pieces[0].shape[1])) for literal in literals]
        cells = np.concatenate([*chain.from_iterable(zip(fixed[:-1], columns, strict=True)), fixed[-1]])
        yield cells.T.tobytes().translate(None, b"\0")


def _cells(values: Array) -> Array:
    """The text of each number, along a new first axis."""
    if values.dtype.kind != "f":
        return np.array(_whole_cells(values.astype(np.int64)), "<u4")
    values = short_floats(values)
    sizes = np.abs(values)
    is_plain = (sizes == 0) | ((sizes >= 1e-4) & (sizes < _LARGE))
    fractions, wholes = np.modf(np.where(is_plain, sizes, 0))
    # Twelve decimals, of which a large number's double has only the first six right.
    decimals = np.where(wholes < 1000, np.rint(fractions * 1e12), np.rint(fractions * 1e6) * 1e6).astype(np.int64)
    sign, point = np.signbit(values) * np.uint32(ord("-")), (decimals > 0) * np.uint32(ord("."))
    cells = np.array([sign, *_whole_cells(wholes.astype(np.int64)), point, *_decimal_cells(decimals)], "<u4")
    others = np.array([b"%.9g" % value for value in values[~is_plain].tolist()], f"S{4 * len(cells)}")
    cells[:, ~is_plain] = others.view("<u4").reshape(-1, len(cells)).T
    return cells


def _whole_cells(numbers: Array) -> list[Array]:
    cells: list[Array] = []
    while not cells or numbers.any():
        higher = numbers // _GROUP
        group = numbers - higher * _GROUP
        cells.insert(0, np.where(higher > 0, _FULL[group], _NO_LEADING[group]))
        numbers = higher
    cells[-1][cells[-1] == 0] = ord("0")
    return cells


def _decimal_cells(decimals: Array) -> list[Array]:
    cells = []
    for unit in (_GROUP**2, _GROUP, 1):
        group = decimals // unit
        decimals = decimals - group * unit
        cells.append(np.where(decimals > 0, _FULL[group], _NO_TRAILING[group]))
    return cells


def parse_words(text: bytes) -> Array:
    """What `float` gives for each word, where one space follows every word. Raises `ValueError` as `float` does.

    Words like `-12.5` are read as whole numbers and then divided, which is as exact and several times as quick.
    """
    if b"_" in text:
        raise ValueError("`float` would take an underscore for a digit separator")
    characters = np.frombuffer(text, np.uint8)
    is_mark = characters - np.uint8(ord("0")) > 9
    if (count := np.count_nonzero(is_mark)) == np.count_nonzero(characters == ord(" ")):  # as indices are
        whole = np.fromstring(text, np.int64, sep=" ") if text.strip() else characters[:0]
        if len(whole) == count and whole.max(initial=0) < 10**_EXACT_DIGITS:
            return whole.astype(np.float64)
    marks = np.flatnonzero(is_mark)
    spaces = np.flatnonzero(characters[marks] == ord(" "))
    ends = marks[spaces]
    starts = np.concatenate([[0], ends + 1])[:-1]
    negative = characters[starts] == ord("-")
    marks_in_word = spaces - np.concatenate([[0], spaces + 1])[:-1]
    last_mark = marks[spaces - 1]
    has_point = (marks_in_word > 0) & (characters[last_mark] == ord("."))
    digits = ends - starts - marks_in_word
    is_plain = (marks_in_word - negative == has_point) & (digits >= 1) & (digits <= _EXACT_DIGITS)
    if 4 * is_plain.sum() <= 3 * len(ends):
        return np.fromiter(map(float, text.split(b" ")[:-1]), np.float64, len(ends))
    others = np.flatnonzero(~is_plain)
    parsed = [float(text[start:end]) for start, end in zip(starts[others].tolist(), ends[others].tolist(), strict=True)]
    if parsed:
        blanked = characters.copy()
        blanked[expand_ranges(starts[others], (ends - starts)[others])] = ord("0")
        text = blanked.tobytes()
    values = np.fromstring(text.translate(None, b".-"), np.int64, sep=" ").astype(np.float64)
    values /= _POWERS_OF_TEN[np.where(has_point & is_plain, ends - last_mark - 1, 0)]
    np.negative(values, out=values, where=negative)
    values[others] = parsed
    return values
