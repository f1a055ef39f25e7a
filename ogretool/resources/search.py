"""The ordered list of places that one asset's names are looked up in."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from ogretool.core.errors import JobError
from ogretool.core.findings import Finding
from ogretool.resources.places import ARCHIVE_SUFFIXES, Archive, Entry, Folder, Place, base_name_of, clean_name
from ogretool.resources.reads import absolute, note_look_up

if TYPE_CHECKING:
    from ogretool.resources.game import GameFiles
    from ogretool.resources.scripts import ScriptLibrary

_BASE_GAMES = ("baseoa", "baseq3")


class Match(NamedTuple):
    entry: Entry
    how: Literal["exact", "case", "folder"]
    """`case`: only the letter case differs. `folder`: the file's name fits, but not its folder."""


class Resources:
    """Finds files more leniently than any engine, and says how lenient it had to be. The first place wins."""

    def __init__(self, places: Iterable[Place] = ()) -> None:
        self._offered = list(dict.fromkeys(places))
        self._by_path: dict[str, Entry | None] = {}
        self._scripts: ScriptLibrary | None = None
        self._game: GameFiles | None = None

    @cached_property
    def places(self) -> list[Place]:
        """As in Quake, an archive that cannot be opened is passed over: it must not fail every file beside it."""
        return [place for place in self._offered if not place.fault]

    @property
    def passed_over(self) -> list[Finding]:
        return [place.fault for place in self._offered if place.fault]

    def find_by_path(self, name: str) -> Entry | None:
        """Quake's rule: the whole path must fit, in any letter case."""
        note_look_up("path", name)
        if name not in self._by_path:
            clean = clean_name(name)
            self._by_path[name] = (
                next(filter(None, (place.find(clean) for place in self.places)), None) if clean else None
            )
        return self._by_path[name]

    def match(self, name: str) -> Match | None:
        note_look_up("match", name)
        clean = clean_name(name)
        other_case = None
        for entry in (place.find(clean) for place in self.places) if clean else ():
            if entry and entry.name == clean:
                return Match(entry, "exact")
            other_case = other_case or entry
        if other_case:
            return Match(other_case, "case")
        base_name = base_name_of(name)
        entry = next(filter(None, (place.find_anywhere(base_name) for place in self.places)), None)
        return Match(entry, "folder") if entry else None

    def open(self, name: str) -> bytes | None:
        found = self.match(name)
        return found.entry.read() if found else None

    def open_path(self, name: str) -> bytes | None:
        entry = self.find_by_path(name)
        return entry.read() if entry else None

    def with_suffix(self, *suffixes: str) -> list[Entry]:
        """Every listed file that ends in one of these lower-case suffixes."""
        return [Entry(place, name) for place in self.places for name in place.names if name.lower().endswith(suffixes)]

    @property
    def scripts(self) -> "ScriptLibrary":
        """What OGRE's scripts in these places define."""
        note_look_up("scripts")
        if self._scripts is None:
            from ogretool.resources.scripts import ScriptLibrary

            self._scripts = ScriptLibrary(self)
        return self._scripts

    @property
    def game(self) -> "GameFiles":
        """The Quake 3 shaders and images in these places."""
        note_look_up("shaders")
        if self._game is None:
            from ogretool.resources.game import GameFiles

            self._game = GameFiles(self)
        return self._game


class PlaceCache:
    """Opens each folder and archive once, however many assets of a run look in it."""

    def __init__(self) -> None:
        self._places: dict[tuple[Path, bool], Place] = {}
        self._resources: dict[tuple[Place, ...], Resources] = {}
        self._given: dict[Path, list[Place]] = {}

    def resources(self, places: Iterable[Place]) -> Resources:
        key = tuple(dict.fromkeys(places))
        if key not in self._resources:
            self._resources[key] = Resources(key)
        return self._resources[key]

    def folder(self, path: Path, *, deep: bool) -> Folder:
        key = (absolute(path), deep)
        place = self._places.get(key)
        if not isinstance(place, Folder):
            place = self._places[key] = Folder(path, deep=deep)
        return place

    def archive(self, path: Path) -> Archive:
        key = (absolute(path), True)
        place = self._places.get(key)
        if not isinstance(place, Archive):
            place = self._places[key] = Archive(path)
        return place

    def game(self, path: Path, *, deep: bool = False) -> list[Place]:
        """A game folder as Quake searches it: loose files, then pk3s, then the base game if this is a mod."""
        folder = self.folder(path, deep=deep)
        places: list[Place] = [folder]
        for archive in folder.archives():
            if archive.is_file():
                places.append(self.archive(archive))
            elif archive.is_dir() and not archive.is_symlink():
                places.append(self.folder(archive, deep=True))
        here = absolute(path)
        base = next((here.parent / name for name in _BASE_GAMES if (here.parent / name).is_dir()), None)
        if base and here.name not in _BASE_GAMES:
            places += self.game(base)
        return places

    def given(self, path: Path) -> list[Place]:
        """The places that one `-r` stands for: a folder with its subfolders and pk3s, an archive, or a cfg."""
        if path not in self._given:
            self._given[path] = self._expand(path)
        return self._given[path]

    def _expand(self, path: Path) -> list[Place]:
        if path.is_dir():
            folder = self.folder(path, deep=True)
            return self.game(path, deep=True) if folder.archives() else [folder]
        if not path.exists():
            raise JobError("this resource path does not exist", path=str(path))
        if path.name.lower().endswith(ARCHIVE_SUFFIXES):
            archive = self.archive(path)
            if archive.fault:  # one that the user named is not passed over
                raise JobError(f"this resource path is of no use: {archive.fault.message}", path=str(path))
            return [archive]
        if path.suffix.lower() == ".cfg":
            from ogretool.resources.resources_cfg import places_in_cfg

            return places_in_cfg(path, self)
        raise JobError("a resource path is a folder, a zip, a pk3 or a resources.cfg", path=str(path))
