"""The tree and visibility of OpenArena's maps, and of mazes. The compiler's benchmark has them together with light."""

import time

import numpy as np

import ogretool
from benchmarks.measure import Row
from ogretool.compiler.visibility import add_tree
from ogretool.converters.level_to_scene.nodes import structural_brushes
from ogretool.core.findings import Report
from tests.compiler.building import compiled, start, thing
from tests.outside import maps_in_effect
from tests.visibility.holes import opaque_faces
from tests.visibility.mazes import FIRST_START, maze


def seconds_for(level, opaque, structural):
    started = time.perf_counter()
    add_tree(level, opaque, structural, "full", Report())
    return time.perf_counter() - started


def maze_seconds(side):
    level = compiled(thing(maze(side)), start(FIRST_START), light="none").root
    opaque, structural = np.ones(len(level.faces), bool), np.zeros(len(level.brushes), bool)
    return min(seconds_for(level, opaque, structural) for _ in range(3))


def map_seconds(name, archive):
    bundle = ogretool.load(archive, map=name)
    return seconds_for(bundle.root, opaque_faces(bundle.root, bundle.resources.game), structural_brushes(bundle.root))


def run(_folder):
    small, large = maze_seconds(10), maze_seconds(32)
    yield Row.timed("Tree and visibility of a maze of 1,024 rooms", large, small, 20, "x the time of 100 rooms")
    seconds, name = max((map_seconds(name, archive), name) for name, archive in maps_in_effect().items())
    yield Row(f"Tree and visibility of the slowest of OpenArena's maps, {name}", seconds, 30, "s")
