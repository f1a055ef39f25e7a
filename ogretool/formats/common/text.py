"""Text files as editors save them, and edits that keep their encoding, their line ends and all other bytes."""

import re

from ogretool.core.errors import AssetError
from ogretool.core.names import encode_name

_LINE_END = re.compile(r"\r\n?|\n|\Z")
_MARKED = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")  # the mark of UTF-16 starts that of UTF-32
_MARK = "\ufeff"


def marked_encoding(data: bytes) -> str | None:
    """The encoding that a byte-order mark states."""
    return next((encoding for encoding in _MARKED if data.startswith(_MARK.encode(encoding))), None)


def _decoded(data: bytes, encoding: str) -> str:
    return data.decode(encoding, "surrogateescape" if encoding == "utf-8" else "replace")


def decode_text(data: bytes) -> str:
    """UTF-8 unless marked otherwise, with lines ending in LF. Bytes that are not UTF-8 are kept."""
    return (
        _decoded(data, marked_encoding(data) or "utf-8").removeprefix(_MARK).replace("\r\n", "\n").replace("\r", "\n")
    )


def unmarked(data: bytes) -> bytes:
    """For the engines, which take a byte-order mark for part of the first word."""
    return encode_name(decode_text(data)) if marked_encoding(data) else data


class EditableText:
    """Positions are those of `text`, which does not change. Replacements must not overlap."""

    def __init__(self, data: bytes, encoding: str | None = None) -> None:
        self._encoding = encoding or marked_encoding(data) or "utf-8"
        self.text = _decoded(data, self._encoding)
        if self.text.encode(self._encoding, "surrogateescape") != data:
            raise AssetError("the text is damaged, and an edit would change more of it than is meant")
        self._starts = [0, *(end.end() for end in _LINE_END.finditer(self.text))]
        self._replacements: list[tuple[int, int, str]] = []

    @property
    def line_end(self) -> str:
        return next(_LINE_END.finditer(self.text))[0] or "\n"

    def start_of(self, line: int) -> int:
        return self._starts[min(line, len(self._starts)) - 1]

    def start_of_next_line(self, position: int) -> int:
        return next(_LINE_END.finditer(self.text, position)).end()

    def replace(self, start: int, end: int, new: str) -> None:
        self._replacements.append((start, end, new))

    def encode(self) -> bytes:
        pieces, done = [], 0
        for start, end, new in sorted(self._replacements, key=lambda each: each[:2]):
            pieces += [self.text[done:start], new]
            done = end
        return "".join([*pieces, self.text[done:]]).encode(self._encoding, "surrogateescape")
