"""The visible mesh of one of a level's models: how each face is shown, and a submesh for each material."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ogretool.converters.level_to_scene.atlas import Atlases, pack_lightmaps
from ogretool.converters.level_to_scene.materials import Look, MaterialMaker
from ogretool.core.findings import Report, counted
from ogretool.geometry.arrays import Array, level_to_scene_axes, unit_vectors
from ogretool.geometry.normals import vertex_normals
from ogretool.model.level import Level
from ogretool.model.level.data import CarriedMaterial, images_of
from ogretool.model.level.light import displayed_light
from ogretool.model.level.patches import Triangles
from ogretool.model.level.records import LIGHTMAP_SIZE, VERTEX_LIT, WHITE_LIGHTMAP, FaceType
from ogretool.model.material.quake_shader import LIGHTMAP, Setting, Shader
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from ogretool.resources.bundle import Bundle

NOT_DRAWN = -1

# Compilers leave garbage in the lightmap UVs of faces that have no lightmap.
_LARGEST_UV = 1e6


@dataclass(slots=True)
class FacePlan:
    atlases: Atlases
    page_of_face: Array
    """-1 for a face whose material has no lightmap."""
    look_of_face: Array
    looks: list[Look] = field(default_factory=list)
    materials: dict[str, CarriedMaterial] = field(default_factory=dict)
    skies: list[Shader] = field(default_factory=list)
    """The one on most faces first."""


def plan_faces(bundle: Bundle[Level], maker: MaterialMaker) -> FacePlan:
    level = bundle.root
    shader_of_face = level.faces["shader"]
    is_surface = level.is_drawn & ((level.faces["type"] == FaceType.PATCH) | (level.faces["index_count"] >= 3))
    is_drawn, takes_lightmap, skies = _sort_shaders(level.shader_names, shader_of_face[is_surface], maker)
    drawn = np.flatnonzero(is_surface & is_drawn[shader_of_face])

    lightmaps = np.where(takes_lightmap[shader_of_face], _lightmaps_in_game(bundle), VERTEX_LIT)
    pages = np.full(len(level.faces), -1)
    pages[drawn] = np.maximum(lightmaps[drawn], -1)
    used = np.flatnonzero(np.bincount(pages[pages >= 0]))
    atlases = pack_lightmaps(level.lightmaps, used, bundle.generated, bundle.resources.game.rules.overbright)
    modes = np.where(
        pages >= 0, atlases.atlas_of_page[pages], np.where(lightmaps == WHITE_LIGHTMAP, WHITE_LIGHTMAP, VERTEX_LIT)
    )

    plan = FacePlan(atlases, pages, np.full(len(level.faces), NOT_DRAWN), skies=skies)
    names = level.shader_names
    known: dict[tuple[str, int], int] = {}
    for face, number, mode in zip(drawn.tolist(), shader_of_face[drawn].tolist(), modes[drawn].tolist(), strict=True):
        # A level may list one shader twice, with other flags.
        key = (names[number].lower(), mode)
        if key not in known:
            known[key] = len(plan.looks)
            label = names[number] + (_mode_label(mode) if takes_lightmap[number] else "")
            look = maker.add(label, maker.shader(names[number], mode), atlases.holding(pages[face]))
            plan.looks.append(look)
            plan.materials[look.material.name] = CarriedMaterial(number, mode, images_of(look.material))
        plan.look_of_face[face] = known[key]
    return plan


def _sort_shaders(names: list[str], used: Array, maker: MaterialMaker) -> tuple[Array, Array, list[Shader]]:
    """For each shader, whether it is drawn and whether it takes a lightmap; and the skies, the most used first."""
    uses = np.bincount(used, minlength=len(names))
    is_drawn, takes_lightmap = np.zeros((2, len(names)), bool)
    skies: dict[str, Shader] = {}
    for number in np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]:
        shader = maker.shader(names[number], 0)
        if shader.sky:
            skies.setdefault(shader.name, shader)
        elif not (shader.stages or shader.fog or "nodraw" in shader.surface_parameters):
            maker.approximate("a face is not drawn, because its shader names no image", shader.name)
        is_drawn[number] = bool(shader.stages) and not shader.sky
        takes_lightmap[number] = any(stage.images == [LIGHTMAP] for stage in shader.stages)
    return is_drawn, takes_lightmap, list(skies.values())


def _lightmaps_in_game(bundle: Bundle[Level]) -> Array:
    """Each face's lightmap number. Quake 3 lights triangle meshes by vertex whatever it says; most heirs do not."""
    level = bundle.root
    has_larger_pages = any(len(page) > LIGHTMAP_SIZE for page in level.lightmaps)
    by_vertex = not (bundle.resources.game.rules.lightmaps_meshes or has_larger_pages)
    return np.where((level.faces["type"] == FaceType.MESH) & by_vertex, VERTEX_LIT, level.faces["lightmap"])


