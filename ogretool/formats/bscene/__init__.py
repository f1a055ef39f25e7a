"""`.bscene`, the binary scene format. docs/bscene.md specifies it byte by byte."""

from ogretool.formats.bscene.reader import read
from ogretool.formats.bscene.records import register_object_type
from ogretool.formats.bscene.writer import write

__all__ = ["read", "register_object_type", "write"]
