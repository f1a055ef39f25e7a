"""Generated worlds, as rows of a table."""

import random

from ogretool.checks.rule import CheckSettings
from ogretool.checks.terrain.survey import survey_links
from ogretool.formats import terrain_table
from ogretool.formats.context import ReadContext
from ogretool.model.terrain.compass import DIRECTIONS, STEPS

SIZE = 100


def grid(width, height, *, holes=(), wrap=(False, False), prefix="b", y=0):
    """Rows by name. Block `b2_1` is two east and one south of the corner."""
    cells = {(x, z): f"{prefix}{x}_{z}" for z in range(height) for x in range(width) if (x, z) not in holes}
    rows = {}
    for (x, z), name in cells.items():
        rows[name] = {"name": name, "x": x * SIZE, "y": y, "z": z * SIZE}
        for direction, (east, north) in zip(DIRECTIONS, STEPS, strict=True):
            column, row = x + east, z - north
            rows[name][direction] = cells.get(
                (column % width if wrap[0] else column, row % height if wrap[1] else row), ""
            )
    return rows


def holed(width, height, seed):
    """A grid with a fifth of it missing, that straight links still hold together."""
    chance = random.Random(seed)
    while True:
        rows = grid(width, height, holes={(x, z) for x in range(width) for z in range(height) if chance.random() < 0.2})
        reached = [next(iter(rows))]
        for name in reached:
            reached += [each for way in DIRECTIONS[::2] if (each := rows[name][way]) and each not in reached]
        if len(reached) == len(rows):
            return rows


def cavern():
    """A cave mouth in the middle of a plain leads to a hall that runs east under it, and out beyond its edge."""
    rows = grid(5, 4)
    hall = grid(
        6, 3, prefix="c", y=-40, holes={(x, z) for x in range(6) for z in range(3) if x < 2 or (z != 1 and x < 3)}
    )
    rows["b1_1"]["east"], rows["b2_1"]["west"], hall["c2_1"]["west"] = "c2_1", "-", "b1_1"
    return rows | hall


def corridor():
    return grid(4, 3, holes={(0, 1), (1, 1), (2, 1), (0, 2)})


WORLDS = {
    "plain": grid(4, 3),
    "holed": holed(6, 5, 1),
    "cavern": cavern(),
    "torus": grid(3, 3, wrap=(True, True)),
    "holed torus": grid(5, 4, wrap=(True, True), holes={(1, 1), (4, 2)}),
    "cylinder": grid(4, 3, wrap=(True, False)),
    "corridor": corridor(),
}


def table(rows, *, diagonals=True, positions=True):
    columns = ["name", *DIRECTIONS, *(key for key in ("mesh", "lod_mesh") if key in next(iter(rows.values())))]
    columns += "xyz" if positions else ""
    blank = () if diagonals else DIRECTIONS[1::2]
    lines = [columns, *([("" if key in blank else str(row[key])) for key in columns] for row in rows.values())]
    return "".join(",".join(line) + "\n" for line in lines)


def changed(rows, name, /, **cells):
    return rows | {name: rows[name] | cells}


def read(text):
    return terrain_table.read(text.encode(), ReadContext())


def faults_of(text, **settings):
    return survey_links(read(text), CheckSettings(**settings)).faults