def _mode_label(mode: int) -> str:
    return {0: "", VERTEX_LIT: "#vertex", WHITE_LIGHTMAP: "#bright"}.get(mode, f"#{mode}")


def build_mesh(
    triangles: Triangles, look_of_face: Array, page_of_face: Array, looks: Sequence[Look], atlases: Atlases
) -> tuple[Mesh, Array, Array]:
    """The mesh; and for each of its vertices, the level's record and the face that it belongs to."""
    order = np.argsort(look_of_face[triangles.faces], kind="stable")
    faces = triangles.faces[order]
    corners = triangles.indices[order][:, [0, 2, 1]]
    # Faces keep their own vertices: their pages differ, and the way back finds the faces by them.
    rank_of_face = np.cumsum(np.diff(faces, prepend=faces[0]) != 0)
    keys, first_use, indices = np.unique(
        rank_of_face[:, None] * len(triangles.vertices) + corners, return_index=True, return_inverse=True
    )
    indices = indices.reshape(-1, 3)
    vertices = triangles.vertices.take(keys % len(triangles.vertices))
    face_of_vertex = faces[first_use // 3]

    positions = level_to_scene_axes(vertices["position"])
    normals = _normals(level_to_scene_axes(_finite(vertices["normal"])), positions, indices)
    colours = vertices["colour"].copy()
    colours[:, :3] = displayed_light(colours[:, :3], atlases.overbright)
    pages = page_of_face[face_of_vertex]
    uvs = [
        _finite(vertices["uv"]),
        _finite(vertices["lightmap_uv"]) * atlases.uv_scale[pages] + atlases.uv_offset[pages],
    ]

    mesh = Mesh()
    look_of_vertex, look_of_triangle = look_of_face[face_of_vertex], look_of_face[faces]
    for number in np.flatnonzero(np.bincount(look_of_triangle)).tolist():
        own = slice(*np.searchsorted(look_of_vertex, [number, number + 1]))
        drawn = slice(*np.searchsorted(look_of_triangle, [number, number + 1]))
        added = [_generated_uvs(vertices[own], source) for source in looks[number].uv_sources]
        data = VertexData.from_arrays(
            positions[own], normals=normals[own], colours=colours[own], uvs=[uv[own] for uv in uvs] + added
        )
        local = (indices[drawn] - own.start).astype(data.index_type)
        mesh.submeshes.append(SubMesh(looks[number].material.name, data, local.ravel()))
    return mesh, vertices, face_of_vertex


def report_unusable_numbers(level: Level, report: Report) -> None:
    for column, what in (("uv", "texture coordinates"), ("lightmap_uv", "lightmap coordinates"), ("normal", "normal")):
        values = level.vertices[column]
        if count := int((_finite(values) != values).any(axis=1).sum()):
            message = f"numbers that are huge or not finite became 0 in the {what} of"
            report.add("note", "convert/not-finite", f"{message} {counted(count, 'vertex', 'vertices')}")


def _finite(values: Array) -> Array:
    return np.where(np.abs(values) <= _LARGEST_UV, values, np.float32(0))


def _generated_uvs(vertices: Array, source: Setting) -> Array:
    """The lightmap's UVs as they were before the atlas, or positions projected onto two vectors."""
    if source.kind == "lightmap":
        return _finite(vertices["lightmap_uv"])
    return _finite(vertices["position"] @ np.reshape(source.numbers, (2, 3)).T)


def _normals(stored: Array, positions: Array, indices: Array) -> Array:
    """Unit normals. A vertex that has none takes that of its triangles."""
    missing = ~stored.any(axis=1)
    if missing.any():
        stored[missing] = vertex_normals(positions, indices)[missing]
    return unit_vectors(stored)
