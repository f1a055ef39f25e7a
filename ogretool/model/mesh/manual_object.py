"""Geometry built in code, with the calls of OGRE's ManualObject."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import counted
from ogretool.core.names import did_you_mean
from ogretool.geometry.arrays import Array
from ogretool.model.mesh import (
    MAX_UV_SETS,
    Bounds,
    Mesh,
    Operation,
    Semantic,
    SubMesh,
    VertexData,
    VertexElement,
    flip_v,
    stray_indices,
)
from ogretool.model.mesh.vertex_types import COLOUR_ABGR

Numbers = float | Sequence[float] | Sequence[Sequence[float]] | Array
Indices = int | Sequence[int] | Sequence[Sequence[int]] | Array
_Row = tuple[float, ...]
_Attribute = tuple[Semantic, int]

_OPERATIONS = {operation.name.lower(): operation for operation in Operation}
_CALLS = {
    Semantic.POSITION: ("position", (3,)),
    Semantic.NORMAL: ("normal", (3,)),
    Semantic.TANGENT: ("tangent", (3, 4)),
    Semantic.DIFFUSE: ("colour", (3, 4)),
    Semantic.UV: ("texture_coord", (1, 2, 3, 4)),
}
_PADDING = np.float32(0.01)


class ManualObject:
    """Builds a mesh section by section, as OGRE's class of that name does.

        ramp = ManualObject("ramp")
        ramp.begin("Stone")
        ramp.position(0, 0, 0)
        ramp.normal(0, 1, 0)
        ...
        ramp.quad(0, 1, 2, 3)
        ramp.end()
        ogretool.save(ramp.convert_to_mesh(), "ramp.mesh")

    Each call takes separate numbers, one sequence, or a whole array. `position` with an array starts a vertex for
    each row, and the calls after it take as many rows, or one value for them all. An attribute that a vertex leaves
    out keeps its last value. A mistake raises `AssetError`, which names the section and the vertex.
    """

    def __init__(self, name: str = "") -> None:
        self.name = name
        self._submeshes: list[SubMesh] = []
        self._open: _Section | None = None
        self._begun = 0

    def begin(self, material: str = "BaseWhite", operation: str | int = Operation.TRIANGLE_LIST) -> None:
        """Open a section, which becomes a submesh. `operation` is a name such as `line_list`, or OGRE's number."""
        if self._open:
            raise self._open.error("begin() is called before this section's end()")
        owner = f"manual object '{self.name}', " if self.name else ""
        where = f"{owner}section {self._begun} ('{material}')"
        self._open = _Section(material, _operation(operation, where), where)
        self._begun += 1

    def position(self, *values: Numbers) -> None:
        """Start a vertex at x, y, z."""
        self._section("position").start_vertices(values)

    def normal(self, *values: Numbers) -> None:
        self._section("normal").set(Semantic.NORMAL, values)

    def tangent(self, *values: Numbers) -> None:
        self._section("tangent").set(Semantic.TANGENT, values)

    def colour(self, *values: Numbers) -> None:
        """Red, green, blue and perhaps alpha, from 0 to 1; or an array of `uint8`."""
        self._section("colour").set(Semantic.DIFFUSE, values)

    def texture_coord(self, *values: Numbers) -> None:
        """One to four numbers. Each call on a vertex fills its next UV set."""
        self._section("texture_coord").set(Semantic.UV, values)

    def index(self, *indices: Indices) -> None:
        """Draw these vertices next. They count from 0 in each section."""
        section = self._section("index")
        section.add_indices(section.whole_numbers(indices))

    def triangle(self, *corners: Indices) -> None:
        """Three indices, counter-clockwise from the front."""
        self._section("triangle").add_polygons("triangle", corners, [0, 1, 2])

    def quad(self, *corners: Indices) -> None:
        """Four indices a, b, c, d, for the triangles a, b, c and c, d, a."""
        self._section("quad").add_polygons("quad", corners, [0, 1, 2, 2, 3, 0])

    def end(self) -> None:
        """Close the section. As in OGRE, one without vertices makes no submesh."""
        submesh = self._section("end").finish()
        self._open = None
        if submesh:
            self._submeshes.append(submesh)

    def add_trimesh(self, mesh: Any, material: str = "BaseWhite") -> None:
        """Add a `trimesh.Trimesh` as a whole section, with its normals, colours and UVs."""
        visual, faces = mesh.visual, np.asarray(mesh.faces)
        # Only a vertex can have a colour, so coloured faces cannot share theirs.
        order = faces.ravel() if visual.kind == "face" else slice(None)
        self.begin(material)
        self.position(np.asarray(mesh.vertices)[order])
        self.normal(np.asarray(mesh.vertex_normals)[order])
        if visual.kind == "face":
            self.colour(np.repeat(visual.face_colors, 3, axis=0))
        elif visual.kind == "vertex":
            self.colour(visual.vertex_colors)
        elif getattr(visual, "uv", None) is not None:
            self.texture_coord(flip_v(visual.uv))
        self.triangle(np.arange(faces.size).reshape(-1, 3) if visual.kind == "face" else faces)
        self.end()

    def convert_to_mesh(self, name: str = "") -> Mesh:
        """The sections so far as a mesh, with OGRE's bounds: the box of the vertices and 1% more on each side.

        A scene that holds the mesh names its file after `name`, or else after the entity.
        """
        if self._open:
            raise self._open.error("convert_to_mesh() is called before this section's end()")
        if not self._submeshes:
            raise AssetError("there is no section with vertices to make a mesh of", where=self._where)
        mesh = Mesh(list(self._submeshes), name=name.removesuffix(".mesh"))
        tight = mesh.measure_bounds()
        low, high = np.array([tight.minimum, tight.maximum], np.float32)
        with np.errstate(over="ignore"):
            margin = (high - low) * _PADDING
            mesh.bounds = Bounds(tuple((low - margin).tolist()), tuple((high + margin).tolist()), tight.radius)
        return mesh

    @property
    def _where(self) -> str | None:
        return f"manual object '{self.name}'" if self.name else None

    def _section(self, call: str) -> "_Section":
        if self._open is None:
            raise AssetError(f"{call}() is called outside a section: call begin() first", where=self._where)
        return self._open


