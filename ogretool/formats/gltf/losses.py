"""Gathers losses of one kind into one finding, with a count and a few names."""

from ogretool.core.findings import Report, counted, examples

_PLURALS = {"mesh": "meshes", "submesh": "submeshes", "sky": "skies"}


class Losses:
    def __init__(self) -> None:
        self._names: dict[tuple[str, str], list[str]] = {}

    def add(self, sentence: str, noun: str, name: str = "") -> None:
        """`sentence` has `{}` where the count of `noun` goes."""
        self._names.setdefault((sentence, noun), []).append(name)

    def report_to(self, report: Report) -> None:
        for (sentence, noun), names in self._names.items():
            amount = counted(len(names), noun, _PLURALS.get(noun))
            named = examples(dict.fromkeys(filter(None, names)))
            report.loss(sentence.format(f"{amount} ({named})" if named else amount))
