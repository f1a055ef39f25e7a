"""Writes PLY, STL and OFF through trimesh: one surface, without materials."""

from dataclasses import replace

import numpy as np
import trimesh

from ogretool.core.errors import AssetError
from ogretool.formats.context import WriteContext
from ogretool.formats.exchange.losses import check_size, mesh_losses
from ogretool.geometry.arrays import Array, Joiner
from ogretool.geometry.normals import vertex_normals
from ogretool.model.material import BUILT_IN_MATERIALS, Pass
from ogretool.model.mesh import Mesh, Semantic, VertexData, flip_v
from ogretool.model.mesh.vertex_types import COLOUR_ABGR, from_floats

_Piece = tuple[VertexData, Array]


def write(mesh: Mesh, context: WriteContext) -> bytes:
    check_size(mesh)
    is_ply = context.format == "ply"
    drawn = [piece for piece in map(mesh.compacted, mesh.submeshes) if len(piece[1])]
    pieces = [piece for piece in drawn if piece[1].shape[1] == 3]
    if is_ply and not pieces:
        pieces = [(vertices, np.empty((0, 3), np.intp)) for vertices, points in drawn if points.shape[1] == 1]
    if not pieces:
        raise AssetError(f"there is no triangle to write as {context.format.upper()}")
    kept: tuple[Semantic, ...] = (Semantic.NORMAL, Semantic.DIFFUSE, Semantic.UV)
    if not is_ply:
        kept = (Semantic.NORMAL,) if all(map(_has_plain_normals, pieces)) else ()
    left_out = f"left out of the {context.format.upper()}: {{}}"
    materials = {each.material for each in mesh.submeshes}
    losses = mesh_losses(mesh, kept, left_out)
    losses.add(left_out, "submesh of lines or points", count=len(drawn) - len(pieces))
    losses.add(left_out, "material", count=sum(not _is_plain(name, context) for name in materials))
    losses.report_to(context.report)
    data = _as_trimesh(pieces, with_attributes=is_ply).export(file_type=context.format)
    return data.encode() if isinstance(data, str) else bytes(data)


def _has_plain_normals(piece: _Piece) -> bool:
    """Whether a reader would work out the same normals from the triangles."""
    normals = piece[0].normals
    return normals is None or np.allclose(normals, _derived_normals(piece), atol=1e-3)


def _derived_normals(piece: _Piece) -> Array:
    return vertex_normals(piece[0].positions, piece[1])


def _is_plain(name: str, context: WriteContext) -> bool:
    """Whether a material says no more than a reader of these formats would make up."""
    material = context.assets.material(name) if context.assets else None
    if material is None:
        return name in BUILT_IN_MATERIALS
    if material.pbr and (material.pbr.maps or material.pbr.needs_metal_lighting):
        return False
    return [replace(each, vertex_colour=False, lighting=True) for each in material.passes] == [Pass()]


def _as_trimesh(pieces: list[_Piece], *, with_attributes: bool) -> "trimesh.Trimesh":
    sets = [vertices for vertices, _ in pieces]
    joiner = Joiner(each.count for each in sets)
    positions, triangles = joiner.rows(each.positions for each in sets), joiner.primitives(each for _, each in pieces)
    surface = trimesh.Trimesh(positions, triangles, process=False)
    if not with_attributes:
        return surface
    if (colours := joiner.rows_if_any([each.colours for each in sets], (1, 1, 1, 1))) is not None:
        surface.visual.vertex_colors = from_floats(COLOUR_ABGR, colours)
    if any(each.normals is not None for each in sets):
        normals = joiner.rows(_derived_normals(each) if each[0].normals is None else each[0].normals for each in pieces)
        surface.vertex_attributes |= dict(zip(("nx", "ny", "nz"), normals.astype(np.float32).T, strict=True))
    if (uv := joiner.rows_if_any([each.uvs[0] if each.uvs else None for each in sets], (0, 0))) is not None:
        surface.vertex_attributes |= dict(zip("st", flip_v(uv.astype(np.float32)).T, strict=True))
    return surface