def _operation(given: str | int, where: str) -> Operation:
    if given in _OPERATIONS.values():
        return Operation(int(given))
    name = str(given).lower().removeprefix("ot_")
    if name not in _OPERATIONS:
        hint = did_you_mean(name, _OPERATIONS) or f"; the operations are {', '.join(_OPERATIONS)}"
        raise AssetError(f"there is no operation '{given}'{hint}", where=where)
    return _OPERATIONS[name]


@dataclass(slots=True)
class _Column:
    """One attribute: the values that were given, by the first vertex that they are for."""

    width: int
    given: dict[int, _Row | Array] = field(default_factory=dict)

    def filled(self, count: int) -> Array:
        """A row for every vertex, each value carried forward until the next."""
        first = self.given[0]
        if isinstance(first, np.ndarray) and len(first) == count:
            return first
        values = np.empty((count, self.width), np.float32)
        sources = np.zeros(count, np.intp)
        rows = {vertex: row for vertex, row in self.given.items() if isinstance(row, tuple)}
        with np.errstate(over="ignore"):
            values[list(rows)] = np.reshape(list(rows.values()), (-1, self.width))
        sources[list(rows)] = list(rows)
        for vertex, block in self.given.items():
            if isinstance(block, np.ndarray):
                values[vertex : vertex + len(block)] = block
                sources[vertex : vertex + len(block)] = np.arange(vertex, vertex + len(block))
        return values[np.maximum.accumulate(sources)]


