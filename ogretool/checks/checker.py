"""Checks one file after another in one process, and remembers the resources that they share."""

import traceback
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ogretool.checks.assets.auditor import Auditor
from ogretool.checks.assets.rules import MISSING_LOCATION, UNRELATED
from ogretool.checks.assets.usage import Sightings
from ogretool.checks.catalogue import checks_for
from ogretool.checks.config import Config
from ogretool.checks.roles import is_unrelated
from ogretool.checks.targets import Target
from ogretool.core.errors import OUT_OF_MEMORY, AssetError, JobError, is_out_of_memory
from ogretool.core.findings import Finding, Report
from ogretool.core.losses import unread_findings
from ogretool.formats.registry import format_named, identify
from ogretool.resources.bundle import Bundle, Source
from ogretool.resources.inputs import open_source, places_of_level
from ogretool.resources.library import PlaceCache, Resources
from ogretool.resources.places import Entry, Place


@dataclass(slots=True)
class Outcome:
    """What became of one target."""

    findings: list[Finding] = field(default_factory=list)
    seen: Sightings = field(default_factory=Sightings)
    is_asset: bool = True
    failure: Finding | None = None
    """Why it could not be checked, if that is not the asset's fault."""
    traceback: str = ""


class Checker:
    def __init__(self, targets: Sequence[Target], cache: PlaceCache | None = None) -> None:
        self.targets = targets
        self._cache = cache or PlaceCache()
        self._auditor = Auditor(frozenset(each.identity for each in targets))
        self._resources: dict[object, Resources] = {}

    def __reduce__(self) -> tuple[type["Checker"], tuple[Sequence[Target]]]:
        return Checker, (self.targets,)  # a spawned worker opens the places for itself

    def __call__(self, numbers: range) -> list[Outcome]:
        return [self._check(self.targets[number]) for number in numbers]

    def _check(self, target: Target) -> Outcome:
        outcome, path = Outcome(), target.full_path.as_posix()
        report = Report(path)
        try:
            outcome.is_asset = self._examine(target, report)
        except AssetError as error:
            # What the reader remarked on before it gave up is only noise now.
            report.findings[:] = [*(each for each in report.findings if each.severity == "error"), error.finding]
        except JobError as error:
            outcome.failure = replace(error.finding, path=error.path or path)
        except Exception as error:  # a bug in one check must not cost the whole run
            cause = OUT_OF_MEMORY if is_out_of_memory(error) else f"a bug in ogretool: {error!r}"
            outcome.failure = Finding(JobError.default_rule, "error", cause, path)
            outcome.traceback = traceback.format_exc()
        outcome.findings = list(judged(report.findings, target.config, path))
        outcome.seen = self._auditor.take_sightings()
        return outcome

    def _examine(self, target: Target, report: Report) -> bool:
        """False if it turns out to be no asset."""
        config = target.config
        if target.role == "locations":
            report.findings += missing_locations(target.path)
            return True
        if target.role == "pages":
            from ogretool.resources.terrain import load_page_folder

            pages = load_page_folder(target.path, report)
            if pages:
                self._check_model(pages, config)
            return pages is not None
        if target.role == "image":
            report.findings += self._auditor.image_findings(self.entry(target), config)
            return True
        if target.full_path.suffix.lower() == ".shader":
            from ogretool.checks.level.shaders import script_findings

            report.findings += script_findings(self.entry(target).read(), target.full_path.as_posix(), config.game)
            return True
        source = self.source(target)
        if source is None:
            if not target.full_path.name.lower().endswith((".xml", ".dat", ".obj")):
                report.findings.append(UNRELATED.found("this is another program's file, and was not checked"))
            return False
        if source.format.kind == "material":
            report.findings += self._auditor.script_findings(self.entry(target), source.resources, config)
        else:
            self._check_model(source.load(config.settings.reading, report), config)
        return True

    def _check_model(self, bundle: Bundle[Any], config: Config) -> None:
        findings, settings = bundle.report.findings, config.settings
        for check in checks_for(bundle.kind):
            try:
                findings += check(bundle, settings)
            except AssetError as error:
                findings.append(error.finding)
        findings += self._auditor.bundle_findings(bundle, config)
        findings += unread_findings(
            bundle.report.unread, "file/unread-content", "note", "not read, and so not checked: {}"
        )

    def source(self, target: Target) -> Source | None:
        """None for a file that is no asset of ours."""
        if target.path.suffix.lower() == ".cfg":
            return open_source(target.path, None, target.config.resources, self._cache)
        entry = self.entry(target)
        data = entry.read()
        if is_unrelated(entry.name, data) and not target.is_named:
            return None
        found = format_named("material") if target.role == "script" else identify(data, entry.path)
        key = (target.path if target.member else target.path.parent, found.is_of_a_game, target.roots, target.config)
        if key not in self._resources:
            self._resources[key] = Resources(self._places(target, found.is_of_a_game))
        return Source(entry.path, data, found, self._resources[key])

    def resources_of(self, targets: Iterable[Target]) -> Resources:
        """All that any of them may draw on."""
        distinct = {(each.roots or self.entry(each).place, each.config): each for each in targets}
        return Resources(place for each in distinct.values() for place in self._places(each, is_level=False))

    def entry(self, target: Target) -> Entry:
        if target.member:
            return Entry(self._cache.archive(target.path), target.member)
        return Entry(self._cache.folder(target.path.parent, deep=False), target.path.name)

    def _places(self, target: Target, is_level: bool) -> list[Place]:
        cache, own = self._cache, self.entry(target).place
        places = [own]
        if is_level and target.member:
            # A map in a game folder is played with the game's newest files, even over those of its own pk3.
            game = cache.game(target.path.parent)
            places = [*game, own] if target.roots else [own, *game]
        elif is_level:
            places = places_of_level(target.path, cache)
        return places + [place for path in (*target.roots, *target.config.resources) for place in cache.given(path)]


def missing_locations(cfg: Path) -> list[Finding]:
    from ogretool.resources.cfg import locations_in_cfg

    return [
        MISSING_LOCATION.found(
            f"'{each.written}' does not exist", path=cfg.as_posix(), line=each.line, where=each.written
        )
        for each in locations_in_cfg(cfg)
        if each.path is None
    ]


def judged(findings: Sequence[Finding], config: Config, path: str | None = None) -> Iterator[Finding]:
    """The findings that the config asks for, each with a path and with its severity for the target engine."""
    for finding in findings:
        severity = config.severity_of(finding.rule)
        if severity:
            if finding.severity != severity or finding.path is None:
                finding = replace(finding, severity=severity, path=finding.path or path)
            if not config.ignores(finding):
                yield finding
