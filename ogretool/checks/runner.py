"""A whole run of `validate`: find the files, check them on all cores, and make one report of it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, Literal

from ogretool.checks.assets.leftovers import unknown_roots, unused_file, with_spare_mesh
from ogretool.checks.assets.rules import UNKNOWN_ROOT, UNUSED
from ogretool.checks.assets.usage import Sightings, Usage
from ogretool.checks.checker import Checker, Outcome, judged, missing_locations
from ogretool.checks.config import Config
from ogretool.checks.config_file import ConfigFinder, shown_path
from ogretool.checks.targets import Discovery
from ogretool.core.errors import JobError
from ogretool.core.findings import SEVERITIES, Finding, Severity
from ogretool.resources.library import PlaceCache, Resources
from ogretool.resources.places import absolute

if TYPE_CHECKING:
    from ogretool.checks.baseline import Key

StrPath = str | PathLike[str]
OnProgress = Callable[[str, float], None]
BaselineChange = Literal["update", "prune"]

_LARGEST_CHUNK = 40
_CHUNKS = 32


@dataclass(frozen=True, slots=True)
class Validation:
    """What `validate` found."""

    findings: tuple[Finding, ...]
    """Errors, warnings and notes, by path and place. Those in the baseline are left out."""
    files: tuple[str, ...]
    failures: tuple[Finding, ...] = ()
    """Files that could not be checked, through no fault of the asset."""
    strict: bool = False
    baselined: int = 0
    stale: tuple[Finding, ...] = ()
    """Entries of the baseline that are no longer found."""
    tracebacks: tuple[str, ...] = field(default=(), repr=False)
    passed_over: tuple[str, ...] = ()
    """Files that were found but not checked: of other kinds, or another program's."""

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    @property
    def suffixes_passed_over(self) -> dict[str, int]:
        """The commonest first."""
        return dict(Counter(PurePosixPath(path).suffix.lower() for path in self.passed_over).most_common())

    def fails_on(self, finding: Finding) -> bool:
        return finding.severity == "error" or (self.strict and finding.severity == "warning")

    @property
    def passed(self) -> bool:
        return not self.failures and not any(map(self.fails_on, self.findings))


class Run:
    """The files that some paths stand for, ready to be checked. `flags` are config keys that override any file's."""

    def __init__(
        self,
        paths: Iterable[Path],
        flags: Mapping[str, object],
        config: Path | None = None,
        map_name: str | None = None,
    ) -> None:
        self._paths = [shown_path(path) for path in paths]
        if not self._paths:
            raise JobError("no path was given")
        self._configs = ConfigFinder(flags, config)
        places = PlaceCache()
        self._found = Discovery(self._configs, places)
        self._found.add_paths(self._paths)
        if map_name is not None:
            self._found.keep_only_map(map_name)
        # Meshes come first, so that a worker has often read one by the time that a scene names it.
        self.targets = sorted(self._found.targets.values(), key=lambda each: each.full_path.suffix.lower() != ".mesh")
        first = self._paths[0]
        self._config = self._configs.config_for(first if first.is_dir() else first.parent)
        for path in self._resource_paths():
            places.given(path)  # a wrong one fails the job once, not every file
        self.checker = Checker(self.targets, places)

    def _resource_paths(self) -> dict[Path, Config]:
        configs = dict.fromkeys([self._config, *(target.config for target in self.targets)])
        return {path: config for config in configs for path in config.resources}

    def check(
        self, jobs: int | None = None, change: BaselineChange | None = None, on_progress: OnProgress | None = None
    ) -> Validation:
        if change and self._config.baseline is None:
            raise JobError(f"--{change}-baseline needs --baseline FILE, or `baseline` in the config")
        outcomes = _check_all(self.checker, jobs, on_progress)
        files = [target.full_path for target, outcome in zip(self.targets, outcomes, strict=True) if outcome.is_asset]
        files += [Path(fault.path or "") for _, fault in self._found.faults]
        if not files and not self._found.excluded and set(self._paths).isdisjoint(self._found.passed_over):
            raise JobError("no scene, mesh, level, script or terrain was found", path=", ".join(map(str, self._paths)))
        seen = Sightings()
        for outcome in outcomes:
            seen.update(outcome.seen)
        result = Validation(
            _in_order([*self._weighed(outcomes, seen), *self._findings_of_run(outcomes, seen)]),
            tuple(sorted(path.as_posix() for path in files)),
            _in_order(outcome.failure for outcome in outcomes if outcome.failure),
            self._config.strict,
            tracebacks=tuple(outcome.traceback for outcome in outcomes if outcome.traceback),
            passed_over=self._passed_over(outcomes, seen),
        )
        return result if self._config.baseline is None else self._against(self._config.baseline, result, change)

    def _findings_of_run(self, outcomes: list[Outcome], seen: Sightings) -> Iterator[Finding]:
        for config, fault in (*self._found.faults, *self._found.notes):
            yield from judged([fault], config)
        for path, config in self._resource_paths().items():
            if path.suffix.lower() == ".cfg" and path.is_file():
                yield from judged(missing_locations(path), config)
        if self._config.roots and not all(target.is_named for target in self.targets):
            yield from judged([*self._unknown_roots()], self._config)
        if any(each.config.is_on(UNUSED.name) for each in self.targets):
            found = [each.full_path for each, outcome in zip(self.targets, outcomes, strict=True) if outcome.is_asset]
            for path in {*found, *self._found.passed_over}.difference(self._paths):
                config = self._configs.config_for(path.parent)
                yield from judged([*unused_file(path, seen.files, config.roots)], config)

    def _unknown_roots(self) -> Iterator[Finding]:
        file = self._config.file
        unknown = unknown_roots(self._config.roots, self.checker.resources_of(self.targets))
        if unknown and file:  # this run may be over a part of the game
            unknown = unknown_roots(unknown, Resources(self._found.cache.given(file.parent)))
        for glob in unknown:
            message = "this entry of `roots` fits no definition and no file"
            yield UNKNOWN_ROOT.found(message, path=(file or self._paths[0]).as_posix(), where=glob)

    def _weighed(self, outcomes: list[Outcome], seen: Sightings) -> list[Finding]:
        """The findings of all files, in the light of what the others use."""
        found = [
            (target, each) for target, outcome in zip(self.targets, outcomes, strict=True) for each in outcome.findings
        ]
        if not found:
            return []
        resources = self.checker.resources_of(target for target, _ in found)
        roots = {glob for target in self.targets for glob in target.config.roots}
        usage = Usage(seen, resources, roots, {target.identity for target in self.targets})
        weighed = [usage.weigh(each, target.config.severities.get(each.rule)) for target, each in found]
        return with_spare_mesh(weighed, resources, seen.files)

    def _passed_over(self, outcomes: list[Outcome], seen: Sightings) -> tuple[str, ...]:
        """A shader source or an image in a pk3 has been looked at if something named it."""
        unrelated = (
            each.full_path for each, outcome in zip(self.targets, outcomes, strict=True) if not outcome.is_asset
        )
        paths = {*unrelated, *self._found.passed_over}
        return tuple(sorted(path.as_posix() for path in paths if str(absolute(path)) not in seen.files))

    def _against(self, file: Path, result: Validation, change: BaselineChange | None) -> Validation:
        from ogretool.checks.baseline import Baseline

        baseline = Baseline(file) if change == "update" and not file.exists() else Baseline.read(file)
        covered = set(map(absolute, [*self._paths, *map(Path, result.files)]))

        def was_sought(key: "Key") -> bool:
            path = absolute(baseline.path_of(key))
            is_gone = not any(each.is_file() for each in (path, *path.parents)) and not path.is_dir()
            is_covered = not covered.isdisjoint((path, *path.parents))
            return is_gone or (is_covered and self._configs.config_for(path.parent).is_on(key.rule))

        new, stale = baseline.compare(result.findings, was_sought)
        if change and not result.failures:
            baseline.counts -= stale
            if change == "update":
                baseline.counts += Counter(baseline.key_of(each) for each in new if each.severity != "note")
                new = [each for each in new if each.severity == "note"]
            baseline.write()
            stale.clear()
        gone = (
            Finding(key.rule, "note", "no longer found", baseline.path_of(key).as_posix(), where=key.where or None)
            for key in stale
        )
        return replace(result, findings=tuple(new), baselined=len(result.findings) - len(new), stale=_in_order(gone))


