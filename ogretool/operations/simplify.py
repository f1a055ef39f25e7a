"""`--simplify PERCENT`: fewer triangles in the mesh itself, or a low-detail mesh for each block of a terrain."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ogretool.core.errors import AssetError, errors_in
from ogretool.geometry.jit import compile_notice
from ogretool.geometry.transform import ZERO, Vector
from ogretool.model.mesh import Mesh, triangle_count
from ogretool.model.mesh.edge_lists import renewed
from ogretool.model.mesh.reduction import Reduction
from ogretool.model.mesh.renumbering import in_order_of_use, with_triangles
from ogretool.model.scene import Scene
from ogretool.model.terrain.compass import LOD_MESH_KEY, holds_blocks
from ogretool.operations.every_mesh import mesh_bundle, mesh_stem, on_every_mesh
from ogretool.operations.mesh_figures import add_up, keep_largest
from ogretool.operations.reducing import block_entity, ground_meshes, reduced_to
from ogretool.operations.surfaces import surfaces_for
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.terrain.graph import Terrain


def on_mesh(bundle: Bundle[Mesh], *, simplify: float) -> Bundle[Mesh]:
    return bundle.with_root(_simplified(bundle, simplify), "mesh")


def on_scene(bundle: Bundle[Scene], *, simplify: float, north: str) -> Bundle[Scene]:
    if not holds_blocks(bundle.root):
        return on_every_mesh(bundle, partial(on_mesh, simplify=simplify))
    low, scene = _low_meshes(bundle, simplify, north), bundle.root.copy()
    for node in scene.nodes():
        if (entity := block_entity(node)) and isinstance(entity.mesh, str) and entity.mesh in low:
            node.user_data[LOD_MESH_KEY] = low[entity.mesh]
    return bundle.with_root(scene, "scene")


def on_terrain(bundle: "Bundle[Terrain]", *, simplify: float, north: str) -> "Bundle[Terrain]":
    terrain = bundle.root
    if not any(terrain.meshes):
        raise AssetError("--simplify makes low-detail meshes from the meshes of blocks, and no block names one")
    low = _low_meshes(bundle, simplify, north)
    lod_meshes = [low.get(name, old) for name, old in zip(terrain.meshes, terrain.lod_meshes, strict=True)]
    return bundle.with_root(replace(terrain, lod_meshes=lod_meshes), "terrain")


def _low_meshes(bundle: Bundle[Any], percent: float, north: str) -> dict[str, str]:
    """Generates them, and returns their names by those of the full meshes."""
    names, made = {}, bundle.generated
    for name, up in ground_meshes(bundle, north).items():
        if full := mesh_bundle(bundle, name):
            with errors_in(full.path):
                low = _simplified(full.with_root(replace(full.root, lods=[]), "mesh"), percent, up)
            names[name] = made.names.file(f"{mesh_stem(name)}_low", ".mesh")
            made.meshes[names[name]] = low
            add_up(bundle.report, "low_detail_triangles", low.triangles_drawn)
    return names


def _simplified(bundle: Bundle[Mesh], percent: float, up: Vector = ZERO) -> Mesh:
    """Generated levels of detail are made anew, each with the share of the triangles that it had."""
    mesh = bundle.root
    if not surfaces_for("--simplify", bundle):
        return mesh
    with compile_notice(bundle.report, 0):
        reduction = Reduction(mesh, up)
        [reduced] = reduced_to([percent], reduction, bundle, "--simplify")
        triangles = {number: {0: rows} for number, rows in reduced.items()}
        keep_largest(bundle.report, "largest_error", reduction.error())
        share = reduction.count / reduction.full_count
        for level, lod in enumerate(mesh.lods, 1):
            if lod.mesh is None:
                had = sum(
                    triangle_count(mesh.submeshes[each].operation, lod.submeshes[each].count) for each in triangles
                )
                for number, rows in reduction.reduce(round(had * share)).items():
                    triangles[number][level] = rows
    return renewed(in_order_of_use(with_triangles(mesh, triangles)))
