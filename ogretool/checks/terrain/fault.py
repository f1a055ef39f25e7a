"""A mistake in a terrain, and the edits that put it right."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from ogretool.checks.rule import Rule
from ogretool.core.findings import examples

Item = TypeVar("Item")


class Edit(NamedTuple):
    block: int
    column: str
    """A direction, or `name`."""
    value: str | None
    """None takes the block out."""


@dataclass(frozen=True, slots=True)
class Fault:
    rule: Rule
    block: int
    message: str
    directions: tuple[int, ...] = ()
    """The sides of the block that it lies on."""
    edits: tuple[Edit, ...] = ()
    """Empty unless there is exactly one answer."""
    also: tuple[int, ...] = ()
    """The other blocks that it is about, such as the rest of an island."""


def quoted(names: Iterable[str]) -> str:
    return examples(f"'{name}'" for name in names)


def by_culprit(items: Sequence[Item], blocks_of: Callable[[Item], tuple[int, int]]) -> dict[int, list[Item]]:
    """Lay each fault between two blocks on the one that has more of them, or else on the later."""
    counts = Counter(block for item in items for block in blocks_of(item))
    groups: dict[int, list[Item]] = {}
    for item in items:
        groups.setdefault(max(blocks_of(item), key=lambda block: (counts[block], block)), []).append(item)
    return groups
