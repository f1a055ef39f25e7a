"""OGRE's Python bindings, imported on first use. Any name of theirs can be had from this module."""

import re
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

from ogretool.core.errors import JobError
from ogretool.geometry.transform import Colour, Quaternion, Vector

_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def require() -> ModuleType:
    try:
        return import_module("Ogre")
    except ImportError as error:
        raise JobError(
            "ogretool.live needs OGRE's Python bindings: pip install 'ogretool[live]', or ogre-python 14.6 itself. "
            f"They exist for CPython 3.12 and 3.14, and this is {sys.version_info.major}.{sys.version_info.minor}"
        ) from error


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    found = globals()[name] = getattr(require(), name)
    return found


def address(thing: Any) -> int:
    """Where a node or object lies in the engine. The bindings make a new Python object each time they return one."""
    return int(thing.this)


def engine_name(name: str) -> str:
    """The bindings take only valid Unicode, so a byte that is not UTF-8 is read as Latin-1."""
    return name if name.isascii() else _UNDECODED_BYTE.sub(lambda byte: chr(ord(byte[0]) - 0xDC00), name)


def vector(value: Any) -> Vector:
    return (value.x, value.y, value.z)


def quaternion(value: Any) -> Quaternion:
    return (value.w, value.x, value.y, value.z)


def colour(value: Any) -> Colour:
    return (value.r, value.g, value.b, value.a)
