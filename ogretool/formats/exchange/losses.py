"""What a mesh loses on the way into an exchange format."""

from collections import Counter

from ogretool.core.findings import counted
from ogretool.core.limits import check_limit
from ogretool.formats.context import WriteContext
from ogretool.model.mesh import Mesh, Noun, Semantic, VertexElement

_ELEMENT_NOUNS: dict[Semantic, Noun] = {
    Semantic.NORMAL: ("set of normals", "sets of normals"),
    Semantic.DIFFUSE: ("set of vertex colours", "sets of vertex colours"),
    Semantic.SPECULAR: ("set of vertex colours", "sets of vertex colours"),
    Semantic.UV: ("UV set",),
    Semantic.TANGENT: ("set of tangents", "sets of tangents"),
    Semantic.BINORMAL: ("set of binormals", "sets of binormals"),
}


def check_size(mesh: Mesh) -> None:
    """Submeshes without indices may each draw all the shared vertices."""
    check_limit("triangles", sum(map(mesh.corner_count, mesh.submeshes)) // 3, "triangles")


def count_losses(mesh: Mesh, kept: tuple[Semantic, ...]) -> Counter[Noun]:
    """What a format cannot hold that has one element of each of the `kept` semantics."""

    def is_lost(element: VertexElement) -> bool:
        return element.semantic in _ELEMENT_NOUNS and (element.semantic not in kept or element.index > 0)

    elements = [element for vertices in mesh.vertex_sets().values() for element in vertices.elements]
    lost = Counter(_ELEMENT_NOUNS[element.semantic] for element in elements if is_lost(element))
    lost.update(mesh.extras())
    return lost


def report_losses(lost: Counter[Noun], context: WriteContext) -> None:
    for noun, count in (+lost).items():
        context.report.loss(f"left out of the {context.format.upper()}: {counted(count, *noun)}")
