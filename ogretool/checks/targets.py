"""From the paths that a user gave to the files to check, each with the places that it may draw on."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ogretool.checks.assets.rules import NOT_CHECKED, RESOURCES_CFG
from ogretool.checks.config import Config
from ogretool.checks.config_file import ConfigFinder
from ogretool.checks.roles import Role, is_ogres_but_not_checked, role_of
from ogretool.core.errors import AssetError, JobError, OgretoolError
from ogretool.core.findings import Finding
from ogretool.core.names import did_you_mean
from ogretool.resources.inputs import is_archive, map_key, maps_in, maps_named
from ogretool.resources.library import PlaceCache, Resources
from ogretool.resources.places import ARCHIVE_SUFFIXES, GAME_ARCHIVES, Archive, Entry, is_finder_note


@dataclass(frozen=True, slots=True)
class Target:
    path: Path
    """A file, the archive that holds `member`, or a folder of terrain pages."""
    role: Role
    config: Config
    roots: tuple[Path, ...] = ()
    """The folder or resources.cfg that it was found through, and the zips in there. Empty if it was named."""
    member: str | None = None

    @property
    def full_path(self) -> Path:
        return self.path / self.member if self.member else self.path

    @property
    def identity(self) -> str:
        return os.path.abspath(self.full_path)  # noqa: PTH100

    @property
    def is_named(self) -> bool:
        return not self.roots and self.member is None


@dataclass(slots=True)
class Discovery:
    configs: ConfigFinder
    cache: PlaceCache
    targets: dict[str, Target] = field(default_factory=dict)
    faults: list[tuple[Config, Finding]] = field(default_factory=list)
    """Archives that cannot be opened."""
    notes: list[tuple[Config, Finding]] = field(default_factory=list)
    excluded: int = 0
    passed_over: list[Path] = field(default_factory=list)
    """Files of no kind that is checked."""

    def add_paths(self, paths: Iterable[Path]) -> None:
        named = []
        for path in paths:
            if not os.path.exists(path):  # noqa: PTH110
                raise JobError(f"no such file or folder{_near_file(path)}", path=path.as_posix())
            if path.is_dir():
                self._add_folder(path)
            elif is_finder_note(path.name):
                self.excluded += 1
            else:
                named.append(path)
        for path in self._add_pages(named, (), at_least=2):
            self._add_named(path)

    def _add(self, path: Path, role: Role, roots: tuple[Path, ...], member: str | None = None) -> None:
        target = Target(path, role, self.configs.config_for(path if role == "pages" else path.parent), roots, member)
        if target.config.excludes(target.full_path):
            self.excluded += 1
        else:
            self.targets.setdefault(target.identity, target)

    def _add_named(self, path: Path) -> None:
        if is_archive(path):
            self._add_archive(path, (), None)
        elif is_ogres_but_not_checked(path.name):
            note = NOT_CHECKED.found("ogretool does not check this kind of file", path=path.as_posix())
            self.notes.append((self.configs.config_for(path.parent), note))
            self.passed_over.append(path)
        elif path.suffix.lower() == ".cfg" and path.name.lower() != "quake3settings.cfg":
            self._add(path, "locations", ())
            for place in self.cache.given(path):
                if isinstance(place, Archive):
                    self._add_archive(place.path, (path,), None)
                else:
                    self._add_files([place.path / name for name in place.names], (path,))
        else:
            self._add(path, role_of(path.name) or "asset", ())

    def _add_folder(self, root: Path) -> None:
        folder = self.cache.folder(root, deep=True)
        try:
            files = [root / name for name in folder.names]
        except AssetError as error:
            raise JobError(error.message, path=root.as_posix()) from error
        archives = [each for each in folder.archives_below if self._opens(each)]
        self.notes += [(self.configs.config_for(root), note) for note in folder.links_not_followed()]
        self._advise_of_cfg(files)
        roots = (root, *(each for each in archives if each.suffix.lower() == ".zip"))
        self._add_files(files, roots)
        in_effect: dict[Path, dict[str, Entry]] = {}
        for archive in archives:
            is_game = archive.suffix.lower() in GAME_ARCHIVES
            if is_game and archive.parent not in in_effect:
                in_effect[archive.parent] = maps_in(Resources(self.cache.game(archive.parent)).places)
            self._add_archive(archive, roots, in_effect[archive.parent] if is_game else None)

    def _advise_of_cfg(self, files: list[Path]) -> None:
        for path in files:
            if path.name.lower() == "resources.cfg" and _lists_a_location(path):
                message = f"checking by this file is more exact than by the folder: ogretool validate {path.as_posix()}"
                note = RESOURCES_CFG.found(message, path=path.as_posix())
                self.notes.append((self.configs.config_for(path.parent), note))

    def _add_files(self, files: list[Path], roots: tuple[Path, ...]) -> None:
        for path in self._add_pages(files, roots, at_least=1):
            if path.name.startswith("."):
                continue
            if role := role_of(path.name):
                self._add(path, role, roots)
            elif not path.name.lower().endswith(ARCHIVE_SUFFIXES):
                self.passed_over.append(path)

    def _add_pages(self, files: list[Path], roots: tuple[Path, ...], at_least: int) -> list[Path]:
        """The terrain pages of a folder are checked together. Returns the other files."""
        if not any(path.suffix.lower() in (".dat", ".ogt") for path in files):
            return files
        from ogretool.resources.terrain import is_page_name

        pages: dict[Path, set[Path]] = {}
        for path in files:
            if is_page_name(path.name):
                pages.setdefault(path.parent, set()).add(path)
        pages = {folder: found for folder, found in pages.items() if len(found) >= at_least}
        for folder in pages:
            self._add(folder, "pages", roots)
        return [path for path in files if path not in pages.get(path.parent, ())]

    def _opens(self, archive: Path) -> bool:
        config = self.configs.config_for(archive.parent)
        if config.excludes(archive):
            self.excluded += 1
            return False
        try:
            return self.cache.archive(archive).names is not None
        except AssetError as error:
            self.faults.append((config, replace(error.finding, path=archive.as_posix())))
            return False

    def _add_archive(self, path: Path, roots: tuple[Path, ...], in_effect: dict[str, Entry] | None) -> None:
        if not self._opens(path):
            return
        archive = self.cache.archive(path)
        is_game = path.suffix.lower() in GAME_ARCHIVES
        for name in archive.names:
            role, file = role_of(name), Path(name.lower())
            if file.name.startswith("."):
                continue
            if file.suffix == ".bsp":
                wanted = in_effect is None or Entry(archive, name) in in_effect.values()
            else:  # a game's own art and tools' files are not ours to judge
                wanted = not is_game or role == "script" or file.suffix in (".scene", ".bscene", ".mesh", ".skeleton")
            if wanted and role:
                self._add(path, role, roots, name)
            else:
                self.passed_over.append(path / name)

    def keep_only_map(self, name: str) -> None:
        paths = {key: each.full_path for key, each in self.targets.items()}
        maps = {key: map_key(path.as_posix()) for key, path in paths.items() if path.suffix.lower() == ".bsp"}
        wanted = maps_named(name, maps.values())
        self.targets = {key: self.targets[key] for key, each in maps.items() if each in wanted}
        if not self.targets:
            hint = did_you_mean(map_key(name), [paths[key].stem for key in maps])
            raise JobError(f"there is no map '{name}'{hint}")


def _lists_a_location(cfg: Path) -> bool:
    """Unlike one that a build has yet to fill in."""
    from ogretool.resources.cfg import locations_in_cfg

    try:
        return any(each.path for each in locations_in_cfg(cfg))
    except OgretoolError:
        return False


def _near_file(path: Path) -> str:
    try:
        return did_you_mean(path.name, [each.name for each in path.parent.iterdir()])
    except OSError:
        return ""
