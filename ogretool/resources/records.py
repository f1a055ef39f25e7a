"""What ogretool remembers about the files that it wrote.

Records lie in the user's cache, not among the outputs, which stay the same bytes for the same input. So any record may
be missing, and a cache that cannot be used is an empty one.
"""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, Self

from ogretool.core.cache import cache_folder

Topic = Literal["written", "made from", "painted"]


class Records:
    """Open for a whole job or batch. Other runs see what it remembers after `save`, and once it is closed."""

    def __init__(self) -> None:
        self._connection: sqlite3.Connection | None = None
        self._unsaved: dict[bytes, bytes] = {}
        self._real_folders: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.save()
        self._close()

    def recall(self, topic: Topic, paths: Iterable[Path]) -> dict[Path, bytes]:
        keys = {path: self._key(topic, path) for path in paths}
        found = {}
        with self._unless_unusable():
            for path, key in keys.items():
                for (record,) in self._table().execute("SELECT record FROM records WHERE key = ?", [key]):
                    found[path] = record
        return found | {path: self._unsaved[key] for path, key in keys.items() if key in self._unsaved}

    def remember(self, topic: Topic, records: Mapping[Path, bytes]) -> None:
        self._unsaved |= {self._key(topic, path): record for path, record in records.items()}

    def save(self) -> None:
        rows, self._unsaved = self._unsaved, {}
        if rows:
            with self._unless_unusable(), self._table() as table:
                table.executemany("REPLACE INTO records VALUES (?, ?)", rows.items())

    def _key(self, topic: Topic, path: Path) -> bytes:
        folder, name = os.path.split(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        real = os.path.normcase(f"{self._real_folders[folder]}/{name}")
        return hashlib.blake2b(os.fsencode(f"{topic} {real}"), digest_size=12).digest()

    def _table(self) -> sqlite3.Connection:
        if self._connection is None:
            cache_folder().mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(_database(), timeout=30)
            self._connection.executescript(
                "PRAGMA synchronous = OFF; PRAGMA page_size = 1024;"
                "CREATE TABLE IF NOT EXISTS records (key BLOB PRIMARY KEY, record BLOB) WITHOUT ROWID"
            )
        return self._connection

    def _close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    @contextmanager
    def _unless_unusable(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError):
            self._close()
        except sqlite3.DatabaseError:  # damaged: the next use starts afresh
            self._close()
            with suppress(OSError):
                _database().unlink()


def _database() -> Path:
    return cache_folder() / "outputs.sqlite"
