"""What to check and how hard: the settings of `ogretool.toml`, once read."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cache
from pathlib import Path

from ogretool.checks.catalogue import all_rules, rule_named
from ogretool.checks.rule import CheckSettings
from ogretool.checks.scene.rules import LOADER_QUIRKS
from ogretool.core.errors import JobError
from ogretool.core.findings import Finding, Severity
from ogretool.core.names import did_you_mean
from ogretool.core.releases import DEFAULT_RELEASE, ReleaseName
from ogretool.resources.places import absolute


@dataclass(frozen=True, slots=True)
class Budgets:
    """Upper bounds for one scene, mesh, level or image."""

    triangles: int | None = None
    batches: int | None = None
    lights: int | None = None
    texture_size: int | None = None
    texture_memory: int | None = None
    visible_triangles: int | None = None


@dataclass(frozen=True, slots=True)
class PathPattern:
    """A glob as in `.gitignore`: with a `/` it starts from `folder`, without one it fits a name at any depth."""

    folder: Path
    glob: str

    def matches(self, path: Path) -> bool:
        """Whether it fits this absolute path, or a folder above it."""
        inside = path.is_relative_to(self.folder)
        parts = path.relative_to(self.folder).parts if inside else path.parts[-1:]
        glob = self.glob.replace("\\", "/").rstrip("/")
        if "/" not in glob:
            return any(map(_part_pattern(glob).match, parts))
        return inside and _fits(parts, [step for step in glob.split("/") if step not in ("", ".")])


@cache
def _part_pattern(glob: str) -> re.Pattern[str]:
    return re.compile(translate(glob))


def _fits(parts: tuple[str, ...], steps: list[str]) -> bool:
    consumed = {0}
    for step in steps:
        if step == "**":
            consumed = set(range(min(consumed), len(parts) + 1))
        else:
            consumed = {at + 1 for at in consumed if at < len(parts) and _part_pattern(step).match(parts[at])}
        if not consumed:
            return False
    return True


def rules_selected(selectors: Iterable[str], *, on_request: bool = True) -> frozenset[str]:
    """The rules that some names, subjects (`scene`) or globs stand for.

    Unless `on_request`, a rule that is off by default counts only when it is named in full.
    """
    names = set()
    for selector in selectors:
        if named := rule_named(selector):
            if not named.of_validate:
                raise JobError(f"validate never reports '{selector}', which is a rule of the other commands")
            names.add(selector)
            continue
        glob = selector if "*" in selector else selector.rstrip("/") + "/*"
        rules = [rule for rule in all_rules() if rule.of_validate and _part_pattern(glob).match(rule.name)]
        if not rules:
            raise JobError(f"there is no rule '{selector}'{rule_hint(selector)}")
        names.update(rule.name for rule in rules if on_request or not rule.on_request)
    return frozenset(names)


def rule_hint(name: str) -> str:
    names = [rule.name for rule in all_rules() if rule.of_validate]
    same_ending = [each for each in names if each.partition("/")[2] == name.rpartition("/")[2]]
    if same_ending:
        return f"; did you mean '{same_ending[0]}'?"
    subjects = {each.partition("/")[0] for each in names}
    return did_you_mean(name, [*names, *subjects]) or "; --list-rules lists them"


@dataclass(frozen=True, slots=True, eq=False)
class Config:
    select: frozenset[str] | None = None
    """None stands for every rule that is on by default."""
    extend_select: frozenset[str] = frozenset()
    ignore: frozenset[str] = frozenset()
    severities: Mapping[str, Severity] = field(default_factory=dict)
    per_path_ignores: tuple[tuple[PathPattern, frozenset[str]], ...] = ()
    exclude: tuple[PathPattern, ...] = ()
    resources: tuple[Path, ...] = ()
    budgets: Budgets = Budgets()
    strict: bool = False
    baseline: Path | None = None
    ogre: ReleaseName = DEFAULT_RELEASE.name
    dialect: str | None = None
    north: str = "-z"
    start: str | None = None
    seam_tolerance: float | None = None
    roots: tuple[str, ...] = ()
    """Globs of the names that the game's code loads."""
    own_scene_loader: bool = False
    game: str | None = None
    file: Path | None = None
    """The one that it was read from."""

    @property
    def settings(self) -> CheckSettings:
        return CheckSettings(self.ogre, self.dialect, self.north, self.start, self.seam_tolerance, self.game)

    def excludes(self, path: Path | str) -> bool:
        return bool(self.exclude) and any(each.matches(absolute(Path(path))) for each in self.exclude)

    def is_on(self, name: str) -> bool:
        if name in self.ignore:
            return False
        if name in self.extend_select:
            return True
        if self.own_scene_loader and name in LOADER_QUIRKS:
            return False
        if self.select is not None:
            return name in self.select
        rule = rule_named(name)
        return rule is not None and not rule.on_request

    def severity_of(self, name: str) -> Severity | None:
        """For the target engine; None if the rule is off."""
        rule = rule_named(name)
        if rule is None or not rule.of_validate or not self.is_on(name):
            return None
        return self.severities.get(name) or rule.other_severities.get(self.ogre, rule.severity)

    def ignores(self, finding: Finding) -> bool:
        if not (self.exclude or self.per_path_ignores) or finding.path is None:
            return False
        path = absolute(Path(finding.path))
        ignored = (pattern for pattern, rules in self.per_path_ignores if finding.rule in rules)
        return any(pattern.matches(path) for pattern in (*self.exclude, *ignored))
