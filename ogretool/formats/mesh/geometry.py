"""Reads and writes the geometry chunk: a vertex declaration and its buffers."""

from typing import NamedTuple

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import counted
from ogretool.formats.common.ogre_chunks import ChunkReader, ChunkWriter
from ogretool.formats.mesh.layout import EarlyId, Id, at_least
from ogretool.geometry.arrays import Array
from ogretool.model.mesh import MAX_ELEMENTS, Semantic, VertexData, VertexElement, flip_v
from ogretool.model.mesh.vertex_types import COLOUR, COLOUR_ABGR, COLOUR_ARGB, FLOAT3, VERTEX_TYPES

WHOLE_NUMBER_COLOURS = (COLOUR, COLOUR_ARGB, COLOUR_ABGR)
"""The types that a big-endian file has swapped as one 32-bit number."""

_SEMANTICS = {int(semantic): semantic for semantic in Semantic}


class _Declared(NamedTuple):
    element: VertexElement
    file_offset: int


def read_geometry(reader: ChunkReader) -> VertexData:
    with reader.chunk(Id.GEOMETRY) as chunk:
        (count,) = reader.unpack("I", "the vertex count")
        reader.expect_room(count)
        elements = _buffers(reader, count) if at_least(reader.version, "1.30") else _early_arrays(reader, count)
    if count and not elements:
        raise reader.error(f"{counted(count, 'vertex', 'vertices')} are announced, but no data follows", chunk.offset)
    if len(elements) > MAX_ELEMENTS:
        raise reader.error(f"a vertex cannot have {len(elements):,} elements", chunk.offset)
    return VertexData(count, elements, offset=chunk.offset)


def _buffers(reader: ChunkReader, count: int) -> list[VertexElement]:
    elements: list[VertexElement] = []
    unfilled: dict[int, list[_Declared]] = {}
    for _ in reader.each(Id.VERTEX_DECLARATION):
        for chunk in reader.each(Id.VERTEX_ELEMENT):
            elements.append(_declared_element(reader, chunk.offset))
            unfilled.setdefault(elements[-1].source, []).append(_Declared(elements[-1], chunk.offset))
    for chunk in reader.each(Id.VERTEX_BUFFER):
        source, stride = reader.unpack("HH", "a vertex buffer")
        declared = unfilled.pop(source, [])
        _check_stride(reader, declared, source, stride, chunk.offset)
        with reader.chunk(Id.VERTEX_DATA):
            reader.expect_room(count * stride)
            rows = reader.array("u1", count * stride, counted(count, "vertex", "vertices")).reshape(count, stride)
        for element, _ in declared:
            element.data = _native(reader, element.type, rows[:, element.offset : element.offset + element.size])
    if count and unfilled:
        cause = "does not follow" if reader.remaining else "is missing: the file ends here"
        raise reader.error(f"vertex buffer {min(unfilled)} is declared, but {cause}")
    return elements


def _declared_element(reader: ChunkReader, chunk_offset: int) -> VertexElement:
    source, number, semantic, offset, index = reader.unpack("5H", "a vertex element")
    if number not in VERTEX_TYPES:
        raise reader.error(f"there is no vertex element type {number}", chunk_offset)
    if semantic not in _SEMANTICS:
        raise reader.error(f"there is no vertex element semantic {semantic}", chunk_offset)
    kind = VERTEX_TYPES[number]
    no_rows = np.empty((0, kind.components), kind.component)
    return VertexElement(_SEMANTICS[semantic], number, no_rows, index, source, offset)


def _check_stride(reader: ChunkReader, declared: list[_Declared], source: int, stride: int, offset: int) -> None:
    if not declared:
        raise reader.error(f"vertex buffer {source} is repeated, or has no declared element", offset)
    needed = sum(element.size for element, _ in declared)
    if stride != needed:
        raise reader.error(
            f"vertex buffer {source} has {stride} bytes a vertex, but its elements take {needed}", offset
        )
    for element, file_offset in declared:
        if element.offset + element.size > stride:
            message = f"the {element.label} element starts at byte {element.offset} of a vertex of {stride} bytes"
            raise reader.error(message, file_offset)


def _native(reader: ChunkReader, number: int, raw: Array) -> Array:
    """An element's bytes as rows of its components."""
    if reader.order == ">" and number in WHOLE_NUMBER_COLOURS:
        return raw[:, ::-1]
    component = np.dtype(VERTEX_TYPES[number].component)
    return raw.view(component.newbyteorder(reader.order)).astype(component, copy=False)


def _early_arrays(reader: ChunkReader, count: int) -> list[VertexElement]:
    """Before 1.30, each attribute is an array of its own."""
    elements: list[VertexElement] = []

    def add(semantic: Semantic, number: int, index: int = 0) -> None:
        size = VERTEX_TYPES[number].size
        raw = reader.array("u1", count * size, counted(count, "vertex", "vertices")).reshape(count, size)
        elements.append(VertexElement(semantic, number, _native(reader, number, raw), index, source=len(elements)))

    add(Semantic.POSITION, FLOAT3)
    uv_sets = 0
    while kind := next((kind for kind in EarlyId if reader.comes(kind)), None):
        with reader.chunk(kind) as chunk:
            if kind == EarlyId.NORMALS:
                add(Semantic.NORMAL, FLOAT3)
            elif kind == EarlyId.COLOURS:
                add(Semantic.DIFFUSE, COLOUR)
            else:
                (dimensions,) = reader.unpack("H", "a UV set")
                if not 1 <= dimensions <= 4:
                    raise reader.error(f"a UV set has 1 to 4 dimensions, not {dimensions}", chunk.offset)
                add(Semantic.UV, dimensions - 1, uv_sets)
                uv_sets += 1
                if reader.version == "1.10" and dimensions == 2:
                    elements[-1].data = flip_v(elements[-1].data)
    return elements


def write_geometry(writer: ChunkWriter, vertices: VertexData) -> None:
    buffers = vertices.buffers()
    offsets: dict[VertexElement, int] = {}
    for elements in buffers.values():
        offset = 0
        for element in elements:
            offsets[element] = offset
            offset += element.size
    with writer.chunk(Id.GEOMETRY):
        writer.pack("I", vertices.count)
        with writer.chunk(Id.VERTEX_DECLARATION):
            for element in vertices.elements:
                with writer.chunk(Id.VERTEX_ELEMENT):
                    writer.pack("5H", element.source, element.type, element.semantic, offsets[element], element.index)
        for source, elements in buffers.items():
            rows = _interleaved(elements, vertices.count)
            with writer.chunk(Id.VERTEX_BUFFER):
                writer.pack("HH", source, rows.itemsize)
                with writer.chunk(Id.VERTEX_DATA):
                    writer.array(rows, rows.dtype)


def _interleaved(elements: list[VertexElement], count: int) -> Array:
    """A record for each vertex. Its fields are plain bytes, which numpy copies quickest."""
    rows = np.empty(count, [(str(number), f"V{element.size}") for number, element in enumerate(elements)])
    for number, element in enumerate(elements):
        kind = VERTEX_TYPES[element.type]
        if element.data.shape != (count, kind.components):
            raise AssetError(
                f"the {element.label} element is shaped {element.data.shape}, not {count, kind.components}"
            )
        rows[str(number)] = np.ascontiguousarray(element.data, "<" + kind.component).view(f"V{kind.size}")[:, 0]
    return rows
