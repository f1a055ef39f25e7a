"""The real name that an unknown one is a slip for, found without comparing it with every block's."""

from bisect import bisect
from functools import cached_property

from ogretool.core.names import nearest_name
from ogretool.model.terrain.graph import Terrain
from ogretool.model.terrain.paging import window_of

_FEW_NAMES = 300
_NEIGHBOURS_IN_ORDER = 8
_LONGEST_NAME = 100
_MOST_SEARCHES = 200


class NearNames:
    """Each search takes about a millisecond, so a file with a great many unknown names gets hints for the first."""

    def __init__(self, terrain: Terrain) -> None:
        self._terrain = terrain
        self._searches = 0

    def nearest(self, name: str, block: int) -> str | None:
        self._searches += 1
        if self._searches > _MOST_SEARCHES or len(name) > _LONGEST_NAME:
            return None
        names, links = self._terrain.names, self._terrain.links
        candidates = set(names) if len(names) <= _FEW_NAMES else self._alike(name.lower())
        candidates.update(names[other] for other in window_of(links, block, 2))
        candidates -= {names[other] for other in window_of(links, block, 1)}
        return nearest_name(name.strip(), candidates)

    def _alike(self, name: str) -> set[str]:
        """A slip leaves the start or the end of a name intact."""
        alike: set[str] = set()
        for step, ordered in zip((1, -1), self._orders, strict=True):
            place = bisect(ordered, name[::step])
            around = ordered[max(place - _NEIGHBOURS_IN_ORDER, 0) : place + _NEIGHBOURS_IN_ORDER]
            alike |= {self._spellings[each[::step]] for each in around}
        return alike

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {name.lower(): name for name in self._terrain.names}

    @cached_property
    def _orders(self) -> tuple[list[str], list[str]]:
        return sorted(self._spellings), sorted([name[::-1] for name in self._spellings])
