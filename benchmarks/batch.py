"""Folders of props that each have a material script, converted to glTF."""

import ogretool
from benchmarks.measure import OGRETOOL, Row, best_costs
from tests.batch.props import files_in, put_props
from tests.mesh_operations.shapes import torus


def command(props):
    cache = f"OGRETOOL_CACHE_DIR={props}-cache"
    return ["env", cache, *OGRETOOL, "convert", props, "--out-dir", f"{props}-out", "--to", "glb"]


def run(folder):
    few, many = (command(put_props(folder / str(count), count)) for count in (100, 1000))
    hundred, thousand, again = best_costs(few, many, [*many, "--update"])
    cache, outputs = (sum(map(len, files_in(folder / name).values())) for name in ("1000-cache", "1000-out"))
    name = "`convert` 1,000 props of one triangle, with a script each"
    yield Row.timed(name, thousand.seconds, hundred.seconds, 12, "x 100 props")
    yield Row("their cache", cache / outputs, 1, "x the outputs")
    name = "`convert --update` them, with nothing changed"
    yield Row.timed(name, again.seconds, thousand.seconds, 0.2, "x converting")

    ring = torus(48, 24)
    ring.submeshes[0].material = "prop00000"
    larger = command(put_props(folder / "larger", 1000, ogretool.save(ring, folder / "ring.mesh").output))
    first, again = best_costs(larger, [*larger, "--update"])
    yield Row.timed("The same for props of 2,304 triangles", again.seconds, first.seconds, 0.2, "x converting")
