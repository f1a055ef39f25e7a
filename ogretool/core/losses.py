"""Gathers what a conversion leaves out: one finding for each kind, with a count and a few names."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from ogretool.core.findings import Report, counted, examples

Noun = str | tuple[str, str]
"""`sky`, `set of normals`; or the singular and the plural, where the plural is not regular."""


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


def _plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    return re.sub(r"(?<=[^aeiou])y$", "ie", head) + ("es" if head.endswith(("s", "sh", "ch", "x")) else "s") + of + rest
