"""Suggests the name that was probably meant, in about the same time however many names there are."""

from bisect import bisect
from collections.abc import Iterable

from ogretool.core.names import nearest_name

_NEIGHBOURS = 8
_LONGEST_NAME = 200


class NameIndex:
    """A slip leaves the start or the end of a name whole, so the right name sorts near it one way or the other."""

    def __init__(self, names: Iterable[str]) -> None:
        short = {name for name in names if len(name) <= _LONGEST_NAME}
        self._forwards = sorted((name.lower(), name) for name in short)
        self._backwards = sorted((name.lower()[::-1], name) for name in short)

    def near(self, name: str) -> set[str]:
        found = set()
        for ordered, key in ((self._forwards, name.lower()), (self._backwards, name.lower()[::-1])):
            middle = bisect(ordered, (key, ""))
            found |= {each for _, each in ordered[max(middle - _NEIGHBOURS, 0) : middle + _NEIGHBOURS]}
        return found


def hint(name: str, indexes: Iterable[NameIndex]) -> str:
    """The end of a message, or nothing."""
    candidates = {each for index in indexes for each in index.near(name)} - {name}
    # A shared extension would make any two short names look alike.
    stem = name.rpartition(".")[0] or name
    by_stem = {
        each.rpartition(".")[0] or each: each
        for each in sorted(candidates, key=lambda each: (each[-3:] == name[-3:], each))
    }
    near = nearest_name(stem[:_LONGEST_NAME], by_stem)
    return f"; did you mean '{by_stem[near]}'?" if near else ""
