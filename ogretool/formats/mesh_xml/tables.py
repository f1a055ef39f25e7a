"""Parses a document, and gathers its many small records into a table of numbers for each parent element."""

import math
from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Finding, Report, digest_of
from ogretool.formats.common.xml.reading import parse_xml, to_utf8
from ogretool.formats.mesh.reader import UNUSED_DATA
from ogretool.formats.mesh_xml.buffers import Numbers, required, slots_of
from ogretool.formats.mesh_xml.runs import PLACEHOLDER, Key, Run, cut_runs
from ogretool.geometry.arrays import Array
from ogretool.model.scene.element import Element


class _Field(NamedTuple):
    key: Key
    is_colour: bool = False
    is_optional: bool = False


def _fields(tag: str, needed: str, optional: str = "") -> list[_Field]:
    return [_Field((tag, 0, name), is_optional=name in optional.split()) for name in f"{needed} {optional}".split()]


_FACE = _fields("face", "v1", "v2 v3")
_FIELDS = {
    ("faces", "face"): _FACE,
    ("lodfacelist", "face"): _FACE,
    ("boneassignments", "vertexboneassignment"): _fields("vertexboneassignment", "vertexindex boneindex weight"),
    ("pose", "poseoffset"): _fields("poseoffset", "index x y z", "nx ny nz"),
    ("keyframe", "position"): _fields("position", "x y z"),
    ("keyframe", "normal"): _fields("normal", "x y z"),
    ("submesh_extremes", "position"): _fields("position", "x y z"),
}
_VERTICES = ("vertexbuffer", "vertex")
_RECORD_TAGS = sorted({tag for _, tag in (_VERTICES, *_FIELDS)})


class _Left(NamedTuple):
    values: list[object]
    line: int | None
    said: Finding | None


class Table(NamedTuple):
    rows: Array
    """float64; not a number where an optional attribute is absent."""
    lines: Array


class _GrowingTable:
    def __init__(self, fields: list[_Field]) -> None:
        self.fields = fields
        self.keys = {field.key for field in fields}
        self.elements = {("vertex", 0), *(field.key[:2] for field in fields)}
        self.width = sum(4 if field.is_colour else 1 for field in fields)
        self.numbers = array("d")
        self.lines = array("q")

    def add_run(self, run: Run, line: int) -> None:
        rows = np.ones((run.count, self.width))  # a colour's alpha is 1 unless it is given
        start = 0
        for field in self.fields:
            column = run.columns.get(field.key, np.array([[math.nan]]))
            rows[:, start : start + column.shape[1]] = column
            start += 4 if field.is_colour else 1
        self.numbers.frombytes(rows.reshape(-1).view(np.uint8).data)
        self.lines.frombytes((line + np.arange(run.count, dtype=np.int64) * run.lines_each).tobytes())


