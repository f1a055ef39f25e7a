"""Whether time and memory grow in step with the input, for files that ask for as much work as they can."""

from benchmarks.measure import OGRETOOL, Row, best_costs
from tests.hostile import swollen

CASES = {
    "30,000 nodes of one name": (swollen.namesakes, 30_000, "convert"),
    "2,000 inheriting materials": (swollen.inherited_materials, 2_000, "validate"),
    "200 scripts in import cycles": (swollen.import_cycle, 200, "inspect"),
    "500 patches": (swollen.patches, 500, "convert"),
    "500 faces on one index range": (swollen.shared_indices, 500, "convert"),
}


def run(folder):
    for name, (make, count, verb) in CASES.items():
        commands = []
        for size in (count, 10 * count):
            own = folder / f"{make.__name__}{size}"
            own.mkdir()
            output = [own / "out" / "a.bscene"] if verb == "convert" else []
            commands.append([*OGRETOOL, verb, make(own, size), *output])
        usual, tenfold = best_costs(*commands, runs=2, allowed=(0, 1) if verb == "validate" else (0,))
        yield Row.timed(f"`{verb}` {name}, time", tenfold.seconds, usual.seconds, 12, "x for ten times as many")
        yield Row(f"`{verb}` {name}, memory", tenfold.megabytes / usual.megabytes, 10, "x for ten times as many")
