"""Gets per-submesh materials on screen, although OGRE's DotScene loader ignores `<subentities>`."""

from dataclasses import replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from ogretool.core.errors import AssetError
from ogretool.core.findings import counted, examples
from ogretool.core.losses import lose_as_read
from ogretool.model.scene import Entity, Scene
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh


def mesh_at_hand(bundle: Bundle[Scene], entity: Entity) -> "Mesh | None":
    """None for a damaged mesh as well as for a missing one."""
    try:
        return bundle.mesh(entity.mesh)
    except AssetError:
        return None


def shows_its_materials(entity: Entity, mesh: "Mesh | None") -> bool:
    """Whether OGRE, which reads only `material` and the mesh, is known to draw the entity as it is meant."""
    if mesh is None:
        return bool(entity.variant_of) or set(entity.submesh_materials.values()) <= {entity.material}
    return _materials(entity, mesh) == tuple(entity.material or submesh.material for submesh in mesh.submeshes)


def carry_submesh_materials(scene: Scene, bundle: Bundle[Scene]) -> None:
    """Give each entity one material where its submeshes agree, and else a copy of its mesh that names them."""
    meshes: dict[str, Mesh | None] = {}
    variants: dict[tuple[str, tuple[str, ...]], str] = {}
    out_of_reach: list[str] = []
    for _, entity in scene.objects(Entity):
        name = entity.mesh
        if not (entity.submesh_materials and isinstance(name, str)):
            continue
        if name not in meshes:
            meshes[name] = mesh_at_hand(bundle, entity)
        mesh = meshes[name]
        if mesh or scene.producer != "ogretool":  # an earlier run may have known better, with the mesh at hand
            entity.material = _one_material(entity, mesh) or entity.material
        if shows_its_materials(entity, mesh):
            continue
        if mesh is None:
            out_of_reach.append(name)
            continue
        materials = _materials(entity, mesh)
        if (name, materials) not in variants:
            variants[name, materials] = _add_variant(bundle, name, mesh, materials)
        if entity.material:
            entity.material, entity.submesh_materials = None, dict(enumerate(materials))
        entity.mesh, entity.variant_of = variants[name, materials], entity.variant_of or name
    if out_of_reach:
        message = (
            f"OGRE will ignore the submesh materials of {counted(len(out_of_reach), 'entity', 'entities')}: they need "
            f"a copy of a mesh that is not at hand ({examples(dict.fromkeys(out_of_reach))}); -r names its folder"
        )
        bundle.report.add("warning", "scene/submesh-materials", message)


def _materials(entity: Entity, mesh: "Mesh") -> tuple[str, ...]:
    return tuple(entity.material_of(index, submesh.material) for index, submesh in enumerate(mesh.submeshes))


def _one_material(entity: Entity, mesh: "Mesh | None") -> str | None:
    """Exporters list every submesh, so without the mesh a list with no gap is taken to be whole."""
    listed = entity.submesh_materials
    if mesh is not None:
        names = set(_materials(entity, mesh))
    elif max(listed) == len(listed) - 1 and not entity.variant_of:
        names = set(listed.values())
    else:
        return None
    return names.pop() if len(names) == 1 else None


def _add_variant(bundle: Bundle[Scene], name: str, mesh: "Mesh", materials: tuple[str, ...]) -> str:
    variant = bundle.generated.names.file(PurePosixPath(name).stem, ".mesh")
    submeshes = [replace(each, material=material) for each, material in zip(mesh.submeshes, materials, strict=True)]
    bundle.generated.meshes[variant] = replace(mesh, submeshes=submeshes)
    if original := bundle.loaded.get(("mesh", name)):
        lose_as_read(original.report, bundle.report)
    return variant