class Document:
    def __init__(self, data: bytes, report: Report) -> None:
        self.numbers = Numbers(report)
        self._report = report
        self._tables: dict[tuple[int, str], _GrowingTable] = {}
        self._parents: list[Element] = []
        self.left: dict[str, _Left] = {}
        """The values that were not read, by their place."""
        rest, runs = cut_runs(to_utf8(data, report))
        self._runs = {str(number): run for number, run in enumerate(runs)}
        del runs
        handlers = dict.fromkeys(_RECORD_TAGS, self._take_record)
        self.root = parse_xml(rest, report, {**handlers, PLACEHOLDER: self._take_run})

    def table(self, parent: Element, tag: str) -> Table:
        """The records of one tag under an element, a column for each of their numbers."""
        table = self._table(parent, tag)
        assert table is not None
        rows = np.frombuffer(table.numbers, np.float64).reshape(len(table.lines), table.width)
        return Table(rows, np.frombuffer(table.lines, np.int64))

    def _table(self, parent: Element, tag: str) -> _GrowingTable | None:
        key, tags = (id(parent), tag), (parent.tag, tag)
        if key not in self._tables and (tags == _VERTICES or tags in _FIELDS):
            self._tables[key] = _GrowingTable(_FIELDS.get(tags) or _vertex_fields(parent))
            self._parents.append(parent)  # alive, so that its id stays its own
        return self._tables.get(key)

    def _take_run(self, placeholder: Element, ancestors: list[Element]) -> bool:
        run = self._runs.pop(placeholder.attributes.get("number", ""), None)
        if run and (table := self._table(ancestors[-1], run.tag)):
            table.add_run(run, placeholder.line or 0)
            for key in (key for key in run.columns if key not in table.keys):
                self._leave_value(key, table, run.columns[key].ravel().tolist(), placeholder.line)
        elif run:
            numbers = [column.tolist() for column in run.columns.values()]
            ancestors[-1].children.append(Element(run.tag, {"run": digest_of(numbers)}, line=placeholder.line))
        return run is not None

    def _take_record(self, record: Element, ancestors: list[Element]) -> bool:
        table = self._table(ancestors[-1], record.tag)
        if table is None:
            return False
        elements = {record.tag: [record]}
        for child in record.children:
            elements.setdefault(child.tag, []).append(child)
        for field in table.fields:
            tag, number, _ = field.key
            if number >= len(elements.get(tag, ())):
                which = f"<{tag}> number {number + 1}" if number else f"<{tag}>"
                raise AssetError(f"the vertex has no {which}, which its buffer declares", line=record.line)
            table.numbers.extend(self._values(field, elements[tag][number]))
        self._leave_undeclared(elements, record, table)
        table.lines.append(record.line or 0)
        return True

    def _values(self, field: _Field, element: Element) -> list[float]:
        name = field.key[2]
        if field.is_optional and name not in element.attributes:
            return [math.nan]
        text = required(element, name)
        if not field.is_colour:
            return [self.numbers.parse(text, element, name)]
        words = text.split()
        if len(words) not in (3, 4):
            raise AssetError(f"a colour is three or four numbers, not '{text}'", line=element.line)
        return [*(self.numbers.parse(word, element, name) for word in words), 1.0][:4]

    def _leave_undeclared(self, elements: dict[str, list[Element]], record: Element, table: _GrowingTable) -> None:
        for tag, alike in elements.items():
            for number, element in enumerate(alike):
                if element is not record and (tag, number) not in table.elements:
                    self._report_undeclared(element, record)
                if element is not record and (element.children or element.text):
                    self.leave(f"the content of <{tag}>", [self.content_of(element)], element.line)
                for name, value in element.attributes.items():
                    if (tag, number, name) not in table.keys:
                        self._leave_value((tag, number, name), table, plain_words(value), element.line)

    def _report_undeclared(self, element: Element, record: Element) -> None:
        if (where := f"<{element.tag}>") not in self.left:
            message = f"{where} is left out of each <{record.tag}>: the buffer does not declare it"
            self.left[where] = _Left(
                [], element.line, self._report.add("warning", UNUSED_DATA, message, line=element.line)
            )

    def _leave_value(self, key: Key, table: _GrowingTable, values: Sequence[object], line: int | None) -> None:
        tag, number, name = key
        if (tag, number) in table.elements:
            self.leave(f"{name} of <{tag}>", values, line)
        else:
            self.leave(f"{name} of <{tag}> number {number + 1}", values, line, self.left[f"<{tag}>"].said)

    def leave(self, where: str, values: Sequence[object], line: int | None, said: Finding | None = None) -> None:
        """Gather values that are not read, so that all of one kind are recorded together."""
        self.left.setdefault(where, _Left([], line, said)).values.extend(values)

    def content_of(self, top: Element) -> list[object]:
        """All that an element holds as plain data, with the records that were taken out of it."""
        content: list[object] = []
        for element in top.walk():
            tables = (self._tables.get((id(element), tag)) for tag in _RECORD_TAGS)
            numbers = [digest_of(table.numbers.tobytes()) for table in tables if table]
            attributes = {name: plain_words(value) for name, value in element.attributes.items()}
            content.append([element.tag, attributes, element.text.split(), len(element.children), numbers])
        return content


def plain_words(text: str) -> list[float | str]:
    """With numbers as numbers, however they are spelt."""
    try:
        return list(map(float, text.split()))
    except ValueError:
        return [text]


def _vertex_fields(buffer: Element) -> list[_Field]:
    slots = slots_of(buffer)
    return [_Field((slot.tag, slot.number, name), slot.is_colour) for slot in slots for name in slot.attributes]
