"""`--tangents`: tangents for normal maps, as MikkTSpace makes them."""

from ogretool.core.findings import examples
from ogretool.model.mesh import Mesh, Semantic
from ogretool.model.mesh.tangent_space import with_tangents
from ogretool.operations.surfaces import SKIPPED, submesh_label, surfaces_for
from ogretool.resources.bundle import Bundle

_NEEDS = {Semantic.UV: "no UVs, which tangents follow", Semantic.NORMAL: "no normals; --normals ANGLE makes them"}


def on_mesh(bundle: Bundle[Mesh], *, tangents: bool) -> Bundle[Mesh]:
    mesh, surfaces = bundle.root, surfaces_for("--tangents", bundle)
    vertex_sets = mesh.vertex_sets()
    for semantic, cause in _NEEDS.items():
        lacking = [owner for owner in surfaces if not vertex_sets[owner].element(semantic)]
        if labels := [submesh_label(mesh, number) for owner in lacking for number in surfaces.pop(owner)]:
            verb = "it has" if len(labels) == 1 else "they have"
            bundle.report.add("warning", SKIPPED, f"no tangents for {examples(labels)}: {verb} {cause}")
    return bundle.with_root(with_tangents(mesh), "mesh") if surfaces else bundle
