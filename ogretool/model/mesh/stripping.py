"""A mesh without one of its parts."""

from dataclasses import replace

from ogretool.model.mesh import Mesh, Semantic, VertexData
from ogretool.model.mesh.posing import with_vertices


def stripped(mesh: Mesh, part: str) -> Mesh:
    """`part` is a word of `--strip`. A mesh that lacks it is returned as it is."""
    if part == "levels":
        full = [each for each in mesh.edge_lists if not each.level]
        return replace(mesh, lods=[], edge_lists=full) if mesh.lods else mesh
    if part == "edge-lists":
        return replace(mesh, edge_lists=[]) if mesh.edge_lists else mesh
    if part == "tangents":
        return _without(mesh, Semantic.TANGENT, Semantic.BINORMAL)
    if part == "colours":
        return _without(mesh, Semantic.DIFFUSE, Semantic.SPECULAR)
    mesh = _without(mesh, Semantic.BLEND_WEIGHTS, Semantic.BLEND_INDICES)
    weighted = {owner: vertices for owner, vertices in mesh.vertex_sets().items() if len(vertices.weights)}
    if not weighted and mesh.skeleton is None:
        return mesh
    bare = {owner: replace(vertices, weights=vertices.weights[:0]) for owner, vertices in weighted.items()}
    return replace(with_vertices(mesh, mesh.vertex_sets() | bare), skeleton=None)


def _without(mesh: Mesh, *semantics: Semantic) -> Mesh:
    changed = {
        owner: _without_elements(vertices, semantics)
        for owner, vertices in mesh.vertex_sets().items()
        if any(element.semantic in semantics for element in vertices.elements)
    }
    return with_vertices(mesh, mesh.vertex_sets() | changed) if changed else mesh


def _without_elements(vertices: VertexData, semantics: tuple[Semantic, ...]) -> VertexData:
    """Buffers are numbered anew, since OGRE refuses to draw with a gap among them."""
    kept = [element for element in vertices.elements if element.semantic not in semantics]
    sources = sorted({element.source for element in kept})
    return replace(vertices, elements=[replace(element, source=sources.index(element.source)) for element in kept])
