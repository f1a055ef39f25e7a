"""A million triangles: to XML and back beside OgreXMLConverter, and out of ManualObject beside importing numpy."""

import sys

import numpy as np

from benchmarks.measure import IMPORT_NUMPY, OGRETOOL, Row, best_costs
from ogretool.geometry.normals import vertex_normals

EXPORT = """
import sys
import numpy as np
import ogretool

def given(name):
    return np.load(f"{sys.argv[1]}/{name}.npy", mmap_mode="r")

land = ogretool.ManualObject("land")
land.begin("Grass")
land.position(given("positions"))
land.normal(given("normals"))
land.texture_coord(given("uv"))
land.triangle(given("triangles"))
land.end()
ogretool.save(land.convert_to_mesh(), f"{sys.argv[1]}/land.mesh")
"""


def save_landscape(folder, across=709, along=708):
    """Rolling hills with normals and UVs, as arrays."""
    z, x = np.divmod(np.arange(across * along), across)
    u, v = x / across, z / along
    positions = np.stack([160 * u, np.sin(40 * u) * np.cos(31 * v), 124 * v], axis=1)
    cells = np.flatnonzero((x < across - 1) & (z < along - 1))
    triangles = np.add.outer(cells, [0, across, across + 1, across + 1, 1, 0]).reshape(-1, 3)
    floats = {"positions": positions, "normals": vertex_normals(positions, triangles), "uv": np.stack([u, v], axis=1)}
    for name, rows in floats.items():
        np.save(folder / name, rows.astype(np.float32))
    np.save(folder / "triangles", triangles)


def run(folder):
    save_landscape(folder)
    binary, xml = folder / "land.mesh", folder / "land.mesh.xml"
    export, numpy = best_costs([sys.executable, "-c", EXPORT, folder], IMPORT_NUMPY, runs=7)
    yield Row.timed(
        "ManualObject arrays to .mesh, a million triangles", export.seconds, numpy.seconds, 3, "x importing numpy"
    )

    converter = ["OgreXMLConverter", "-q", "-log", folder / "converter.log"]
    ours, theirs = best_costs([*OGRETOOL, "convert", binary, folder / "ours.mesh.xml"], [*converter, binary, xml])
    yield Row.timed(".mesh to XML, a million triangles: time", ours.seconds, theirs.seconds, 0.5, "x OgreXMLConverter")
    yield Row(".mesh to XML: memory", ours.megabytes / theirs.megabytes, 1 / 3, "x OgreXMLConverter")

    # Both read the XML that OGRE wrote.
    ours, theirs = best_costs([*OGRETOOL, "convert", xml, folder / "ours.mesh"], [*converter, xml, folder / "its.mesh"])
    yield Row.timed("XML to .mesh, a million triangles: time", ours.seconds, theirs.seconds, 1, "x OgreXMLConverter")
    yield Row("XML to .mesh: memory", ours.megabytes / theirs.megabytes, 1 / 3, "x OgreXMLConverter")
