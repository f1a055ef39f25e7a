"""The C++ header and `ogretool.live` on 100,000 nodes with an entity each, beside plain loops and OGRE's plugin."""

import ogretool
from benchmarks.measure import Row
from benchmarks.scenes import write_large_scene
from ogretool.model.scene.shapes import PREFABS
from tests.live.engine import drive
from tests.loader.engine import OGRE_1_12


def run(folder):
    write_large_scene(folder / "large.scene")
    ogretool.convert(folder / "large.scene", folder / "large.bscene")
    ogretool.save(PREFABS["Prefab_Cube"](), folder / "cube.mesh")
    printed = OGRE_1_12.run(OGRE_1_12.build(optimisation="-O2"), folder, "time", "large")
    seconds = {way: float(time) for way, time in printed.items()}
    name = "100,000 nodes, bscene.h in OGRE 1.12"
    yield Row.timed(f"{name}, against XML", seconds["header"], seconds["plugin"], 1, "x the DotScene plugin")
    yield Row.timed(f"{name}, against code", seconds["header"], seconds["loop"], 1.3, "x a plain loop")
    seconds = drive("time", folder / "large.bscene")
    yield Row.timed("100,000 nodes, live.load in OGRE 14.6", seconds["load"], seconds["loop"], 1.5, "x a Python loop")
