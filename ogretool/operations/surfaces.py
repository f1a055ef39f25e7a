"""What the operations on triangles say of the meshes and submeshes that they cannot work on."""

from ogretool.core.findings import examples
from ogretool.core.memory import check_geometry
from ogretool.model.mesh import OPERATION_NAMES, Mesh
from ogretool.model.mesh.renumbering import SURFACES, Owner, surfaces_of
from ogretool.resources.bundle import Bundle

SKIPPED = "convert/skipped-submesh"


def submesh_label(mesh: Mesh, number: int) -> str:
    """`submesh 1 ('Ogre/Skin')`, by its name or else its material."""
    submesh = mesh.submeshes[number]
    return f"submesh {number} ('{submesh.name or submesh.material}')"


def check_room_for(flag: str, bundle: Bundle[Mesh]) -> None:
    check_geometry(flag, *bundle.root.extent(), bundle.path, weights=bundle.root.weight_count)


def surfaces_for(flag: str, bundle: Bundle[Mesh]) -> dict[Owner, list[int]]:
    """`surfaces_of` the mesh, with a note of the other submeshes."""
    check_room_for(flag, bundle)
    mesh = bundle.root
    others = [
        f"{submesh_label(mesh, number)} is a {OPERATION_NAMES[submesh.operation]}"
        for number, submesh in enumerate(mesh.submeshes)
        if submesh.operation not in SURFACES
    ]
    if others:
        bundle.report.add("note", SKIPPED, f"{flag} works only on plain triangles: {examples(others)}")
    return surfaces_of(mesh)
