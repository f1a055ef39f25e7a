"""How quickly the tool starts, and turns one level or a whole game into scenes."""

import sys

from benchmarks.measure import IMPORT_NUMPY, OGRETOOL, Row, best_costs
from tests.outside import OPENARENA, maps_in_effect


def run(folder):
    click, helping = best_costs([sys.executable, "-c", "import click"], [*OGRETOOL, "--help"], runs=15)
    yield Row.timed("`ogretool --help`", helping.seconds, click.seconds, 1.5, "x importing click")

    one = [*OGRETOOL, "convert", maps_in_effect()["czest1dm"], folder / "czest1dm.scene", "--map", "czest1dm"]
    numpy, level = best_costs(IMPORT_NUMPY, one, runs=9)
    yield Row.timed("czest1dm to a scene", level.seconds, numpy.seconds, 5, "x importing numpy")
    yield Row("czest1dm to a scene, memory", level.megabytes, 200, "MB")

    every = [*OGRETOOL, "convert", OPENARENA, "--out-dir", folder / "game", "--to", "scene"]
    numpy, game = best_costs(IMPORT_NUMPY, every)
    yield Row.timed("OpenArena's 72 maps to scenes", game.seconds, numpy.seconds, 120, "x importing numpy")
