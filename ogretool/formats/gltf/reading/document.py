"""A glTF file's lists and the bytes behind them: buffers, views and accessors, each checked before it is used."""

import base64
import binascii
import re
from urllib.parse import unquote, unquote_to_bytes

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.core.losses import Losses
from ogretool.formats.context import ReadContext
from ogretool.formats.gltf.container import unpack
from ogretool.formats.gltf.vocabulary import (
    ACCESSOR_WIDTHS,
    COMPONENT_TYPES,
    LIGHTS,
    LOOK_EXTENSION,
    SUPPORTED_EXTENSIONS,
    Item,
)
from ogretool.geometry.arrays import Array

_REMOTE = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+:|//", re.IGNORECASE)
_INDEX_TYPES = (5121, 5123, 5125)
# A limit on vertices and triangles allows this many numbers for each: a position, a normal, a colour and some UVs.
_NUMBERS_PER_VERTEX = 16


class Document:
    def __init__(self, data: bytes, context: ReadContext) -> None:
        members, self._own_buffer = unpack(data, context.report, binary=context.format == "glb")
        self.root = Item(members)
        self.context = context
        self.losses = Losses()
        self.generator = self.root.child("asset").text("generator")
        self._lists: dict[str, list[Item]] = {}
        self._buffers: dict[int, memoryview] = {}
        self._files: dict[str, bytes | None] = {}
        self._numbers_read = self._bytes_opened = 0
        self._check_support()

    def all(self, kind: str) -> list[Item]:
        if kind not in self._lists:
            self._lists[kind] = (self.root.extension(LIGHTS) if kind == "lights" else self.root).children(kind)
        return self._lists[kind]

    def follow(self, item: Item, key: str, kind: str) -> Item:
        """The thing of some kind whose index `item` has under `key`."""
        thing = self.all(kind)[item.index(key, self.all(kind))]
        thing.dismiss("name")  # it is in use, even if nothing more is asked of it
        return thing

    def open_uri(self, item: Item) -> bytes | None:
        """The bytes that an item's URI holds or names. Only the resource places are looked in."""
        uri = item.text("uri")
        if uri[:5].lower() == "data:":
            header, _, payload = uri.partition(",")
            try:
                raw = unquote_to_bytes(payload) if "%" in payload else payload.encode()
                return base64.b64decode(raw + b"==") if header.endswith(";base64") else raw
            except (binascii.Error, UnicodeError) as error:
                raise item.error(f"the data URI cannot be decoded: {error}", "uri") from None
        if uri not in self._files and not _REMOTE.match(uri):
            # Some exporters do not escape a % in a file's name.
            self._files[uri] = self.context.open(file_name_of(uri)) or self.context.open(uri)
            self._bytes_opened += len(self._files[uri] or b"")
            check_limit("file_bytes", self._bytes_opened, "bytes of buffers and images", where=item.pointer)
        return self._files.get(uri)

    def view(self, item: Item) -> memoryview:
        """The bytes of the buffer view that `item` names."""
        view = self.follow(item, "bufferView", "bufferViews")
        buffer = self._buffer(view.index("buffer", self.all("buffers")))
        start, size = view.integer("byteOffset", 0), view.integer("byteLength")
        if start + size > len(buffer):
            raise view.error(f"the view ends at byte {start + size:,} of a buffer of {len(buffer):,}")
        return buffer[start : start + size]

    def floats(self, item: Item, key: str, *widths: int) -> Array:
        """An accessor's values as finite float32 rows of one of these widths."""
        accessor = self.follow(item, key, "accessors")
        stored = self._rows(accessor, widths, tuple(COMPONENT_TYPES))
        if not np.isfinite(stored).all():
            row = int(np.isfinite(stored).all(axis=1).argmin())
            raise accessor.error(f"element {row:,} is not a finite number")
        values = stored.astype(np.float32)
        if accessor.flag("normalized") and stored.dtype.kind != "f":
            values = np.maximum(values / np.float32(np.iinfo(stored.dtype).max), -1)
        return values

    def indices(self, item: Item, vertex_count: int) -> Array:
        accessor = self.follow(item, "indices", "accessors")
        indices = self._rows(accessor, (1,), _INDEX_TYPES).ravel()
        _check_indices(accessor, indices, vertex_count)
        return indices

    def spend(self, numbers: int, item: Item) -> None:
        """Count numbers that are about to be made: a small file can name one large accessor many times."""
        self._numbers_read += numbers
        check_limit("triangles", self._numbers_read // _NUMBERS_PER_VERTEX, "vertices", where=item.pointer)

    def _rows(self, accessor: Item, widths: tuple[int, ...], types: tuple[int, ...]) -> Array:
        width = ACCESSOR_WIDTHS[accessor.choice("type", [t for t, size in ACCESSOR_WIDTHS.items() if size in widths])]
        dtype = np.dtype(COMPONENT_TYPES[accessor.choice("componentType", types)])
        count = accessor.integer("count")
        if "bufferView" in accessor:
            rows = self._stored_rows(accessor, dtype, count, width)
        else:
            rows = np.broadcast_to(dtype.type(0), (min(count, 1 << 40), width))
        self.spend(rows.size, accessor)
        if sparse := accessor.child("sparse"):
            places, replaced = sparse.child("indices"), sparse.integer("count")
            index_type = np.dtype(COMPONENT_TYPES[places.choice("componentType", _INDEX_TYPES)])
            indices = self._stored_rows(places, index_type, replaced, 1).ravel()
            self.spend(replaced, accessor)
            _check_indices(places, indices, count)
            rows = rows.copy()
            rows[indices] = self._stored_rows(sparse.child("values"), dtype, replaced, width)
        return rows

    def _stored_rows(self, item: Item, dtype: np.dtype[np.generic], count: int, width: int) -> Array:
        data, start, size = self.view(item), item.integer("byteOffset", 0), dtype.itemsize * width
        stride = self.follow(item, "bufferView", "bufferViews").integer("byteStride", 0) or size
        if not size <= stride <= 252:
            raise item.error(f"its view's stride must be from {size} to 252 bytes, not {stride:,}")
        end = start + stride * (count - 1) + size if count else start
        if end > len(data):
            raise item.error(f"its {count:,} elements end at byte {end:,} of a view of {len(data):,}")
        return np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize))

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            item = self.all("buffers")[index]
            data = self.open_uri(item) if "uri" in item else self._own_buffer
            if data is None and "uri" not in item:
                raise item.error("the buffer has no URI, and the file has no binary chunk")
            if data is None:
                raise item.error(f"the buffer '{item.text('uri')[:200]}' is not beside the file or in a -r path")
            self._buffers[index] = memoryview(data)
        return self._buffers[index]

    def _check_support(self) -> None:
        asset = self.root.child("asset")
        version = self.context.version = str(asset.members.get("version", ""))[:20]
        if not version:
            raise asset.error("not glTF: there is no version")
        if not version.startswith("2"):
            raise asset.error(f"this is glTF {version}; only glTF 2 is read", "version")
        required = [name for name in self.root.texts("extensionsRequired") if name not in SUPPORTED_EXTENSIONS]
        if lacking := [name for name in required if not LOOK_EXTENSION.fullmatch(name)]:
            message = f"the file requires {', '.join(lacking)}, which ogretool does not read"
            raise self.root.error(message, "extensionsRequired")


def file_name_of(uri: str) -> str:
    return unquote(uri, errors="surrogateescape")


def _check_indices(item: Item, indices: Array, count: int) -> None:
    if len(indices) and int(indices.max()) >= count:
        place = int(indices.argmax())
        raise item.error(f"element {place:,} is the index {int(indices[place]):,}, and there are {count:,} vertices")
