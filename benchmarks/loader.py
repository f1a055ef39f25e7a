"""The C++ header on 100,000 nodes with an entity each, beside OGRE's DotScene plugin and a plain loop."""

import ogretool
from benchmarks.measure import Row
from benchmarks.scenes import write_large_scene
from ogretool.model.scene.shapes import PREFABS
from tests.loader.engine import build_driver, run_driver


def run(folder):
    write_large_scene(folder / "large.scene")
    ogretool.convert(folder / "large.scene", folder / "large.bscene")
    ogretool.save(PREFABS["Prefab_Cube"](), folder / "cube.mesh")
    seconds = {way: float(time) for way, time in run_driver(build_driver("-O2"), folder, "time", "large").items()}
    name = "100,000 nodes, bscene.h in OGRE 1.12"
    yield Row.timed(f"{name}, against XML", seconds["header"], seconds["plugin"], 1, "x the DotScene plugin")
    yield Row.timed(f"{name}, against code", seconds["header"], seconds["loop"], 1.3, "x a plain loop")
