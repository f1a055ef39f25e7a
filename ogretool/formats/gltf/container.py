"""The two wrappings of a glTF document: JSON text, and GLB's chunks."""

import json
import struct
from collections.abc import Sequence

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.formats.common.binary import BinaryReader
from ogretool.formats.common.json_items import Json, parse_json
from ogretool.formats.gltf.stray_bytes import as_unicode, with_original_bytes

_MAGIC, _JSON_CHUNK, _BINARY_CHUNK = b"glTF", b"JSON", b"BIN\0"
_HEADER_BYTES, _CHUNK_HEADER_BYTES = 12, 8


def unpack(data: bytes, report: Report, *, binary: bool) -> tuple[Json, memoryview | None]:
    """The document, and a GLB's own buffer if it has one."""
    if not binary:
        return with_original_bytes(parse_json(data)), None
    reader = BinaryReader(data)
    magic, version, length = reader.unpack("4sII", "the GLB header")
    if magic != _MAGIC:
        raise reader.error(f"not a GLB file: it starts with {magic!r}", 0)
    if version != 2:
        raise reader.error(f"this is glTF {version}; only glTF 2 is read", 4)
    size, kind = reader.unpack("I4s", "the header of the JSON chunk")
    if kind != _JSON_CHUNK:
        raise reader.error(f"the first chunk must be JSON, not {kind!r}", reader.offset - 4)
    document = parse_json(reader.take(size, "the JSON chunk").rstrip(b"\0"), reader.offset - size)
    document = with_original_bytes(document)
    buffer = None
    while buffer is None and reader.offset < length:
        size, kind = reader.unpack("I4s", "a chunk header")
        start = reader.skip(size, "the binary chunk")
        if kind == _BINARY_CHUNK:
            buffer = memoryview(data)[start : start + size]
        else:
            report.pass_over("GLB chunk", repr(kind)[1:], data[start : start + size], offset=start)
    if (rest := data[reader.offset :]).strip(b"\0 \r\n"):
        report.pass_over("run of bytes", "after the GLB's JSON and buffer", rest, offset=reader.offset)
    return document, buffer


def pack_text(document: Json) -> bytes:
    return as_unicode(_in_lines, document)


def _in_lines(document: Json) -> str:
    """Each node, mesh or material has a line of its own, so that the file can be read and compared."""
    members = []
    for key, value in document.items():
        listed = isinstance(value, list)
        text = "[\n  " + ",\n  ".join(map(_compact, value)) + "\n ]" if listed else _compact(value)
        members.append(f' "{key}": {text}')
    return "{\n" + ",\n".join(members) + "\n}\n"


def pack_binary(document: Json, buffer: Sequence[bytes]) -> bytes:
    """`buffer` is the binary chunk in pieces, which together are a multiple of four bytes long."""
    text = as_unicode(_compact, document)
    text += b" " * (-len(text) % 4)
    chunks = [struct.pack("<I4s", len(text), _JSON_CHUNK), text]
    size = sum(map(len, buffer))
    total = _HEADER_BYTES + _CHUNK_HEADER_BYTES + len(text) + (_CHUNK_HEADER_BYTES + size if size else 0)
    if total >= 1 << 32:
        raise AssetError(f"a GLB file holds at most 4 GB, and this needs {total:,} bytes; write .gltf instead")
    if size:
        chunks += [struct.pack("<I4s", size, _BINARY_CHUNK), *buffer]
    return b"".join([struct.pack("<4sII", _MAGIC, 2, total), *chunks])


_compact = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode
