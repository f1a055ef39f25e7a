"""The forms that `validate` reports in. Each module has `render(validation, style) -> str`."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ogretool.core.findings import SEVERITIES, Finding, counted
from ogretool.core.names import printable

if TYPE_CHECKING:
    from ogretool.checks.runner import Validation

REPORT_FORMATS = ("text", "json", "sarif", "junit", "github")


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
    place = printable((finding.path or "") + ("" if finding.line is None else f":{finding.line}"))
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
