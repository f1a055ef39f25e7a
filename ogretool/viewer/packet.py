"""What the page is sent: JSON with its arrays beside it, as `page/packet.js` reads it."""

import json
import math
import struct
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from ogretool.core.names import printable
from ogretool.geometry.arrays import Array

_WORD = 4
_STORED_AS = {"f": "<f4", "i": "<i4", "u": "<i4", "b": "u1"}


def pack(content: object) -> bytes:
    """The length of the JSON, the JSON, and the arrays. Dataclasses and named tuples become objects."""
    packer = _Packer()
    text = json.dumps(packer.plain(content), separators=(",", ":"), allow_nan=False).encode()
    text += b" " * (-len(text) % _WORD)
    return b"".join([struct.pack("<I", len(text)), text, *packer.chunks])


class _Packer:
    def __init__(self) -> None:
        self.chunks: list[bytes] = []
        self._size = 0
        self._places: dict[int, dict[str, Any]] = {}

    def plain(self, value: Any) -> Any:
        if isinstance(value, str):
            return printable(value)
        if isinstance(value, float):
            return value if math.isfinite(value) else 0
        if isinstance(value, dict):
            return {key: self.plain(each) for key, each in value.items()}
        if isinstance(value, np.ndarray):
            return self._place_of(value)
        if hasattr(value, "_asdict"):
            return self.plain(value._asdict())
        if isinstance(value, list | tuple):
            return [self.plain(each) for each in value]
        if is_dataclass(value):
            return {each.name: self.plain(getattr(value, each.name)) for each in fields(value)}
        return value

    def _place_of(self, array: Array) -> dict[str, Any]:
        """An array that is met again is stored once."""
        if id(array) not in self._places:
            stored = "u1" if array.dtype == np.uint8 else _STORED_AS[array.dtype.kind]
            values = array.astype(stored, copy=False)
            data = (np.nan_to_num(values, posinf=0, neginf=0) if stored == "<f4" else values).tobytes()
            self._places[id(array)] = {"$array": stored[-2:], "offset": self._size, "length": array.size}
            self.chunks += [data, bytes(-len(data) % _WORD)]
            self._size += len(data) + len(self.chunks[-1])
        return self._places[id(array)]
