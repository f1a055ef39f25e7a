"""An asset's resources with what their scripts define, and the places that a user's paths stand for."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ogretool.core.errors import JobError
from ogretool.core.findings import examples
from ogretool.resources.cfg import locations_in_cfg
from ogretool.resources.places import ARCHIVE_SUFFIXES, Archive, Folder, Place
from ogretool.resources.reads import absolute
from ogretool.resources.search import Search

if TYPE_CHECKING:
    from ogretool.resources.game import GameFiles
    from ogretool.resources.scripts import ScriptLibrary

_BASE_GAMES = ("baseoa", "baseq3")


class Resources(Search):
    """The files of some places, and what their scripts and shaders define."""

    @cached_property
    def scripts(self) -> "ScriptLibrary":
        """What OGRE's scripts in these places define."""
        from ogretool.resources.scripts import ScriptLibrary

        self.reads.look_ups.add(("scripts", ""))
        return ScriptLibrary(self)

    @cached_property
    def game(self) -> "GameFiles":
        """The Quake 3 shaders and images in these places."""
        from ogretool.resources.game import GameFiles

        self.reads.look_ups.add(("shaders", ""))
        return GameFiles(self)


class PlaceCache:
    """Opens each folder and archive once, however many assets of a run look in it."""

    def __init__(self) -> None:
        self._places: dict[tuple[Path, bool], Place] = {}
        self._given: dict[Path, list[Place]] = {}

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
            return self._in_cfg(path)
        raise JobError("a resource path is a folder, a zip, a pk3 or a resources.cfg", path=str(path))

    def _in_cfg(self, path: Path) -> list[Place]:
        """Like OGRE, this skips locations that do not exist, and does not list the files of subfolders."""
        locations = locations_in_cfg(path)
        if not locations:
            raise JobError("it has no FileSystem= or Zip= line", path=str(path))
        found = [location.path for location in locations if location.path]
        if not found:
            names = examples(f"'{each.written}'" for each in locations)
            raise JobError(f"none of its locations exists: {names}", path=str(path), line=locations[0].line)
        return [self.folder(each, deep=False) if each.is_dir() else self.archive(each) for each in found]
