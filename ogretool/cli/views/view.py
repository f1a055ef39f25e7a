"""The shape that every view of `inspect` has."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ogretool.core.options import Options
from ogretool.geometry.transform import Vector
from ogretool.resources.bundle import Bundle, Source

if TYPE_CHECKING:
    from rich.console import Console

Data = dict[str, Any]
Show = Callable[[Data, "Console"], None]


@dataclass(frozen=True, slots=True)
class LevelFlags:
    """The flags of `inspect` that only a level's views read."""

    lump: str | None = None
    range: slice | None = None
    extract: Path | None = None
    at: Vector | None = None
    sees: Vector | None = None
    look: Vector | None = None
    fov: float | None = None
    aspect: float | None = None
    objects: Path | None = None
    radius: float | None = None
    box: tuple[float, ...] | None = None
    trace: Vector | None = None
    mask: str | None = None


@dataclass
class Request:
    """The file to inspect and the flags. The file is parsed only if a view asks for `bundle`."""

    source: Source
    options: Options
    depth: int | None = None
    limit: int | None = None
    resource_paths: tuple[Path, ...] = ()
    level: LevelFlags = field(default_factory=LevelFlags)

    @cached_property
    def bundle(self) -> Bundle[Any]:
        return self.source.load(self.options.reading)


@dataclass(frozen=True, slots=True)
class View:
    describe: Callable[[Request], Data]
    """The plain data that `--json` prints, after the path and format. One that needs no parse gives `version` too."""
    show: Show
    """Prints that data for a person, below the heading."""
    export: Callable[[Data], str] | None = None
    """That data as text for another program: CSV or DOT."""
