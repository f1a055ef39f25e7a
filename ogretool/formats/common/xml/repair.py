"""Makes well-formed XML of what OGRE's lenient parser accepts. Every tag stays on its line.

Bytes that XML cannot hold travel through the parser as stand-in characters, which `restore` turns back.
"""

import re

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.core.names import decode_name, encode_name

_BINARY_WITHIN = 1024
# An unassigned block whose characters are legal even in tag names.
_FIRST_STAND_IN = 0xEFF00
_STAND_INS = "\U000eff00-\U000effff"
_TO_BYTES = {_FIRST_STAND_IN + byte: chr(byte if byte < 0x80 else 0xDC00 + byte) for byte in range(256)}
_FORBIDDEN = re.compile(f"[\x00-\x08\x0b\x0c\x0e-\x1f\udc80-\udcff\ufffe\uffff{_STAND_INS}]")
_UNDECODED = re.compile("[\udc80-\udcff]")

_NAME = r"(?:[A-Za-z_:]|[^\0-\x7f])(?:[-.0-9A-Za-z_:]++|[^\0-\x7f])*+"
_SPACE = r"[ \t\r\n]"
_ATTRIBUTE = re.compile(rf"""({_SPACE}++)({_NAME})({_SPACE}*+={_SPACE}*+)("[^"]*+"|'[^']*+')""")
_START_TAG = re.compile(rf"<(?P<tag>{_NAME})(?P<attributes>(?:{_ATTRIBUTE.pattern})*+)(?P<end>{_SPACE}*+/?>)?")
_END_TAG = re.compile(rf"</({_NAME}){_SPACE}*+>")
_DOCTYPE = re.compile(r"""<!DOCTYPE(?:[^\[>"']++|"[^"]*+"|'[^']*+')*+(?:\[.*?\]\s*+)?>""", re.DOTALL)
_REFERENCE = re.compile(r"&(?:(lt|gt|amp|quot|apos);|#0*([0-9]{1,7});|#x0*([0-9A-Fa-f]{1,6});)?|<|\]\]>")
_NOT_PLAIN_IN_NAME = re.compile(r"[^-.0-9A-Za-z_]|^x(?=mlns)")


def is_name(text: str) -> bool:
    """Whether OGRE's parser takes it as the name of a tag or attribute."""
    return re.fullmatch(_NAME, text) is not None


def restore(text: str) -> str:
    """Undo the stand-ins in a name or value from a repaired document."""
    return text if text.isascii() else decode_name(encode_name(text.translate(_TO_BYTES)))


def repair(data: bytes, report: Report) -> bytes:
    """The document as strict XML with no DTD and no namespace. Each repair is reported."""
    return _Repair(decode_name(data), report).run().encode()


def _stand_ins(match: re.Match[str]) -> str:
    return "".join(chr(_FIRST_STAND_IN + byte) for byte in encode_name(match[0]))


def _plain_name(name: str) -> str:
    return _NOT_PLAIN_IN_NAME.sub(_stand_ins, name)


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


