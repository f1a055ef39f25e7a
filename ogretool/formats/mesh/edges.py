"""Reads and writes edge lists."""

from collections.abc import Iterator

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report, counted
from ogretool.formats.common.ogre_chunks import ChunkReader, ChunkWriter
from ogretool.formats.mesh.layout import BAD_INDEX, Id, at_least, out_of_range
from ogretool.geometry.arrays import Array
from ogretool.model.mesh import Mesh
from ogretool.model.mesh.extras import EDGE, EDGE_TRIANGLE, EdgeGroup, EdgeList

_GROUP_FIELDS_SIZE = 16

_IndexColumn = tuple[str, Array, Array | int, int, int]
"""What some indices name, their rows, the count that each row must stay under, and the first row's offset and size."""


def read_edge_lists(reader: ChunkReader, mesh: Mesh, report: Report) -> None:
    """A list with a bad index is reported and left out: the mesh is whole without it, and OGRE can build another."""
    counts = np.array([vertices.count for vertices in mesh.vertex_sets().values()], np.int64)
    with reader.chunk(Id.EDGE_LISTS):
        for chunk in reader.each(Id.EDGE_LIST):
            level, manual = reader.unpack("H?", "an edge list")
            if manual:
                continue
            reader.where = f"edge list {level}"
            edge_list, offsets = _edge_list(reader, level)
            if level > len(mesh.lods) or (level and mesh.lods[level - 1].mesh is not None):
                fault: AssetError | None = out_of_range("level", level, len(mesh.lods) + 1, chunk.offset, reader.where)
            else:
                fault = _first_bad_index(_index_columns(edge_list, offsets, counts), reader.where)
            if fault:
                message = f"{fault.message}; the edge list is left out"
                report.add("error", BAD_INDEX, message, offset=fault.offset, where=fault.where)
            else:
                mesh.edge_lists.append(edge_list if at_least(reader.version, "1.40") else _grouped(edge_list))


def _edge_list(reader: ChunkReader, level: int) -> tuple[EdgeList, list[int]]:
    """The list, and the offsets of its triangles and of each group's edges."""
    has_ranges = at_least(reader.version, "1.40")
    closed = has_ranges and reader.unpack("?", "an edge list")[0]
    triangle_count, group_count = reader.unpack("II", "an edge list")
    reader.expect_room(max(triangle_count * EDGE_TRIANGLE.itemsize, group_count * _GROUP_FIELDS_SIZE))
    offsets = [reader.offset]
    triangles = reader.array(EDGE_TRIANGLE, triangle_count, counted(triangle_count, "edge list triangle"))
    groups = []
    for _ in range(group_count):
        with reader.chunk(Id.EDGE_GROUP):
            vertex_set, *span, edge_count = reader.unpack("4I" if has_ranges else "2I", "an edge group")
            reader.expect_room(edge_count * EDGE.itemsize)
            offsets.append(reader.offset)
            edges = reader.array(EDGE, edge_count, counted(edge_count, "edge")).astype(EDGE, copy=False)
            first, count = span or (0, 0)
            groups.append(EdgeGroup(vertex_set, first, count, edges))
    return EdgeList(level, closed, triangles.astype(EDGE_TRIANGLE, copy=False), groups), offsets


def _index_columns(edge_list: EdgeList, offsets: list[int], vertex_counts: Array) -> Iterator[_IndexColumn]:
    """Lazily, because the later columns look up counts by the indices in the earlier ones."""
    triangles = edge_list.triangles
    records = (offsets[0], triangles.itemsize)
    yield "vertex set", triangles["vertex_set"][:, None], len(vertex_counts), *records
    yield "vertex", triangles["vertices"], vertex_counts[triangles["vertex_set"]][:, None], *records
    for group, offset in zip(edge_list.groups, offsets[1:], strict=True):
        edges = group.edges
        yield "vertex set", np.array([[group.vertex_set]]), len(vertex_counts), offset, 0
        if group.triangle_count:
            yield "triangle", np.array([[group.first_triangle + group.triangle_count - 1]]), len(triangles), offset, 0
        yield "vertex", edges["vertices"], int(vertex_counts[group.vertex_set]), offset, edges.itemsize
        yield "triangle", _used_triangles(edges), len(triangles), offset, edges.itemsize


def _used_triangles(edges: Array) -> Array:
    """An open edge has no second triangle, and any number in its place."""
    return np.where(edges["open"][:, None] != 0, edges["triangles"][:, :1], edges["triangles"])


def _first_bad_index(columns: Iterator[_IndexColumn], where: str) -> AssetError | None:
    for noun, indices, counts, offset, stride in columns:
        bad = np.argwhere(indices >= counts)
        if len(bad):
            row, column = bad[0].tolist()
            count = int(np.broadcast_to(counts, indices.shape)[row, column])
            return out_of_range(noun, int(indices[row, column]), count, offset + row * stride, where, len(bad) - 1)
    return None


def _grouped(early: EdgeList) -> EdgeList:
    """A 1.30 list as later versions need it: the triangles of each vertex set together, and their range stated."""
    order = np.argsort(early.triangles["vertex_set"], kind="stable")
    triangles = early.triangles[order]
    vertex_sets = np.ascontiguousarray(triangles["vertex_set"], np.int64)
    new_numbers = np.argsort(order)
    groups = []
    for group in early.groups:
        edges = group.edges.copy()
        renumbered = new_numbers[_used_triangles(edges)]
        edges["triangles"][:, 0] = renumbered[:, 0]
        edges["triangles"][:, 1] = np.where(edges["open"], edges["triangles"][:, 1], renumbered[:, 1])
        first, end = np.searchsorted(vertex_sets, [group.vertex_set, group.vertex_set + 1]).tolist()
        groups.append(EdgeGroup(group.vertex_set, first, end - first, edges))
    return EdgeList(early.level, not any(group.edges["open"].any() for group in groups), triangles, groups)


def write_edge_lists(writer: ChunkWriter, mesh: Mesh) -> None:
    by_level = {edge_list.level: edge_list for edge_list in mesh.edge_lists}
    manual_levels = {number for number, level in enumerate(mesh.lods, 1) if level.mesh is not None}
    with writer.chunk(Id.EDGE_LISTS):
        for level in sorted(by_level.keys() | manual_levels):
            with writer.chunk(Id.EDGE_LIST):
                writer.pack("H?", level, level in manual_levels)
                if level not in manual_levels:
                    _write_edge_list(writer, by_level[level])


def _write_edge_list(writer: ChunkWriter, edge_list: EdgeList) -> None:
    writer.pack("?II", edge_list.closed, len(edge_list.triangles), len(edge_list.groups))
    writer.array(edge_list.triangles, EDGE_TRIANGLE)
    for group in edge_list.groups:
        with writer.chunk(Id.EDGE_GROUP):
            writer.pack("4I", group.vertex_set, group.first_triangle, group.triangle_count, len(group.edges))
            writer.array(group.edges, EDGE)
