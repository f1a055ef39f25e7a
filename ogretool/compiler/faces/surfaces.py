"""The drawn triangles become faces. Coplanar neighbours share one, as far as the engines' limits allow."""

from collections.abc import Sequence

import numpy as np

from ogretool.compiler.draft import Draft
from ogretool.compiler.faces.records import mark_fog, triangle_faces
from ogretool.compiler.gathering.finishes import Finish
from ogretool.compiler.light.grid import light_bytes
from ogretool.compiler.light.lightmaps import Lightmaps
from ogretool.compiler.triangles import flat_regions, smooth_edges
from ogretool.core.findings import Report
from ogretool.geometry.adjacency import find_shared_edges, weld
from ogretool.geometry.arrays import Array, unit_vectors
from ogretool.geometry.groups import connected, first_rows, halve, label_rows, maxima, minima, sums
from ogretool.model.level.records import NO_LIGHTMAP, VERTEX, VERTEX_LIT

# The engine draws at most 65,536 faces in a frame.
_MANY_FACES = 8192
_FACE_SIZE = 256
_FACES_ACROSS = 32
# These take a quarter of the engine's memory.
_MANY_VERTICES = 300_000


def add_surfaces(draft: Draft, lit: Lightmaps, finishes: Sequence[Finish], origins: Array, report: Report) -> None:
    """`origins` has a row for each model."""
    triangles = lit.triangles
    if not len(triangles):
        return
    pages = lit.page_of + len(draft.lightmaps) if lit.pages else np.full(len(triangles), NO_LIGHTMAP)
    blended = np.array([finish.lit and finish.blended for finish in finishes])[triangles["finish"]]
    pages = np.where(blended, VERTEX_LIT, pages)
    draft.lightmaps += [light_bytes(page, steady_hue=lit.is_physical) for page in lit.pages]
    vertices, corners = _distinct(_vertices(lit, finishes, origins))
    charts = lit.charts
    if charts is None and len(vertices) > _MANY_VERTICES:
        count = len(vertices)
        vertices, corners = _smoothed(vertices, corners)
        charts = connected(len(vertices), corners[:, :2].ravel(), corners[:, 1:].ravel())[corners[:, 0]]
        if len(vertices) < count:
            message = f"to save the engine's memory, {count:,} vertices without baked light became {len(vertices):,}"
            report.add("note", "convert/smoothed", f"{message}: gentle creases are now smooth")
    centres, clockwise = triangles["corners"].mean(axis=1), corners[:, [0, 2, 1]]
    groups = _cut_for_culling(_face_groups(triangles, charts), centres)
    for least, greatest in draft.fog_boxes:
        groups = label_rows(groups, ((least - 1 < centres) & (centres < greatest + 1)).all(axis=1))

    shaders = np.array([draft.shader(finish.shader, finish.flags, finish.contents) for finish in finishes])
    blocking = [shader for shader, finish in zip(shaders, finishes, strict=True) if finish.blocks_sight]
    for model in np.unique(triangles["model"]):
        own = triangles["model"] == model
        made = triangle_faces(vertices, clockwise[own], shaders[triangles["finish"][own]], pages[own], -1, groups[own])
        mark_fog(made, draft.fog_boxes, origins[model])
        draft.add_faces(made, opaque=np.isin(made.faces["shader"], blocking), model=model)


def _face_groups(triangles: Array, charts: Array | None) -> Array:
    """Flat regions and smooth surfaces. If there are very many, the small ones are pooled by place."""
    if charts is None:
        shared = find_shared_edges(weld(triangles["corners"], triangles["finish"]))
        flat, smooth = shared.within(flat_regions(triangles, shared)), smooth_edges(triangles, shared)
        charts = connected(len(triangles), *np.concatenate([flat.triangles, smooth.triangles], axis=1))
    if charts.max() < _MANY_FACES:
        return charts
    is_small = np.bincount(charts)[charts] <= 2
    cells = np.floor(triangles["corners"].mean(axis=1) / _FACE_SIZE)[first_rows(charts)][charts]
    return label_rows(np.where(is_small, -1, charts), cells)


def _cut_for_culling(groups: Array, centres: Array) -> Array:
    """A face is drawn whole or not at all, so the floor of many rooms must not be one. A quad stays in one piece."""
    widest = max(_FACE_SIZE, np.ptp(centres, axis=0).max() / _FACES_ACROSS)
    while True:
        spreads = (maxima(groups, centres) - minima(groups, centres)).max(axis=1)
        too_wide = (spreads > widest) & (np.bincount(groups) > 2)
        if not too_wide.any():
            return groups
        groups = halve(groups, too_wide, centres)


def _vertices(lit: Lightmaps, finishes: Sequence[Finish], origins: Array) -> Array:
    """Three for each triangle. Their colour is their light, unless the shader needs the mesh's own colours there."""
    triangles = lit.triangles
    keeps_colours = np.array([finish.takes_colours and not finish.blended for finish in finishes])[triangles["finish"]]
    light = np.where(keeps_colours[:, None, None], 1, lit.corner_light)
    vertices = np.zeros((len(triangles), 3), VERTEX)
    vertices["position"] = triangles["corners"] - origins[triangles["model"], None]
    vertices["uv"], vertices["lightmap_uv"], vertices["normal"] = triangles["uvs"], lit.uvs, triangles["normals"] + 0
    vertices["colour"][..., :3] = light_bytes(triangles["colours"][..., :3] * light)
    vertices["colour"][..., 3] = np.rint(triangles["colours"][..., 3] * 255)
    return vertices.ravel()


def _distinct(vertices: Array) -> tuple[Array, Array]:
    """Each vertex once, and the three of each triangle."""
    numbers = _label_vertices(vertices)
    return vertices[first_rows(numbers)], numbers.reshape(-1, 3)


def _smoothed(vertices: Array, corners: Array) -> tuple[Array, Array]:
    """Join the vertices that differ only a little in their normal. Flat shading takes six times as many."""
    rough = vertices.copy()
    rough["normal"] = np.rint(vertices["normal"]) + 0
    numbers = _label_vertices(rough)
    joined = vertices[first_rows(numbers)]
    joined["normal"] = unit_vectors(sums(numbers, vertices["normal"]))
    return joined, numbers[corners]


def _label_vertices(vertices: Array) -> Array:
    words = vertices.view(np.uint32).reshape(len(vertices), -1)
    return label_rows(words[:, 0], words[:, (words != words[0]).any(axis=0)])
