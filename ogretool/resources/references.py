"""The names that a scene, mesh or skeleton uses for other assets."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ogretool.core.kinds import KINDS, function_named
from ogretool.model.material import FileKind, Material, Reference
from ogretool.model.material.script import MaterialScript
from ogretool.model.scene import (
    BillboardSet,
    Entity,
    ManualGeometry,
    Node,
    ParticleSystem,
    Plane,
    Scene,
    SceneObject,
    kind_of,
)
from ogretool.model.terrain.compass import LOD_MESH_KEY
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh
    from ogretool.model.mesh.skeleton import Skeleton
    from ogretool.model.terrain.graph import Terrain


def references_of(bundle: Bundle[Any]) -> list[Reference]:
    """In the file's order, repeats included."""
    name = KINDS[bundle.kind].references
    return list(function_named(name)(bundle.root, bundle.path)) if name else []


def skeleton_references(skeleton: "Skeleton", path: str) -> list[Reference]:
    return [Reference("skeleton", link.skeleton, path, user="an animation link") for link in skeleton.links]


def terrain_references(terrain: "Terrain", path: str) -> list[Reference]:
    names = dict.fromkeys([*terrain.meshes, *terrain.lod_meshes])
    return [Reference("mesh", name, path, role="terrain") for name in names if name]


def script_references(script: MaterialScript, _path: str) -> list[Reference]:
    return [*script.imports, *(each for definition in script.definitions for each in definition.references)]


def mesh_references(mesh: "Mesh", path: str) -> list[Reference]:
    found = [
        Reference("material", submesh.material, path, submesh.line, f"submesh {number}", "submesh")
        for number, submesh in enumerate(mesh.submeshes)
        if submesh.material
    ]
    if mesh.skeleton:
        found.append(Reference("skeleton", mesh.skeleton, path))
    return found + [Reference("mesh", level.mesh, path, user="a level of detail") for level in mesh.lods if level.mesh]


def generated_references(material: Material, path: str) -> list[Reference]:
    """Those of a material that was made in memory, which has no script to point into."""
    cubes = {image for each in material.passes for unit in each.units if unit.cubic for image in unit.images}
    user = f"material '{material.name}'"
    return [Reference("cube-map" if image in cubes else "texture", image, path, user=user) for image in material.images]


def scene_references(scene: Scene, path: str) -> Iterator[Reference]:
    for node in scene.nodes():
        for item in node.objects:
            yield from _object_references(item, node, path)
        if node.user_data:
            yield from _user_data_references(node, path)
    for group in scene.extension.find_all("terrainGroup") if scene.extension else ():
        for page in group.find_all("terrain"):
            if name := page.attributes.get("dataFile"):
                yield Reference("data", name, path, page.line, role="terrain")
    for sky in scene.skies:
        if sky.material and sky.active:
            yield Reference("material", sky.material, path, sky.line, "the sky")


def _object_references(item: SceneObject, node: Node, path: str) -> Iterator[Reference]:
    line, user = item.line or node.line, f"{kind_of(item)} '{item.name}'" if item.name else node.place
    if isinstance(item, Entity | ManualGeometry):
        if not isinstance(item.mesh, str):
            yield from mesh_references(item.mesh, path)
        elif item.mesh:
            yield Reference("mesh", item.mesh, path, line, user)
    if isinstance(item, Entity | Plane | BillboardSet) and item.material:
        yield Reference("material", item.material, path, line, user)
    if isinstance(item, Entity):
        for name in filter(None, item.submesh_materials.values()):
            yield Reference("material", name, path, line, user, "submesh")
    if isinstance(item, ParticleSystem) and item.template:
        yield Reference("particle-system", item.template, path, line, user)


def _user_data_references(node: Node, path: str) -> Iterator[Reference]:
    if name := node.user_data.get(LOD_MESH_KEY):
        yield Reference("mesh", str(name), path, node.line_of(LOD_MESH_KEY), node.place, "terrain")
    if not any(key.startswith("level.") for key in node.user_data):
        return
    from ogretool.model.level.data import COLLISION_MESH_KEY, CURVES_MESH_KEY, DATA_KEY

    for key in (DATA_KEY, COLLISION_MESH_KEY, CURVES_MESH_KEY):
        if key in node.user_data:
            kind: FileKind = "data" if key == DATA_KEY else "mesh"
            yield Reference(kind, str(node.user_data[key]), path, node.line_of(key), node.place)
