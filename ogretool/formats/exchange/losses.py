"""What a mesh loses on the way into an exchange format."""

from ogretool.core.limits import check_limit
from ogretool.core.losses import Losses
from ogretool.model.mesh import Mesh, Semantic

_ELEMENT_NOUNS = {
    Semantic.NORMAL: "set of normals",
    Semantic.DIFFUSE: "set of vertex colours",
    Semantic.SPECULAR: "set of vertex colours",
    Semantic.UV: "UV set",
    Semantic.TANGENT: "set of tangents",
    Semantic.BINORMAL: "set of binormals",
}


def check_size(mesh: Mesh) -> None:
    """Submeshes without indices may each draw all the shared vertices."""
    check_limit("triangles", sum(map(mesh.corner_count, mesh.submeshes)) // 3, "triangles")


def mesh_losses(mesh: Mesh, kept: tuple[Semantic, ...], sentence: str) -> Losses:
    """What a format cannot hold that has one element of each of the `kept` semantics."""
    losses = Losses()
    for vertices in mesh.vertex_sets().values():
        for element in vertices.elements:
            if element.semantic in _ELEMENT_NOUNS and (element.semantic not in kept or element.index > 0):
                losses.add(sentence, _ELEMENT_NOUNS[element.semantic])
            elif element.semantic == Semantic.UV and element.floats()[:, 2:].any():
                losses.add(sentence, "set of third texture coordinates")
    losses.add_counts(sentence, mesh.extras())
    return losses
