"""Takes long runs of vertices, faces and weights out of a document as arrays, before the XML parser sees it.

A run is records that differ only in their numbers. Its first record stays in the text, so the parser still vouches
for the shape of them all, and whatever is at all irregular is left to the parser.
"""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ogretool.model.arrays import Array

PLACEHOLDER = "ogretool-run"

Key = tuple[str, int, str]
"""Where a value is in a record: a tag, how many of that tag come before it, and an attribute."""

_ATTRIBUTES = rb'(?:\s++\w++\s*+=\s*+"[^"<]*+"){1,8}+\s*+/>'
_VERTEX = rb"vertex>(?:\s*+<\w++" + _ATTRIBUTES + rb"){1,32}+\s*+</vertex>"
_RECORD = re.compile(rb"<(?:" + _VERTEX + rb"|(?:face|vertexboneassignment|poseoffset)" + _ATTRIBUTES + rb")\s*+")
_TAG_OR_ATTRIBUTE = re.compile(rb'<(\w+)|(\w++)\s*+=\s*+"[^"]*+"')
_FIRST_WINDOW, _LARGEST_WINDOW = 1 << 13, 1 << 18


@dataclass(frozen=True, slots=True)
class Run:
    tag: str
    count: int
    lines_each: int
    columns: dict[Key, Array]
    """For each attribute, a row of numbers for each record."""


def cut_runs(data: bytes) -> tuple[bytes, list[Run]]:
    """The document with `<PLACEHOLDER number="n"/>` for the nth run, and every other tag still on its line."""
    runs: list[Run] = []
    kept: list[bytes] = []
    copied = position = len(data) * (PLACEHOLDER.encode() in data)
    while first := _RECORD.search(data, position):
        run, end = _run_after(first, data)
        position = end
        if run is None:
            position += _FIRST_WINDOW  # so that an irregular file does not pay for a trial at every record
            continue
        breaks = b"\n" * data.count(b"\n", first.end(), end)
        kept += data[copied : first.end()], f'<{PLACEHOLDER} number="{len(runs)}"/>'.encode(), breaks
        runs.append(run)
        copied = end
    return (b"".join([*kept, data[copied:]]) if runs else data), runs


def _run_after(first: re.Match[bytes], data: bytes) -> tuple[Run | None, int]:
    """The records like `first` that follow it, but for the last, and where they end."""
    pieces = first[0].split(b'"')
    opening = pieces[0] + b'"'
    after_values = [*pieces[2:-1:2], pieces[-1] + pieces[0]]
    widths = [len(value.split()) for value in pieces[1::2]]
    blocks: list[list[Array]] = []
    position, window = first.end() + len(opening), _FIRST_WINDOW
    while data.startswith(opening, first.end()):
        block, size = _block(data[position : position + window], after_values, widths)
        if not size:
            break
        blocks.append(block)
        position += size
        window = min(2 * size + _FIRST_WINDOW, _LARGEST_WINDOW)
    if not blocks:
        return None, first.end()
    tag, keys = _keys(first[0])
    columns = [np.concatenate(column) for column in zip(*blocks, strict=True)]
    by_key = dict(reversed(list(zip(keys, columns, strict=True))))  # the first of a repeated attribute wins
    return Run(tag, len(columns[0]), first[0].count(b"\n"), by_key), position - len(opening)


def _block(window: bytes, after_values: list[bytes], widths: list[int]) -> tuple[list[Array], int]:
    """The columns of the regular records at the start of a window, which begins with a value, and their size."""
    pieces = window.split(b'"')
    stride = 2 * len(widths)
    count = (len(pieces) - 1) // stride
    between, expected = pieces[1 : count * stride : 2], after_values * count
    if between != expected:
        count = next(n for n, pair in enumerate(zip(between, expected, strict=True)) if pair[0] != pair[1])
        count //= len(widths)
    end = count * stride
    try:
        columns = [_numbers(pieces[2 * number : end : stride], width) for number, width in enumerate(widths)]
    except ValueError:
        return [], 0
    return columns, len(window) - len(b'"'.join(pieces[end:]))


def _numbers(values: list[bytes], width: int) -> Array:
    """Rows of `width` numbers. Raises `ValueError` for anything else."""
    count = len(values)
    joined = b" ; ".join(values)
    if b"_" in joined:  # Python would take it for a digit separator
        raise ValueError
    if width != 1:
        values = joined.split()
        if values[width :: width + 1] != [b";"] * (count - 1):
            raise ValueError
        del values[width :: width + 1]
    return np.fromiter(map(float, values), np.float64, len(values)).reshape(count, width)


def _keys(record: bytes) -> tuple[str, list[Key]]:
    """A record's own tag, and the keys of its values in turn."""
    seen: Counter[str] = Counter()
    keys: list[Key] = []
    tag = ""
    for new_tag, attribute in _TAG_OR_ATTRIBUTE.findall(record):
        if new_tag:
            tag = new_tag.decode()
            seen[tag] += 1
        else:
            keys.append((tag, seen[tag] - 1, attribute.decode()))
    return next(iter(seen)), keys
