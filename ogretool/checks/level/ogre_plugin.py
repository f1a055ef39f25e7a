"""What OGRE's BSP scene manager cannot load, or shows otherwise than Quake 3."""

import re
from collections.abc import Iterator

import numpy as np

from ogretool.checks.level import rules
from ogretool.checks.level.subject import Subject
from ogretool.core.findings import Finding, counted
from ogretool.geometry.arrays import dot
from ogretool.model.level.records import FaceType
from ogretool.model.material.quake_shader import LIGHTMAP

_FAILS, _DIFFERS = rules.OGRE_PLUGIN_FAILS, rules.OGRE_PLUGIN_DIFFERS
_START_ON_ITS_OWN_LINE = re.compile(rb'^[ \t]*"classname"[ \t]+"info_player_deathmatch"[ \t\r]*$', re.MULTILINE | re.I)
_OFF_PLANE = 1.0


def check_lumps(subject: Subject) -> Iterator[Finding]:
    level, file = subject.level, subject.file
    if file and file.dialect.has_styles:
        yield _FAILS.found(f"{file.dialect} has wider records than the plugin reads", offset=0)
    if not len(level.visibility):
        yield subject.at_lump(_FAILS, "visibility", "the plugin reads visibility data even when there is none")
    if file and level.lightmaps and not file.lumps["lightmaps"].count:
        yield subject.at_lump(_DIFFERS, "lightmaps", "the plugin does not read external lightmaps")
    if "info_player_deathmatch" not in subject.classes:
        yield subject.at_lump(_DIFFERS, "entities", "there is no info_player_deathmatch, the one start that it reads")
    elif level.entity_text and not _START_ON_ITS_OWN_LINE.search(level.entity_text):
        yield subject.at_lump(_DIFFERS, "entities", "the plugin finds no start: it needs one key on each line")
    if movers := np.count_nonzero(level.models["face_count"][1:]):
        yield subject.at_lump(_DIFFERS, "models", f"the plugin leaves out {counted(int(movers), 'brush model')}")
    batches = np.unique(subject.materials, return_inverse=True)[1]
    if (most := int(np.bincount(batches, level.faces["index_count"]).max(initial=0))) > len(level.indices):
        message = f"the plugin's draw buffer holds {len(level.indices):,} indices, and one material uses {most:,}"
        yield subject.at_lump(_DIFFERS, "indices", message)


def check_faces(subject: Subject) -> Iterator[Finding]:
    level = subject.level
    faces = level.faces
    yield from subject.at_first(
        _DIFFERS, "faces", faces["type"] == FaceType.FLARE, "the plugin logs an error for a flare"
    )
    is_hidden_patch = (faces["type"] == FaceType.PATCH) & ~level.is_drawn
    yield from subject.at_first(_DIFFERS, "faces", is_hidden_patch, "the plugin draws this collision-only patch")
    is_flat = (faces["type"] != FaceType.PATCH) & (faces["vertex_count"] > 0)
    flat, heights = faces[is_flat], np.zeros(len(faces))
    with np.errstate(all="ignore"):
        heights[is_flat] = dot(flat["vectors"][:, 2], flat["origin"] - level.vertices["position"][flat["first_vertex"]])
    message = "the face's origin is {:.0f} units off its plane, so the plugin culls it wrongly"
    yield from subject.at_first(_DIFFERS, "faces", np.abs(heights) > _OFF_PLANE, message, np.abs(heights))


def check_shaders(subject: Subject) -> Iterator[Finding]:
    level, game = subject.level, subject.resources.game
    unlit = set(level.faces["shader"][level.faces["lightmap"] < 0].tolist())
    for name, record in subject.shaders.items():
        shader = game.shader(name)
        stages = shader.stages if shader else []
        if any(stage.frames_per_second for stage in stages):
            yield subject.at_record(_FAILS, "shaders", record, f"the plugin throws on the animMap of '{name}'")
        if record in unlit and any(LIGHTMAP in stage.images for stage in stages):
            message = f"the plugin logs an error where '{name}' is on a face with no lightmap"
            yield subject.at_record(_DIFFERS, "shaders", record, message)
        for entry in filter(None, game.images_of(name).values()):
            if not entry.name.lower().endswith((".jpg", ".tga")):
                message = f"the plugin tries only .jpg and .tga, and does not find '{entry.name}'"
                yield subject.at_record(_DIFFERS, "shaders", record, message)


CHECKS = (check_lumps, check_faces, check_shaders)
