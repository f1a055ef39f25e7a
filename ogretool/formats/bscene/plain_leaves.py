"""Runs of plain leaves, left as they lie in the file, for a loader that has no use for a model of each.

A plain leaf is a node with no children and no optional part, whose one object is a named entity with only a mesh. Large
scenes are mostly these, and making their models takes longer than making them in the engine.
"""

import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ogretool.formats.bscene import reader
from ogretool.formats.bscene.container import Input
from ogretool.formats.context import ReadContext
from ogretool.model.scene import Node, Scene

_ROW = struct.Struct("<4xI10f16xII6x")
_NAMES = struct.Struct("<4xI56xI10x")
_MESH = struct.Struct("<68xI6x")
_NUMBER = rb"...[^\x7f\xff]"  # a float that is finite
_RUN = re.compile(
    rb"""(?:
        \x01\0 \0\0 .{4} %b                   # a node with no flags, its name and its transform
        \x01\0\0\0 \0\0\0\0                   # one object, no children
        \x11\0 \0\0 \x0e\0\0\0 (?!\0{4}).{8}  # an entity with no flags, its name and its mesh
        \0\0\0\0 \x01\x01                     # no material, casts shadows, visible
    )++"""
    % (_NUMBER * 10),
    re.DOTALL | re.VERBOSE,
)


@dataclass(slots=True)
class PlainLeaves(Node):
    """Stands among a node's children for a run of them."""

    records: bytes = b""
    strings: Sequence[str] = ()
    meshes: dict[int, str] = field(default_factory=dict)
    """Their names, by index."""

    @property
    def count(self) -> int:
        return len(self.records) // _ROW.size

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """The node's name and transform, the entity's name and its mesh. Names are unchecked indices of `strings`."""
        return _ROW.iter_unpack(self.records)

    def names(self) -> Iterator[tuple[str, str]]:
        """Those of each node and its entity."""
        return ((self.strings[node], self.strings[entity]) for node, entity in _NAMES.iter_unpack(self.records))


def read(data: bytes, context: ReadContext) -> Scene:
    """A scene with `PlainLeaves` among its nodes. It is good only for loading into an engine."""
    return reader.read(data, context, _read_run)


def _read_run(source: Input, most: int) -> tuple[Node, int] | None:
    run = _RUN.match(source.data, source.offset, source.offset + most * _ROW.size)
    if not run:
        return None
    records = run[0]
    meshes = {index: source.string_at(index, source.offset) for (index,) in set(_MESH.iter_unpack(records))}
    leaves = PlainLeaves(records=records, strings=source.strings, meshes=meshes)
    source.offset = run.end()
    source.objects += 2 * leaves.count
    source.check_objects()
    return leaves, leaves.count
