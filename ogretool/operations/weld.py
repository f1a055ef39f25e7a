"""`--weld`: merges the vertices that are the same in every way, but for rounding."""

from ogretool.geometry.groups import first_rows
from ogretool.geometry.welding import label_places
from ogretool.model.mesh import Mesh
from ogretool.model.mesh.edge_lists import renewed
from ogretool.model.mesh.likeness import by_directions, by_motion, by_surface, motions
from ogretool.model.mesh.renumbering import Renumbering, renumbered
from ogretool.operations.surfaces import check_room_for
from ogretool.resources.bundle import Bundle


def on_mesh(bundle: Bundle[Mesh], *, weld: bool) -> Bundle[Mesh]:
    check_room_for("--weld", bundle)
    mesh, changes = bundle.root, {}
    motion = motions(mesh)
    for owner, vertices in mesh.vertex_sets().items():
        labels = label_places(vertices.positions)
        labels = by_directions(by_surface(by_motion(labels, motion.get(owner)), vertices), vertices)
        if len(origins := first_rows(labels)) < vertices.count:
            changes[owner] = Renumbering(origins, labels)
    return bundle.with_root(renewed(renumbered(mesh, changes)), "mesh") if changes else bundle
