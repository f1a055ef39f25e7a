"""The one bounded reader of binary files: nothing is read or allocated past the end of the data."""

import struct
from typing import TYPE_CHECKING, Any, Literal

from ogretool.core.errors import AssetError
from ogretool.core.names import decode_name

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ogretool.geometry.arrays import Array


class BinaryReader:
    """A cursor over bytes. Each read says `what` it expects, for the error when the bytes run out."""

    def __init__(self, data: bytes, offset: int = 0, order: Literal["<", ">"] = "<") -> None:
        self.data = data
        self.offset = offset
        self.order = order
        self.where: str | None = None

    @property
    def remaining(self) -> int:
        return len(self.data) - self.offset

    def error(self, message: str, offset: int | None = None) -> AssetError:
        return AssetError(message, offset=self.offset if offset is None else offset, where=self.where)

    def skip(self, size: int, what: str) -> int:
        """Step over `size` bytes, and return where they start."""
        start = self.offset
        if size < 0:
            raise self.error(f"{what} has a negative size")
        if size > self.remaining:
            left = max(self.remaining, 0)
            raise self.error(f"the file ends inside {what}: {size:,} bytes are needed and {left:,} are left")
        self.offset += size
        return start

    def take(self, size: int, what: str) -> bytes:
        return self.data[self.skip(size, what) : self.offset]

    def unpack(self, fields: str, what: str) -> tuple[Any, ...]:
        """Values in the notation of `struct`, without the byte order."""
        layout = self.order + fields
        return struct.unpack_from(layout, self.data, self.skip(struct.calcsize(layout), what))

    def array(self, dtype: "DTypeLike", count: int, what: str) -> "Array":
        """A read-only view of `count` records, in the reader's byte order."""
        import numpy as np

        record = np.dtype(dtype).newbyteorder(self.order)
        return np.frombuffer(self.data, record, count, self.skip(record.itemsize * count, what))

    def text_until(self, terminator: bytes, what: str) -> str:
        end = self.data.find(terminator, self.offset)
        if end < 0:
            raise self.error(f"the file ends inside {what}")
        text = decode_name(self.data[self.offset : end])
        self.offset = end + len(terminator)
        return text
