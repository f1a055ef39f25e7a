"""Decides how each face of a level is shown: by which material and lightmap page, as sky, or not at all."""

from dataclasses import dataclass, field

import numpy as np

from ogretool.converters.level_to_scene.atlas import Atlases, pack_lightmaps
from ogretool.converters.level_to_scene.materials import Look, MaterialMaker
from ogretool.geometry.arrays import Array
from ogretool.model.level import Level
from ogretool.model.level.data import CarriedMaterial, images_of
from ogretool.model.level.records import LIGHTMAP_SIZE, VERTEX_LIT, WHITE_LIGHTMAP, FaceType
from ogretool.model.material.quake_shader import LIGHTMAP, Shader
from ogretool.resources.bundle import Bundle

NOT_DRAWN = -1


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
    atlases = pack_lightmaps(level.lightmaps, np.flatnonzero(np.bincount(pages[pages >= 0])), bundle.generated)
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
    """Each face's lightmap number. Quake 3 lights triangle meshes by vertex whatever it says; its heirs do not."""
    level = bundle.root
    has_larger_pages = any(len(page) > LIGHTMAP_SIZE for page in level.lightmaps)
    is_quake_3 = bundle.version in (None, "IBSP 46", "RBSP 1") and not has_larger_pages
    return np.where((level.faces["type"] == FaceType.MESH) & is_quake_3, VERTEX_LIT, level.faces["lightmap"])


def _mode_label(mode: int) -> str:
    return {0: "", VERTEX_LIT: "#vertex", WHITE_LIGHTMAP: "#bright"}.get(mode, f"#{mode}")
