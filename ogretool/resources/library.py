"""An asset's resources with what their scripts define, and the places that a user's paths stand for."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard, get_args

from ogretool.core.errors import JobError, OgretoolError
from ogretool.core.findings import Finding, examples
from ogretool.model.material import DefinitionKind
from ogretool.resources.places import ARCHIVE_SUFFIXES, Archive, Entry, Folder, Place, absolute, address_of
from ogretool.resources.search import Search

if TYPE_CHECKING:
    from ogretool.resources.game import GameFiles
    from ogretool.resources.scripts import ScriptLibrary

_BASE_GAMES = ("baseoa", "baseq3", "etmain", "basewsw", "basewf")
_DEFINITION_KINDS = frozenset(get_args(DefinitionKind))
_MOST_NAMESAKES = 16


class Resources(Search):
    """The files of some places, and what their scripts and shaders define."""

    _find_game: "Callable[[Resources], GameFiles] | None" = None

    @cached_property
    def scripts(self) -> "ScriptLibrary":
        """What OGRE's scripts in these places define."""
        from ogretool.resources.scripts import ScriptLibrary

        return ScriptLibrary(self)

    @cached_property
    def game(self) -> "GameFiles":
        """The shaders and images in these places, as the game of their level finds them, or else Quake 3."""
        from ogretool.resources.game import GameFiles

        return self._find_game(self) if self._find_game else GameFiles(self)

    def of_level(self, find_game: "Callable[[Resources], GameFiles]") -> "Resources":
        """The same places for one level, whose game is worked out when it is first asked for."""
        resources = Resources(self._offered, self.reads, self.site)
        resources._find_game = find_game
        return resources

    def look_up(self, sought: str, name: str, *, parse: bool) -> None:
        """Make an earlier job's look-up again. Without `parse`, the first script that mentions a name is the answer."""
        if is_definition(sought) and not parse:
            self.reads.answer(sought, name, next(self.scripts.mentioning(sought, name), None))
        elif is_definition(sought):
            self.scripts.find(sought, name)
        elif sought == "shader":
            folder, _, shader = name.partition("/")
            self._shaders_in(folder).definitions(shader)
        elif sought == "game":
            from ogretool.resources.which_game import record_folder_signs

            record_folder_signs(self)
        elif sought == "path":
            self.find_by_path(name)
        else:
            self.match(name, or_xml=sought != "file")

    @cached_property
    def _shaders_in(self) -> "Callable[[str], GameFiles]":
        from ogretool.resources.game import files_with_scripts_in

        return cache(partial(files_with_scripts_in, resources=self))

    def namesakes(self) -> Iterator[tuple[str, Entry, Entry]]:
        """Each name that was taken from outside the asset's own folder, its file, and another that would fit too."""
        home = self.site.home
        for (sought, name), taken in sorted(self.reads.look_ups.items()):
            if taken is None or sought in ("path", "shader"):
                continue
            if is_definition(sought):
                is_at_home, others = self.site.nearness(taken)[1], self.scripts.mentioning(sought, name)
            else:
                is_xml = taken.name.lower().endswith(".xml") and not name.lower().endswith(".xml")
                file = name + ".xml" if is_xml else name
                is_at_home, others = taken == self.at_home(file), self.fitting(file)
            for other in () if is_at_home else islice(others, _MOST_NAMESAKES):
                # One in a subfolder of the asset's own has a better claim than any further away.
                is_rival = other.address.startswith(home) or not taken.address.startswith(home)
                if is_rival and not self.site.may_be_output(other) and not _are_alike(taken, other):
                    yield name, taken, other
                    break


def is_definition(kind: str) -> TypeGuard[DefinitionKind]:
    return kind in _DEFINITION_KINDS


def _are_alike(first: Entry, second: Entry) -> bool:
    def compare() -> bool:
        try:
            return first.read() == second.read()
        except OgretoolError:
            return False

    return first.address == second.address or first.place.remember((_are_alike, first, second), compare)


class PlaceCache:
    """Opens each folder and archive once, however many assets of a run look in it."""

    def __init__(self) -> None:
        self._places: dict[tuple[str, bool], Place] = {}
        self._given: dict[Path, list[Place]] = {}

    def folder(self, path: Path, *, deep: bool) -> Folder:
        key = (address_of(path), deep)
        place = self._places.get(key)
        if not isinstance(place, Folder):
            place = self._places[key] = Folder(path, deep=deep)
        return place

    def archive(self, path: Path) -> Archive:
        key = (address_of(path), True)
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
        """The places that one `-r` stands for: a folder with its subfolders, zips and pk3s, an archive, or a cfg."""
        if path not in self._given:
            self._given[path] = self._expand(path)
        return self._given[path]

    def remarks(self, paths: Iterable[Path]) -> list[Finding]:
        """What these resource paths hold that is not searched."""
        places = dict.fromkeys(place for path in paths for place in self.given(path))
        folders = [place for place in places if isinstance(place, Folder) and place.deep]
        faults = [place.fault for place in places if isinstance(place, Archive) and place.is_zip and place.fault]
        notes = [replace(each, rule="convert/unread-file", severity="note") for each in faults]
        return notes + [note for folder in folders for note in folder.links_not_followed()]

    def _expand(self, path: Path) -> list[Place]:
        if path.is_dir():
            folder = self.folder(path, deep=True)
            zips = [archive for archive in map(self.archive, folder.archives_below) if archive.is_zip]
            return [*(self.game(path, deep=True) if folder.archives() else [folder]), *zips]
        if not path.exists():
            raise JobError("this resource path does not exist", path=str(path))
        if path.name.lower().endswith(ARCHIVE_SUFFIXES):
            archive = self.archive(path)
            if archive.fault:  # one that the user named is not passed over
                raise JobError(f"this resource path is of no use: {archive.fault.message}", path=str(path))
            return [archive]
        if path.suffix.lower() == ".cfg":
            return self._in_cfg(path)
        raise JobError("a resource path is a folder, a zip, a pk3 or a resources.cfg", path=str(path))

    def _in_cfg(self, path: Path) -> list[Place]:
        """Like OGRE, this skips locations that do not exist, and does not list the files of subfolders."""
        from ogretool.resources.cfg import locations_in_cfg

        locations = locations_in_cfg(path)
        if not locations:
            raise JobError("it has no FileSystem= or Zip= line", path=str(path))
        found = [location.path for location in locations if location.path]
        if not found:
            names = examples(f"'{each.written}'" for each in locations)
            raise JobError(f"none of its locations exists: {names}", path=str(path), line=locations[0].line)
        return [self.folder(each, deep=False) if each.is_dir() else self.archive(each) for each in found]
