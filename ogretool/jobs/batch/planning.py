"""From files, folders, globs and archives to a list of conversions whose outputs do not collide."""

import glob
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from ogretool.core.errors import JobError
from ogretool.core.findings import Finding, counted, examples
from ogretool.core.kinds import KINDS, Kind
from ogretool.core.names import did_you_mean, with_article
from ogretool.formats.registry import Format, format_by_suffix, stem_of
from ogretool.resources.inputs import is_archive, map_key, maps_in, maps_named
from ogretool.resources.library import PlaceCache
from ogretool.resources.ownership import is_untouched_output
from ogretool.resources.places import Archive, Entry, Place, address_of, is_finder_note

# OGRE's own formats hold the most, and a scene's text is what people edit.
_PREFERRED = ("dotscene", "bscene", "mesh", "mesh-xml", "skeleton", "glb", "gltf", "obj")


@dataclass(frozen=True, slots=True)
class Task:
    input: Path
    """A file; or for a map, its archive or game folder."""
    output: Path
    map: str | None = None
    folder: Path | None = None
    """The folder that it was found in, which is also its resource path."""
    is_found: bool = False
    """Whether a folder or glob gave this loose file, rather than the user."""
    replaces_input: bool = False
    """Whether its output is a file that could have been an input, and so may be a source."""
    notes: tuple[Finding, ...] = ()

    @property
    def label(self) -> str:
        return f"{self.input.as_posix()} ({self.map})" if self.map else self.input.as_posix()


@dataclass(slots=True)
class Planner:
    out_dir: Path
    target: Format
    only_map: str | None = None
    cache: PlaceCache = field(default_factory=PlaceCache)

    def plan(self, inputs: Iterable[Path], *, force: bool = False) -> list[Task]:
        tasks: dict[tuple[str, str | None, Path], Task] = {}
        for given in (path for path in inputs if not is_finder_note(path.name)):
            found = list(self._tasks_of(given))
            if not found:
                raise JobError(f"nothing here can become {with_article(self.target.title)}", path=str(given))
            for task in found:
                tasks.setdefault((address_of(task.input), task.map, task.output), task)
        if not tasks:
            raise JobError("there is nothing to convert: files named ._* are passed over")
        chosen = _one_for_each_output(self._chosen_maps(list(tasks.values())))
        _refuse_collisions(chosen, force=force)
        return chosen

    def _chosen_maps(self, tasks: list[Task]) -> list[Task]:
        if self.only_map is None:
            return tasks
        maps = [_map_of(task) for task in tasks]
        wanted = maps_named(self.only_map, filter(None, maps))
        if not wanted:
            hint = did_you_mean(map_key(self.only_map), filter(None, maps))
            raise JobError(f"no input has the map '{self.only_map}'{hint}")
        return [task for task, name in zip(tasks, maps, strict=True) if name is None or name in wanted]

    def _tasks_of(self, given: Path) -> Iterator[Task]:
        if given.is_dir():
            yield from self._folder_tasks(given, Path())
        elif given.exists():
            yield from self._file_tasks(given, Path())
        else:
            base = Path(*takewhile(lambda part: not glob.has_magic(part), given.parts))
            matches = sorted(map(Path, glob.glob(str(given), recursive=True)))  # noqa: PTH207 (it may be absolute)
            if not matches:
                raise JobError("no such file or folder" if base == given else "no file matches", path=str(given))
            is_input = self._inputs_under(base)
            for path in (each for each in matches if not is_finder_note(each.name)):
                if path.is_dir() and "**" not in given.parts:
                    yield from self._folder_tasks(path, path.relative_to(base))
                elif path.is_file() and is_input(address_of(path)) and (_kind_of(path.name) or is_archive(path)):
                    tasks = self._file_tasks(path, path.parent.relative_to(base))
                    yield from (replace(task, is_found=task.map is None) for task in tasks)

    def _file_tasks(self, path: Path, relative: Path) -> Iterator[Task]:
        if is_archive(path):
            yield from self._map_tasks(path, [self.cache.archive(path)], relative)
        elif self.target.kind == "material":  # a script's suffix decides when OGRE reads it
            yield Task(path, self.out_dir / relative / path.name)
        else:
            yield Task(path, self._output(relative, stem_of(path.name)))

    def _folder_tasks(self, root: Path, relative: Path) -> Iterator[Task]:
        folder = self.cache.folder(root, deep=True)
        is_input = self._inputs_under(root)
        kind_of = {
            name: kind for name in folder.names if (kind := _kind_of(name)) and is_input(Entry(folder, name).address)
        }
        games = [path for path in folder.folders_with_archives() if is_input(address_of(path))]
        for kinds in KINDS[self.target.kind].made_from:
            loose = [Path(name) for name, kind in kind_of.items() if kind in kinds]
            tasks = [
                Task(root / name, self._output(relative / name.parent, stem_of(name.name)), None, root, True)
                for name in loose
            ]
            for game in games if "level" in kinds else ():
                own = [place for place in self.cache.game(game) if game in (place.path, place.path.parent)]
                tasks += self._map_tasks(game, own, relative / game.relative_to(root))
            if tasks:
                yield from tasks
                return

    def _map_tasks(self, source: Path, places: list[Place], relative: Path) -> Iterator[Task]:
        """The maps in effect that lie in archives. An archive that cannot be listed is a task, which fails alone."""
        yield from (Task(place.path, self._output(relative, place.path.stem)) for place in places if place.fault)
        for name, entry in maps_in(place for place in places if not place.fault).items():
            if isinstance(entry.place, Archive):
                yield Task(source, self._output(relative, entry.name[: -len(".bsp")][-len(name) :]), name)

    def _inputs_under(self, root: Path) -> Callable[[str], bool]:
        """A test of addresses. Earlier outputs are no inputs, unless they go to the root itself or above it."""
        out_dir = address_of(self.out_dir)
        is_in_place = address_of(root).startswith(out_dir)
        return lambda address: is_in_place or not address.startswith(out_dir)

    def _output(self, relative: Path, stem: str) -> Path:
        return self.out_dir / relative / (stem + self.target.suffixes[0])


