"""The ordered list of places that one asset's names are looked up in."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from os.path import commonprefix
from pathlib import Path
from typing import Literal, NamedTuple

from ogretool.core.findings import Finding
from ogretool.resources.places import Archive, Entry, Folder, Place, address_of, base_name_of, clean_name, read_file
from ogretool.resources.reads import Reads


class Match(NamedTuple):
    entry: Entry
    how: Literal["exact", "case", "folder", "xml"]
    """`case`: only the letter case differs. `folder`: the file's name fits, but not its folder. `xml`: its XML form."""


@dataclass(slots=True)
class Site:
    """Where a job's asset lies and where its output goes, which decides between files of one name.

    All are addresses, as `address_of` gives them. Without any, names resolve in the engine's order.
    """

    home: str = ""
    """The asset's own folder."""
    output: str = ""
    output_folder: str = ""

    def aim_at(self, output: Path, folder: Path | None = None) -> None:
        self.output, self.output_folder = address_of(output), address_of(folder or output.parent)

    def nearness(self, entry: Entry) -> tuple[int, bool]:
        folder = entry.address.removesuffix(base_name_of(entry.name) + "/")
        return commonprefix([folder, self.home]).count("/"), folder == self.home  # noqa: RUF071 (whole parts)

    def may_be_output(self, entry: Entry) -> bool:
        """Whether it may be a copy that an earlier run made, which must not hide its original."""
        return not self.home.startswith(self.output_folder) and entry.address.startswith(self.output_folder)


class Search:
    """Finds files more leniently than any engine, and says how lenient it had to be. The first place wins.

    Each job has its own, and every file that it finds counts as read by that job.
    """

    def __init__(self, places: Iterable[Place] = (), reads: Reads | None = None, site: Site | None = None) -> None:
        self.reads = reads or Reads()
        self.site = site or Site()
        self._offered = list(dict.fromkeys(places))

    @cached_property
    def places(self) -> list[Place]:
        """As in Quake, an archive that cannot be opened is passed over: it must not fail every file beside it."""
        return [place for place in self._offered if not place.fault]

    @property
    def passed_over(self) -> list[Finding]:
        return [place.fault for place in self._offered if place.fault]

    def find_by_path(self, name: str) -> Entry | None:
        """Quake's rule: the whole path must fit, in any letter case. An earlier run's pk3 comes last."""
        clean, entry = clean_name(name), None
        for entry in filter(None, (place.find(clean) for place in self.places)) if clean else ():
            if entry.place.address != self.site.output:
                break
        self.reads.answer("path", name, entry)
        return entry

    def match(self, name: str, *, or_xml: bool = False) -> Match | None:
        """With `or_xml`, the XML form of a mesh or skeleton will do, and wins if it lies nearer to the asset."""
        found = self._match(name)
        xml = self._match(name + ".xml") if or_xml and (self.site.home or not found) else None
        if xml and (not found or self.site.nearness(xml.entry) > self.site.nearness(found.entry)):
            found = Match(xml.entry, "xml")
        self.reads.answer("file or XML" if or_xml else "file", name, found.entry if found else None)
        return found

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

    def best_first(self, names_in: Callable[[Place], Iterable[str]], only: Place | None = None) -> Iterator[Entry]:
        """Files of each place in turn, the nearest to the asset first. What may be an earlier output comes last."""
        seen, outputs = set(), []
        for place in [only] if only else self.places:
            entries = [Entry(place, name) for name in names_in(place)]
            if self.site.home and len(entries) > 1:
                entries.sort(key=self.site.nearness, reverse=True)
            for entry in entries:
                if entry.address not in seen:  # one folder may lie within another
                    seen.add(entry.address)
                    if self.site.may_be_output(entry):
                        outputs.append(entry)
                    else:
                        yield entry
        yield from outputs

    def fitting(self, name: str) -> Iterator[Entry]:
        """The files whose paths end in a name. Within a place, its own letter case hides any other."""
        ending = "/" + (clean_name(name) or base_name_of(name))

        def names_in(place: Place) -> list[str]:
            found = [each for each in place.named(base_name_of(name)) if f"/{each}".lower().endswith(ending.lower())]
            return [each for each in found if f"/{each}".endswith(ending)] or found

        return self.best_first(names_in)

    def at_home(self, name: str) -> Entry | None:
        """The file that a name leads to from the asset's own folder."""
        if not (self.site.home and self.places and (clean := clean_name(name))):
            return None
        return self.places[0].find(self.site.home.removeprefix(self.places[0].address) + clean)

    def _match(self, name: str) -> Match | None:
        clean, base_name = clean_name(name) or "", base_name_of(name)
        anywhere = chain(self.fitting(name), self.best_first(lambda place: place.named(base_name)))
        entry = self.at_home(name) or (clean and self._at_a_root(clean)) or next(anywhere, None)
        if entry is None:
            return None
        return Match(
            entry, "exact" if entry.name == clean else "case" if entry.name.lower() == clean.lower() else "folder"
        )

    def _at_a_root(self, clean: str) -> Entry | None:
        other_case = None
        for entry in (place.find(clean) for place in self._roots):
            if entry and entry.name == clean:
                return entry
            other_case = other_case or entry
        return other_case

    @cached_property
    def _roots(self) -> list[Place]:
        """A zip within a folder that is searched counts as one of its subfolders, so it hides no loose file."""
        roots: list[Place] = []
        trees: tuple[str, ...] = ()
        for place in self.places:
            if isinstance(place, Folder) and place.deep:
                trees += (place.address,)
            if not (isinstance(place, Archive) and place.is_zip and place.address.startswith(trees)):
                roots.append(place)
        return roots
