"""Bytes to a tree of `Element`s, streamed through lxml. No DTD is read and no entity is expanded."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate, islice
from typing import Any

from ogretool.core.collector import collector_paused
from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.core.limits import check_limit, current_limits
from ogretool.formats.common.text import marked_encoding
from ogretool.formats.common.xml.repair import repair, restore
from ogretool.model.scene.element import Element

Handler = Callable[[Element, list[Element]], bool]
"""Is given a finished element and its ancestors, root first. True takes the element out of the tree."""

_CHUNK_BYTES = 1 << 16
_WIDE_STARTS = {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}
_DECLARES_LATIN_1 = re.compile(rb"""<\?xml[^>]{0,80}encoding\s*=\s*["'](?:iso-8859-1|latin1)["']""", re.IGNORECASE)
_PREFIXED_TAG = re.compile(rb"<[^\s<>:/!?]*+:")
_PREFIXED_ATTRIBUTE = re.compile(rb""":[^\s<>:="']*+\s*+=\s*+["']""")
_NOT_TAGS = re.compile(rb"<(?:!--.*?(?:-->|\Z)|\?.*?(?:\?>|\Z)|!\[CDATA\[.*?(?:\]\]>|\Z))", re.DOTALL)
_ALL_BUT_TAG_STARTS_AND_BREAKS = bytes(set(range(256)) - set(b"<\n"))


def stated_encoding(data: bytes) -> str | None:
    """What a document is in, where OGRE heeds that. Anything else it takes as bytes."""
    declared = "latin-1" if _DECLARES_LATIN_1.match(data) else None
    return marked_encoding(data) or _WIDE_STARTS.get(data[:2]) or declared


def to_utf8(data: bytes, report: Report) -> bytes:
    """Without a byte-order mark, and recoded where OGRE recodes: UTF-16, UTF-32 and declared Latin-1."""
    encoding = stated_encoding(data)
    if encoding == "utf-8":
        report.add("note", "xml/encoding", "the file starts with a byte-order mark", line=1)
        data = data[3:]
    elif encoding == "latin-1":
        data = _DECLARES_LATIN_1.sub(_without_encoding, data.decode(encoding).encode(), count=1)
    elif encoding:
        report.add("note", "xml/encoding", f"the file is {encoding[:6].upper()}, and is read as such", line=1)
        try:
            data = data.decode(encoding).removeprefix("\ufeff").encode()
        except UnicodeDecodeError as error:
            raise AssetError(
                f"the {encoding[:6].upper()} text is damaged: {error.reason}", offset=error.start
            ) from None
        data = _DECLARES_LATIN_1.sub(_without_encoding, data)
    return data if b"\n" in data else data.replace(b"\r", b"\n")


def _without_encoding(declaration: re.Match[bytes]) -> bytes:
    return b'<?xml version="1.0"'.ljust(len(declaration[0]))  # which keeps the columns of the first line


def parse_xml(data: bytes, report: Report, handlers: Mapping[str, Handler] | None = None) -> Element:
    """The root element. `handlers`, by tag, take elements as they end, so that a large file is never held whole."""
    from lxml import etree

    data = to_utf8(data, report)
    builder = _Builder(handlers or {})
    with collector_paused():
        try:
            if not _needs_repair(data):
                return builder.build(data)
        except etree.XMLSyntaxError:
            pass  # Most files are sound, so the slow repair pass waits until one proves not to be.
        try:
            return builder.build(repair(data, report), restore)
        except etree.XMLSyntaxError as error:
            line, column = error.position
            raise AssetError(f"the XML is malformed: {error.msg}", line=line or 1, column=column or None) from None


def _needs_repair(data: bytes) -> bool:
    """Whether lxml would read it without complaint, yet otherwise than OGRE, which knows no DTD and no namespace."""
    # A search for one byte is ten times as quick as a search for a word, so it goes first.
    if (b"!" in data and b"<!DOCTYPE" in data) or b"xmlns" in data or b"\0" in data:
        return True
    return b":" in data and bool(_PREFIXED_ATTRIBUTE.search(data) or _PREFIXED_TAG.search(data))


def _tag_lines(data: bytes) -> Iterator[int]:
    """The line of each start tag. lxml's own lines are wrong past 65,535."""
    if b"!" in data or b"?" in data:
        data = _NOT_TAGS.sub(lambda match: b"\n" * match[0].count(b"\n"), data)
    outline = data.replace(b"</", b"").translate(None, _ALL_BUT_TAG_STARTS_AND_BREAKS)
    return islice(accumulate(map(len, outline.split(b"<")), initial=1), 1, None)


def _has_text(data: bytes) -> bool:
    packed = data.translate(None, b" \t\r\n")
    return packed.count(b">") > packed.count(b"><") + 1 or (b"[" in data and b"<![CDATA[" in data)


class _Builder:
    """The target of lxml's parser. It can take up a repaired document where the unrepaired one broke off."""

    def __init__(self, handlers: Mapping[str, Handler]) -> None:
        self._handlers = handlers
        self._deepest = current_limits().nesting
        self.document = Element("")
        self.open: list[Element] = []
        self._started = 0
        self._taken = 0

    def build(self, data: bytes, restore: Callable[[str], str] | None = None) -> Element:
        from lxml import etree

        self._lines: Iterator[int] = islice(_tag_lines(data), self._started, None)
        target: Any = self
        if restore or _has_text(data):
            target = _TextKeeper(self, restore or str, 2 * self._started - len(self.open))
        parser = etree.XMLParser(target=target, encoding="utf-8", huge_tree=True, no_network=True)
        for start in range(0, len(data), _CHUNK_BYTES):
            parser.feed(data[start : start + _CHUNK_BYTES])
            check_limit("objects", self._started - self._taken, "XML elements", line=self._line())
        parser.close()
        # The parser lingers until the cycle collector runs. It must not keep the handlers' work alive.
        self._handlers, self._lines = {}, iter(())
        return self.document.children.pop()

    def _line(self) -> int | None:
        return self.open[-1].line if self.open else None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        element = Element(tag, attributes or {}, [], next(self._lines))
        ancestors = self.open
        (ancestors[-1] if ancestors else self.document).children.append(element)
        ancestors.append(element)
        self._started += 1
        if len(ancestors) > self._deepest:
            check_limit("nesting", len(ancestors), "levels of nesting", line=element.line)

    def end(self, tag: str) -> None:
        element = self.open.pop()
        if tag in self._handlers and self.open:
            size = 1 + len(element.children)
            if self._handlers[tag](element, self.open):
                self.open[-1].children.pop()
                self._taken += size

    def close(self) -> None:
        pass


class _TextKeeper:
    """Stands before the builder when there is more to do than tags: text, stand-ins, or tags already seen."""

    def __init__(self, builder: _Builder, restore: Callable[[str], str], tags_seen: int) -> None:
        self._builder = builder
        self._restore = restore
        self._tags_to_skip = tags_seen
        self._pieces: list[str] = []
        self.data = self._pieces.append

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._reach_tag():
            restore = self._restore
            self._builder.start(restore(tag), {restore(name): restore(value) for name, value in attributes.items()})

    def end(self, tag: str) -> None:
        if self._reach_tag():
            self._builder.end(self._restore(tag))

    def close(self) -> None:
        pass

    def _reach_tag(self) -> bool:
        """Put away the text before a tag, and say whether the tag is new."""
        text = "".join(self._pieces)
        self._pieces.clear()
        if self._tags_to_skip:
            self._tags_to_skip -= 1
            return False
        if text.strip(" \t\r\n"):
            parent = self._builder.open[-1]
            # Two pieces meet only where a handler took the element between them. The first then stands for all.
            if parent.children:
                parent.children[-1].tail = parent.children[-1].tail or self._restore(text)
            else:
                parent.text = parent.text or self._restore(text)
        return True
