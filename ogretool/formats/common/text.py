"""Text files as editors save them, and edits that keep their encoding, their line ends and all other bytes."""

import codecs
import re

from ogretool.core.names import decode_name

_LINE_END = re.compile(r"\r\n?|\n|\Z")
_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def decode_text(data: bytes) -> str:
    """UTF-8 or UTF-16, less any byte-order mark, with lines ending in LF. Bytes of other encodings are kept."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace")
    else:
        text = decode_name(data.removeprefix(codecs.BOM_UTF8))
    return text.replace("\r\n", "\n").replace("\r", "\n")


class EditableText:
    """Positions are those of `text`, which does not change. Replacements must not overlap."""

    def __init__(self, data: bytes) -> None:
        self._encoding = _ENCODINGS.get(data[:2], "utf-8")
        self._errors = "surrogateescape" if self._encoding == "utf-8" else "replace"
        self.text = data.decode(self._encoding, self._errors)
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
        return "".join([*pieces, self.text[done:]]).encode(self._encoding, self._errors)
