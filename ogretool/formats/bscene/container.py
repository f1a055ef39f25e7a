"""The header, the string table and fixed blocks, and the cursors that read and write them."""

import math
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, Generic, TypeVar

from ogretool.core.errors import AssetError
from ogretool.core.limits import check_limit, current_limits
from ogretool.core.names import decode_name, encode_name
from ogretool.formats.common.binary import BinaryReader
from ogretool.model.scene import words_of

MAGIC = b"\x89BSC\r\n\x1a\n"
VERSION = 1

_CHECKSUM_AT = 12
_CHECKED_FROM = 16
_HEADER_BYTES = 24
_SHORT_STRING = 256
_STRINGS_PER_OBJECT = 4

Model = TypeVar("Model")

_FLOAT_COUNTS = {"float": 1, "pair": 2, "vector": 3, "quaternion": 4, "colour": 4}


class _MeteredStrings(list[str]):
    """A table with long strings in it. Four bytes name one, so a small file could stand for a vast scene."""

    used = 0

    def __getitem__(self, index: Any) -> Any:
        text = super().__getitem__(index)
        if len(text) > _SHORT_STRING:
            self.used += len(text)
            check_limit("file_bytes", self.used, "bytes of text, with each use of a string counted")
        return text


class Input(BinaryReader):
    """A cursor over a file whose header has been checked. It starts after the string table."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._check_header()
        self.strings = self._read_strings()
        self.objects = 0
        self.most_objects = current_limits().objects

    def _check_header(self) -> None:
        data = self.data
        if not MAGIC.startswith(data[: len(MAGIC)]):
            if data.startswith(MAGIC[:4]):
                raise self.error("the file was copied as text, which changed its line ends; mark *.bscene as binary", 4)
            raise self.error(f"not a binary scene (it starts with {data[:8]!r})")
        _, version, checksum, size = self.unpack("8sIII", "the header")
        if version != VERSION:
            raise self.error(f"version {version} is not supported; this ogretool reads version {VERSION}", len(MAGIC))
        if size != len(data):
            fault = "is cut off" if size > len(data) else "goes on past its end"
            message = f"the file {fault}: it has {len(data):,} bytes, and its header says {size:,}"
            raise self.error(message, min(size, len(data)))
        if (actual := zlib.crc32(memoryview(data)[_CHECKED_FROM:])) != checksum:
            raise self.error(f"the file is damaged: its checksum is {actual:08x}, not {checksum:08x}", _CHECKSUM_AT)

    def _read_strings(self) -> list[str]:
        (count,) = self.unpack("I", "the header")
        start = self.skip(4 * count, "the string lengths")
        check_limit("objects", count // _STRINGS_PER_OBJECT, "nodes' worth of strings", offset=start)
        lengths = struct.unpack_from(f"<{count}I", self.data, start)
        if not lengths or lengths[0]:
            raise self.error("the first string must be the empty one", start)
        blob = self.take(sum(lengths), "the strings")
        spans = pairwise(accumulate(lengths, initial=0))
        if blob.isascii():
            text = blob.decode()
            strings = [text[first:last] for first, last in spans]
        else:
            strings = [decode_name(blob[first:last]) for first, last in spans]
        return strings if max(lengths) <= _SHORT_STRING else _MeteredStrings(strings)

    def string_at(self, index: int, offset: int) -> str:
        if index >= len(self.strings):
            raise self.error(f"string {index:,} is named, but the table has {len(self.strings):,}", offset)
        return self.strings[index]

    def string(self, what: str) -> str:
        (index,) = self.unpack("I", what)
        return self.string_at(index, self.offset - 4)

    def floats(self, count: int, what: str) -> tuple[Any, ...]:
        values = self.unpack(f"{count}f", what)
        if not math.isfinite(sum(values)):
            raise self.not_finite(what, self.offset - 4 * count)
        return values

    def not_finite(self, what: str, offset: int) -> AssetError:
        return AssetError(f"{what} is not a finite number", offset=offset, where=self.where, rule="scene/bad-number")

    def count(self, least_bytes: int, what: str) -> range:
        """The count before a list, checked against the bytes that are left and the limit on objects."""
        (count,) = self.unpack("I", f"the count of {what}")
        if count * least_bytes > self.remaining:
            raise self.error(f"{count:,} {what} cannot fit in the {self.remaining:,} bytes left", self.offset - 4)
        self.objects += count
        self.check_objects()
        return range(count)

    def check_objects(self) -> None:
        check_limit("objects", self.objects, "nodes, objects and their parts", offset=self.offset)


class Output:
    """Gathers the records and their strings."""

    def __init__(self) -> None:
        self.body = bytearray()
        self.strings = {"": 0}

    def index_of(self, text: str) -> int:
        return self.strings.setdefault(text, len(self.strings))

    def pack(self, fields: str, *values: object) -> None:
        self.body += struct.pack("<" + fields, *values)

    def string(self, text: str) -> None:
        self.pack("I", self.index_of(text))

    def floats(self, values: Sequence[float]) -> None:
        if not math.isfinite(sum(values)):
            raise OverflowError
        self.pack(f"{len(values)}f", *values)

    def open_record(self, identifier: int, flags: int = 0) -> int:
        """Start a record that carries its length, and return where its content begins."""
        self.pack("HHI", identifier, flags, 0)
        return len(self.body)

    def close_record(self, start: int) -> None:
        struct.pack_into("<I", self.body, start - 4, len(self.body) - start)

    def file(self) -> bytes:
        count, text = len(self.strings), "".join(self.strings)
        lengths = map(len, self.strings) if text.isascii() else map(len, map(encode_name, self.strings))
        table = struct.pack(f"<{count}I", *lengths) + encode_name(text)
        checked = struct.pack("<II", _HEADER_BYTES + len(table) + len(self.body), count) + table + self.body
        return MAGIC + struct.pack("<II", VERSION, zlib.crc32(checked)) + checked


@dataclass(frozen=True, slots=True)
class Block(Generic[Model]):
    """The stored fields of a model class in their order, each with one of these types:

    `float`, `pair`, `vector`, `quaternion`, `colour`, `u32`, `bool`, `string`, and `word`, a byte that numbers the
    words of a `Literal`. After a `?`, zero or the empty string stands for None.
    """

    model: type[Model]
    fields: dict[str, str]

    def read(self, source: Input) -> Model:
        values = {}
        for name, kind in self.fields.items():
            value = self._read_field(source, name, kind.rstrip("?"))
            values[name] = (value or None) if kind.endswith("?") else value
        return self.model(**values)

    def _read_field(self, source: Input, name: str, kind: str) -> Any:
        what = "the " + name.replace("_", " ")
        if kind in _FLOAT_COUNTS:
            values = source.floats(_FLOAT_COUNTS[kind], what)
            return values[0] if kind == "float" else values
        if kind == "string":
            return source.string(what)
        (number,) = source.unpack("I" if kind == "u32" else "B", what)
        if kind == "u32":
            return number
        choices = (False, True) if kind == "bool" else words_of(self.model, name)
        if number >= len(choices):
            raise source.error(f"{what} is {number}, but at most {len(choices) - 1} is allowed", source.offset - 1)
        return choices[number]

    def write(self, model: Model, output: Output) -> None:
        for name, kind in self.fields.items():
            value = getattr(model, name)
            if kind.startswith("string"):
                output.string(value or "")
            elif kind.startswith("float"):
                output.floats([value or 0.0] if kind.endswith("?") else [value])
            elif kind in _FLOAT_COUNTS:
                output.floats(value)
            elif kind == "word":
                output.pack("B", words_of(self.model, name).index(value))
            else:
                output.pack("I" if kind == "u32" else "?", value)


def block(model: type[Model], /, **fields: str) -> Block[Model]:
    return Block(model, fields)
