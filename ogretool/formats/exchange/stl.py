"""Reads STL. Each is checked for damage first, because trimesh takes a damaged file for an empty one."""

import io
import re

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report, counted
from ogretool.formats.common.binary import BinaryReader
from ogretool.formats.common.text import decode_text
from ogretool.formats.context import ReadContext
from ogretool.formats.exchange.building import Faces, Points, single_surface
from ogretool.formats.exchange.words import numbers, worded_lines
from ogretool.formats.mesh.reader import UNUSED_DATA
from ogretool.geometry.arrays import Array, area_normals, unit_vectors
from ogretool.model.mesh import Mesh

_HEADER_SIZE, _TRIANGLE_SIZE = 80, 50
_STARTS_AS_TEXT = re.compile(r"\s*solid[^\n\0]*\s+(?:facet|endsolid|color)", re.IGNORECASE)
_NORMAL_DECIMALS = 5


def read(data: bytes, context: ReadContext) -> Mesh:
    is_text = _STARTS_AS_TEXT.match(decode_text(data[:1024])) and len(data) != _binary_size(data)
    corners = _text_corners(decode_text(data), context.report) if is_text else _binary_corners(data, context)
    # The stored normals are often zero. Rounding lets the triangles of a flat side share their vertices.
    normals = unit_vectors(area_normals(corners.astype(np.float64).reshape(-1, 3, 3))).round(_NORMAL_DECIMALS)
    points, numbers = Points(corners, normals.repeat(3, axis=0)).welded()
    return single_surface(points, Faces(numbers, np.full(len(normals), 3)), context)


def _binary_size(data: bytes) -> int:
    count = int.from_bytes(data[_HEADER_SIZE : _HEADER_SIZE + 4], "little")
    return _HEADER_SIZE + 4 + count * _TRIANGLE_SIZE


def _binary_corners(data: bytes, context: ReadContext) -> Array:
    from trimesh.exchange.stl import load_stl_binary

    reader = BinaryReader(data)
    reader.skip(_HEADER_SIZE, "the header")
    (count,) = reader.unpack("I", "the count of triangles")
    reader.skip(count * _TRIANGLE_SIZE, counted(count, "triangle"))
    if reader.remaining >= _TRIANGLE_SIZE or data[reader.offset :].strip(b"\0\r\n \x1a"):
        message = f"left out: {reader.remaining:,} bytes after the {counted(count, 'triangle')} that the header counts"
        said = context.report.add("warning", UNUSED_DATA, message, offset=reader.offset)
        context.report.pass_over("bytes", "after the triangles", data[reader.offset :], said=said)
    _record_colours(data, count, context.report)
    return np.asarray(load_stl_binary(io.BytesIO(data[: reader.offset])).get("vertices", np.empty((0, 3))))


def _record_colours(data: bytes, count: int, report: Report) -> None:
    """A facet has a colour if its last bit is set (VisCAM), or if that is clear and the header says COLOR= (Magics)."""
    _, is_magics, overall = data[:_HEADER_SIZE].partition(b"COLOR=")
    colours = np.frombuffer(data, [("triangle", "V48"), ("colour", "<u2")], count, _HEADER_SIZE + 4)["colour"]
    if coloured := int(((colours >= 0x8000) != bool(is_magics)).sum()):
        report.pass_over("set of colours", f"of {counted(coloured, 'triangle')}", colours.tobytes())
    if is_magics:
        report.pass_over("colour", "of the whole solid", overall[:4])


def _text_corners(text: str, report: Report) -> Array:
    """Checking the lines leaves nothing for trimesh to do."""
    corners: list[float] = []
    in_facet = line = 0
    keyword = ""
    unknown: dict[str, list[list[str]]] = {}
    for line, words in worded_lines(text):
        keyword = words[0].lower()
        if keyword == "vertex":
            corners += numbers(words[1:4], line, 3)
            in_facet += 1
            if len(words) > 4:
                unknown.setdefault("vertex x y z ...", []).append(words[1:])
        elif keyword in ("endfacet", "endsolid"):
            if in_facet != (3 if keyword == "endfacet" else 0):
                raise AssetError(f"the facet that ends here has {counted(in_facet, 'vertex', 'vertices')}", line=line)
            in_facet = 0
        elif keyword not in ("solid", "facet", "outer", "endloop", "end"):
            unknown.setdefault(keyword[:20], []).append(words[1:])
    if in_facet or not keyword.startswith("end") or keyword in ("endfacet", "endloop"):
        raise AssetError("the file ends before its endsolid", line=line)
    for keyword, statements in unknown.items():
        report.pass_over("kind of statement", f"`{keyword}`", statements)
    return np.reshape(corners, (-1, 3))
