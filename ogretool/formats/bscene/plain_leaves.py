"""Runs of plain leaves, left as they lie in the file, for a loader that has no use for a model of each.

A plain leaf is a node with no children and no optional part, whose one object is a named entity with only a mesh. Large
scenes are mostly these, and making their models takes longer than making them in the engine.
"""

import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from ogretool.formats.bscene import reader
from ogretool.formats.bscene.container import Input
from ogretool.formats.context import ReadContext
from ogretool.model.scene import Node, Scene

_ROW = struct.Struct("<4xI10f16xII6x")
_STRINGS = struct.Struct("<4xI56xII6x")
_RUN = re.compile(
    rb"""(?:
        \x01\0 \0\0 .{4} (?:...[^\x7f\xff]){10}  # a node with no flags, its name, and numbers that are finite
        \x01\0\0\0 \0\0\0\0                      # one object, no children
        \x11\0 \0\0 \x0e\0\0\0 (?!\0{4}).{8}     # an entity with no flags, its name and mesh
        \0\0\0\0 \x01\x01                        # no material, casts shadows, visible
    )++""",
    re.DOTALL | re.VERBOSE,
)


@dataclass(slots=True)
class PlainLeaves(Node):
    """Stands among a node's children for a run of them."""

    records: bytes = b""
    strings: Sequence[str] = ()

    @property
    def count(self) -> int:
        return len(self.records) // _ROW.size

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """The node's name, its position, rotation and scale, the entity's name and its mesh. Names index `strings`."""
        return _ROW.iter_unpack(self.records)

    def names(self) -> Iterator[tuple[str, str]]:
        """Those of each node and its entity."""
        return ((self.strings[node], self.strings[entity]) for node, entity, _ in _STRINGS.iter_unpack(self.records))

    def meshes(self) -> dict[int, str]:
        return {index: self.strings[index] for index in {mesh for _, _, mesh in _STRINGS.iter_unpack(self.records)}}


def read(data: bytes, context: ReadContext) -> Scene:
    """A scene with `PlainLeaves` among its nodes. It is good only for loading into an engine."""
    return reader.read(data, context, _read_run)


def _read_run(source: Input, most: int) -> tuple[Node, int] | None:
    run = _RUN.match(source.data, source.offset, source.offset + most * _ROW.size)
    if not run:
        return None
    leaves = PlainLeaves(records=run[0], strings=source.strings)
    source.string_at(max(chain.from_iterable(_STRINGS.iter_unpack(leaves.records))), source.offset)
    source.offset = run.end()
    source.objects += 2 * leaves.count
    source.check_objects()
    return leaves, leaves.count
