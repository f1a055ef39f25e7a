"""`--normals ANGLE`: new normals, smooth where faces meet at that angle or less."""

from ogretool.model.mesh import Mesh, Semantic
from ogretool.model.mesh.tangent_space import with_normals, with_tangents
from ogretool.operations.surfaces import surfaces_for
from ogretool.resources.bundle import Bundle


def on_mesh(bundle: Bundle[Mesh], *, normals: float) -> Bundle[Mesh]:
    if not surfaces_for("--normals", bundle):
        return bundle
    mesh = with_normals(bundle.root, normals)
    # Old tangents would no longer stand at right angles to the normals.
    had_tangents = {owner for owner, vertices in mesh.vertex_sets().items() if vertices.element(Semantic.TANGENT)}
    return bundle.with_root(with_tangents(mesh, had_tangents) if had_tangents else mesh, "mesh")
