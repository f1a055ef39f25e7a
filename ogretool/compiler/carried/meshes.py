"""What has become of a carried node's meshes since the scene was made."""

from dataclasses import dataclass, field, replace

from ogretool.compiler.carried.source import Source
from ogretool.compiler.carried.surfaces import Shown
from ogretool.model.level.data import COLLISION_MESH_KEY, CarriedMaterial, CarriedNode, images_of, shape_digest
from ogretool.model.mesh import Mesh, SubMesh
from ogretool.model.scene import Entity, Node, Scene, SceneObject
from ogretool.resources.bundle import Bundle


@dataclass(slots=True)
class NodeMeshes:
    is_intact: bool
    """Whether the level's own mesh is there, in its old shape."""
    shown: list[Shown] = field(default_factory=list)
    others: list[SceneObject] = field(default_factory=list)
    """All but `shown`, as objects for the other stages."""


def meshes_of(node: Node, carried: CarriedNode, source: Source, bundle: Bundle[Scene]) -> NodeMeshes:
    found = NodeMeshes(is_intact=carried.mesh_digest is None)
    for each in node.objects:
        if isinstance(each, Entity) and each.visible and (mesh := bundle.mesh(each.mesh)):
            _sort_submeshes(found, each, mesh, carried, source, bundle)
        else:
            found.others.append(each)
    if not found.is_intact:
        source.stale.note("the mesh has changed or gone, but the brushes and baked light have not", node.name)
    return found


def _sort_submeshes(
    found: NodeMeshes, entity: Entity, mesh: Mesh, carried: CarriedNode, source: Source, bundle: Bundle[Scene]
) -> None:
    is_unchanged, first = shape_digest(mesh) == carried.mesh_digest, 0
    found.is_intact |= is_unchanged
    repainted: list[SubMesh] = []
    added: list[SubMesh] = []
    for number, submesh in enumerate(mesh.submeshes):
        name, count = entity.material_of(number, submesh.material), mesh.vertices_of(submesh).count
        if material := _kept_material(name, source, bundle):
            own = carried.mesh_vertices[first : first + count]
            found.shown.append(Shown(mesh, submesh, material, own if is_unchanged and len(own) == count else None))
        else:
            is_old = is_unchanged or name in source.data.materials
            (repainted if is_old else added).append(replace(submesh, material=name))
        first += count
    # The level's brushes already say what is solid there: water stays water, whatever its image.
    for submeshes, flags in ((repainted, {"solid": False}), (added, entity.user_data)):
        if submeshes:
            part = Mesh(submeshes, mesh.shared_vertices)
            found.others.append(Entity(entity.name, part, user_data=dict(flags)))


def _kept_material(name: str, source: Source, bundle: Bundle[Scene]) -> CarriedMaterial | None:
    carried, now = source.data.materials.get(name), bundle.material(name)
    if carried and now and images_of(now) != carried.images:
        source.stale.note("this material has other images now, so it gets a new shader and new light", name)
        return None
    return carried


def edited_hulls(node: Node, carried: CarriedNode, source: Source, bundle: Bundle[Scene]) -> Mesh | None:
    """The node's collision mesh, if it is no longer what the brushes gave."""
    name = node.user_data.get(COLLISION_MESH_KEY)
    hulls = Mesh() if name is None else bundle.mesh(str(name))
    if hulls is None:
        source.stale.note("the collision mesh is missing, so the brushes are those of the level data", node.name)
    elif shape_digest(hulls) != (carried.collision_digest or shape_digest(Mesh())):
        source.stale.note("the collision mesh has changed, so brushes were dropped or made anew from it", node.name)
        return hulls
    return None
