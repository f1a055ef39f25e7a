"""Which input each file of a batch belongs to, so that none replaces another's side file.

Side files are known only once a worker has converted their input. SQLite gives the workers a shared table, and a lock
that ends with a worker that dies.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ogretool.core.errors import JobError
from ogretool.jobs.batch.planning import collision_key
from ogretool.jobs.convert import Conversion
from ogretool.resources.outputs import write_files
from ogretool.resources.ownership import holds

_LONGEST_WAIT = 24 * 3600


class Ledger:
    def __init__(self, database: Path) -> None:
        self._database = database

    def keep(self, results: Mapping[str, Conversion]) -> None:
        """Enter the files of outputs that are up to date."""
        with self._locked() as table:
            for owner, result in results.items():
                _enter(table, owner, result.files)
            table.commit()

    def write(self, owner: str, folder: Path, files: Mapping[str, bytes], *rest: Any, **more: Any) -> list[Path]:
        """`write_files`, unless that would change a file of another input."""
        with self._locked() as table:
            for name, data in files.items():
                target = folder / name
                earlier = table.execute("SELECT path, owner FROM files WHERE key = ?", [collision_key(target)])
                for path, other in earlier:
                    if _is_same_file(target, Path(os.fsdecode(path))) and not holds(target, data):
                        clash = f"{os.fsdecode(other)} and {owner} each need another file of this name"
                        raise JobError(f"{clash}; rename one, or convert them to two folders", path=str(target))
            _enter(table, owner, (folder / name for name in files))  # first, so that its failure changes no output
            table.commit()
            return write_files(folder, files, *rest, **more)

    @contextmanager
    def _locked(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._database, timeout=_LONGEST_WAIT)) as table:
                # The mode keeps the lock past a commit. Set any earlier, it would deadlock the workers that wait.
                table.executescript(
                    "PRAGMA synchronous = OFF; BEGIN EXCLUSIVE; PRAGMA locking_mode = EXCLUSIVE;"
                    "CREATE TABLE IF NOT EXISTS files (key, path, owner, PRIMARY KEY (key, path))"
                )
                yield table
        except sqlite3.Error as error:
            raise JobError(f"cannot write it: {error}", path=str(self._database)) from error


@contextmanager
def new_ledger() -> Iterator[Ledger]:
    with TemporaryDirectory(prefix="ogretool-", ignore_cleanup_errors=True) as folder:
        yield Ledger(Path(folder, "ledger"))


def _enter(table: sqlite3.Connection, owner: str, files: Iterable[Path]) -> None:
    rows = [(collision_key(path), os.fsencode(path), os.fsencode(owner)) for path in files]
    table.executemany("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", rows)


def _is_same_file(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and first.samefile(second)