class _Section:
    def __init__(self, material: str, operation: Operation, where: str) -> None:
        self.material = material
        self.operation = operation
        self.where = where
        self.count = 0
        self.current = 0
        """The first of the vertices that the last `position` started."""
        self.uv_sets_given = 0
        self.columns: dict[_Attribute, _Column] = {}
        self.index_blocks: list[Array] = []
        self.loose_indices: list[int] = []

    def error(self, message: str, vertex: int | None = None) -> AssetError:
        return AssetError(message, where=self.where if vertex is None else f"{self.where}, vertex {vertex}")

    def start_vertices(self, arguments: tuple[Numbers, ...]) -> None:
        values = self._values(Semantic.POSITION, arguments, self.count)
        self.current, self.uv_sets_given = self.count, 0
        self.count += 1 if isinstance(values, tuple) else len(values)
        self.columns.setdefault((Semantic.POSITION, 0), _Column(3)).given[self.current] = values

    def set(self, semantic: Semantic, arguments: tuple[Numbers, ...]) -> None:
        call, vertex = _CALLS[semantic][0], self.current
        if not self.columns:
            raise self.error(f"{call}() is called before the first position()")
        values = self._values(semantic, arguments, vertex)
        if not isinstance(values, tuple) and len(values) != self.count - vertex:
            raise self.error(f"{call}() has {len(values):,} rows, and position() had {self.count - vertex:,}", vertex)
        index = self.uv_sets_given if semantic == Semantic.UV else 0
        width = len(values) if isinstance(values, tuple) else values.shape[1]
        column = self.columns.get((semantic, index)) or self._declare(semantic, index, width)
        if width != column.width:
            raise self.error(f"{call}() has {counted(width, 'number')} here, and {column.width} on vertex 0", vertex)
        column.given[vertex] = values
        self.uv_sets_given += semantic == Semantic.UV

    def _declare(self, semantic: Semantic, index: int, width: int) -> _Column:
        if self.current:
            what = f"UV set {index}" if semantic == Semantic.UV else f"a {_CALLS[semantic][0]}"
            raise self.error(f"{what} is first given here; OGRE drops what vertex 0 does not have", self.current)
        if index >= MAX_UV_SETS:
            raise self.error(f"a vertex has at most {MAX_UV_SETS} UV sets", 0)
        return self.columns.setdefault((semantic, index), _Column(width))

    def _values(self, semantic: Semantic, arguments: tuple[Any, ...], vertex: int) -> _Row | Array:
        """A call's arguments as one row, or as an array of rows that is ours alone."""
        call, widths = _CALLS[semantic]
        try:
            values = _row_or_rows(arguments, is_colour=semantic == Semantic.DIFFUSE)
        except (TypeError, ValueError, OverflowError):
            raise self.error(f"{call}() takes numbers, or rows of numbers", vertex) from None
        width = len(values) if isinstance(values, tuple) else values.shape[1]
        if width not in widths:
            raise self.error(f"{call}() takes {' or '.join(map(str, widths))} numbers, not {width}", vertex)
        if semantic == Semantic.DIFFUSE and width == 3:
            return (*values, 1.0) if isinstance(values, tuple) else np.insert(values, 3, 1, axis=1)
        return values

    def whole_numbers(self, arguments: tuple[Any, ...]) -> list[int] | Array:
        try:
            return [operator.index(each) for each in arguments]
        except TypeError:
            pass
        try:
            array = np.asarray(arguments[0] if len(arguments) == 1 else arguments)
        except ValueError:
            raise self.error("rows of indices differ in length") from None
        if array.size and array.dtype.kind not in "iu":
            raise self.error(f"indices are whole numbers, not {array.dtype.name}")
        # Always a copy. Those that do not fit keep their values, for the error that the section's end will raise.
        return array.astype(np.uint32 if array.size and 0 <= array.min() <= array.max() < 1 << 32 else array.dtype)

    def add_polygons(self, call: str, arguments: tuple[Indices, ...], corners: list[int]) -> None:
        if self.operation != Operation.TRIANGLE_LIST:
            raise self.error(f"{call}() needs a triangle_list; in a {self.operation.name.lower()}, use index()")
        given = self.whole_numbers(arguments)
        width, wanted = len(given) if isinstance(given, list) else given.shape[-1], max(corners) + 1
        if width != wanted:
            raise self.error(f"{call}() takes {wanted} indices, not {width}")
        if len(corners) > width:
            given = [given[corner] for corner in corners] if isinstance(given, list) else given.take(corners, -1)
        self.add_indices(given)

    def add_indices(self, indices: list[int] | Array) -> None:
        if isinstance(indices, list):
            self.loose_indices += indices
        elif indices.size:
            self._gather_loose_indices()
            self.index_blocks.append(indices.ravel())

    def _gather_loose_indices(self) -> None:
        if self.loose_indices:
            self.index_blocks.append(np.array(self.loose_indices))
            self.loose_indices = []

    def finish(self) -> SubMesh | None:
        indices = self._checked_indices()
        if not self.count:
            return None
        self._require_whole_primitives(indices)
        elements = [self._element(*attribute) for attribute in sorted(self.columns)]
        return SubMesh(self.material, VertexData(self.count, elements), indices, self.operation)

    def _checked_indices(self) -> Array:
        self._gather_loose_indices()
        before = 0
        for block in self.index_blocks:
            if block.min() < 0 or block.max() >= self.count:
                first = int(np.argmax((block < 0) | (block >= self.count)))
                vertices = counted(self.count, "vertex", "vertices")
                cause = f"it is {block[first]}, and the section has {vertices}"
                raise self.error(f"index {before + first} is out of range: {cause}", block[first])
            before += len(block)
        blocks = [block.astype(np.uint32, copy=False) for block in self.index_blocks]
        return blocks[0] if len(blocks) == 1 else np.concatenate([np.empty(0, np.uint32), *blocks])

    def _require_whole_primitives(self, indices: Array) -> None:
        name = self.operation.name.lower()
        shape = name.partition("_")[0]
        drawn = len(indices) or self.count
        if stray_indices(self.operation, drawn):
            what = counted(drawn, "index", "indices") if len(indices) else counted(drawn, "vertex", "vertices")
            last = int(indices[-1]) if len(indices) else drawn - 1
            raise self.error(f"the {name} ends in a partial {shape}: it has {what}", last)

    def _element(self, semantic: Semantic, index: int) -> VertexElement:
        values = self.columns[semantic, index].filled(self.count)
        if not np.isfinite(values).all():
            vertex = int(np.argmin(np.isfinite(values).all(axis=1)))
            raise self.error(f"{_CALLS[semantic][0]}() has a number that is not finite", vertex)
        if semantic == Semantic.DIFFUSE:
            # OGRE cuts the fraction off: 0.5 becomes 127.
            return VertexElement(semantic, COLOUR_ABGR, (np.clip(values, 0, 1) * np.float32(255)).astype(np.uint8))
        return VertexElement.of_floats(semantic, values, index)


def _row_or_rows(arguments: tuple[Any, ...], *, is_colour: bool) -> _Row | Array:
    if len(arguments) != 1:
        return tuple(map(float, arguments))
    given = np.asarray(arguments[0])
    if given.ndim > 2:
        raise ValueError
    with np.errstate(over="ignore"):
        values = given.astype(np.float32, order="C")
    if is_colour and given.dtype == np.uint8:
        values /= 255
    return values if values.ndim == 2 else tuple(values.ravel().tolist())
