"""The forms that `validate` reports in. Each module has `render(validation, style) -> str`."""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ogretool.core.findings import SEVERITIES, Finding, counted, examples
from ogretool.core.names import printable

if TYPE_CHECKING:
    from ogretool.checks.runner import Validation

REPORT_FORMATS = ("text", "json", "sarif", "junit", "github")

_IN_ONE_FILE = 3
_MOST_FILES = {"error": 25, "warning": 3, "note": 3}
_SHORT_REPORT = 20


@dataclass(frozen=True, slots=True)
class Style:
    notes: bool = False
    """List notes, which are otherwise only counted."""
    repeats: bool = False
    """List every repeat, which are otherwise folded into a count."""
    colour: bool = False


def render(name: str, validation: "Validation", style: Style) -> str:
    report: str = import_module(f"ogretool.cli.reports.{name}").render(validation, style)
    return report


def listed(validation: "Validation", style: Style) -> list[Finding]:
    return [each for each in validation.findings if style.notes or each.severity != "note"]


def worst_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: SEVERITIES.index(each.severity))


def place_of(finding: Finding) -> str:
    place = printable(finding.place)
    # In a CI log, a line that starts with `::` is a command.
    return "./" + place if place.lstrip().startswith("::") else place


def repository_paths() -> Callable[[str], str]:
    """Makes paths start from the repository's root, as code hosts need them, when a job runs in a subfolder."""
    here = Path.cwd()
    root = next((each for each in (here, *here.parents) if (each / ".git").exists()), here)

    def from_root(path: str) -> str:
        whole = Path(os.path.normpath(here / path))
        return whole.relative_to(root).as_posix() if path and whole.is_relative_to(root) else path

    return from_root


def inert(text: str) -> str:
    """CI runners find the older `##[command]` anywhere in a line of the log."""
    return text.replace("##[", "## [")


def words_of(finding: Finding) -> str:
    """The message, led by as much of the place as `path:line` does not give."""
    byte = None if finding.offset is None else f"byte {finding.offset}"
    where = None if f"'{finding.where}'" in finding.message else finding.where
    return printable(": ".join(part for part in (byte, where, finding.message) if part))


def tally(validation: "Validation") -> str:
    counts = [counted(number, severity) for severity in SEVERITIES if (number := validation.count(severity))]
    if validation.failures:
        counts.append(f"{len(validation.failures):,} could not be checked")
    known = f" ({validation.baselined:,} more in the baseline)" if validation.baselined else ""
    return f"Checked {counted(len(validation.files), 'file')}: {', '.join(counts) or 'no findings'}{known}."


@dataclass(frozen=True, slots=True)
class Fold:
    """The findings of one rule that are not listed."""

    findings: list[Finding]

    def __str__(self) -> str:
        files = Counter((each.path or "").rpartition("/")[2] for each in self.findings)
        paths = len({each.path for each in self.findings})
        names = examples(name for name, _ in files.most_common())
        return f"{len(self.findings):,} more in " + (f"{counted(paths, 'file')}: {names}" if paths > 1 else names)


def fold(findings: list[Finding]) -> tuple[list[Finding], list[Fold]]:
    """The findings to list, in their order, and the rest. Each file has a turn before any has a second."""
    turns: Counter[tuple[str, str | None]] = Counter()
    by_rule: dict[tuple[str, str], list[tuple[int, Finding]]] = {}
    for finding in findings:
        turns[finding.rule, finding.path] += 1
        by_rule.setdefault((finding.rule, finding.severity), []).append((turns[finding.rule, finding.path], finding))
    is_short = sum(min(count, _IN_ONE_FILE) for count in turns.values()) <= _SHORT_REPORT
    folds = []
    for (_, severity), group in sorted(by_rule.items()):
        group.sort(key=lambda pair: pair[0])
        early = sum(turn <= _IN_ONE_FILE for turn, _ in group)
        files = sum(turn == 1 for turn, _ in group)
        rest = group[early if is_short else max(min(files, _MOST_FILES[severity]), _IN_ONE_FILE) :]
        if len(rest) > 1:
            folds.append(Fold([finding for _, finding in rest]))
    hidden = {finding for each in folds for finding in each.findings}
    return [finding for finding in findings if finding not in hidden], folds
