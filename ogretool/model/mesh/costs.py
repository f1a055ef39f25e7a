"""What meshes cost to draw at full detail."""

from collections.abc import Iterable

from ogretool.geometry.vertex_cache import cache_misses
from ogretool.model.mesh import Mesh, triangle_count


def triangles_in(mesh: Mesh) -> int:
    return sum(triangle_count(submesh.operation, mesh.index_count(submesh)) for submesh in mesh.submeshes)


def misses_per_triangle(meshes: Iterable[Mesh]) -> float | None:
    """In the vertex cache: from 3 down to about 0.6; None without triangles."""
    lists = [mesh.triangles_of(submesh) for mesh in meshes for submesh in mesh.submeshes]
    count = sum(map(len, lists))
    return round(sum(map(cache_misses, lists)) / count, 3) if count else None
