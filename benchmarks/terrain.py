"""Validating large terrain graphs."""

import math
import random

from benchmarks.measure import IMPORT_NUMPY, OGRETOOL, Row, best_costs
from ogretool.model.terrain.compass import DIRECTIONS, STEPS


def write_world(path, blocks, mistakes=0):
    """A grid with all eight links and positions. Each mistake misspells or blanks one link."""
    width = round(math.sqrt(blocks))
    names = {(number % width, number // width): f"block_{number % width}_{number // width}" for number in range(blocks)}
    rows = [
        [name, *(names.get((x + east, z - north), "") for east, north in STEPS), str(x * 64), "0", str(z * 64)]
        for (x, z), name in names.items()
    ]
    chance = random.Random(7)
    for row in chance.sample(rows, mistakes):
        column = chance.randrange(1, 9)
        row[column] = chance.choice([row[column] + "x", ""])
    path.write_text("".join(",".join(row) + "\n" for row in [["name", *DIRECTIONS, *"xyz"], *rows]))
    return [*OGRETOOL, "validate", path]


def run(folder):
    small = write_world(folder / "small.terrain.csv", 10_000)
    large = write_world(folder / "large.terrain.csv", 100_000)
    broken = write_world(folder / "broken.terrain.csv", 100_000, mistakes=1_000)
    numpy, small, large, broken = best_costs(IMPORT_NUMPY, small, large, broken, allowed=(0, 1))
    yield Row.timed("validate 100,000 terrain blocks", large.seconds, numpy.seconds, 25, "x importing numpy")
    yield Row.timed("the same with 1,000 broken links", broken.seconds, numpy.seconds, 25, "x importing numpy")
    yield Row("memory for 100,000 terrain blocks", max(large.megabytes, broken.megabytes), 400, "MB")
    yield Row.timed("ten times the terrain blocks", large.seconds, small.seconds, 12, "x the time")
