"""`--edge-lists`: stores what OGRE would otherwise build on loading, for stencil shadows."""

from ogretool.model.mesh import Mesh
from ogretool.model.mesh.edge_lists import misread_submesh, with_edge_lists
from ogretool.operations.mesh_figures import add_up
from ogretool.operations.surfaces import SKIPPED, submesh_label, surfaces_for
from ogretool.resources.bundle import Bundle


def on_mesh(bundle: Bundle[Mesh], *, edge_lists: bool) -> Bundle[Mesh]:
    if not surfaces_for("--edge-lists", bundle):
        return bundle
    if (number := misread_submesh(bundle.root)) is not None:
        message = (
            f"no edge lists: OGRE would load them for the wrong vertices, since {submesh_label(bundle.root, number)} "
            "comes after one without triangles or vertices of its own. It builds them itself when it needs them"
        )
        bundle.report.add("warning", SKIPPED, message)
    mesh = with_edge_lists(bundle.root)
    for group in mesh.edge_lists[0].groups if mesh.edge_lists else ():
        add_up(bundle.report, "edges", len(group.edges))
        add_up(bundle.report, "open_edges", int(group.edges["open"].sum()))
    return bundle.with_root(mesh, "mesh")
