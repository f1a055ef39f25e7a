"""The shape that every view of `inspect` has."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ogretool.core.options import Options
from ogretool.resources.bundle import Bundle
from ogretool.resources.inputs import Source

if TYPE_CHECKING:
    from rich.console import Console

Data = dict[str, Any]


@dataclass
class Request:
    """The file to inspect and the flags. The file is parsed only if a view asks for `bundle`."""

    source: Source
    options: Options
    depth: int | None = None
    limit: int | None = None

    @cached_property
    def bundle(self) -> Bundle[Any]:
        return self.source.load(self.options)


@dataclass(frozen=True, slots=True)
class View:
    describe: Callable[[Request], Data]
    """The plain data that `--json` prints, after the path, format and version."""
    show: Callable[[Data, "Console"], None]
    """Prints that data for a person, below the heading."""