def _kind_of(name: str) -> Kind | None:
    found = format_by_suffix(name)
    return found.kind if found and found.writable and found.name not in ("pk3", "material") else None


def _map_of(task: Task) -> str | None:
    return task.map or (map_key(task.input.as_posix()) if _kind_of(task.input.name) == "level" else None)


def _one_for_each_output(tasks: list[Task]) -> list[Task]:
    groups: dict[Path, list[Task]] = {}
    for task in tasks:
        groups.setdefault(task.output, []).append(task)
    return [task for group in groups.values() for task in (_choice_among(group) if group[1:] else group)]


def _choice_among(group: list[Task]) -> list[Task]:
    """One of the forms of an asset that a folder holds, such as `a.mesh` and `a.mesh.xml`. Any others still clash."""
    in_place = next((task for task in group if address_of(task.input) == address_of(task.output)), None)
    sources = sorted((task for task in group if task is not in_place), key=lambda task: _rank(task.input.name))
    if sources[1:] and not all(task.is_found and task.input.parent == sources[0].input.parent for task in sources):
        return group
    # Converting a folder into itself a second time finds the first run's outputs beside their inputs.
    is_rerun = in_place is not None and is_untouched_output(in_place.input)
    if in_place and not is_rerun and all(is_untouched_output(task.input) for task in sources):
        return [in_place]  # the source of the others, which only --force replaces
    others = [task.input.name for task in (sources if is_rerun else group) if task is not sources[0]]
    note = Finding("convert/chosen-input", "note", f"this is converted, and not {examples(others)}", sources[0].label)
    return [replace(sources[0], replaces_input=in_place is not None, notes=(note,) if others else ())]


def _rank(name: str) -> int:
    found = format_by_suffix(name)
    return _PREFERRED.index(found.name) if found and found.name in _PREFERRED else len(_PREFERRED)


def collision_key(output: Path) -> bytes:
    """Without regard to case: on Windows and macOS such outputs are one file."""
    return os.fsencode(address_of(output).lower())


def _refuse_collisions(tasks: list[Task], *, force: bool) -> None:
    writers: dict[bytes, list[Task]] = {}
    for task in tasks:
        writers.setdefault(collision_key(task.output), []).append(task)
    clashes = [group for group in writers.values() if len(group) > 1]
    if clashes:
        first, second = clashes[0][:2]
        others = f" ({counted(len(clashes) - 1, 'more output')} would clash too)" if clashes[1:] else ""
        message = f"both {first.label} and {second.label} would write it{others}; nothing was written"
        raise JobError(message, path=str(first.output))
    inputs = {address_of(task.input) for task in tasks}
    for task in tasks:
        if address_of(task.output) in inputs and not force:
            raise JobError("this output is also an input; --force replaces it", path=str(task.output))
