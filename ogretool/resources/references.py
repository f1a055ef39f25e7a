"""The names that a scene, mesh or skeleton uses for other assets."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ogretool.model.material import DefinitionKind, FileKind, Material, Reference
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh
    from ogretool.model.scene import Node, Scene, SceneObject

Named = tuple[DefinitionKind | FileKind, str | None]


def references_of(bundle: Bundle[Any]) -> list[Reference]:
    """In the file's order, repeats included."""
    model, path = bundle.root, bundle.path
    if bundle.kind == "scene":
        return list(_scene_references(model, path))
    if bundle.kind == "mesh":
        return mesh_references(model, path)
    if bundle.kind == "skeleton":
        return [Reference("skeleton", name, path, user="an animation link") for name in model.links]
    if bundle.kind == "material":
        return [*model.imports, *(each for definition in model.definitions for each in definition.references)]
    return []


def mesh_references(mesh: "Mesh", path: str) -> list[Reference]:
    found = [
        Reference("material", submesh.material, path, submesh.line, f"submesh {number}")
        for number, submesh in enumerate(mesh.submeshes)
        if submesh.material
    ]
    if mesh.skeleton:
        found.append(Reference("skeleton", mesh.skeleton, path, user="the skeleton link"))
    return found + [Reference("mesh", level.mesh, path, user="a level of detail") for level in mesh.lods if level.mesh]


def generated_references(material: Material, path: str) -> list[Reference]:
    """Those of a material that was made in memory, which has no script to point into."""
    return [
        Reference("cube-map" if unit.cubic else "texture", image, path, user=f"material '{material.name}'")
        for each in material.passes
        for unit in each.units
        for image in unit.images
    ]


def _scene_references(scene: "Scene", path: str) -> Iterator[Reference]:
    from ogretool.model.scene import Entity, ManualGeometry

    for node in scene.nodes():
        for item in node.objects:
            for kind, name in _named_by(item):
                if name:
                    yield Reference(kind, name, path, item.line or node.line, f"'{item.name or node.name}'")
            if isinstance(item, Entity | ManualGeometry) and not isinstance(item.mesh, str):
                yield from mesh_references(item.mesh, path)
        if any(key.startswith("level.") for key in node.user_data):
            yield from _level_files(node, path)
    for sky in scene.skies:
        if sky.material and sky.active:
            yield Reference("material", sky.material, path, getattr(sky, "line", None), "the sky")


def _named_by(item: "SceneObject") -> list[Named]:
    from ogretool.model.scene import BillboardSet, Entity, ParticleSystem, Plane

    if isinstance(item, Entity):
        materials = (item.material, *item.submesh_materials.values())
        mesh: Named = ("mesh", item.mesh if isinstance(item.mesh, str) else None)
        return [mesh, *(("material", name) for name in materials)]
    if isinstance(item, Plane | BillboardSet):
        return [("material", item.material)]
    return [("particle-system", item.template)] if isinstance(item, ParticleSystem) else []


def _level_files(node: "Node", path: str) -> Iterator[Reference]:
    from ogretool.model.level_data import COLLISION_MESH_KEY, CURVES_MESH_KEY, DATA_KEY

    for key in (DATA_KEY, COLLISION_MESH_KEY, CURVES_MESH_KEY):
        if key in node.user_data:
            kind: FileKind = "data" if key == DATA_KEY else "mesh"
            yield Reference(kind, str(node.user_data[key]), path, node.line, f"'{node.name}'")
