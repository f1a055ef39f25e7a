"""Other people's readers of glTF: Khronos's validator, and trimesh."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np

from tests.meshes.samples import flatten

NODE_MODULES = Path(os.environ.get("OGRETOOL_NODE_MODULES", "node_modules")).resolve()
ASSIMP_MODELS = Path("/usr/share/assimp/models/glTF2")


# trimesh passes over triangle fans. These two files draw the same square as their neighbours do with a strip.
_FANS_AS_STRIPS = {f"Mesh_PrimitiveMode_{fan:02}.gltf": f"Mesh_PrimitiveMode_{fan - 1:02}.gltf" for fan in (5, 12)}


def has_validator():
    return bool(shutil.which("node")) and (NODE_MODULES / "gltf-validator").is_dir()


def khronos_reports(paths):
    """For each file, its first `errors` and its `required` extensions."""
    command = ["node", Path(__file__).with_name("khronos.js"), *paths]
    result = subprocess.run(
        command, capture_output=True, check=True, env={**os.environ, "NODE_PATH": str(NODE_MODULES)}
    )
    return json.loads(result.stdout)


def assimp_files():
    return sorted(path for path in ASSIMP_MODELS.rglob("*") if path.suffix in (".gltf", ".glb"))


def our_triangles(bundle):
    """A scene's triangles where OGRE puts them, shaped (n, 3, 3)."""
    return np.concatenate([np.empty((0, 3, 3)), *(part.positions[part.triangles] for part in flatten(bundle))])


def trimesh_triangles(path):
    """A file's triangles where glTF's matrices put them."""
    import trimesh

    path = path.with_name(_FANS_AS_STRIPS.get(path.name, path.name))
    scene = trimesh.load_scene(path, process=False, skip_materials=True)
    placed = (scene.graph[node] for node in scene.graph.nodes_geometry)
    meshes = [(matrix, scene.geometry[name]) for matrix, name in placed]
    pieces = [
        trimesh.transform_points(mesh.vertices, matrix)[mesh.faces]
        for matrix, mesh in meshes
        if isinstance(mesh, trimesh.Trimesh)
    ]
    return np.concatenate([np.empty((0, 3, 3)), *pieces])


def reference_triangles(path):
    """As trimesh has them, which knows no skin."""
    from tests.rigs.judges import Player

    return Player(path).corners().reshape(-1, 3, 3) if b'"skins"' in path.read_bytes() else trimesh_triangles(path)


def same_extent(ours, theirs):
    """Whether two sets of triangles agree in number and bounds."""
    if len(ours) != len(theirs) or not len(ours):
        return len(ours) == len(theirs)
    first, second = ([points.min(axis=(0, 1)), points.max(axis=(0, 1))] for points in (ours, theirs))
    return np.allclose(first, second, rtol=0, atol=1e-5 * np.abs(second).max())
