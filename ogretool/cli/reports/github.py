"""GitHub Actions: an annotation for each finding, and the whole list as Markdown for the step's summary."""

import re

from ogretool.checks.runner import Validation
from ogretool.cli.reports import Style, fold, inert, listed, place_of, repository_paths, tally, words_of, worst_first
from ogretool.core.findings import Finding
from ogretool.core.names import printable

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_SUMMARY_BYTES = 900_000
"""GitHub drops a summary of more than 1 MiB."""
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&!#$@:]")


def render(validation: Validation, style: Style) -> str:
    findings = listed(validation, style)
    shown, folds = (findings, []) if style.repeats else fold(findings)
    # A step shows only ten annotations of each level.
    from_root = repository_paths()
    lines = [_annotation(each, from_root(each.path or "")) for each in worst_first([*validation.failures, *shown])]
    lines += [f"{each.findings[0].rule}: {inert(printable(str(each)))}" for each in folds]
    return "\n".join([*lines, tally(validation)]) + "\n"


def _annotation(finding: Finding, file: str) -> str:
    settings = {"file": printable(file), "line": finding.line, "col": finding.column, "title": finding.rule}
    properties = ",".join(f"{name}={_property(str(value))}" for name, value in settings.items() if value)
    message = f"{place_of(finding)}: {words_of(finding)}".replace("%", "%25")
    return f"::{_COMMANDS[finding.severity]} {properties}::{message}"


def _property(value: str) -> str:
    return value.replace("%", "%25").replace(":", "%3A").replace(",", "%2C")


def step_summary(validation: Validation, style: Style) -> str:
    findings = worst_first([*validation.failures, *listed(validation, style)])
    lines = [f"### ogretool validate: {'passed' if validation.passed else 'failed'}", "", tally(validation), ""]
    if findings:
        lines += ["| Severity | Place | Rule | Finding |", "|---|---|---|---|"]
    size = 0
    for number, each in enumerate(findings):
        if size > _SUMMARY_BYTES:
            lines += ["", f"{len(findings) - number:,} more are left out."]
            break
        lines.append(f"| {each.severity} | {_plain(place_of(each))} | `{each.rule}` | {_plain(words_of(each))} |")
        size += len(lines[-1].encode())
    return "\n".join(lines) + "\n"


def _plain(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text[:1000])