def _check_all(checker: Checker, jobs: int | None, on_progress: OnProgress | None) -> list[Outcome]:
    targets = checker.targets
    if len(targets) <= 1:
        return checker(range(len(targets)))
    from ogretool.core.parallel import WorkerFailure, run_each

    size = min(max(len(targets) // _CHUNKS, 1), _LARGEST_CHUNK)
    chunks = [range(first, min(first + size, len(targets))) for first in range(0, len(targets), size)]
    outcomes: dict[int, Outcome] = {}
    while chunks:
        retries = []
        for index, result in run_each(checker, chunks, jobs):
            chunk = chunks[index]
            if not isinstance(result, WorkerFailure):
                outcomes.update(zip(chunk, result, strict=True))
            elif len(chunk) > 1:  # once more, one by one, to learn which file it was
                retries += [range(number, number + 1) for number in chunk]
            else:
                path = targets[chunk[0]].full_path.as_posix()
                outcomes[chunk[0]] = Outcome(failure=Finding(JobError.default_rule, "error", result.reason, path))
            if on_progress:
                on_progress(targets[chunk[-1]].full_path.name, len(outcomes) / len(targets))
        chunks = retries
    return [outcomes[number] for number in range(len(targets))]


def _in_order(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Each once, with its path as reports show it."""
    shown = cache(lambda path: shown_path(path).as_posix())
    unique = {each if shown(each.path) == each.path else replace(each, path=shown(each.path)) for each in findings}
    return tuple(sorted(unique, key=_place))


def _place(finding: Finding) -> tuple[Any, ...]:
    position = (finding.path, finding.line or 0, -1 if finding.offset is None else finding.offset)
    return (*position, SEVERITIES.index(finding.severity), finding.rule, finding.where or "", finding.message)


def validate(
    paths: StrPath | Iterable[StrPath],
    *,
    config: StrPath | None = None,
    map: str | None = None,
    jobs: int | None = None,
    **settings: Any,
) -> Validation:
    """Do what `ogretool validate PATH...` does.

    `settings` are the keys of `ogretool.toml`, with `_` for `-`, and override it as flags do: `resources`, `strict`,
    `ogre`, `select`, `ignore`, `budgets`, `baseline` and the rest. A faulty asset is a finding; only a job that cannot
    be done raises `JobError`.
    """
    given = [paths] if isinstance(paths, str | PathLike) else paths
    flags = {name: value for name, value in settings.items() if value is not None}
    return Run((Path(each) for each in given), flags, None if config is None else Path(config), map).check(jobs)
