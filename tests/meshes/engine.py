"""What the real OGRE makes of a mesh, in a form that can be compared."""

import subprocess


def hashes(seen):
    """The element and index hashes in ogre-probe's answer, and the counts of all else."""
    assert "mesh" in seen, seen
    mesh = seen["mesh"]

    def elements(vertices):
        if not isinstance(vertices, dict):
            return vertices
        return {(each["semantic"], each["index"]): each["hash"] for each in vertices["elements"]}

    details = ("name", "operation", "index_hash", "bone_assignments")
    submeshes = [(elements(each["vertices"]), *(each.get(key) for key in details)) for each in mesh["submeshes"]]
    extras = [mesh[key] for key in ("skeleton", "lod_levels", "poses", "vertex_animations")]
    return elements(mesh["shared_vertices"]), submeshes, extras


def judging_engine(features):
    """OGRE 14 reverses the channels of the big-endian colours that 1.12 wrote, so 1.12 judges those."""
    return "1.12" if "big-endian" in features and "type11" in features else "14"


def through_ogres_converter(source, folder):
    output = folder / ("by-ogre.mesh" if source.suffix == ".xml" else "by-ogre.mesh.xml")
    subprocess.run(["OgreXMLConverter", "-q", source, output], cwd=folder, check=True, capture_output=True)
    return output
