"""Repeats of one rule become a count with examples."""

from collections import Counter
from dataclasses import dataclass

from ogretool.core.findings import Finding, counted, examples

_IN_ONE_FILE = 3
_MOST_FILES = {"error": 25, "warning": 3, "note": 3}
_SHORT_REPORT = 20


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
