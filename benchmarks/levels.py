"""Reading OpenArena's largest level beside bsp_tool (`pip install bsp-tool`), and finding leaves in it."""

import sys
import time

import numpy as np

import ogretool
from benchmarks.measure import IMPORT_NUMPY, Row, best_costs
from ogretool.model.level.queries import LevelQueries
from tests.outside import maps_in_effect

MAP = "czest1dm"
OURS = "import sys, ogretool; ogretool.load(sys.argv[1])"
THEIRS = """
import sys
import bsp_tool

level = bsp_tool.load_bsp(sys.argv[1])
for name in level.headers:
    lump = getattr(level, name, None)
    if hasattr(lump, "__getitem__") and hasattr(lump, "__len__") and name != "LIGHTMAPS":
        for number in range(len(lump)):
            lump[number]
"""


def run(folder):
    path = folder / f"{MAP}.bsp"
    ogretool.convert(maps_in_effect()[MAP], path, map=MAP)
    ours, theirs = best_costs([sys.executable, "-c", OURS, path], [sys.executable, "-c", THEIRS, path])
    yield Row(
        f"Read and check every lump of {MAP}",
        theirs.seconds / ours.seconds,
        20,
        "x faster than bsp_tool",
        at_least=True,
        seconds=ours.seconds,
    )

    level = ogretool.load(path).root
    points = np.random.default_rng(0).uniform(level.models["min"][0], level.models["max"][0], (1_000_000, 3))
    (numpy,) = best_costs(IMPORT_NUMPY, runs=7)
    seconds = min(time_to_find_leaves(level, points) for _ in range(3))
    command = [sys.executable, "-m", "ogretool", "convert", maps_in_effect()[MAP], folder / f"{MAP}.map", "--map", MAP]
    (to_map,) = best_costs(command)
    yield Row.timed(f"{MAP} to .map", to_map.seconds, numpy.seconds, 4, "x importing numpy")
    yield Row.timed(f"A million points find their leaves in {MAP}", seconds, numpy.seconds, 6, "x importing numpy")


def time_to_find_leaves(level, points):
    started = time.perf_counter()
    LevelQueries(level).leaf_at(points)
    return time.perf_counter() - started
