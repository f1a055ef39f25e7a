"""A map's `.aas` file holds a checksum of the map, so the game refuses it after any change to that."""

import io
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any

from ogretool.resources.archives import source_member
from ogretool.resources.bundle import Bundle
from ogretool.resources.ownership import holds


def report_stale_bot_file(bundle: Bundle[Any], files: dict[str, bytes], output: Path, *, is_packed: bool) -> None:
    """`files` are about to be written, the level's as `output`."""
    if name := _stale_in_pk3(bundle, files[output.name]) if is_packed else _stale_beside(output, files):
        bundle.report.loss(f"the map has changed, so the game will refuse {name}; bspc makes it again for bots")


def _stale_beside(output: Path, files: dict[str, bytes]) -> str | None:
    beside = output.with_suffix(".aas")
    is_kept = beside.is_file() and beside.name not in files
    return beside.as_posix() if is_kept and output.is_file() and not holds(output, files[output.name]) else None


def _stale_in_pk3(bundle: Bundle[Any], packed: bytes) -> str | None:
    source, stem = source_member(bundle), f"maps/{bundle.generated.names.stem}"
    old = source and source.place.find(PurePosixPath(source.name).with_suffix(".aas").as_posix())
    if source is None or old is None or bundle.generated.files.get(f"{stem}.aas") != old.read():
        return None
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        return f"{stem}.aas" if archive.read(f"{stem}.bsp") != source.read() else None
