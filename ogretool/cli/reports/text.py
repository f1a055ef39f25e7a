"""For people: `path:line`, the finding, and the offending line."""

from functools import lru_cache
from pathlib import Path

import click

from ogretool.checks.assets.rules import RESOURCES_CFG
from ogretool.checks.runner import Validation
from ogretool.cli.reports import Style, fold, inert, listed, place_of, tally, words_of
from ogretool.cli.terminal import SEVERITY_COLOURS
from ogretool.core.errors import OgretoolError
from ogretool.core.findings import Finding, counted, examples
from ogretool.core.names import printable
from ogretool.formats.common.text import decode_text
from ogretool.resources.places import Archive, read_file

_LONGEST_EXCERPT = 110
_OUT_OF_REACH = (
    "reference/missing-mesh",
    "reference/missing-material",
    "reference/missing-texture",
    "level/missing-shader",
)


def render(validation: Validation, style: Style) -> str:
    findings = listed(validation, style)
    shown, folds = (findings, []) if style.repeats else fold(findings)
    lines_of = lru_cache(maxsize=1)(_lines_of)
    lines = []
    for finding in shown:
        lines.append(f"{click.style(place_of(finding), bold=True)}: {_label(finding)} {words_of(finding)}")
        if finding.line and finding.path:
            lines += _excerpt(lines_of(finding.path), finding)
    if folds:
        lines += ["", *(f"{_label(each.findings[0])} {printable(str(each))}" for each in folds)]
    if lines:
        lines.append("")
    if validation.passed_over:
        kinds = examples(
            f"{count:,} {suffix or 'without a suffix'}" for suffix, count in validation.suffixes_passed_over.items()
        )
        kinds += " suffixes" * kinds.endswith(" more")
        lines.append(
            click.style(printable(f"Passed over {counted(len(validation.passed_over), 'file')}: {kinds}."), dim=True)
        )
    lines.append(click.style(tally(validation), bold=True, fg="green" if validation.passed else "red"))
    hints = (
        ["--verbose lists every repeat"] * bool(folds)
        + ["--notes lists the notes"] * (len(findings) < len(validation.findings))
        + ["-r PATH adds a place to look in"] * any(each.rule in _OUT_OF_REACH for each in shown)
        + ["--explain RULE says what to do"] * bool(shown)
    )
    if hints:
        lines.append(click.style("; ".join(hints) + ".", dim=True))
    if validation.count("error") or validation.count("warning"):
        advice = (each for each in validation.findings if each.rule == RESOURCES_CFG.name and each not in shown)
        lines += [f"{place_of(each)}: {words_of(each)}." for each in advice]
    if validation.stale:
        entries = examples(f"{each.rule} in {each.path}" for each in validation.stale)
        amount = counted(len(validation.stale), "stale entry", "stale entries")
        lines.append(printable(f"The baseline has {amount}: {entries}. --prune-baseline removes them."))
    report = inert("\n".join(lines) + "\n")
    return report if style.colour else click.unstyle(report)


def _label(finding: Finding) -> str:
    return click.style(finding.severity, fg=SEVERITY_COLOURS[finding.severity], bold=True) + f" [{finding.rule}]"


def _excerpt(lines: list[str], finding: Finding) -> list[str]:
    whole = "".join(lines[(finding.line or 1) - 1 : finding.line])
    line = whole.strip()
    if len(line) > _LONGEST_EXCERPT:
        # A whole scene may stand on one line: show the part that names the culprit.
        indent = len(whole) - len(whole.lstrip())
        culprit = finding.column - indent if finding.column else line.find(finding.where or "")
        start = max(culprit - _LONGEST_EXCERPT // 2, 0)
        end = start + _LONGEST_EXCERPT
        line = "..." * (start > 0) + line[start:end] + "..." * (end < len(line))
    return [click.style(f"{finding.line:>6} | ", dim=True) + printable(line.replace("\t", " "))] if line else []


def _lines_of(path: str) -> list[str]:
    """Empty for a binary file, or one that can no longer be read."""
    file = Path(path)
    try:
        holder = next((each for each in file.parents if each.is_file()), None)
        data = Archive(holder).read(file.relative_to(holder).as_posix()) if holder else read_file(file)
    except (OgretoolError, KeyError, OSError):
        return []
    text = decode_text(data)
    return [] if "\0" in text else text.split("\n")
