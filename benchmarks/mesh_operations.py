"""Levels of detail for a large mesh, and a folder of small ones upgraded, beside OgreMeshUpgrader."""

import shutil

import ogretool
from benchmarks.measure import OGRETOOL, Row, best_costs
from tests.mesh_operations.shapes import torus

SMALL_MESHES = 800
UNIT = "x OgreMeshUpgrader"
ON_EACH = 'cd "$1" && for mesh in *.mesh; do OgreMeshUpgrader "$mesh" "../its/$mesh" || exit; done'


def run(folder):
    large = folder / "torus.mesh"
    ogretool.save(torus(1000, 250), large)
    lod = [*OGRETOOL, "convert", large, folder / "ours.mesh", "--lod", "70,40,10"]
    # Neither builds edge lists. OgreMeshUpgrader takes equal steps, and writes a log where it runs.
    upgrader = ["env", "-C", folder, "OgreMeshUpgrader", "-e", "-l", "3", "-d", "10", "-p", "30", large, "its.mesh"]
    ours, theirs = best_costs(lod, upgrader)
    yield Row.timed("Three levels of detail for 500,000 triangles", ours.seconds, theirs.seconds, 0.5, UNIT)

    old = folder / "old"
    (folder / "its").mkdir()
    ogretool.save(torus(24, 12), old / "0.mesh", mesh_version="1.41")
    for number in range(1, SMALL_MESHES):
        shutil.copy(old / "0.mesh", old / f"{number}.mesh")
    # Both build edge lists, which OgreMeshUpgrader does unasked.
    batch = [*OGRETOOL, "convert", old, "--out-dir", folder / "ours", "--to", "mesh", "--edge-lists"]
    ours, theirs = best_costs(batch, ["sh", "-c", ON_EACH, "sh", old], runs=2)
    yield Row.timed(f"A folder of {SMALL_MESHES} small meshes upgraded", ours.seconds, theirs.seconds, 0.25, UNIT)
