"""The maps of an archive or a game folder."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from ogretool.cli.terminal import print_table, text
from ogretool.cli.views.view import Data
from ogretool.core.findings import counted
from ogretool.resources.inputs import is_archive, maps_in
from ogretool.resources.library import PlaceCache, Resources
from ogretool.resources.places import Archive, Entry

if TYPE_CHECKING:
    from rich.console import Console


def maps_at(path: Path) -> dict[str, Entry]:
    """Nothing, for a path that is neither an archive nor a folder."""
    if path.is_dir():
        return maps_in(Resources(PlaceCache().game(path)).places)
    return maps_in([Archive(path)] if is_archive(path) else [])


def describe_archive(path: Path, maps: dict[str, Entry], limit: int | None) -> Data:
    rows = [{"name": name, "bytes": _size(entry), "path": entry.path} for name, entry in islice(maps.items(), limit)]
    kind = "folder" if path.is_dir() else "pk3"
    return {"path": path.as_posix(), "format": kind, "version": None, "counts": {"maps": len(maps)}, "maps": rows}


def _size(entry: Entry) -> int:
    return entry.place.size_of(entry.name) if isinstance(entry.place, Archive) else Path(entry.path).stat().st_size


def show_archive(data: Data, out: "Console") -> None:
    rows = [(row["name"], row["bytes"], row["path"].removeprefix(data["path"] + "/")) for row in data["maps"]]
    print_table(out, counted(data["counts"]["maps"], "map"), ("name", "bytes", "file"), rows)
    out.print(text("--map NAME shows one of them.", "dim"))
