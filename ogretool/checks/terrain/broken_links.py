"""Puts the repairs of links that are not returned into words, one fault for each mistake."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from ogretool.checks.rule import Rule
from ogretool.checks.terrain import rules
from ogretool.checks.terrain.evidence import Play
from ogretool.checks.terrain.fault import Edit, Fault, quoted
from ogretool.checks.terrain.mending import Repair
from ogretool.core.findings import counted
from ogretool.core.names import NameIndex, nearest_name
from ogretool.model.terrain.compass import DIRECTIONS, opposite
from ogretool.model.terrain.graph import Terrain
from ogretool.model.terrain.links import NO_LINK, UNKNOWN, WALL
from ogretool.model.terrain.paging import window_of

_FEW_NAMES = 300
_MOST_SEARCHES = 200
_WORDS_FOR_NOTHING = ("none", "null", "nil", "n/a", "#n/a", "x", "0", "-1", "--", "\u2013", "\u2014", "\u2212")


def repeated_names(terrain: Terrain) -> list[list[int]]:
    """The blocks of each name that several have."""
    if len(set(terrain.names)) == len(terrain):
        return []
    blocks: dict[str, list[int]] = {}
    for block, name in enumerate(terrain.names):
        blocks.setdefault(name, []).append(block)
    return [group for group in blocks.values() if len(group) > 1]


class BrokenLinks:
    def __init__(self, terrain: Terrain, play: Play) -> None:
        self._terrain = terrain
        self._names = terrain.names
        self._play = play
        self._searches = 0

    @cached_property
    def _index(self) -> NameIndex:
        return NameIndex(self._names)

    def _nearest(self, name: str, block: int) -> str | None:
        """Each search takes about a millisecond, so of a great many unknown names only the first get a hint."""
        self._searches += 1
        if self._searches > _MOST_SEARCHES:
            return None
        names, links = self._names, self._terrain.links
        candidates = set(names) if len(names) <= _FEW_NAMES else self._index.near(name)
        candidates.update(names[other] for other in window_of(links, block, 2))
        candidates -= {names[other] for other in window_of(links, block, 1)}
        return nearest_name(name.strip(), candidates)

    def faults(self, repairs: list[Repair], twins: list[list[int]]) -> Iterator[Fault]:
        doubled = {block for group in twins for block in group}
        aliases: dict[int, list[Repair]] = {}
        by_name: dict[tuple[str, int], list[Repair]] = {}
        by_block: dict[tuple[int, Rule], list[Repair]] = {}
        for repair in sorted(repairs, key=lambda each: (each.block, each.directions)):
            old, new = repair.old[0], repair.new[0]
            if new in doubled and old == UNKNOWN:
                aliases.setdefault(new, []).append(repair)
            elif old == UNKNOWN:
                by_name.setdefault((self._unknown_name(repair), max(new, NO_LINK)), []).append(repair)
            elif not ((repair.block in doubled and new < 0) or {old, new} <= doubled):
                by_block.setdefault((repair.block, self._rule_of(repair)), []).append(repair)
        for group in twins:
            yield from self._duplicates(group, aliases)
        explained = {self._unknown_name(repair) for same in aliases.values() for repair in same}
        for (name, meant), same in by_name.items():
            if name not in explained:
                yield self._unknown(name, meant, same)
        for (block, rule), same in by_block.items():
            message = "; ".join(map(self._wording, same)) + self._play.effect(block)
            directions = tuple(direction for repair in same for direction in repair.directions)
            yield Fault(rule, block, message, directions, self._edits(same))

    def _duplicates(self, group: list[int], aliases: dict[int, list[Repair]]) -> Iterator[Fault]:
        terrain = self._terrain
        rightful = next((block for block in group if block not in aliases), group[0])
        line = terrain.line_of(rightful)
        for block in group:
            if block == rightful:
                continue
            message = f"the name '{self._names[block]}' is taken by another block" + (
                f", on line {line}" if line else ""
            )
            called = Counter(map(self._unknown_name, aliases.get(block, ())))
            edits: tuple[Edit, ...] = ()
            if called:
                message += f"; its neighbours call this one {quoted(called)}"
                edits = (Edit(block, "name", next(iter(called))),) if len(called) == 1 else ()
            elif self._row(block) == self._row(rightful):
                message += ", of which this is an exact copy"
                edits = (Edit(block, "name", None),)
            message += f". In play only one of the two ever loads {self._play.walk_to(rightful)}"
            yield Fault(rules.DUPLICATE_BLOCK, block, message, edits=edits)

    def _row(self, block: int) -> tuple[object, ...]:
        terrain = self._terrain
        links = [terrain.link_name(block, direction) for direction in range(8)]
        place, remarks = terrain.positions[block].tobytes(), terrain.remarks[block : block + 1]
        return links, terrain.meshes[block], terrain.lod_meshes[block], place, remarks

    def _unknown(self, name: str, meant: int, same: list[Repair]) -> Fault:
        first = same[0]
        block, direction = first.block, first.directions[0]
        if meant >= 0 and len(same) > 1 and self._is_never_named(meant):
            message = f"{counted(len(same), 'link')} of its neighbours ({self._blocks(same)}) name this block "
            message += f"'{name}', but it is called '{self._names[meant]}'{self._play.effect(block)}"
            edits = (Edit(meant, "name", name),) if all(each.is_certain for each in same) else ()
            return Fault(rules.UNKNOWN_NEIGHBOUR, meant, message, edits=edits)
        message = f"{DIRECTIONS[direction]} names '{name}', which is no block"
        if len(same) > 1:
            message += f" ({counted(len(same), 'link')} name it, from {self._blocks(same)})"
        if meant >= 0:
            message += f"; the other links imply '{self._names[meant]}'{self._play.effect(block)}"
        else:
            if name.lower() in _WORDS_FOR_NOTHING:
                message += "; where there is no neighbour, leave the link empty, or write '-' for a wall"
            near = self._nearest(name, block) if len(same) == 1 else None
            message += f"; did you mean '{near}'?" if near else "."
            message += f" In play nothing ever loads there {self._play.walk_to(block)}"
        return Fault(rules.UNKNOWN_NEIGHBOUR, block, message, first.directions, self._edits(same))

    def _is_never_named(self, block: int) -> bool:
        links = self._terrain.links
        return all(other < 0 or links[other, opposite(way)] != block for way, other in enumerate(links[block]))

    def _rule_of(self, repair: Repair) -> Rule:
        old, new = repair.old[0], repair.new[0]
        if repair.block in repair.old:
            return rules.SELF_LINK
        if len(repair.old) > 1 or (old >= 0 and new >= 0):
            return rules.CONFLICTING_LINK
        links = self._terrain.links
        is_lone = old < 0 or (links[old, opposite(repair.directions[0])] < 0 and repair.block not in links[old])
        return rules.ONE_WAY_LINK if is_lone else rules.CONFLICTING_LINK

    def _wording(self, repair: Repair) -> str:
        if len(repair.directions) > 1:
            return self._swap_wording(repair)
        direction, old, new = repair.directions[0], repair.old[0], repair.new[0]
        said = f"{DIRECTIONS[direction]} {'names the block itself' if old == repair.block else self._holds(old)}"
        back = DIRECTIONS[opposite(direction)]
        if new >= 0:
            return f"{said}, but '{self._names[new]}' has this block to its {back}"
        if old == repair.block:
            return said
        row = self._terrain.links[repair.block].tolist()
        if twice := [DIRECTIONS[way] for way in range(8) if row[way] == old and way != direction]:
            return f"{said}, which also lies to the {twice[0]}"
        answer = self._terrain.link_name(old, opposite(direction))
        return f"{said}, whose {back} " + {"": "is empty", "-": "is a wall"}.get(answer, f"names '{answer}'")

    def _swap_wording(self, repair: Repair) -> str:
        sides = " and ".join(DIRECTIONS[direction] for direction in repair.directions)
        claims = " and ".join(
            f"'{self._names[other]}' has this block to its {DIRECTIONS[opposite(direction)]}"
            for direction, other in zip(repair.directions, repair.new, strict=True)
            if other >= 0
        )
        return f"{sides} {'are' if repair.is_certain else 'may be'} swapped: {claims}"

    def _holds(self, link: int) -> str:
        return f"names '{self._names[link]}'" if link >= 0 else "is a wall" if link == WALL else "is empty"

    def _unknown_name(self, repair: Repair) -> str:
        return self._terrain.unknown[repair.block, repair.directions[0]]

    def _blocks(self, repairs: list[Repair]) -> str:
        return quoted(dict.fromkeys(self._names[repair.block] for repair in repairs))

    def _edits(self, repairs: list[Repair]) -> tuple[Edit, ...]:
        return tuple(
            Edit(repair.block, DIRECTIONS[direction], self._terrain.spelling(new))
            for repair in repairs
            if repair.is_certain
            for direction, new in zip(repair.directions, repair.new, strict=True)
        )
