"""Every single mistake in generated worlds: is it found once, at the right block, and does --fix undo it?"""

import random
import sys
from collections import Counter
from itertools import combinations, product

from ogretool.checks.rule import CheckSettings
from ogretool.checks.terrain.fix import fixed_bytes
from ogretool.formats.registry import format_named
from ogretool.model.terrain.compass import DIRECTIONS
from ogretool.resources.bundle import Source
from ogretool.resources.library import Resources
from tests.terrain.worlds import WORLDS, changed, faults_of, table


def mistakes(rows, directions):
    """The kind of each mistake, its block, and the cells that it changes."""
    chance = random.Random(1)
    for name, row in rows.items():
        for direction in directions:
            if row[direction] in rows:
                yield "missing", name, {direction: ""}
                yield "misspelt", name, {direction: row[direction] + "x"}
            yield "itself", name, {direction: name}
            for other in chance.sample([each for each in rows if each not in (name, row[direction])], 2):
                yield "wrong", name, {direction: other}
        for first, second in combinations(directions, 2):
            if row[first] != row[second] and (row[first] in rows or row[second] in rows):
                yield "swapped", name, {first: row[second], second: row[first]}


def outcome(rows, name, cells, **form):
    """`restored`; `ambiguous` if it is found once and left alone; or else what went wrong."""
    broken = table(changed(rows, name, **cells), **form)
    faults = faults_of(broken)
    if len(faults) != 1:
        return f"{len(faults)} findings"
    fixed = fixed_bytes(Source("", broken.encode(), format_named("terrain"), Resources()), CheckSettings())
    is_at_block = list(rows)[faults[0].block] == name
    if fixed is None:
        return "ambiguous" if is_at_block or f"'{name}'" in faults[0].message else "at another block"
    return "restored" if is_at_block and fixed.decode() == table(rows, **form) else "wrongly repaired"


def main(names):
    totals = Counter()
    for world, diagonals, positions in product(names or WORLDS, (True, False), (True, False)):
        rows, form = WORLDS[world], {"diagonals": diagonals, "positions": positions}
        for kind, name, cells in mistakes(rows, DIRECTIONS if diagonals else DIRECTIONS[::2]):
            result = outcome(rows, name, cells, **form)
            totals[result] += 1
            if result != "restored":
                print(f"{result}: {world} {form} {kind} {name} {cells}")
    print(dict(totals))
    return int(bool(totals.keys() - {"restored", "ambiguous"}))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
