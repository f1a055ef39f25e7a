"""czest1dm as bare triangles with 50 lights, compiled to a level."""

import ogretool
from benchmarks.measure import OGRETOOL, Row, best_costs, cost_of
from tests.compiler.building import bare_map
from tests.outside import maps_in_effect

TITLE = "czest1dm as bare triangles with 50 lights"


def run(folder):
    scene = folder / "bare.scene"
    ogretool.save(bare_map(maps_in_effect()["czest1dm"], "czest1dm", lights=50)[1], scene)
    command = ["env", f"NUMBA_CACHE_DIR={folder / 'compiled'}", *OGRETOOL, "convert", scene, folder / "bare.bsp"]
    first = cost_of(command)
    (cached,) = best_costs(command)
    yield Row(f"{TITLE}, compiled with light and visibility", cached.seconds, 12, "s")
    yield Row(f"{TITLE}, peak memory", cached.megabytes, 1000, "MB")
    yield Row(f"{TITLE}, more for the first run", first.seconds - cached.seconds, 30, "s")
