"""A million keys to XML and back beside OgreXMLConverter, and a character to GLB beside importing numpy.

The character is OGRE's Sinbad if OGRETOOL_SINBAD names its `Sinbad.zip`, and else one of his size that is made here.
"""

import os
import zipfile

import numpy as np

import ogretool
from benchmarks.measure import IMPORT_NUMPY, OGRETOOL, Row, best_costs
from ogretool.geometry.arrays import unit_vectors
from ogretool.geometry.keys import keys_of
from ogretool.geometry.quaternions import Transforms
from ogretool.geometry.transform import Transform
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from ogretool.model.mesh.posing import weight_records
from ogretool.model.mesh.skeleton import Bone, BoneTrack, Clip, Skeleton

RANDOM = np.random.default_rng(0)


def wandering(count):
    """Keys that drift, a tenth of them with a scale."""
    drift = RANDOM.normal(size=(count, 7)).cumsum(axis=0) / 50
    scales = np.where(RANDOM.random((count, 1)) < 0.1, 1.25, np.ones(3))
    return keys_of(np.arange(count) / 30, Transforms(drift[:, :3], unit_vectors(drift[:, 3:] + np.eye(4)[0]), scales))


def skeleton_of(bones, clips, keys):
    rig = Skeleton({n: Bone(n, f"bone{n}", Transform((0, 1, 0)), n // 2 if n else None) for n in range(bones)})
    for number in range(clips):
        rig.animations.append(Clip(f"clip{number}", keys / 30, [BoneTrack(n, wandering(keys)) for n in range(bones)]))
    return rig


def character(folder):
    if archive := os.environ.get("OGRETOOL_SINBAD"):
        with zipfile.ZipFile(archive) as packed:
            packed.extractall(folder)
        return "Sinbad", folder / "Sinbad.mesh"
    points = RANDOM.normal(size=(7000, 3))
    vertices = VertexData.from_arrays(points, normals=unit_vectors(points), uvs=[points[:, :2]])
    vertices.weights = weight_records(RANDOM.integers(69, size=(7000, 2)), np.full((7000, 2), 0.5))
    mesh = Mesh([SubMesh("BaseWhite", vertices, RANDOM.integers(7000, size=24000))], skeleton="hero.skeleton")
    ogretool.save(skeleton_of(69, 13, 10), folder / "hero.skeleton")
    return "A character of 69 bones and 13 clips", ogretool.save(mesh, folder / "hero.mesh").output


def run(folder):
    name, mesh = character(folder)
    export, numpy = best_costs([*OGRETOOL, "convert", mesh, folder / "hero.glb"], IMPORT_NUMPY, runs=7)
    yield Row.timed(f"{name} to GLB", export.seconds, numpy.seconds, 3, "x importing numpy")

    binary, xml = folder / "dance.skeleton", folder / "dance.skeleton.xml"
    ogretool.save(skeleton_of(100, 50, 200), binary)
    converter, ours = ["OgreXMLConverter", "-q", "-log", folder / "converter.log"], [*OGRETOOL, "convert"]
    # On the way back, both read the XML that OGRE wrote.
    ways = {
        ".skeleton to XML": ([*ours, binary, folder / "ours.skeleton.xml"], [*converter, binary, xml]),
        "XML to .skeleton": ([*ours, xml, folder / "ours.skeleton"], [*converter, xml, folder / "its.skeleton"]),
    }
    for way, commands in ways.items():
        own, theirs = best_costs(*commands, runs=2)
        yield Row.timed(f"{way}, a million keys", own.seconds, theirs.seconds, 1, "x OgreXMLConverter")
