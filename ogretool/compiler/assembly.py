"""A draft's pieces, sorted by model and numbered as the lumps of a level. It has no tree and no light grid yet."""

from dataclasses import dataclass, replace

import numpy as np

from ogretool.compiler.draft import WORLD, Draft
from ogretool.core.names import encode_name
from ogretool.geometry.arrays import Array, expand_ranges, starts_of
from ogretool.geometry.groups import first_rows, label_rows, maxima, minima
from ogretool.model.level import Level
from ogretool.model.level.records import BRUSH_SIDE, FOG, GRID_POINT, LEAF, MODEL, NODE, PLANE, SHADER

# The engine needs no pairs, and they double the memory that planes take. Other tools cannot load so many anyway.
_MOST_SIDES_PAIRED = 1 << 18


@dataclass(frozen=True, slots=True)
class Assembled:
    level: Level
    opaque_faces: Array
    structural_brushes: Array


def assemble(draft: Draft) -> Assembled:
    face_order = np.argsort(draft.face_models.rows, kind="stable")
    faces = draft.faces.rows[face_order]
    # Each face gets indices of its own, since OGRE sizes its draw buffer by the lump.
    indices = draft.indices.rows[expand_ranges(faces["first_index"], faces["index_count"])]
    faces["first_index"] = starts_of(faces["index_count"])

    brush_order = np.argsort(draft.brush_models.rows, kind="stable")
    brushes = draft.brushes.rows[brush_order]
    rows = expand_ranges(brushes["first_side"], brushes["side_count"])
    brushes["first_side"] = starts_of(brushes["side_count"])
    sides = np.zeros(len(rows), BRUSH_SIDE)
    planes, sides["plane"] = _paired_planes(draft.side_planes.rows[rows])
    sides["shader"] = draft.side_shaders.rows[rows]

    places = np.append(np.argsort(brush_order), -1)
    level = Level(
        entities=draft.entities,
        shaders=np.array([(encode_name(name), *flags) for name, *flags in draft.shaders], SHADER),
        planes=planes,
        nodes=np.zeros(0, NODE),
        leaves=np.zeros(0, LEAF),
        leaf_faces=np.zeros(0, np.int32),
        leaf_brushes=np.zeros(0, np.int32),
        models=_models(draft),
        brushes=brushes,
        brush_sides=sides,
        vertices=draft.vertices.rows,
        indices=indices,
        fogs=np.array([(encode_name(name), places[brush], side) for name, brush, side in draft.fogs], FOG),
        faces=faces,
        lightmaps=_with_an_odd_page(draft.lightmaps, faces),
        light_grid=np.zeros(0, GRID_POINT),
        visibility=np.zeros((0, 0), np.uint8),
    )
    return Assembled(level, draft.opaque_faces.rows[face_order], draft.structural_brushes.rows[brush_order])


def with_one_leaf(assembled: Assembled) -> Level:
    """In place of a tree, a solid leaf that lists the structural brushes. That is how a level tells them."""
    listed, leaves = np.flatnonzero(assembled.structural_brushes).astype(np.int32), np.zeros(1, LEAF)
    leaves["cluster"], leaves["brush_count"] = -1, len(listed)
    return replace(assembled.level, leaves=leaves, leaf_brushes=listed)


def _paired_planes(sides: Array) -> tuple[Array, Array]:
    """Each distinct plane once, followed by its reverse as other tools expect; and the plane of each side."""
    values = np.column_stack([sides["normal"], sides["distance"]])
    if len(sides) > _MOST_SIDES_PAIRED:
        numbers = label_rows(values)
        return sides[first_rows(numbers)], numbers
    is_reversed = values[np.arange(len(values)), np.abs(values[:, :3]).argmax(axis=1)] < 0
    values[is_reversed] *= -1
    numbers = label_rows(values)
    distinct = values[first_rows(numbers)]
    pairs = np.stack([distinct + 0, 0 - distinct], axis=1)
    return pairs.reshape(-1).view(PLANE), 2 * numbers + is_reversed


def _models(draft: Draft) -> Array:
    models = np.zeros(draft.model_count, MODEL)
    for kind, owners in (("face", draft.face_models.rows), ("brush", draft.brush_models.rows)):
        models[f"{kind}_count"] = np.bincount(owners, minlength=len(models))
        models[f"first_{kind}"] = starts_of(models[f"{kind}_count"])
    faces, brushes = draft.faces.rows, draft.brushes.rows
    boxed = brushes["side_count"] >= 6
    bounds = draft.side_planes.rows["distance"][brushes["first_side"][boxed, None] + np.arange(6)]
    # The world's box places the light grid, and a carried one does not reach scenery far beyond the brushes.
    counts = (
        np.where(draft.face_models.rows == WORLD, 0, faces["vertex_count"]) if draft.grid else faces["vertex_count"]
    )
    drawn = draft.vertices.rows["position"][expand_ranges(faces["first_vertex"], counts)]
    points = np.concatenate([drawn, 0 - bounds[:, 0::2], bounds[:, 1::2]])
    owners = np.concatenate([np.repeat(draft.face_models.rows, counts), np.tile(draft.brush_models.rows[boxed], 2)])
    for name, measure in (("min", minima), ("max", maxima)):
        models[name] = np.nan_to_num(measure(owners, points, len(models)), posinf=0, neginf=0)
    return models


def _with_an_odd_page(pages: list[Array], faces: Array) -> list[Array]:
    """Move a face to a copy of its page if need be. Where none uses an odd page, ioquake3 takes those for deluxemaps.

    That also gives a level with one page a second, which the engine reads regardless.
    """
    lit = np.flatnonzero(faces["lightmap"] >= 0)
    if not len(lit):
        return []
    if (faces["lightmap"][lit] % 2).any():
        return pages
    pages = pages + [pages[faces["lightmap"][lit[-1]]]] * (2 - len(pages) % 2)
    faces["lightmap"][lit[-1]] = len(pages) - 1
    return pages
