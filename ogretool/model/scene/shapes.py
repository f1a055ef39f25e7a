"""The meshes that OGRE generates itself: a scene's planes, and its three prefabs."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.limits import check_limit
from ogretool.geometry.arrays import unit_vectors
from ogretool.model.mesh import MAX_UV_SETS, Mesh, SubMesh, VertexData
from ogretool.model.scene import Plane


def plane_mesh(plane: Plane) -> Mesh:
    """Vertex for vertex what OGRE makes of a plane. One without segments gets one, where OGRE makes no numbers."""
    where = f"plane '{plane.name}'"
    across, along = max(plane.x_segments, 1), max(plane.y_segments, 1)
    check_limit("triangles", 2 * across * along, "triangles", line=plane.line, where=where)
    y, x = np.divmod(np.arange((across + 1) * (along + 1)), across + 1)
    u, v = x[:, None] / across, y[:, None] / along
    with np.errstate(all="ignore"):
        normal, up = unit_vectors(np.array([plane.normal, plane.up], np.float64))
        right = unit_vectors(np.cross(up, normal))
        if not right.any():
            raise AssetError("its up vector is zero or parallel to its normal", line=plane.line, where=where)
        centre = np.multiply(plane.normal, plane.distance)
        positions = centre + (u - 0.5) * plane.width * right + (v - 0.5) * plane.height * up
        uv = np.hstack([u * plane.u_tile, 1 - v * plane.v_tile])
    vertices = VertexData.from_arrays(
        positions,
        normals=np.broadcast_to(normal, positions.shape) if plane.has_normals else None,
        uvs=[uv] * min(plane.uv_sets, MAX_UV_SETS),
    )
    cells = np.flatnonzero((x < across) & (y < along))
    above = across + 1
    indices = cells[:, None] + [above, 0, above + 1, above + 1, 0, 1]
    return Mesh([SubMesh(plane.material or "BaseWhite", vertices, indices.ravel())])


@cache
def _prefab_plane() -> Mesh:
    return plane_mesh(Plane(normal=(0, 0, 1), up=(0, 1, 0), width=200, height=200))


@cache
def _prefab_cube() -> Mesh:
    normals = np.array([(0, 0, 1), (0, 0, -1), (-1, 0, 0), (1, 0, 0), (0, 1, 0), (0, -1, 0)]).repeat(4, axis=0)
    ups = np.array([(0, 1, 0)] * 4 + [(0, 0, -1), (0, 0, 1)]).repeat(4, axis=0)
    uv = np.tile([(0, 1), (1, 1), (1, 0), (0, 0)], (6, 1))
    positions = 50 * (normals + (2 * uv[:, :1] - 1) * np.cross(ups, normals) + (1 - 2 * uv[:, 1:]) * ups)
    indices = np.arange(0, 24, 4)[:, None] + [0, 1, 2, 0, 2, 3]
    return Mesh([SubMesh("BaseWhite", VertexData.from_arrays(positions, normals=normals, uvs=[uv]), indices.ravel())])


@cache
def _prefab_sphere() -> Mesh:
    steps = 16
    ring, segment = np.divmod(np.arange((steps + 1) ** 2), steps + 1)
    down, around = np.pi * ring / steps, 2 * np.pi * segment / steps
    normals = np.stack([np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)], axis=1)
    vertices = VertexData.from_arrays(50 * normals, normals=normals, uvs=[np.stack([segment, ring], axis=1) / steps])
    indices = np.flatnonzero(ring < steps)[:, None] + [steps + 1, 0, steps, steps + 1, 1, 0]
    return Mesh([SubMesh("BaseWhite", vertices, indices.ravel())])


PREFABS: dict[str, Callable[[], Mesh]] = {
    "Prefab_Plane": _prefab_plane,
    "Prefab_Cube": _prefab_cube,
    "Prefab_Sphere": _prefab_sphere,
}
