"""The document and the buffer of a glTF file while they are being filled."""

import numpy as np

from ogretool.core.losses import Losses
from ogretool.formats.common.json_items import Json
from ogretool.formats.context import WriteContext
from ogretool.formats.gltf.vocabulary import ACCESSOR_WIDTHS, COMPONENT_TYPES, OURS
from ogretool.geometry.arrays import Array

VERTICES, INDICES = 34962, 34963

_COMPONENT_TYPE_OF = {np.dtype(dtype): number for number, dtype in COMPONENT_TYPES.items()}
_TYPE_OF = {width: name for name, width in ACCESSOR_WIDTHS.items()}


class Builder:
    def __init__(self, context: WriteContext) -> None:
        self.context = context
        self.losses = Losses()
        self.lists: dict[str, list[Json]] = {}
        self.extensions: set[str] = set()
        self.buffer: list[bytes] = []
        self.buffer_size = 0

    def add(self, kind: str, item: Json) -> int:
        """Append to one of the document's lists, and return the index."""
        items = self.lists.setdefault(kind, [])
        items.append(item)
        return len(items) - 1

    def extend(self, item: Json, extension: str, members: Json) -> None:
        self.extensions.add(extension)
        item.setdefault("extensions", {}).setdefault(extension, {}).update(members)

    def keep(self, item: Json, members: Json) -> None:
        """Put what glTF has no place for in our own extension."""
        if members:
            self.extend(item, OURS, members)

    def view(self, data: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": self.buffer_size, "byteLength": len(data)}
        if target:
            view["target"] = target
        padding = bytes(-len(data) % 4)
        self.buffer += [data, padding]
        self.buffer_size += len(data) + len(padding)
        return self.add("bufferViews", view)

    def accessor(self, values: Array, target: int | None = None, *, bounded: bool = False) -> int:
        """Rows of whole numbers are taken as normalised; a flat array is not."""
        rows = values.reshape(len(values), -1)
        accessor: Json = {
            "bufferView": self.view(values.tobytes(), target),
            "componentType": _COMPONENT_TYPE_OF[values.dtype],
            "count": len(rows),
            "type": _TYPE_OF[rows.shape[1]],
        }
        if values.ndim > 1 and values.dtype.kind != "f":
            accessor["normalized"] = True
        if bounded:
            accessor["min"] = [float(column.min()) for column in rows.T]
            accessor["max"] = [float(column.max()) for column in rows.T]
        return self.add("accessors", accessor)

    def accessors(self, rows: Array, counts: list[int]) -> range:
        """One for each run of so many rows of floats, all over one view."""
        view, first, start = self.view(rows.tobytes()), len(self.lists.setdefault("accessors", [])), 0
        kind = {"componentType": _COMPONENT_TYPE_OF[rows.dtype], "type": _TYPE_OF[rows.shape[1]]}
        for count in counts:
            self.add("accessors", {"bufferView": view, "byteOffset": start, "count": count, **kind})
            start += count * rows.itemsize * rows.shape[1]
        return range(first, first + len(counts))
