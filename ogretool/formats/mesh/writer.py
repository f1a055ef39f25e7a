"""Writes `.mesh` files of versions 1.40 to 1.100, little-endian and with exact lengths."""

from ogretool.core.errors import AssetError
from ogretool.core.findings import counted
from ogretool.formats.common.ogre_chunks import HEADER_SIZE, ChunkWriter, name_line
from ogretool.formats.context import WriteContext
from ogretool.formats.mesh.animations import write_animations, write_poses
from ogretool.formats.mesh.downgrade import fit_to_target
from ogretool.formats.mesh.edges import write_edge_lists
from ogretool.formats.mesh.geometry import write_geometry
from ogretool.formats.mesh.layout import SERIALIZER, Id
from ogretool.formats.mesh.lods import write_lods
from ogretool.model.mesh import Mesh, SubMesh, owner_name

_MOST_SUBMESHES = 0xFFFF
_FEW_INDICES = 100


def write(mesh: Mesh, context: WriteContext) -> bytes:
    require_writable(mesh)
    mesh = fit_to_target(mesh, context.options, context.report)
    writer = ChunkWriter(SERIALIZER, context.options.mesh_version)
    with writer.chunk(Id.MESH):
        writer.pack("?", mesh.skeleton is not None)
        if mesh.shared_vertices:
            write_geometry(writer, mesh.shared_vertices)
        for submesh in mesh.submeshes:
            if submesh.vertices or submesh.texture_aliases or submesh.indices.size >= _FEW_INDICES:
                _write_submesh(writer, submesh)
            else:
                _write_small_submesh(writer, submesh)
        _write_skinning(writer, mesh)
        if mesh.lods:
            write_lods(writer, mesh)
        _write_bounds_and_names(writer, mesh)
        if mesh.edge_lists:
            write_edge_lists(writer, mesh)
        if mesh.poses:
            write_poses(writer, mesh)
        if mesh.animations:
            write_animations(writer, mesh)
        _write_extremes(writer, mesh)
    return writer.finish()


def require_writable(mesh: Mesh) -> None:
    """Refuse what a mesh made in memory can get wrong, and no reader would let through."""
    if len(mesh.submeshes) > _MOST_SUBMESHES:
        raise AssetError(f"a mesh holds at most {_MOST_SUBMESHES:,} submeshes, not {len(mesh.submeshes):,}")
    for number, submesh in enumerate(mesh.submeshes):
        count = mesh.vertices_of(submesh).count
        # A collision mesh has thousands of tiny submeshes, for which Python is quicker than numpy.
        indices = submesh.indices.ravel()
        extremes = indices.tolist() if indices.size < _FEW_INDICES else [indices.min(), indices.max()]
        for index in (min(extremes), max(extremes)) if extremes else ():
            if not 0 <= index < count:
                message = f"index {index} is out of range for {counted(count, 'vertex', 'vertices')}"
                raise AssetError(message, where=owner_name(number))


def _write_submesh(writer: ChunkWriter, submesh: SubMesh) -> None:
    wide = submesh.index_bits == 32
    with writer.chunk(Id.SUBMESH):
        writer.text(submesh.material)
        writer.pack("?I?", submesh.vertices is None, submesh.indices.size, wide)
        writer.array(submesh.indices, "<u4" if wide else "<u2")
        if submesh.vertices:
            write_geometry(writer, submesh.vertices)
        for alias, texture in submesh.texture_aliases:
            with writer.chunk(Id.TEXTURE_ALIAS):
                writer.text(alias)
                writer.text(texture)
        writer.leaf(Id.OPERATION, "H", submesh.operation)
        if submesh.vertices:
            writer.run(Id.BONE_WEIGHT, submesh.vertices.weights)


def _write_small_submesh(writer: ChunkWriter, submesh: SubMesh) -> None:
    """The same bytes in one step, since a collision mesh has a submesh for every brush."""
    material, indices, wide = name_line(submesh.material), submesh.indices.ravel().tolist(), submesh.index_bits == 32
    fields = f"{len(material)}s?I?{len(indices)}{'I' if wide else 'H'}HIH"
    operation = (Id.OPERATION, HEADER_SIZE + 2, submesh.operation)
    writer.leaf(Id.SUBMESH, fields, material, True, len(indices), wide, *indices, *operation)


def _write_skinning(writer: ChunkWriter, mesh: Mesh) -> None:
    if mesh.skeleton is not None:
        with writer.chunk(Id.SKELETON_LINK):
            writer.text(mesh.skeleton)
    if mesh.shared_vertices:
        writer.run(Id.SHARED_BONE_WEIGHT, mesh.shared_vertices.weights)


def _write_bounds_and_names(writer: ChunkWriter, mesh: Mesh) -> None:
    bounds = mesh.bounds or mesh.measure_bounds()
    writer.leaf(Id.BOUNDS, "7f", *bounds.minimum, *bounds.maximum, bounds.radius)
    with writer.chunk(Id.SUBMESH_NAMES):
        for number, submesh in enumerate(mesh.submeshes):
            if submesh.name is not None:
                writer.leaf(Id.SUBMESH_NAME, "H", number, name=submesh.name)


def _write_extremes(writer: ChunkWriter, mesh: Mesh) -> None:
    for number, submesh in enumerate(mesh.submeshes):
        if submesh.extremes is not None and len(submesh.extremes):
            with writer.chunk(Id.EXTREMES):
                writer.pack("H", number)
                writer.array(submesh.extremes, "<f4")
