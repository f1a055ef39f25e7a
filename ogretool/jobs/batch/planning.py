"""From files, folders, globs and archives to a list of conversions whose outputs do not collide."""

import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path, PurePosixPath

from ogretool.core.errors import JobError
from ogretool.core.findings import counted
from ogretool.core.kinds import KINDS, Kind
from ogretool.core.names import did_you_mean, with_article
from ogretool.formats.registry import Format, format_by_suffix, stem_of
from ogretool.jobs.batch.stamps import is_untouched_output
from ogretool.resources.inputs import is_archive, map_key, maps_in
from ogretool.resources.library import PlaceCache
from ogretool.resources.places import Archive, Place
from ogretool.resources.reads import absolute


@dataclass(frozen=True, slots=True)
class Task:
    input: Path
    """A file; or for a map, its archive or game folder."""
    output: Path
    map: str | None = None
    folder: Path | None = None
    """The folder that it was found in, which is also its resource path."""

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
        tasks: dict[tuple[Path, str | None, Path], Task] = {}
        for given in inputs:
            found = list(self._tasks_of(given))
            if not found:
                raise JobError(f"nothing here can become {with_article(self.target.title)}", path=str(given))
            for task in found:
                tasks.setdefault((absolute(task.input), task.map, task.output), task)
        chosen = _without_earlier_outputs(self._chosen_maps(list(tasks.values())))
        _refuse_collisions(chosen, force=force)
        return chosen

    def _chosen_maps(self, tasks: list[Task]) -> list[Task]:
        if self.only_map is None:
            return tasks
        wanted, maps = map_key(self.only_map), [_map_of(task) for task in tasks]
        if wanted not in maps:
            raise JobError(f"no input has the map '{self.only_map}'{did_you_mean(wanted, filter(None, maps))}")
        return [task for task, name in zip(tasks, maps, strict=True) if name in (None, wanted)]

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
            for path in matches:
                if path.is_dir() and "**" not in given.parts:
                    yield from self._folder_tasks(path, path.relative_to(base))
                elif path.is_file() and self._is_input(path, base) and (_kind_of(path.name) or is_archive(path)):
                    yield from self._file_tasks(path, path.parent.relative_to(base))

    def _file_tasks(self, path: Path, relative: Path) -> Iterator[Task]:
        if is_archive(path):
            yield from self._map_tasks(path, [self.cache.archive(path)], relative)
        else:
            yield Task(path, self._output(relative, stem_of(path.name)))

    def _folder_tasks(self, root: Path, relative: Path) -> Iterator[Task]:
        folder = self.cache.folder(root, deep=True)
        names = [name for name in folder.names if self._is_input(root / name, root)]
        games = [path for path in folder.folders_with_archives() if self._is_input(path, root)]
        for kinds in KINDS[self.target.kind].made_from:
            loose = [Path(name) for name in names if _kind_of(name) in kinds]
            tasks = [
                Task(root / name, self._output(relative / name.parent, stem_of(name.name)), None, root)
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
                yield Task(source, self._output(relative, PurePosixPath(entry.name).stem), name)

    def _is_input(self, path: Path, root: Path) -> bool:
        """Earlier outputs are no inputs, unless they go to the very folder that is converted or one above it."""
        out_dir = absolute(self.out_dir)
        return not absolute(path).is_relative_to(out_dir) or absolute(root).is_relative_to(out_dir)

    def _output(self, relative: Path, stem: str) -> Path:
        return self.out_dir / relative / (stem + self.target.suffixes[0])


def _kind_of(name: str) -> Kind | None:
    found = format_by_suffix(name)
    return found.kind if found and found.writable and found.name != "pk3" else None


def _map_of(task: Task) -> str | None:
    return task.map or (map_key(task.input.name) if _kind_of(task.input.name) == "level" else None)


def _without_earlier_outputs(tasks: list[Task]) -> list[Task]:
    """Converting a folder into itself a second time finds the first run's outputs beside their inputs."""
    in_place = {task for task in tasks if absolute(task.input) == absolute(task.output)}
    outputs = {task.output for task in tasks if task not in in_place}
    earlier = {task for task in in_place if task.output in outputs and is_untouched_output(task.output)}
    return [task for task in tasks if task not in earlier]


def collision_key(output: Path) -> bytes:
    """Without regard to case: on Windows and macOS such outputs are one file."""
    return os.fsencode(str(absolute(output)).lower())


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
    inputs = {absolute(task.input) for task in tasks}
    for task in tasks:
        if absolute(task.output) in inputs and not force:
            raise JobError("this output is also an input; --force replaces it", path=str(task.output))
