"""`quake3settings.cfg` and its successor `quakemap.cfg`, which give OGRE's BSP sample an archive and a map."""

import re
from pathlib import Path

from ogretool.core.errors import AssetError, JobError
from ogretool.formats.common.text import decode_text
from ogretool.resources.places import read_file

_SETTING = re.compile(r"\s*(pak0location|archive|map)[\t :=]+(.*)", re.IGNORECASE)
_NO_ARCHIVE = "it names no archive: a line 'Pak0Location: FILE' is expected. A resources.cfg is given with -r"


def archive_and_map(path: Path) -> tuple[Path, str | None]:
    """The archive, which may be given relative to the file, and the map if one is named."""
    settings: dict[str, tuple[str, int]] = {}
    for number, line in enumerate(decode_text(read_file(path)).split("\n"), start=1):
        if (match := _SETTING.match(line)) and (value := match[2].partition(" #")[0].strip().strip('"')):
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
