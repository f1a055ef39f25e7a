"""OGRE's `.cfg` files: the places in a `resources.cfg`, and the archive and map in a `quake3settings.cfg`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ogretool.core.errors import AssetError, JobError
from ogretool.formats.common.text import decode_text
from ogretool.resources.places import read_file

if TYPE_CHECKING:
    pass

_SETTING = re.compile(r"(FileSystem|Zip) *[\t:=][\t:= ]*(.+)")

_QUAKE_SETTING = re.compile(r"\s*(pak0location|archive|map)[\t :=]+(.*)", re.IGNORECASE)
_NO_ARCHIVE = "it names no archive: a line 'Pak0Location: FILE' is expected. A resources.cfg is given with -r"


@dataclass(frozen=True, slots=True)
class Location:
    written: str
    line: int
    path: Path | None
    """None if it does not exist."""


def locations_in_cfg(path: Path) -> list[Location]:
    """In the order that OGRE's application framework adds them: by group, and folders before zips."""
    groups: dict[str, list[tuple[str, Location]]] = {}
    group = ""
    for number, line in enumerate(decode_text(read_file(path)).split("\n"), start=1):
        line = line.strip()
        if line.startswith("[") and line.endswith("]"):
            group = line
        elif setting := _SETTING.fullmatch(line):
            kind, written = setting.groups()
            groups.setdefault(group, []).append((kind, Location(written, number, _resolve(written, kind, path))))
    return [location for settings in groups.values() for _, location in sorted(settings, key=lambda pair: pair[0])]


def _resolve(written: str, kind: str, cfg: Path) -> Path | None:
    # Applications differ on what a relative path starts from: the cfg's folder, or the working directory.
    name = written.replace("\\", "/")
    for start in (cfg.parent, Path()):
        path = Path(os.path.normpath(start / name))
        if os.path.isdir(path) if kind == "FileSystem" else os.path.isfile(path):  # noqa: PTH112, PTH113
            return path
    return None


def archive_and_map(path: Path) -> tuple[Path, str | None]:
    """The archive, which may be given relative to the file, and the map if one is named."""
    settings: dict[str, tuple[str, int]] = {}
    for number, line in enumerate(decode_text(read_file(path)).split("\n"), start=1):
        if (match := _QUAKE_SETTING.match(line)) and (value := match[2].partition(" #")[0].strip().strip('"')):
            settings.setdefault("map" if match[1].lower() == "map" else "archive", (value, number))
    if "archive" not in settings:
        raise AssetError(_NO_ARCHIVE, path=str(path), line=1)
    name, number = settings["archive"]
    archive = path.parent / name.replace("\\", "/")
    # These files travel between machines, and the archive often travels beside them.
    found = next(filter(_exists, (archive, path.parent / archive.name)), None)
    if found is None:
        raise JobError(f"the archive '{name}' does not exist", path=str(path), line=number)
    return found, settings["map"][0] if "map" in settings else None


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # a name that is too long
        return False
