"""Reads Wavefront OBJ: a submesh for each material, and one more for its lines and for its points."""

from array import array
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import counted, examples
from ogretool.core.limits import check_limit
from ogretool.formats.common.text import decode_text
from ogretool.formats.context import ReadContext
from ogretool.formats.exchange.building import (
    DEFAULT_MATERIAL,
    FaceCutter,
    Faces,
    Points,
    add_material,
    colours_from,
    single_surface,
)
from ogretool.formats.exchange.mtl import Libraries
from ogretool.formats.exchange.words import bad_index, numbers, whole_number, worded_lines
from ogretool.geometry.arrays import Array
from ogretool.geometry.normals import vertex_normals
from ogretool.model.mesh import Mesh, Operation, SubMesh

_OPERATIONS = {"f": Operation.TRIANGLE_LIST, "l": Operation.LINE_LIST, "p": Operation.POINT_LIST}
_LEAST_NUMBERS = {"v": 3, "vt": 1, "vn": 3}
_KINDS = ("vertex", "UV", "normal")
_ABSENT = -1
_FLAT = 0
"""The smoothing group of `s off`."""


@dataclass(slots=True)
class _Group:
    """All that is drawn in one way with one material."""

    line: int
    corners: "array[int]" = field(default_factory=lambda: array("q"))
    sizes: "array[int]" = field(default_factory=lambda: array("q"))
    smoothing: "array[int]" = field(default_factory=lambda: array("q"))
    objects: set[str] = field(default_factory=set)


def read(data: bytes, context: ReadContext) -> Mesh:
    parser = _Parser(context)
    for line, words in worded_lines(decode_text(data)):
        parser.statement(words[0], words[1:], line)
    return parser.mesh()


