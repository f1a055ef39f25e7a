"""Reads PLY, as text and in both byte orders."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.formats.common.binary import BinaryReader
from ogretool.formats.common.text import decode_text
from ogretool.formats.context import ReadContext
from ogretool.formats.exchange.building import Faces, Points, colours_from, single_surface
from ogretool.formats.exchange.words import bad_index, numbers, whole_number, worded_lines
from ogretool.geometry.arrays import Array
from ogretool.model.mesh import Mesh

_END_OF_HEADER = re.compile(rb"[\r\n][ \t]*+end_header[ \t]*+(?:\r\n|\n|\r|\Z)")
_FORMATS = ("ascii", "binary_little_endian", "binary_big_endian")
# In the notation that `struct` and numpy share.
_TYPES = {
    "char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "float": "f", "double": "d",
    "int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I", "float32": "f", "float64": "d",
}  # fmt: skip
_RGB = (("red", "green", "blue"), ("diffuse_red", "diffuse_green", "diffuse_blue"), ("r", "g", "b"))
_UV = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"), ("texture_s", "texture_t"))


class _Property(NamedTuple):
    name: str
    type: str
    size_type: str | None
    """For a list, the type of its length."""


@dataclass(slots=True)
class _Element:
    name: str
    count: int
    line: int
    properties: list[_Property] = field(default_factory=list)
    values: dict[str, Array] = field(default_factory=dict)
    """By property, all rows together. Each is taken out as it is used."""
    sizes: dict[str, Array] = field(default_factory=dict)
    """The lengths of the lists."""
    places: Array | range = range(0)
    """The line or offset of each row."""

    def take(self, *spellings: tuple[str, ...]) -> Array | None:
        """The columns of the first spelling that is there."""
        for names in spellings:
            if all(name in self.values and name not in self.sizes for name in names):
                return np.stack([self.values.pop(name) for name in names], axis=1)
        return None

    def take_colours(self) -> Array | None:
        types = {each.name: each.type for each in self.properties}
        full = next(({"B": 255, "H": 65535}.get(types[names[0]], 1) for names in _RGB if names[0] in types), 1)
        values = self.take((*_RGB[0], "alpha"), *_RGB)
        return None if values is None else colours_from(values / full)


def read(data: bytes, context: ReadContext) -> Mesh:
    end = _END_OF_HEADER.search(data)
    header = decode_text(data[: end.end()] if end else data[:16])
    if end is None or not header.startswith("ply"):
        raise AssetError("not a PLY file: it needs a header from `ply` to `end_header`", line=1)
    encoding, elements, images = _header(header)
    if encoding == "ascii":
        lines = worded_lines(decode_text(data[end.end() :]), header.count("\n") + 1)
        for element in elements:
            _read_text(element, lines, context.report)
        rest: object = [words for _, words in lines]
    else:
        reader = BinaryReader(data, end.end(), ">" if "big" in encoding else "<")
        for element in elements:
            _read_binary(element, reader)
        rest = data[reader.offset :].strip(b"\0\r\n ")
    if rest:
        context.report.pass_over("run of data", "after the last element", rest)
    named = {element.name: element for element in elements}
    points = _points(named.get("vertex") or _Element("vertex", 0, 1))
    faces = _faces(named.get("face") or _Element("face", 0, 1), len(points.positions), is_text=encoding == "ascii")
    for element in (element for element in elements if element.count):
        for name, values in element.values.items():
            content = values.astype(np.float32).tobytes() + np.asarray(element.sizes.get(name, ()), "<i8").tobytes()
            context.report.pass_over("property", f"{element.name} {name}", content, line=element.line)
    image = images.pop(0) if images and (points.uv is not None or faces.uv is not None) else None
    for name in images:
        context.report.pass_over("texture file", f"'{name}'", name)
    return single_surface(points, faces, context, image)


def _header(text: str) -> tuple[str, list[_Element], list[str]]:
    encoding, images = "", []
    elements: list[_Element] = []
    for line, words in enumerate(map(str.split, text.split("\n")), 1):
        match words:
            case ["format", name, *_] if name in _FORMATS:
                encoding = name
            case ["comment", "TextureFile", _, *_]:
                images.append(" ".join(words[2:]))
            case ["element", name, count] if whole_number(count, line) >= 0:
                elements.append(_Element(name, int(count), line))
            case ["property", kind, name] if elements and kind in _TYPES:
                elements[-1].properties.append(_Property(name, _TYPES[kind], None))
            case ["property", "list", size, kind, name] if (
                elements and kind in _TYPES and _TYPES.get(size, "f") not in "fd"
            ):
                elements[-1].properties.append(_Property(name, _TYPES[kind], _TYPES[size]))
            case ["format" | "element" | "property", *_]:
                raise AssetError(f"'{' '.join(words)[:80]}' is no line of a PLY header", line=line)
    if not encoding:
        raise AssetError("the header names no format", line=2)
    return encoding, [element for element in elements if element.properties], images


class _Rows:
    """Gathers an element that is read a row at a time."""

    def __init__(self, element: _Element) -> None:
        self.element = element
        self.columns: list[tuple[_Property, list[float], list[int]]] = [(each, [], []) for each in element.properties]
        self.places: list[int] = []

    def finish(self) -> None:
        self.element.places = np.array(self.places)
        for each, values, sizes in self.columns:
            self.element.values[each.name] = np.array(values, np.float64)
            if each.size_type:
                self.element.sizes[each.name] = np.array(sizes, np.intp)


def _read_text(element: _Element, lines: Iterator[tuple[int, list[str]]], report: Report) -> None:
    rows, surplus = _Rows(element), []
    for found, (line, words) in zip(range(element.count), lines, strict=False):
        row, place = numbers(words, line), 0
        for each, values, sizes in rows.columns:
            size = 1
            if each.size_type and place < len(row):
                size = whole_number(words[place], line)
                sizes.append(size)
                place += 1
            if not 0 <= size <= len(row) - place:
                raise AssetError(f"{element.name} {found} ends before its {each.name}", line=line)
            values += row[place : place + size]
            place += size
        rows.places.append(line)
        if place < len(row):
            surplus.append((found, row[place:]))
    if surplus:
        where = f"of {element.name}, which the header does not declare"
        report.pass_over("set of numbers", where, surplus, line=rows.places[surplus[0][0]])
    if len(rows.places) < element.count:
        message = (
            f"the header counts {element.count:,} of '{element.name}', but the file ends after {len(rows.places):,}"
        )
        raise AssetError(message, line=element.line)
    rows.finish()


def _read_binary(element: _Element, reader: BinaryReader) -> None:
    what = f"the {element.count:,} rows of '{element.name}'"
    if element.count and _read_even_rows(element, reader, what):
        return
    rows = _Rows(element)
    for _ in range(element.count):
        rows.places.append(reader.offset)
        for each, values, sizes in rows.columns:
            sizes.append(_list_size(each, reader, what))
            values += reader.unpack(f"{sizes[-1]}{each.type}", what)
    rows.finish()


def _list_size(each: _Property, reader: BinaryReader, what: str) -> int:
    size: int = reader.unpack(each.size_type, what)[0] if each.size_type else 1
    if size < 0:
        raise reader.error(f"a list in {what} has a negative length")
    return size


def _read_even_rows(element: _Element, reader: BinaryReader, what: str) -> bool:
    """All rows at once, if their lists are all as long as those of the first."""
    start = reader.offset
    fields: list[tuple[str, str, tuple[int]]] = []
    for number, each in enumerate(element.properties):
        size = _list_size(each, reader, what)
        reader.array(each.type, size, what)
        fields += [(f"size {number}", each.size_type, (1,))] if each.size_type else []
        fields.append((str(number), each.type, (size,)))
    row_size, reader.offset = reader.offset - start, start
    has_lists = len(fields) > len(element.properties)
    if has_lists and row_size * element.count > reader.remaining:
        return False
    table = reader.array(fields, element.count, what)
    sizes = {each.name: table[f"size {n}"].ravel() for n, each in enumerate(element.properties) if each.size_type}
    if any((column != column[0]).any() for column in sizes.values()):
        reader.offset = start
        return False
    element.values = {each.name: table[str(n)].ravel().astype(np.float64) for n, each in enumerate(element.properties)}
    element.sizes = {name: column.astype(np.intp) for name, column in sizes.items()}
    element.places = range(start, reader.offset, row_size)
    return True


def _points(element: _Element) -> Points:
    positions = element.take(("x", "y", "z"))
    if positions is None:
        raise AssetError("the header declares no vertex with x, y and z", line=element.line)
    return Points(positions, element.take(("nx", "ny", "nz")), element.take_colours(), element.take(*_UV))


def _faces(element: _Element, vertex_count: int, *, is_text: bool) -> Faces:
    name = next((name for name in ("vertex_indices", "vertex_index") if name in element.sizes), None)
    if name is None:
        return Faces(np.empty(0, np.intp), np.empty(0, np.intp))
    corners, sizes = element.values.pop(name), element.sizes[name]
    if len(corners) != sizes.sum():
        raise AssetError(f"the property {name} is declared twice", line=element.line)
    is_index = (corners >= 0) & (corners < vertex_count) & (corners == np.floor(corners))
    if not is_index.all():
        first = int(np.argmin(is_index))
        place = int(element.places[int(np.searchsorted(np.cumsum(sizes), first, side="right"))])
        index = float(corners[first])
        raise bad_index(
            "vertex",
            int(index) if index.is_integer() else index,
            vertex_count,
            **{"line" if is_text else "offset": place},
        )
    faces = Faces(corners.astype(np.intp), sizes, element.take_colours())
    if np.array_equal(element.sizes.get("texcoord", ()), 2 * sizes) and len(sizes):
        faces.uv = element.values.pop("texcoord").reshape(-1, 2)
    return faces
