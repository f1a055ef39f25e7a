"""Compiled levels: Quake 3's IBSP 46, and its relatives IBSP 47, RBSP and FBSP."""

from ogretool.formats.bsp.reader import read
from ogretool.formats.bsp.writer import write

__all__ = ["read", "write"]