class _Repair:
    def __init__(self, text: str, report: Report) -> None:
        self.text = text
        self.report = report
        self.position = 0
        self.line = 1
        self.line_start = 0
        self.open: list[tuple[str, int]] = []
        self.pieces: list[str] = []
        self.has_root = False

    def run(self) -> str:
        text = self.text
        if "\0" in text[:_BINARY_WITHIN] and not text.lstrip().startswith("<"):
            head = encode_name(text[:8])[:8]
            raise AssetError(f"this is not XML, but binary data (it starts with {head!r})", offset=0)
        if odd := _UNDECODED.search(text):
            message = "the file is not UTF-8; its bytes are kept as they are, as OGRE keeps them"
            self.report.add("warning", "xml/legacy-encoding", message, line=text.count("\n", 0, odd.start()) + 1)
        while (start := text.find("<", self.position)) >= 0:
            self._text(start)
            self._markup()
        self._text(len(text))
        if self.open:
            raise self._error("the file ends inside <{}>, which opens on line {}".format(*self.open[-1]))
        if not self.has_root:
            raise AssetError("this is not XML: it has no element", line=1)
        return "".join(self.pieces)

    def _emit(self, piece: str, end: int) -> None:
        self.pieces.append(piece)
        self.line += self.text.count("\n", self.position, end)
        self.line_start = self._line_start_at(end)
        self.position = end

    def _skip(self, end: int) -> None:
        # An empty comment holds the line breaks, which would otherwise become part of the text around them.
        breaks = _blank(self.text[self.position : end])
        self._emit(f"<!--{breaks}-->", end)

    def _line_at(self, position: int) -> int:
        return self.line + self.text.count("\n", self.position, position)

    def _line_start_at(self, position: int) -> int:
        return self.text.rfind("\n", self.position, position) + 1 or self.line_start

    def _column_at(self, position: int) -> int:
        return max(position, self.position) - self._line_start_at(position) + 1

    def _error(self, message: str, position: int = 0) -> AssetError:
        return AssetError(message, line=self._line_at(position), column=self._column_at(position))

    def _warn(self, rule: str, message: str, position: int = 0) -> None:
        self.report.add("warning", rule, message, line=self._line_at(position), column=self._column_at(position))

    def _text(self, end: int) -> None:
        text = self.text[self.position : end]
        if self.open:
            self._emit(self._content(text, "the text", self.line), end)
            return
        if stray := text.lstrip():
            self._warn("xml/stray-text", "text outside the root element is ignored", end - len(stray))
        self._emit(_blank(text), end)

    def _markup(self) -> None:
        text, start = self.text, self.position
        if text.startswith("<!--", start):
            end = self._end_of("-->", "a comment", start + 4)
            if "--" in text[start + 4 : end - 2]:
                self._warn("xml/malformed-comment", "a comment holds '--', which strict parsers refuse")
            self._skip(end)
        elif text.startswith("<?", start):
            if start and text.startswith("<?xml ", start):
                self._warn("xml/stray-text", "the XML declaration is not at the very start of the file")
            self._skip(self._end_of("?>", "a declaration", start + 2))
        elif doctype := _DOCTYPE.match(text, start):
            self._skip(doctype.end())
        elif self.has_root and not self.open:
            self._warn("xml/stray-text", "all that follows the root element is ignored")
            self.position = len(text)
        elif self.open and text.startswith("<![CDATA[", start):
            end = self._end_of("]]>", "a CDATA section", start)
            self._emit(_FORBIDDEN.sub(_stand_ins, text[start:end]), end)
        elif closing := _END_TAG.match(text, start):
            self._end_tag(closing)
        else:
            self._start_tag()

    def _end_of(self, terminator: str, what: str, start: int) -> int:
        end = self.text.find(terminator, start)
        if end < 0:
            raise self._error(f"the file ends inside {what}")
        return end + len(terminator)

    def _end_tag(self, match: re.Match[str]) -> None:
        if not self.open:
            raise self._error(f"</{match[1]}> closes nothing")
        tag, line = self.open.pop()
        if tag != match[1]:
            raise self._error(f"</{match[1]}> is found where <{tag}> of line {line} should close")
        self._emit(f"</{_plain_name(tag)}{_blank(match[0])}>", match.end())

    def _start_tag(self) -> None:
        match = _START_TAG.match(self.text, self.position)
        if match is None or match["end"] is None:
            raise self._bad_tag(match)
        tag, line = match["tag"], self.line
        pieces, seen = ["<", _plain_name(tag)], set()
        for space, name, equals, value in _ATTRIBUTE.findall(match["attributes"]):
            line += space.count("\n")
            if name in seen:
                message = f"<{tag}> has {name} twice; the first is kept and {value} is dropped"
                self.report.add("warning", "xml/repeated-attribute", message, line=line)
                pieces.append(_blank(space + equals + value))
            else:
                seen.add(name)
                pieces += space, _plain_name(name), equals, self._content(value, f"the {name} of <{tag}>", line)
            line += (equals + value).count("\n")
        if not match["end"].endswith("/>"):
            self.open.append((tag, self.line))
        self.has_root = True
        self._emit("".join([*pieces, match["end"]]), match.end())

    def _bad_tag(self, match: re.Match[str] | None) -> AssetError:
        stop = match.end() if match else self.position
        if self.text.find(">", stop) < 0:
            return self._error("the file ends inside " + (f"the tag <{match['tag']}>" if match else "a tag"), stop)
        rest = self.text[stop : stop + 200]
        stop += len(rest) - len(rest.lstrip())
        shown = rest.lstrip().partition("\n")[0][:30].rstrip()
        if match is None:
            return self._error(f"'{shown}' is not a tag")
        message = f"the tag <{match['tag']}> is malformed at '{shown}'; is a quote missing, or one inside a value?"
        return self._error(message, stop)

    def _content(self, text: str, what: str, line: int) -> str:
        bare: set[str] = set()

        def mend(match: re.Match[str]) -> str:
            if match[1]:
                return match[0]
            if match[0] == "]]>":
                return "]]&gt;"
            code = int(match[2]) if match[2] else int(match[3], 16) if match[3] else -1
            if 0 <= code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF:
                return chr(code) if _FORBIDDEN.match(chr(code)) else match[0]
            bare.add(match[0][0])
            return "&lt;" if match[0] == "<" else "&amp;" + match[0][1:]

        mended = _FORBIDDEN.sub(_stand_ins, _REFERENCE.sub(mend, text))
        for character in sorted(bare):
            message = f"a bare '{character}' in {what} is taken literally"
            self.report.add("warning", "xml/bare-character", message, line=line)
        return mended
