"""The ordered list of places that one asset's names are looked up in."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from ogretool.core.findings import Finding
from ogretool.resources.places import Entry, Place, base_name_of, clean_name, read_file
from ogretool.resources.reads import Reads


class Match(NamedTuple):
    entry: Entry
    how: Literal["exact", "case", "folder"]
    """`case`: only the letter case differs. `folder`: the file's name fits, but not its folder."""


class Search:
    """Finds files more leniently than any engine, and says how lenient it had to be. The first place wins.

    Each job has its own, and every file that it finds counts as read by that job.
    """

    def __init__(self, places: Iterable[Place] = (), reads: Reads | None = None) -> None:
        self.reads = reads or Reads()
        self._offered = list(dict.fromkeys(places))

    @cached_property
    def places(self) -> list[Place]:
        """As in Quake, an archive that cannot be opened is passed over: it must not fail every file beside it."""
        return [place for place in self._offered if not place.fault]

    @property
    def passed_over(self) -> list[Finding]:
        return [place.fault for place in self._offered if place.fault]

    def find_by_path(self, name: str) -> Entry | None:
        """Quake's rule: the whole path must fit, in any letter case."""
        self.reads.look_ups.add(("path", name))
        clean = clean_name(name)
        entry = next(filter(None, (place.find(clean) for place in self.places)), None) if clean else None
        return entry and self.use(entry)

    def match(self, name: str) -> Match | None:
        self.reads.look_ups.add(("match", name))
        clean = clean_name(name)
        other_case = None
        for entry in (place.find(clean) for place in self.places) if clean else ():
            if entry and entry.name == clean:
                return Match(self.use(entry), "exact")
            other_case = other_case or entry
        if other_case:
            return Match(self.use(other_case), "case")
        base_name = base_name_of(name)
        entry = next(filter(None, (place.find_anywhere(base_name) for place in self.places)), None)
        return Match(self.use(entry), "folder") if entry else None

    def use(self, entry: Entry) -> Entry:
        """Count a file as read. Only one that was not found by its name needs this."""
        self.reads.add(entry.file)
        return entry

    def read_file(self, path: Path) -> bytes:
        """A file that the user named, and that need lie in no place."""
        self.reads.add(path)
        return read_file(path)

    def open(self, name: str) -> bytes | None:
        found = self.match(name)
        return found.entry.read() if found else None

    def open_path(self, name: str) -> bytes | None:
        entry = self.find_by_path(name)
        return entry.read() if entry else None

    def with_suffix(self, *suffixes: str) -> list[Entry]:
        """Every listed file that ends in one of these lower-case suffixes."""
        return [Entry(place, name) for place in self.places for name in place.names if name.lower().endswith(suffixes)]
