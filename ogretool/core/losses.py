"""Gathers what a conversion leaves out: one finding for each kind, with a count and a few names."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

from ogretool.core.findings import LOSS, Finding, Noun, Report, Severity, Unread, counted, examples


class Losses:
    def __init__(self) -> None:
        self._counts: Counter[tuple[str, Noun]] = Counter()
        self._names: dict[tuple[str, Noun], dict[str, None]] = {}

    def add(self, sentence: str, noun: Noun, name: str = "", count: int = 1) -> None:
        """`sentence` has `{}` where the count of `noun` goes. A count of 0 is never reported."""
        self._counts[sentence, noun] += count
        if name and count:
            self._names.setdefault((sentence, noun), {})[name] = None

    def add_once(self, sentence: str, noun: Noun, name: str) -> None:
        """For a thing that may be met many times."""
        self.add(sentence, noun, name, name not in self._names.get((sentence, noun), ()))

    def add_counts(self, sentence: str, counts: Mapping[Noun, int]) -> None:
        for noun, count in counts.items():
            self.add(sentence, noun, count=count)

    def __iter__(self) -> Iterator[str]:
        for (sentence, noun), count in (+self._counts).items():
            amount = counted(count, noun, _plural(noun)) if isinstance(noun, str) else counted(count, *noun)
            names = examples(self._names.get((sentence, noun), ()))
            yield sentence.replace("{}", f"{amount} ({names})" if names else amount)

    def report_to(self, report: Report) -> None:
        for message in self:
            report.loss(message)


def unread_findings(unread: Iterable[Unread], rule: str, severity: Severity, sentence: str) -> Iterator[Finding]:
    """One for each file and noun, at the place of the first. `sentence` has `{}` where their count goes."""
    groups: dict[tuple[str | None, Noun], list[Unread]] = {}
    for each in unread:
        if each.said is None:
            groups.setdefault((each.path, each.noun), []).append(each)
    for (path, noun), group in groups.items():
        losses = Losses()
        for each in dict.fromkeys(group):
            losses.add(sentence, noun, each.where)
        yield from (Finding(rule, severity, text, path, group[0].line, group[0].offset) for text in losses)


def lose_unread(unread: Collection[Unread], report: Report) -> None:
    """Warn that an output is without some content, because it was never read."""
    sentence = "not read, and so left out: {}"
    report.findings += unread_findings((each for each in unread if each.matters), LOSS, "warning", sentence)
    report.findings += unread_findings((each for each in unread if not each.matters), LOSS, "note", sentence)


def lose_as_read(read: Report, report: Report) -> None:
    """For another file that goes into the output by way of its model: warn of all that its reader left out."""
    report.findings += [each for each in read.findings if each.rule == LOSS]
    report.findings += [each.said for each in read.unread if each.said]
    lose_unread(read.unread, report)


def _plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    return re.sub(r"(?<=[^aeiou])y$", "ie", head) + ("es" if head.endswith(("s", "sh", "ch", "x")) else "s") + of + rest
