"""A scene with its meshes at one level of detail."""

from dataclasses import replace

from ogretool.core.errors import AssetError, JobError
from ogretool.core.findings import counted
from ogretool.model.mesh import Mesh
from ogretool.model.scene import Entity, Scene
from ogretool.model.terrain.compass import LOD_MESH_KEY
from ogretool.operations.flatten import mesh_of
from ogretool.resources.bundle import Bundle


def at_level(bundle: Bundle[Scene], level: int) -> Bundle[Scene]:
    """`level` counts from 1. A mesh with fewer levels shows its last, and a terrain block its low-detail mesh."""
    scene, most = bundle.root.copy(), 0
    shown: dict[Mesh, Mesh] = {}
    for node, entity in scene.objects(Entity):
        if LOD_MESH_KEY in node.user_data and entity is node.objects[0]:
            entity.mesh, most = str(node.user_data[LOD_MESH_KEY]), max(most, 1)
        elif (mesh := mesh_of(bundle, entity)) and mesh.lods:
            if mesh not in shown:
                shown[mesh] = mesh_at(bundle, mesh, min(level, len(mesh.lods)))
            entity.mesh, most = shown[mesh], max(most, len(mesh.lods))
    if level > most:
        levels = counted(most, "level of detail", "levels of detail")
        raise JobError(f"there is no level {level}: it has {levels}; `convert --lod 50,25,10` makes some")
    return bundle.with_root(scene, "scene")


def mesh_at(bundle: Bundle[Scene], mesh: Mesh, level: int) -> Mesh:
    lod = mesh.lods[level - 1]
    if lod.mesh is None:
        submeshes = [
            replace(each, indices=part.indices) for each, part in zip(mesh.submeshes, lod.submeshes, strict=True)
        ]
        return replace(mesh, submeshes=submeshes, lods=[], edge_lists=[])
    if found := bundle.mesh(lod.mesh):
        return found
    raise AssetError(f"level {level} is the mesh '{lod.mesh}', which was not found; -r adds a place to look in")
