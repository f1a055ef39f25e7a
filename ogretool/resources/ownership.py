"""Whose the files are that a job is about to replace, and which of them must be kept.

A job's last file is its main output, and the others are side files. The user chose the main output's name, and may
never have heard of the others.
"""

import os
import zlib
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path

from ogretool.core.errors import JobError
from ogretool.core.findings import examples
from ogretool.resources.records import Records

_MARK_BYTES = 12


class Ownership:
    def __init__(self, main: Path, targets: Iterable[Path], store: Records) -> None:
        self._main = main
        self._store = store
        self._records = store.recall("written", targets)

    def is_untouched(self, path: Path) -> bool:
        """Whether we wrote this file, and nobody has changed it since."""
        try:
            return path in self._records and self._records[path].startswith(_mark(path.read_bytes()))
        except OSError:
            return False

    def to_back_up(self, contents: Mapping[Path, bytes], *, is_named: bool) -> list[Path]:
        """The files that would be lost. If the user named the main output, a side file may stop the job instead."""
        main = self._main
        # `holds` comes last: a parallel job may be writing the same bytes to a file that both share.
        foreign = [
            path
            for path, data in contents.items()
            if os.path.lexists(path) and not self.is_untouched(path) and not holds(path, data)
        ]
        if not is_named:
            return foreign
        sides = [path for path in foreign if path != main]
        if sides and not main.exists():
            raise _refusal(sides, "ogretool did not write this file, or it has been changed since")
        # When the main output has changed too, both may have come from a checkout or another machine.
        if (edited := [path for path in sides if path in self._records]) and self.is_untouched(main):
            raise _refusal(edited, "this file has been changed since ogretool wrote it")
        return foreign if sides or main in self._records else []

    def other_users(self, paths: Iterable[Path]) -> list[Path]:
        """The other main outputs for which these files were written."""
        written = (path for path in paths if path in self._records)
        users = (os.path.normpath(path.parent / os.fsdecode(self._records[path][_MARK_BYTES:])) for path in written)
        others = (Path(user) for user in dict.fromkeys(users) if user != os.path.normpath(self._main))
        return [user for user in others if user.is_file()]

    def record(self, files: Mapping[Path, bytes], written: Iterable[Path]) -> None:
        """A file that held its bytes already is ours only if it was before: it may be the original of our copy."""
        ours = {*written, *self._records}
        marks = {path: _mark(data) + self._way_to_main(path) for path, data in files.items() if path in ours}
        self._store.remember("written", marks)

    def _way_to_main(self, path: Path) -> bytes:
        return os.fsencode(path.name if path == self._main else os.path.relpath(self._main, path.parent))


def is_untouched_output(path: Path) -> bool:
    with Records() as store:
        return Ownership(path, [path], store).is_untouched(path)


def backup_name(path: Path) -> Path:
    """`NAME.bak`, or `NAME.2.bak` and so on: the first that is free, or that holds this very file."""
    names = (path.with_name(f"{path.name}.{number}.bak" if number > 1 else f"{path.name}.bak") for number in count(1))
    return next(
        name for name in names if not os.path.lexists(name) or (path.exists() and holds(name, path.read_bytes()))
    )


def holds(path: Path, data: bytes) -> bool:
    try:
        return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
    except OSError:
        return False


def _mark(data: bytes) -> bytes:
    return len(data).to_bytes(8) + zlib.crc32(data).to_bytes(4)


def _refusal(paths: list[Path], cause: str) -> JobError:
    others = f" (likewise {examples(path.name for path in paths[1:])})" if paths[1:] else ""
    remedy = "give the output another name or folder; --force replaces it"
    return JobError(f"{cause}{others}, so nothing was written: {remedy}", path=str(paths[0]))
