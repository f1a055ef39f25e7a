"""Bounds on what a file may ask of memory and time. They lie well above real assets, and can be moved."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal

from ogretool.core.errors import LimitError

LimitName = Literal["file_bytes", "archive_members", "nesting", "objects", "triangles", "image_pixels"]


@dataclass(frozen=True, slots=True)
class Limits:
    file_bytes: int = 512 << 20
    """One file, or one archive member or compressed block once expanded."""
    archive_members: int = 200_000
    """Files in one archive or resource folder."""
    nesting: int = 2_000
    """Depth of a scene, an XML document, a script or a chain of imports."""
    objects: int = 2_000_000
    """Things that each become a Python object: nodes, entities, blocks, script statements."""
    triangles: int = 10_000_000
    """Triangles or vertices after instancing, tessellation and shared index ranges are expanded."""
    image_pixels: int = 8192 * 8192
    """Pixels of one decoded image, or samples of one heightmap."""
    memory: int = 2 << 30
    """The bytes that one job is estimated to need."""


_DEFAULTS = Limits()
_current: ContextVar[Limits] = ContextVar("limits", default=_DEFAULTS)


def current_limits() -> Limits:
    return _current.get()


@contextmanager
def use_limits(limits: Limits) -> Iterator[None]:
    """Apply other limits within a `with` block."""
    token = _current.set(limits)
    try:
        yield
    finally:
        _current.reset(token)


def check_limit(
    name: LimitName,
    value: int,
    what: str,
    *,
    path: str | None = None,
    line: int | None = None,
    offset: int | None = None,
    where: str | None = None,
) -> None:
    """Refuse `value` of `what` (a plural noun) if it is past the limit. Call it before allocating."""
    allowed = getattr(_current.get(), name)
    if value > allowed:
        option = f"--max {name.replace('_', '-')}=N"
        message = f"{value:,} {what} is past the limit of {allowed:,}; {option} raises it"
        raise LimitError(message, path=path, line=line, offset=offset, where=where)
