"""The framing that OGRE's binary meshes and skeletons share: a version string, then nested chunks.

Most files state wrong lengths, so chunks are read by their fields, and a list of them ends at the first foreign id.
"""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report, counted
from ogretool.core.limits import check_limit
from ogretool.core.names import encode_name
from ogretool.formats.common.binary import BinaryReader
from ogretool.geometry.arrays import Array

BAD_LENGTH, PAST_END = "mesh/chunk-length", "mesh/chunk-past-end"
CURE = "`ogretool convert` writes it anew"

HEADER_SIZE = 6
_FILE_ID = 0x1000
_LONGEST_VERSION = 64


@dataclass(slots=True)
class Chunk:
    """A chunk as it was met, or a run of `count` small ones."""

    kind: IntEnum
    offset: int
    depth: int
    stated_size: int
    size: int = 0
    count: int = 1
    least_size: int = HEADER_SIZE
    """OGRE 14.6 throws if the stated size is less."""

    @property
    def name(self) -> str:
        return title(self.kind)


def title(kind: IntEnum) -> str:
    return kind.name.lower().replace("_", " ")


def _with_header(record: np.dtype) -> np.dtype:
    return np.dtype([("id", "<u2"), ("size", "<u4"), ("fields", record)])


class ChunkReader(BinaryReader):
    """Starts after the version string, and keeps a list of the chunks that it has passed."""

    def __init__(self, data: bytes, serializer: str, what: str) -> None:
        super().__init__(data, order=">" if data.startswith(b"\x10") else "<")
        self.chunks: list[Chunk] = []
        self._header_at = struct.Struct(self.order + "HI").unpack_from
        self._depth = 0
        self._members: list[Chunk] = []
        prefix = f"[{serializer}_v"
        if self.unpack("H", "the header")[0] != _FILE_ID:
            raise self.error(f"not an OGRE {what}: it starts with {data[:8]!r}", 0)
        header = self.text("the version")
        if not (header.startswith(prefix) and header.endswith("]")) or len(header) > _LONGEST_VERSION:
            raise self.error(f"not an OGRE {what}: its version reads '{header[:_LONGEST_VERSION]}'", 2)
        self.version = header[len(prefix) : -1]

    def text(self, what: str) -> str:
        return self.text_until(b"\n", what).removesuffix("\r")

    def floats(self, rows: int, columns: int, what: str) -> Array:
        return self.array("f4", rows * columns, what).astype(np.float32, copy=False).reshape(rows, columns)

    def peek(self) -> tuple[int, int]:
        """The id and stated size of the next chunk."""
        if self.remaining < HEADER_SIZE:
            self.skip(HEADER_SIZE, "a chunk's header")
        return self._header_at(self.data, self.offset)

    def comes(self, kind: IntEnum) -> bool:
        return self.offset < len(self.data) and self.peek()[0] == kind

    @contextmanager
    def chunk(self, kind: IntEnum) -> Iterator[Chunk]:
        """Enter a chunk that has to come next."""
        if not self.remaining:
            raise self.error(f"the file ends before the {title(kind)} chunk")
        identifier, stated_size = self.peek()
        if identifier != kind:
            raise self.error(f"a {title(kind)} chunk ({kind:04X}) has to come here, but the id is {identifier:04X}")
        chunk = self._enter(kind, stated_size)
        yield chunk
        self._leave(chunk)

    def each(self, kind: IntEnum) -> Iterator[Chunk]:
        """Enter each of the chunks of one kind that come next."""
        while self.remaining > 0 and (header := self.peek())[0] == kind:
            chunk = self._enter(kind, header[1])
            yield chunk
            self._leave(chunk)

    def _enter(self, kind: IntEnum, stated_size: int) -> Chunk:
        chunk = self._record(Chunk(kind, self.offset, self._depth, stated_size))
        self.offset += HEADER_SIZE
        self._depth += 1
        return chunk

    def _leave(self, chunk: Chunk) -> None:
        self._depth -= 1
        chunk.size = self.offset - chunk.offset

    def run(self, kind: IntEnum, record: np.dtype) -> Array:
        """The fields of all the fixed-size chunks of one kind that come next, at once."""
        whole = _with_header(record)
        start = self.offset
        rest = self.array(whole, self.remaining // whole.itemsize, title(kind))
        count = _leading(rest["id"], kind)
        self.offset = start + count * whole.itemsize
        if self.comes(kind):
            self.skip(whole.itemsize, f"a {title(kind)}")
        if count:
            sizes = rest["size"][:count]
            for at in (int(sizes.argmin()), int(sizes.argmax())):
                self.note_member(kind, start + at * whole.itemsize, int(sizes[at]))
            stated_size = int(sizes.sum(dtype=np.int64))
            self._record(Chunk(kind, start, self._depth, stated_size, self.offset - start, count))
        return rest["fields"][:count].astype(record)

    def pass_over(self, kind: IntEnum, size: int) -> None:
        self._record(Chunk(kind, self.skip(size, f"the {title(kind)} chunk"), self._depth, size, size))

    def require_inside_file(self, chunk: Chunk) -> None:
        """For the kinds of chunk that no writer states too long: one that runs past the end was cut off."""
        missing = chunk.offset + chunk.stated_size - len(self.data)
        if missing > 0:
            message = f"the file ends inside the {chunk.name} chunk at byte {chunk.offset}"
            raise self.error(f"{message}, {counted(missing, 'byte')} early", len(self.data))

    def expect_room(self, size: int) -> None:
        """Say how many bytes OGRE 14.6 wants the chunk that was entered last to state, besides its header."""
        chunk = self.chunks[-1]
        chunk.least_size = max(chunk.least_size, HEADER_SIZE + size)

    def note_member(self, kind: IntEnum, offset: int, stated_size: int) -> None:
        """One of a run of small chunks, whose length may be worth reporting."""
        self._members.append(Chunk(kind, offset, self._depth, stated_size))

    def report_lengths(self, report: Report, *, past_end: str | None = BAD_LENGTH) -> None:
        """The first too short, and under the rule `past_end` the first too long. A header at the end is exempt."""
        end = len(self.data)
        single = (each for each in self.chunks if each.count == 1)
        chunks = [each for each in (*single, *self._members) if each.offset + HEADER_SIZE < end]
        if short := next((each for each in chunks if each.stated_size < each.least_size), None):
            fault = f"states {counted(short.stated_size, 'byte')}, and OGRE 14.6 wants at least {short.least_size:,}"
            report.add("note", BAD_LENGTH, f"the {short.name} chunk {fault}; {CURE}", offset=short.offset)
        if past_end and (long := next((each for each in chunks if each.offset + each.stated_size > end), None)):
            fault = f"states {counted(long.offset + long.stated_size - end, 'byte')} more than the file has"
            report.add("note", past_end, f"the {long.name} chunk {fault}; {CURE}", offset=long.offset)

    def _record(self, chunk: Chunk) -> Chunk:
        self.chunks.append(chunk)
        check_limit("objects", len(self.chunks), "chunks", offset=chunk.offset)
        return chunk


def _leading(values: Array, wanted: int) -> int:
    """How many values at the start are `wanted`, in time that does not grow with what follows them."""
    count, window = 0, 64
    while count < len(values):
        others = np.flatnonzero(values[count : count + window] != int(wanted))
        if len(others):
            return count + int(others[0])
        count += window
        window *= 2
    return len(values)


def name_line(name: str) -> bytes:
    if "\n" in name:
        raise AssetError(f"the name '{name}' holds a line break, which ends a name in OGRE's binary files")
    return encode_name(name) + b"\n"


class ChunkWriter:
    """Writes chunks with exact lengths. `order` is that of `struct`; an array is written in that of its type."""

    def __init__(self, serializer: str, version: str, order: Literal["<", ">"] = "<") -> None:
        self.order = order
        self._parts: list[bytes | memoryview] = []
        self._size = 0
        self.version = version
        self.pack("H", _FILE_ID)
        self.text(f"[{serializer}_v{version}]")

    def _add(self, part: bytes | memoryview) -> None:
        self._parts.append(part)
        self._size += len(part)

    def pack(self, fields: str, *values: float | bytes) -> None:
        try:
            self._add(struct.pack(self.order + fields, *values))
        except (struct.error, OverflowError):
            raise AssetError(f"one of the numbers {values} is too large for the file format") from None

    def text(self, name: str) -> None:
        self._add(name_line(name))

    def leaf(self, kind: IntEnum, fields: str, *values: float | bytes, name: str | None = None) -> None:
        """A whole chunk of some numbers, and perhaps a name after them."""
        text = b"" if name is None else name_line(name)
        size = HEADER_SIZE + struct.calcsize("<" + fields) + len(text)
        self.pack(f"HI{fields}{len(text)}s", kind, size, *values, text)

    def array(self, values: Array, dtype: np.dtype | str) -> None:
        self._add(np.ascontiguousarray(values, dtype).reshape(-1).view(np.uint8).data)

    @contextmanager
    def chunk(self, kind: IntEnum) -> Iterator[None]:
        header, start = len(self._parts), self._size
        self._add(bytes(HEADER_SIZE))
        yield
        if self._size - start >= 1 << 32:
            raise AssetError(f"the {title(kind)} chunk is past the 4 GB that the file format can hold")
        self._parts[header] = struct.pack(self.order + "HI", kind, self._size - start)

    def run(self, kind: IntEnum, records: Array) -> None:
        """A chunk for each record."""
        if len(records):
            chunks = np.empty(len(records), _with_header(records.dtype))
            chunks["id"], chunks["size"], chunks["fields"] = kind, chunks.itemsize, records
            self.array(chunks, chunks.dtype)

    def finish(self) -> bytes:
        return b"".join(self._parts)
