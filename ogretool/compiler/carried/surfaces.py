"""A carried node's faces: those that its mesh shows, as the mesh now is, and those that only the level data has."""

from dataclasses import dataclass, field, replace

import numpy as np

from ogretool.compiler.carried.source import Placement, Source
from ogretool.compiler.faces.records import FaceSet, triangle_faces
from ogretool.geometry.arrays import Array, scene_to_level_axes
from ogretool.model.level.data import COLLISION_MESH_KEY, CarriedMaterial, CarriedNode, images_of, shape_digest
from ogretool.model.level.light import stored_light
from ogretool.model.level.records import LIGHTMAP_SIZE, VERTEX, VERTEX_LIT, FaceType, Surface
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from ogretool.model.scene import Entity, Node, Scene, SceneObject
from ogretool.resources.bundle import Bundle


@dataclass(frozen=True, slots=True)
class Shown:
    """A submesh that still has one of the level's materials."""

    mesh: Mesh
    submesh: SubMesh
    material: CarriedMaterial
    carried: Array | None
    """Its `CARRIED_VERTEX` records, unless the mesh has changed."""


def shown_faces(source: Source, shown: Shown, placement: Placement) -> FaceSet:
    data, carried = shown.mesh.vertices_of(shown.submesh), shown.carried
    vertices = _records(data, None if carried is None else carried["clipped"], placement)
    triangles = shown.mesh.triangles_of(shown.submesh).astype(np.int64)
    triangles = triangles[np.isfinite(vertices["position"]).all(axis=1)[triangles].all(axis=1)]
    if not placement.transform.mirrors:
        triangles = triangles[:, [0, 2, 1]]
    fogs = -1 if carried is None else carried["fog"][triangles[:, 0]]
    atlas = shown.material.lightmap
    pixels = source.atlas(atlas) if atlas >= 0 else None
    pages = np.full(len(triangles), atlas if atlas < 0 else VERTEX_LIT)
    if pixels is not None and len(triangles):
        vertices, triangles, cells = _to_pages(vertices, triangles, np.array(pixels.shape[1::-1]) // LIGHTMAP_SIZE)
        used, cell_of_triangle = np.unique(cells, return_inverse=True)
        pages = np.array([source.page(atlas, pixels, cell) for cell in used.tolist()])[cell_of_triangle]
    return triangle_faces(vertices, triangles, source.shaders(np.array([shown.material.shader]))[0], pages, fogs)


def _records(data: VertexData, clipped_colours: Array | None, placement: Placement) -> Array:
    vertices = np.zeros(data.count, VERTEX)
    with np.errstate(all="ignore"):
        vertices["position"] = placement.points(scene_to_level_axes(data.positions))
        if data.normals is not None:
            vertices["normal"] = placement.normals(scene_to_level_axes(np.nan_to_num(data.normals)))
    for name, uv in zip(("uv", "lightmap_uv"), data.uvs, strict=False):
        vertices[name] = np.nan_to_num(uv, posinf=0, neginf=0)
    shades = np.ones((data.count, 4)) if data.colours is None else np.clip(np.nan_to_num(data.colours), 0, 1)
    vertices["colour"] = np.rint(shades * 255)
    vertices["colour"][:, :3] = stored_light(vertices["colour"][:, :3], clipped_colours)
    return vertices


def _to_pages(vertices: Array, triangles: Array, grid: Array) -> tuple[Array, Array, Array]:
    """Vertices with UVs within a page, the triangles over them, and the atlas cell of each triangle."""
    in_pages = vertices["lightmap_uv"].astype(np.float64) * grid
    column, row = np.clip(in_pages[triangles].mean(axis=1), 0, grid - 1).astype(np.int64).T
    cells, cell_count = row * grid[0] + column, grid.prod()
    # A vertex that an editor has welded across pages is parted again.
    keys, triangles = np.unique(triangles * cell_count + cells[:, None], return_inverse=True)
    used, cell = np.divmod(keys, cell_count)
    vertices = vertices[used]
    vertices["lightmap_uv"] = np.clip(in_pages[used] - np.column_stack([cell % grid[0], cell // grid[0]]), -1e6, 1e6)
    return vertices, triangles.reshape(-1, 3), cells


def unshown_faces(source: Source, node: CarriedNode, placement: Placement) -> tuple[FaceSet, Array]:
    """Sky, fog surfaces, flares, patches and all that brushwork gave, and whether each blocks sight."""
    faces, vertices, indices = node.faces.copy(), node.vertices.copy(), node.indices
    data = source.data
    is_patch = faces["type"] == FaceType.PATCH
    in_mesh = {data.shaders[material.shader].name.lower() for material in data.materials.values()}
    # The mesh has the triangles of a patch that is drawn, so its control points are left to collide.
    only_collides = (
        is_patch & np.array([shader.name.lower() in in_mesh for shader in data.shaders], bool)[faces["shader"]]
    )
    opaque = source.blocks_sight(faces["shader"]) & ~is_patch & (faces["type"] != FaceType.FLARE)
    faces["shader"][only_collides] = source.shaders(node.faces["shader"][only_collides], Surface.NODRAW)
    faces["shader"][~only_collides] = source.shaders(node.faces["shader"][~only_collides])
    if data.is_unlit:
        faces["lightmap"], vertices["lightmap_uv"] = np.where(faces["lightmap"] < 0, VERTEX_LIT, source.even_page), 0.5
    else:
        faces["lightmap"], vertices["lightmap_uv"] = VERTEX_LIT, 0

    vertices["position"], vertices["normal"] = (
        placement.points(vertices["position"]),
        placement.normals(vertices["normal"]),
    )
    faces["origin"] = placement.points(np.nan_to_num(faces["origin"]))
    faces["vectors"][:, 2] = placement.normals(faces["vectors"][:, 2])
    flat = (faces["type"] == FaceType.POLYGON) & (faces["vertex_count"] > 0)
    faces["origin"][flat] = vertices["position"][faces["first_vertex"][flat]]
    if placement.transform.mirrors:
        indices = indices.reshape(-1, 3)[:, [0, 2, 1]].ravel()
        for face in faces[is_patch]:
            net = vertices[face["first_vertex"] :][: face["vertex_count"]].reshape(face["patch_size"][::-1])
            net[:] = net[::-1].copy()
    return FaceSet(faces, vertices, indices), opaque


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
