"""A million triangles: to XML and back beside OgreXMLConverter, and out of ManualObject beside importing numpy."""

import sys

from benchmarks.measure import IMPORT_NUMPY, OGRETOOL, Row, best_costs

# A rolling landscape of 708 x 707 cells, with normals and UVs.
EXPORT = """
import sys
import numpy as np
import ogretool

across, along = 709, 708
z, x = np.divmod(np.arange(across * along, dtype=np.int32), across)
u, v = x.astype(np.float32) / across, z.astype(np.float32) / along
normals = np.stack([-np.cos(40 * u) * np.cos(31 * v), np.full_like(u, 4), np.sin(40 * u) * np.sin(31 * v)], axis=1)
cells = np.flatnonzero((x < across - 1) & (z < along - 1)).astype(np.int32)

land = ogretool.ManualObject("land")
land.begin("Grass")
land.position(np.stack([160 * u, np.sin(40 * u) * np.cos(31 * v), 124 * v], axis=1))
land.normal(normals / np.sqrt(np.einsum("ij,ij->i", normals, normals))[:, None])
land.texture_coord(np.stack([u, v], axis=1))
land.quad(cells[:, None] + np.array([0, across, across + 1, 1], np.int32))
land.end()
ogretool.save(land.convert_to_mesh(), sys.argv[1])
"""


def run(folder):
    binary, xml = folder / "land.mesh", folder / "land.mesh.xml"
    export, numpy = best_costs([sys.executable, "-c", EXPORT, binary], IMPORT_NUMPY, runs=7)
    yield Row("ManualObject arrays to .mesh, a million triangles", export.seconds / numpy.seconds, 3, "x import numpy")

    converter = ["OgreXMLConverter", "-q", "-log", folder / "converter.log"]
    ours, theirs = best_costs([*OGRETOOL, "convert", binary, folder / "ours.mesh.xml"], [*converter, binary, xml])
    yield Row(".mesh to XML, a million triangles: time", ours.seconds / theirs.seconds, 0.5, "x OgreXMLConverter")
    yield Row(".mesh to XML: memory", ours.megabytes / theirs.megabytes, 1 / 3, "x OgreXMLConverter")

    # Both read the XML that OGRE wrote.
    ours, theirs = best_costs([*OGRETOOL, "convert", xml, folder / "ours.mesh"], [*converter, xml, folder / "its.mesh"])
    yield Row("XML to .mesh, a million triangles: time", ours.seconds / theirs.seconds, 2, "x OgreXMLConverter")
    yield Row("XML to .mesh: memory", ours.megabytes / theirs.megabytes, 1 / 3, "x OgreXMLConverter")
