"""Gives tangents to the vertices that a normal map is drawn on, in the meshes that a bundle holds in memory."""

from dataclasses import replace
from typing import Any

from ogretool.model.mesh import Mesh, Semantic
from ogretool.model.mesh.renumbering import Owner
from ogretool.model.mesh.tangent_space import with_tangents
from ogretool.model.scene import Entity
from ogretool.resources.bundle import Bundle

MeshKey = str | None
"""The name of a generated mesh, or None for the bundle's own."""


def with_needed_tangents(bundle: Bundle[Any]) -> Bundle[Any]:
    """Only the maps of generated materials count. Tangents that are there already stay."""
    materials = bundle.generated.materials
    uv_sets = {name: each.pbr.normal_map.uv_set for name, each in materials.items() if each.pbr and each.pbr.normal_map}
    if not uv_sets:
        return bundle
    meshes = meshes_in_memory(bundle)
    vertex_sets = {key: mesh.vertex_sets() for key, mesh in meshes.items()}
    wanted: dict[tuple[MeshKey, int], set[Owner]] = {}
    for (key, owner), names in material_uses(bundle).items():
        if (mapped := names & uv_sets.keys()) and not vertex_sets[key][owner].element(Semantic.TANGENT):
            wanted.setdefault((key, uv_sets[min(mapped)]), set()).add(owner)
    for (key, uv_set), owners in wanted.items():
        meshes[key] = with_tangents(meshes[key], owners, uv_set)
    return with_meshes(bundle, meshes)


def meshes_in_memory(bundle: Bundle[Any]) -> dict[MeshKey, Mesh]:
    meshes: dict[MeshKey, Mesh] = {None: bundle.root} if bundle.kind == "mesh" else {}
    meshes.update(bundle.generated.meshes.items())
    return meshes


def with_meshes(bundle: Bundle[Any], meshes: dict[MeshKey, Mesh]) -> Bundle[Any]:
    named = {name: mesh for name, mesh in meshes.items() if name is not None}
    return replace(bundle, root=meshes.get(None, bundle.root), generated=replace(bundle.generated, meshes=named))


def material_uses(bundle: Bundle[Any]) -> dict[tuple[MeshKey, Owner], set[str]]:
    """The materials that each set of vertices is drawn with, by its submeshes or by entities."""
    meshes = meshes_in_memory(bundle)
    wearers: list[tuple[MeshKey, Entity]] = [(key, Entity()) for key in meshes]
    for _, entity in bundle.root.objects(Entity) if bundle.kind == "scene" else ():
        if (entity.material or entity.submesh_materials) and entity.mesh in meshes:
            wearers.append((entity.mesh, entity))
    uses: dict[tuple[MeshKey, Owner], set[str]] = {}
    for key, entity in wearers:
        for number, submesh in enumerate(meshes[key].submeshes):
            if submesh.vertices or meshes[key].shared_vertices:
                owner = number if submesh.vertices else None
                uses.setdefault((key, owner), set()).add(entity.material_of(number, submesh.material))
    return uses
