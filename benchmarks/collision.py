"""200,000 triangles of bumpy ground with 150 rocks, compiled without light."""

import ogretool
from benchmarks.measure import OGRETOOL, Row, best_costs, cost_of
from tests.compiler.outdoors import landscape

TITLE = "200,000 triangles of ground with 150 rocks"


def run(folder):
    scene, level = folder / "landscape.scene", folder / "landscape.pk3"
    ogretool.save(landscape(), scene)
    command = [*OGRETOOL, "convert", scene, level, "--light", "none"]
    cost_of(command)
    (cost,) = best_costs(command)
    yield Row(f"{TITLE}, compiled without light", cost.seconds, 30, "s")
    yield Row(f"{TITLE}, peak memory", cost.megabytes, 1000, "MB")
