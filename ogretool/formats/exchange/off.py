"""Reads OFF, with the normals, colours and UVs that its header may announce."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report, counted
from ogretool.formats.common.text import decode_text
from ogretool.formats.context import ReadContext
from ogretool.formats.exchange.building import Faces, Points, colours_from, single_surface
from ogretool.formats.exchange.words import bad_index, numbers, whole_number, worded_lines
from ogretool.model.mesh import Mesh

_Line = tuple[int, list[str]]

# ModelNet's files have no space before the first count.
_HEADER = re.compile(r"(?P<uv>ST)?(?P<colours>C)?(?P<normals>N)?OFF(?P<count>\d*)")


def read(data: bytes, context: ReadContext) -> Mesh:
    lines = worded_lines(decode_text(data))
    line, words = next(lines, (1, [""]))
    header = _HEADER.fullmatch(words[0])
    if header is None:
        raise AssetError("not an OFF file of three dimensions: it does not start with OFF", line=line)
    counts = header["count"].split() + words[1:]
    if not counts:
        line, counts = next(lines, (line, []))
    if len(counts) < 2:
        raise AssetError("the counts of vertices and faces are missing", line=line)
    vertex_count, face_count = (whole_number(word, line) for word in counts[:2])
    points = _points(_take(lines, vertex_count, ("vertex", "vertices"), line), header, context.report)
    faces = _faces(_take(lines, face_count, ("face", "faces"), line), vertex_count, context.report)
    if rest := list(lines):
        context.report.pass_over("run of data", "after the last face", [words for _, words in rest], line=rest[0][0])
    return single_surface(points, faces, context)


def _take(lines: Iterator[_Line], count: int, noun: tuple[str, str], header_line: int) -> Iterator[_Line]:
    found = 0
    for each in islice(lines, min(max(count, 0), 1 << 62)):
        found += 1
        yield each
    if found != count:
        raise AssetError(
            f"the header counts {counted(count, *noun)}, but the file ends after {found:,}", line=header_line
        )


def _points(lines: Iterator[_Line], header: re.Match[str], report: Report) -> Points:
    colours_start = 6 if header["normals"] else 3
    width = colours_start + 3 * bool(header["colours"]) + 2 * bool(header["uv"])
    rows = [numbers(words, line, width) for line, words in lines]
    has_alpha = bool(header["colours"]) and all(len(row) > width for row in rows)
    if surplus := [(number, row) for number, row in enumerate(rows) if len(row) > width + has_alpha]:
        report.pass_over("set of numbers", "of vertices, which the header does not announce", surplus)
    table = np.reshape([row[: width + has_alpha] for row in rows], (-1, width + has_alpha))
    return Points(
        table[:, :3],
        table[:, 3:6] if header["normals"] else None,
        colours_from(table[:, colours_start : colours_start + 3 + has_alpha]) if header["colours"] else None,
        table[:, -2:] if header["uv"] else None,
    )


def _faces(lines: Iterator[_Line], vertex_count: int, report: Report) -> Faces:
    corners: list[int] = []
    sizes: list[int] = []
    colours: dict[int, list[float]] = {}
    surplus: dict[int, list[float]] = {}
    for line, words in lines:
        size = whole_number(words[0], line)
        if not 0 <= size < len(words):
            raise AssetError(f"the face counts {size} corners, but has {len(words) - 1}", line=line)
        indices = [whole_number(word, line) for word in words[1 : size + 1]]
        for index in indices:
            if not 0 <= index < vertex_count:
                raise bad_index("vertex", index, vertex_count, line=line)
        if len(words) >= size + 4:
            colours[len(sizes)] = numbers(words[size + 1 : size + 5], line)
        if len(words) - size - 1 not in (0, 3, 4):
            surplus[len(sizes)] = numbers(words[size + 1 :], line)
        corners += indices
        sizes.append(size)
    faces = Faces(np.array(corners, np.intp), np.array(sizes, np.intp))
    if colours:
        width = min(map(len, colours.values()))
        faces.colours = np.ones((len(sizes), 4))
        faces.colours[list(colours)] = colours_from(np.array([colour[:width] for colour in colours.values()]))
        surplus |= {face: colour for face, colour in colours.items() if len(colour) > width}
    if surplus:
        report.pass_over("set of numbers", "of faces, such as places in a colour map", surplus)
    return faces
