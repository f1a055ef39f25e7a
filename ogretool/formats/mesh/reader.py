"""Reads `.mesh` files of versions 1.10 to 1.100, in either byte order."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report, counted
from ogretool.formats.common.ogre_chunks import HEADER_SIZE, PAST_END, Chunk, ChunkReader
from ogretool.formats.context import ReadContext
from ogretool.formats.mesh.animations import read_animations, read_poses
from ogretool.formats.mesh.edges import read_edge_lists
from ogretool.formats.mesh.geometry import WHOLE_NUMBER_COLOURS, read_geometry
from ogretool.formats.mesh.layout import (
    FIRST_RELEASE,
    SERIALIZER,
    Id,
    at_least,
    out_of_range,
    read_indices,
    require_below,
)
from ogretool.formats.mesh.lods import read_lods
from ogretool.geometry.arrays import Array
from ogretool.model.mesh import OPERATION_NAMES, Bounds, Mesh, SubMesh, VertexData, owner_name
from ogretool.model.mesh.extras import BONE_WEIGHT

UNSUPPORTED_VERSION = "mesh/unsupported-version"
UNKNOWN_CHUNK = "mesh/unknown-chunk"
UNUSED_DATA = "mesh/unused-data"
CUT_SHORT = "mesh/cut-short"
COLOUR_ORDER = "mesh/colour-order"

_MOST_OVERSTATED = 64
"""By how much an old mesh chunk is known to exceed the sum of its parts, with room to spare."""
_END_MARK_OF_1_20 = 0x2201
_POINT_SIZE = 12


def read(data: bytes, context: ReadContext) -> Mesh:
    reader = _open(data)
    context.version = reader.version
    return _MeshReader(reader, context.report).read()


def read_chunks(data: bytes) -> list[Chunk]:
    """Every chunk of a file, in order."""
    reader = _open(data)
    _MeshReader(reader, Report()).read()
    return reader.chunks


def _open(data: bytes) -> ChunkReader:
    reader = ChunkReader(data, SERIALIZER, "mesh")
    version = reader.version
    if version in FIRST_RELEASE:
        return reader
    if version.startswith("2."):
        cause = "is Ogre-next's format, which neither OGRE nor ogretool reads; `OgreMeshTool -v1 -V 1.10` converts it"
    elif version == "1.00":
        cause = "has a layout that no OGRE since 1.6 reads, and neither does ogretool; export the model again"
    else:
        cause = f"is unknown; ogretool reads {', '.join(FIRST_RELEASE)}"
    raise AssetError(f"mesh version {version} {cause}", offset=2, rule=UNSUPPORTED_VERSION)


class _MeshReader:
    def __init__(self, reader: ChunkReader, report: Report) -> None:
        self.reader = reader
        self.report = report
        self.mesh = Mesh()
        self._index_offsets: list[int] = []
        self._has_edge_lists = False
        self._is_cut_short = False
        self._weights: dict[VertexData, list[Array]] = {}

    def read(self) -> Mesh:
        reader, mesh = self.reader, self.mesh
        parts: dict[int, Callable[[], None]] = {
            Id.GEOMETRY: self._shared_vertices,
            Id.SUBMESH: self._submesh,
            Id.SKELETON_LINK: self._skeleton_link,
            Id.SHARED_BONE_WEIGHT: lambda: self._bone_weights(Id.SHARED_BONE_WEIGHT, mesh.shared_vertices),
            Id.LEVELS_OF_DETAIL: partial(read_lods, reader, mesh),
            Id.BOUNDS: self._bounds,
            Id.SUBMESH_NAMES: self._names,
            Id.EDGE_LISTS: self._edge_lists,
            Id.POSES: partial(read_poses, reader, mesh),
            Id.ANIMATIONS: partial(read_animations, reader, mesh),
            Id.EXTREMES: self._extremes,
        }
        with reader.chunk(Id.MESH) as whole:
            reader.skip(1, "the mesh chunk")
            while reader.remaining and (part := parts.get(reader.peek()[0])):
                part()
                reader.where = None
        if reader.remaining:
            self._tail(whole)
        else:
            self._require_whole(whole)
        self._check_indices()
        self._report_lengths()
        if reader.order == ">":
            self._report_reversed_colours()
        for vertices, runs in self._weights.items():
            vertices.weights = np.concatenate(runs)
        return mesh

    def _require_whole(self, whole: Chunk) -> None:
        """Tell a file that ends between two chunks from one whose lengths are merely wrong."""
        reader = self.reader
        parts = [chunk for chunk in reader.chunks if chunk.depth == 1]
        measured = (Id.EDGE_LISTS, Id.POSES, Id.ANIMATIONS, *[Id.SUBMESH_NAMES] * at_least(reader.version, "1.40"))
        if parts and parts[-1].kind in measured:
            reader.require_inside_file(parts[-1])
        if reader.version == "1.100":
            reader.require_inside_file(whole)
        # Old releases misstate the mesh chunk either way, but always write bounds.
        if self.mesh.bounds is None and whole.stated_size != whole.size:
            raise reader.error("the file ends inside the mesh chunk, before its bounds")
        unexplained = whole.stated_size - sum(max(chunk.stated_size, chunk.size) for chunk in parts)
        if unexplained > _MOST_OVERSTATED:
            message = f"the file ends about {unexplained:,} bytes before its mesh chunk says, between two chunks"
            self._is_cut_short = True
            self.report.add("warning", CUT_SHORT, message, offset=len(reader.data))

    def _report_lengths(self) -> None:
        """OGRE 14.6 forgives only version 1.8 a chunk that runs past the end. Older ones it does not read at all."""
        if self.reader.version == "1.100":
            self.reader.report_lengths(self.report)
        elif self.reader.version == "1.8":
            self.reader.report_lengths(self.report, past_end=None if self._is_cut_short else PAST_END)

    def _report_reversed_colours(self) -> None:
        for owner, vertices in self.mesh.vertex_sets().items():
            if any(element.type in WHOLE_NUMBER_COLOURS for element in vertices.elements):
                message = "its big-endian colours are read as OGRE 1.12 wrote them; OGRE 14 reverses their channels"
                self.report.add("note", COLOUR_ORDER, message, offset=0, where=owner_name(owner))

    def _tail(self, whole: Chunk) -> None:
        """OGRE stops at an unknown id. That is harmless only once it has seen the whole mesh."""
        reader = self.reader
        start = reader.offset
        identifier, _ = reader.peek()
        is_end_mark = identifier == _END_MARK_OF_1_20 and reader.remaining == HEADER_SIZE
        if not is_end_mark:
            if self.mesh.bounds is None or (reader.version == "1.100" and whole.stated_size > whole.size):
                raise reader.error(f"no chunk of id {identifier:04X} belongs here: a count or an id is damaged")
            message = (
                f"the last {reader.remaining:,} bytes are left out: they start with no known id ({identifier:04X})"
            )
            said = self.report.add("warning", UNKNOWN_CHUNK, message, offset=start)
            self.report.pass_over("bytes", "after the mesh", reader.data[start:], said=said)
        reader.pass_over(Id.UNKNOWN, reader.remaining)

    def _check_indices(self) -> None:
        """At the end, because shared vertices may follow the submeshes that use them."""
        for number, (submesh, offset) in enumerate(zip(self.mesh.submeshes, self._index_offsets, strict=True)):
            count = self.mesh.vertices_of(submesh).count
            require_below(submesh.indices, count, offset, submesh.indices.itemsize, owner_name(number))

    def _shared_vertices(self) -> None:
        if self.mesh.shared_vertices is not None:
            raise self.reader.error("the shared vertices are repeated")
        self.reader.where = owner_name(None)
        self.mesh.shared_vertices = read_geometry(self.reader)

    def _submesh(self) -> None:
        reader = self.reader
        reader.where = owner_name(len(self.mesh.submeshes))
        if self.mesh.lods:
            raise reader.error("a submesh comes after the levels of detail, which then lack its indices")
        with reader.chunk(Id.SUBMESH) as chunk:
            material = reader.text("a material's name")
            shares, count, wide = reader.unpack("?I?", "a submesh")
            self._index_offsets.append(reader.offset)
            indices = read_indices(reader, count, wide)
            vertices = None if shares else read_geometry(reader)
            submesh = SubMesh(material, vertices, indices, wide_indices=wide, offset=chunk.offset)
            while self._submesh_detail(submesh):
                pass
        self.mesh.submeshes.append(submesh)

    def _submesh_detail(self, submesh: SubMesh) -> bool:
        """Read one more child of a submesh, if one comes."""
        reader = self.reader
        if reader.comes(Id.OPERATION):
            with reader.chunk(Id.OPERATION) as chunk:
                (submesh.operation,) = reader.unpack("H", "an operation")
            if submesh.operation not in OPERATION_NAMES:
                raise reader.error(f"there is no operation {submesh.operation}", chunk.offset)
        elif reader.comes(Id.BONE_WEIGHT):
            self._bone_weights(Id.BONE_WEIGHT, submesh.vertices)
        elif reader.comes(Id.TEXTURE_ALIAS):
            with reader.chunk(Id.TEXTURE_ALIAS):
                submesh.texture_aliases.append((reader.text("a texture alias"), reader.text("a texture's name")))
        else:
            return False
        return True

    def _bone_weights(self, kind: Id, vertices: VertexData | None) -> None:
        reader = self.reader
        start = reader.offset
        weights = reader.run(kind, BONE_WEIGHT)
        if vertices is None:
            message = f"left out: {counted(len(weights), 'bone weight')} without vertices to belong to"
            said = self.report.add("warning", UNUSED_DATA, message, offset=start, where=reader.where)
            self.report.pass_over("bone weights", "without vertices", weights.tobytes(), said=said)
            return
        stride = HEADER_SIZE + weights.itemsize
        where = f"{reader.where or owner_name(None)}, bone weights"
        require_below(weights["vertex"], vertices.count, start + HEADER_SIZE, stride, where)
        self._weights.setdefault(vertices, []).append(weights)

    def _skeleton_link(self) -> None:
        with self.reader.chunk(Id.SKELETON_LINK):
            self.mesh.skeleton = self.reader.text("the skeleton's name") or None

    def _bounds(self) -> None:
        with self.reader.chunk(Id.BOUNDS):
            numbers = self.reader.unpack("7f", "the bounds")
            self.mesh.bounds = Bounds(numbers[:3], numbers[3:6], numbers[6])

    def _names(self) -> None:
        reader, submeshes = self.reader, self.mesh.submeshes
        with reader.chunk(Id.SUBMESH_NAMES):
            for chunk in reader.each(Id.SUBMESH_NAME):
                (number,) = reader.unpack("H", "a submesh's name")
                name = reader.text("a submesh's name")
                if number < len(submeshes):
                    submeshes[number].name = name
                else:
                    fault = out_of_range("submesh", number, len(submeshes), chunk.offset + HEADER_SIZE, None)
                    message = f"{fault.message}; the name '{name}' is left out"
                    said = self.report.add("warning", UNUSED_DATA, message, offset=fault.offset)
                    self.report.pass_over("name", f"of submesh {number}", name, said=said)

    def _edge_lists(self) -> None:
        if self._has_edge_lists:
            raise self.reader.error("the edge lists are repeated")
        self._has_edge_lists = True
        read_edge_lists(self.reader, self.mesh, self.report)

    def _extremes(self) -> None:
        reader, submeshes = self.reader, self.mesh.submeshes
        with reader.chunk(Id.EXTREMES) as chunk:
            (number,) = reader.unpack("H", "extreme points")
            if number >= len(submeshes):
                raise out_of_range("submesh", number, len(submeshes), chunk.offset + HEADER_SIZE, "extremes")
            count, rest = divmod(chunk.offset + chunk.stated_size - reader.offset, _POINT_SIZE)
            if rest or count < 1:
                raise reader.error(f"{chunk.stated_size:,} bytes are no whole number of extreme points", chunk.offset)
            submeshes[number].extremes = reader.floats(count, 3, counted(count, "extreme point"))
