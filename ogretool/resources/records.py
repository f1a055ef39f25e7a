"""What ogretool remembers about the files that it wrote.

Records lie in the user's cache, not among the outputs, which stay the same bytes for the same input. So any record may
be missing, and a cache that cannot be used is an empty one.
"""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Literal

from ogretool.core.cache import cache_folder

Topic = Literal["written", "made from"]


def recall(topic: Topic, paths: Iterable[Path]) -> dict[Path, bytes]:
    found = {}
    with _unless_unusable(), closing(_connect()) as table:
        for path, key in _keys(topic, paths):
            for (record,) in table.execute("SELECT record FROM records WHERE key = ?", [key]):
                found[path] = record
    return found


def remember(topic: Topic, records: Mapping[Path, bytes]) -> None:
    with _unless_unusable(), closing(_connect()) as table, table:
        rows = [(key, records[path]) for path, key in _keys(topic, records)]
        table.executemany("REPLACE INTO records VALUES (?, ?)", rows)


def _keys(topic: Topic, paths: Iterable[Path]) -> Iterator[tuple[Path, bytes]]:
    resolved = cache(os.path.realpath)
    for path in paths:
        real = os.path.normcase(f"{resolved(path.parent)}/{path.name}")
        yield path, hashlib.blake2b(os.fsencode(f"{topic} {real}"), digest_size=12).digest()


def _database() -> Path:
    return cache_folder() / "outputs.sqlite"


def _connect() -> sqlite3.Connection:
    cache_folder().mkdir(parents=True, exist_ok=True)
    table = sqlite3.connect(_database(), timeout=30)
    try:
        table.executescript(
            "PRAGMA synchronous = OFF; PRAGMA page_size = 1024;"
            "CREATE TABLE IF NOT EXISTS records (key BLOB PRIMARY KEY, record BLOB) WITHOUT ROWID"
        )
    except sqlite3.Error:
        table.close()
        raise
    return table


@contextmanager
def _unless_unusable() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError):
        pass
    except sqlite3.DatabaseError:  # damaged: the next use starts afresh
        with suppress(OSError):
            _database().unlink()
