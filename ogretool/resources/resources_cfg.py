"""`resources.cfg`: the folders and zips that an OGRE application searches."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ogretool.formats.common.text import decode_text
from ogretool.resources.places import read_file

if TYPE_CHECKING:
    pass

_SETTING = re.compile(r"(FileSystem|Zip) *[\t:=][\t:= ]*(.+)")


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
