"""Takes long runs of vertices, faces and weights out of a document as arrays, before the XML parser sees it.

A run is records that differ only in their numbers. Its first record stays in the text, so the parser still vouches
for the shape of them all, and whatever is at all irregular is left to the parser.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ogretool.core.parallel import on_threads
from ogretool.formats.common.rows import parse_words
from ogretool.geometry.arrays import Array

PLACEHOLDER = "ogretool-run"

Key = tuple[str, int, str]
"""Where a value is in a record: a tag, how many of that tag come before it, and an attribute."""

_ATTRIBUTES = rb'(?:\s++\w++\s*+=\s*+"[^"<]*+"){1,8}+\s*+/>'
_VERTEX = rb"vertex>(?:\s*+<\w++" + _ATTRIBUTES + rb"){1,32}+\s*+</vertex>"
_RECORD = re.compile(rb"<(?:" + _VERTEX + rb"|(?:face|vertexboneassignment|poseoffset)" + _ATTRIBUTES + rb")\s*+")
_TAG_OR_ATTRIBUTE = re.compile(rb'<(\w+)|(\w++)\s*+=\s*+"[^"]*+"')
_FIRST_WINDOW, _LARGEST_WINDOW = 1 << 13, 1 << 18
_LONG_RUN = 1 << 21
_WINDOWS_AT_ONCE = 64
_MOST_THREADS = 4
_ALL_BUT_SEPARATORS = bytes(set(range(256)) - set(b' "'))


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
        run, position = _run_after(first, data)
        if run is None:
            continue
        breaks = b"\n" * data.count(b"\n", first.end(), position)
        kept += data[copied : first.end()], f'<{PLACEHOLDER} number="{len(runs)}"/>'.encode(), breaks
        runs.append(run)
        copied = position
    return (b"".join([*kept, data[copied:]]) if runs else data), runs


def _run_after(first: re.Match[bytes], data: bytes) -> tuple[Run | None, int]:
    """The records like `first` that follow it, but for the last; and where to look for the next run."""
    pieces = first[0].split(b'"')
    opening = pieces[0] + b'"'
    if not data.startswith(opening, first.end()):
        return None, first.end()
    shape = _Shape(
        values=len(pieces) // 2,
        markup=b"".join(piece + b'"' for piece in (*pieces[2:-1:2], pieces[-1] + pieces[0])),
        separators=b"".join(b" " * value.count(b" ") + b'"' for value in pieces[1::2]),
    )
    blocks: list[Array] = []
    position, window = first.end() + len(opening), _FIRST_WINDOW
    while block := shape.leading_rows(data[position : position + window]):
        rows, size = block
        blocks.append(rows)
        position += size
        window = min(2 * size + _FIRST_WINDOW, _LARGEST_WINDOW)
        if position - first.end() > _LONG_RUN:
            for rows, size in _side_by_side(shape, opening, data, position):
                blocks.append(rows)
                position += size
    if not blocks:
        return None, first.end() + _FIRST_WINDOW  # so that an irregular file does not pay for a trial at every record
    tag, keys = _keys(first[0])
    rows = np.concatenate(blocks)
    columns = np.hsplit(rows, np.cumsum([value.count(b" ") + 1 for value in pieces[1:-2:2]], dtype=np.intp))
    by_key = dict(reversed(list(zip(keys, columns, strict=True))))  # the first of a repeated attribute wins
    return Run(tag, len(rows), first[0].count(b"\n"), by_key), position - len(opening)


@dataclass(frozen=True, slots=True)
class _Shape:
    """What the records of a run have in common, from a record's first value up to the first of the next."""

    values: int
    markup: bytes
    """All that is not a value or its closing quote."""
    separators: bytes
    """The spaces inside the values, and their closing quotes."""

    def leading_rows(self, window: bytes) -> tuple[Array, int] | None:
        """The numbers of the records of this shape at the start of a window, and how many bytes they take."""
        characters = np.frombuffer(window, np.uint8)
        piece_ends = np.flatnonzero(characters == ord('"')) + 1
        stride = 2 * self.values
        count = min(len(piece_ends) // stride, len(window) // (len(self.markup) + len(self.separators)))
        piece_ends = piece_ends[: count * stride]
        lengths = piece_ends.copy()
        lengths[1:] -= piece_ends[:-1]
        in_value = np.frombuffer(b"\1\0" * (count * self.values), bool).repeat(lengths)
        characters = characters[: len(in_value)]
        count = _repeats(characters[~in_value].tobytes(), self.markup, count)
        if not count:
            return None
        size = int(piece_ends[count * stride - 1])
        text = characters[:size][in_value[:size]].tobytes()
        if text.translate(None, _ALL_BUT_SEPARATORS) != self.separators * count:
            return None
        try:
            return parse_words(text.replace(b'"', b" ")).reshape(count, len(self.separators)), size
        except ValueError:
            return None


def _side_by_side(shape: _Shape, opening: bytes, data: bytes, start: int) -> Iterator[tuple[Array, int]]:
    """`leading_rows` of many windows on all cores, for as long as each is read to its end."""
    cuts = [start]
    while len(cuts) <= _WINDOWS_AT_ONCE:
        found = data.rfind(opening, cuts[-1] + _LARGEST_WINDOW // 2, cuts[-1] + _LARGEST_WINDOW)
        if found < 0:
            break
        cuts.append(found + len(opening))
    spans = list(pairwise(cuts))
    blocks = on_threads(lambda span: shape.leading_rows(data[slice(*span)]), spans, _MOST_THREADS)
    for block, (start, end) in zip(blocks, spans, strict=True):
        if block is None or block[1] != end - start:
            return
        yield block


def _repeats(text: bytes, unit: bytes, most: int) -> int:
    """How many times a text starts with a unit."""
    expected = unit * most
    if text == expected:
        return most
    size = min(len(text), len(expected))
    differences = np.flatnonzero(np.frombuffer(text, np.uint8, size) != np.frombuffer(expected, np.uint8, size))
    return int(differences[0] if len(differences) else size) // len(unit)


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