class _Parser:
    def __init__(self, context: ReadContext) -> None:
        self.context = context
        self.libraries = Libraries(context)
        self.positions, self.uv, self.normals = array("d"), array("d"), array("d")
        self.colours: dict[int, list[float]] = {}
        self.corner_numbers: dict[str, int] = {}
        """Each distinct `v/vt/vn` becomes a vertex."""
        self.corner_rows = array("q")
        """Its three indices and its first line."""
        self.groups: dict[tuple[str | None, Operation], _Group] = {}
        self.material: str | None = None
        self.object = ""
        self.smoothing_groups = {"off": _FLAT, "0": _FLAT}
        self.smoothing = _ABSENT
        self.unread: dict[tuple[str, str], tuple[int, list[object]]] = {}
        """By noun and place: the first line, and the content."""

    def statement(self, keyword: str, words: list[str], line: int) -> None:
        if keyword in _LEAST_NUMBERS:
            self._list_entry(keyword, numbers(words, line, _LEAST_NUMBERS[keyword]), line)
        elif keyword in _OPERATIONS:
            self._primitive(_OPERATIONS[keyword], [self._corner(word, line) for word in words], line)
        elif keyword == "usemtl":
            self.material = " ".join(words) or None
        elif keyword == "mtllib":
            self.libraries.load(words, line)
        elif keyword in ("o", "g"):
            self.object = " ".join(words)
        elif keyword == "s":
            self.smoothing = self.smoothing_groups.setdefault("".join(words), len(self.smoothing_groups))
        else:
            self._leave("kind of statement", f"`{keyword[:20]}`", words, line)

    def _list_entry(self, keyword: str, values: list[float], line: int) -> None:
        if keyword == "v":
            if len(values) >= 6:
                self.colours[len(self.positions) // 3] = values[3:7]
            self.positions.extend(values[:3])
            has_more = len(values) not in (3, 6, 7) and values[3:] != [1]
        elif keyword == "vt":
            self.uv.extend([*values, 0][:2])
            has_more = any(values[2:])
        else:
            self.normals.extend(values[:3])
            has_more = len(values) > 3
        if has_more:
            self._leave("set of further numbers", f"of `{keyword}`", values, line)

    def _leave(self, noun: str, where: str, content: object, line: int) -> None:
        self.unread.setdefault((noun, where), (line, []))[1].append(content)

    def _counts(self) -> tuple[int, int, int]:
        return len(self.positions) // 3, len(self.uv) // 2, len(self.normals) // 3

    def _corner(self, word: str, line: int) -> int:
        number = self.corner_numbers.get(word)
        if number is not None:
            return number
        parts = [*word.split("/"), "", ""][:3]
        indices = [
            _index(kind, part, count, line) if part or kind == _KINDS[0] else _ABSENT
            for kind, part, count in zip(_KINDS, parts, self._counts(), strict=True)
        ]
        if "-" in word:  # it counts back from here, so the same word may mean another corner later
            word = "/".join("" if index == _ABSENT else str(index + 1) for index in indices).rstrip("/")
        number = self.corner_numbers.setdefault(word, len(self.corner_numbers))
        if 4 * number == len(self.corner_rows):
            self.corner_rows.extend([*indices, line])
        return number

    def _primitive(self, operation: Operation, corners: list[int], line: int) -> None:
        key = (self.material, operation)
        if key not in self.groups:
            check_limit("objects", len(self.groups) + 1, "materials", line=line)
            self.groups[key] = _Group(line)
        group = self.groups[key]
        group.objects.add(self.object)
        if operation == Operation.LINE_LIST:
            corners = [end for segment in pairwise(corners) for end in segment]
        group.corners.extend(corners)
        group.sizes.append(len(corners))
        group.smoothing.append(self.smoothing)

    def mesh(self) -> Mesh:
        if not self.positions:
            raise AssetError("not an OBJ file with geometry: it has no `v` line", line=1)
        check_limit("objects", len(self.unread), "kinds of statement")
        for (noun, where), (line, content) in self.unread.items():
            self.context.report.pass_over(noun, where, content, line=line)
        lists = _Lists(self)
        if not self.corner_rows:
            return single_surface(lists.cloud(), Faces(np.empty(0, np.intp), np.empty(0, np.intp)), self.context)
        built = [(key[0], group, lists.submesh(group, key[1])) for key, group in self.groups.items()]
        drawn = [(name, group, submesh) for name, group, submesh in built if len(submesh.indices)]
        lists.cutter.report_losses(self.context.report)
        self._name_and_dress(drawn)
        return Mesh([submesh for _, _, submesh in drawn])

    def _name_and_dress(self, drawn: list[tuple[str | None, _Group, SubMesh]]) -> None:
        """A submesh that is exactly one object gets its name."""
        submesh_counts = Counter(name for _, group, _ in drawn for name in group.objects)
        materials: dict[str | None, str] = {}
        coloured = {name for name, _, submesh in drawn if submesh.vertices and submesh.vertices.colours is not None}
        for name, group, submesh in drawn:
            if len(group.objects) == 1 and submesh_counts[only := min(group.objects)] == 1:
                submesh.name = only or None
            if name not in materials:
                passes, pbr = self.libraries.material(name, group.line, coloured=name in coloured)
                materials[name] = add_material(name or DEFAULT_MATERIAL, passes, self.context, pbr)
            submesh.material = materials[name]
        joined = sorted(set(submesh_counts) - {submesh.name for _, _, submesh in drawn} - {""})
        if joined and len(submesh_counts) > 1:
            what = f"{counted(len(joined), 'object')} ({examples(joined)})"
            message = f"faces are grouped by material, so no submesh has the name of {what}"
            said = self.context.report.add("note", "convert/joined-objects", message)
            self.context.report.pass_over("names", "of joined objects", joined, said=said)


def _index(kind: str, word: str, count: int, line: int) -> int:
    """From 0. One that looks ahead is checked when the file has been read."""
    index = whole_number(word, line)
    if index == 0 or not -count <= index < 1 << 62:
        raise bad_index(kind, index, count, line=line)
    return index - 1 if index > 0 else count + index


class _Lists:
    """A file's `v`, `vt` and `vn` lists as arrays, and the corners that pick from them."""

    def __init__(self, parser: _Parser) -> None:
        self.cutter = FaceCutter()
        self.positions = np.reshape(parser.positions, (-1, 3))
        # One more row each, which the index of an absent value picks.
        self.uv = np.vstack([np.reshape(parser.uv, (-1, 2)), np.zeros(2)])
        self.normals = np.vstack([np.reshape(parser.normals, (-1, 3)), np.zeros(3)])
        self.colours = None
        self.has_colour = np.zeros(len(self.positions), bool)
        self.has_colour[list(parser.colours)] = True
        if given := parser.colours:
            width = min(map(len, given.values()))
            self.colours = np.ones((len(self.positions), 4))
            self.colours[list(given)] = colours_from(np.array([colour[:width] for colour in given.values()]))
        self.corners = np.array(parser.corner_rows, np.int64).reshape(-1, 4)
        counts = (len(self.positions), len(self.uv) - 1, len(self.normals) - 1)
        if len(bad := np.argwhere(self.corners[:, :3] >= counts)):
            row, kind = bad[0].tolist()
            raise bad_index(_KINDS[kind], self.corners[row, kind] + 1, counts[kind], line=int(self.corners[row, 3]))

    def cloud(self) -> Points:
        has_normals = len(self.normals) - 1 == len(self.positions)
        return Points(self.positions, self.normals[:-1] if has_normals else None, self.colours)

    def submesh(self, group: _Group, operation: Operation) -> SubMesh:
        used, indices = np.unique(np.array(group.corners, np.intp), return_inverse=True)
        at, uv, normal = self.corners[used, :3].T
        points = Points(
            self.positions[at],
            self.normals[normal] if (normal != _ABSENT).any() else None,
            self.colours[at] if self.colours is not None and self.has_colour[at].any() else None,
            self.uv[uv] if (uv != _ABSENT).any() else None,
        )
        if operation == Operation.TRIANGLE_LIST:
            sizes = np.array(group.sizes, np.intp)
            indices = indices[self.cutter.triangles(points.positions, Faces(indices, sizes))].ravel()
            if len(indices) and (normal == _ABSENT).any():
                smoothing = np.repeat(group.smoothing, 3 * np.maximum(sizes - 2, 0))
                points, indices = _with_normals(points[indices], at[indices], normal[indices] == _ABSENT, smoothing)
        return SubMesh("", points.vertices(), indices, operation, line=group.line)


def _with_normals(corners: Points, vertices: Array, lacking: Array, smoothing: Array) -> tuple[Points, Array]:
    """Corners at one vertex share a normal within a smoothing group, and everywhere if the file names none."""
    places = np.arange(len(vertices))
    shared_by = np.where(smoothing == _FLAT, -1 - places, vertices * (smoothing.max() + 2) + smoothing + 1)
    _, firsts, numbers = np.unique(shared_by, return_index=True, return_inverse=True)
    # Rounded so that the triangles of a flat side share their vertices.
    made = vertex_normals(corners.positions[firsts], numbers.reshape(-1, 3))[numbers].round(5)
    normals = made if corners.normals is None else np.where(lacking[:, None], made, corners.normals)
    return replace(corners, normals=normals).welded()
