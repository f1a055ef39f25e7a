"""The geometry of a level's world that the tree is made from and filled with, and where its players can be."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ogretool.compiler.visibility.tree import boxes_round
from ogretool.geometry.arrays import Array, expand_ranges
from ogretool.model.level import EYE_HEIGHT, Level, LevelEntity
from ogretool.model.level.brushes import Polygons, brush_polygons
from ogretool.model.level.records import FaceType, Surface

_PLAYER_CLASSES = ("info_player_", "team_ctf_", "misc_teleporter_dest")
_OTHER_CLASSES = ("item_", "weapon_", "ammo_", "holdable_", "misc_portal_camera")
_TELEPORTERS = ("trigger_teleport", "target_teleporter")
_OFF_THE_FLOOR = 1.0

WORLD_REACH = 2.0**18
_HEADROOM = 128  # round the world, so that a jumping player is still within the tree's walls


def eyes(entities: list[LevelEntity]) -> Array:
    return _origins(entities, EYE_HEIGHT)


def viewpoints(level: Level) -> Array:
    """Lights, speakers and the like are left out: they often stand inside walls."""
    exits = {entity.get("target") for entity in level.entities if entity.classname in _TELEPORTERS} - {""}
    players = [
        entity
        for entity in level.entities
        if entity.classname.lower().startswith(_PLAYER_CLASSES) or entity.get("targetname") in exits
    ]
    others = [entity for entity in level.entities if entity.classname.lower().startswith(_OTHER_CLASSES)]
    return np.concatenate([eyes(players), _origins(players + others, _OFF_THE_FLOOR)])


def _origins(entities: list[LevelEntity], lift: float) -> Array:
    result: Array = np.array([entity.vector("origin") for entity in entities]).reshape(-1, 3) + np.array([0, 0, lift])
    return result


class Hulls(NamedTuple):
    """Convex things, each given by a run of points: brushes, the cells of patches, flares."""

    points: Array
    ends: Array
    items: Array


class Shapes(NamedTuple):
    """Items are the level's faces, and after them its brushes."""

    triangles: Array
    """Counter-clockwise corners, shaped (n, 3, 3)."""
    faces: Array
    """The face of each triangle."""
    side_triangles: Array
    """The structural brushes' sides, in the same form."""
    side_items: Array
    hulls: Hulls
    boxes: Array
    """Each item's box. It is empty for the items of brush models."""
    blocks_sight: Array
    costs: Array
    """The triangles that each item takes to draw."""
    world_box: Array


def world_shapes(level: Level, opaque_faces: Array, structural_brushes: Array) -> Shapes:
    world = level.models[0]
    faces = world["first_face"] + np.arange(world["face_count"])
    brushes = world["first_brush"] + np.arange(world["brush_count"])
    types = level.faces["type"][faces]
    indices, owners = level.face_triangles(faces[(types == FaceType.POLYGON) | (types == FaceType.MESH)])
    triangles = level.vertices["position"][indices[:, ::-1]].astype(np.float64)
    # Polygons are slow to make, and only the sides that block sight need them.
    sides = brush_polygons(level, brushes[structural_brushes[brushes] | (level.brushes["side_count"][brushes] < 6)])
    patches = faces[types == FaceType.PATCH]
    hulls = _hulls(level, patches, np.setdiff1d(faces, np.concatenate([owners, patches])), brushes, sides)

    corners = np.concatenate([triangles.reshape(-1, 3), hulls.points])
    groups = np.concatenate([np.repeat(owners, 3), np.repeat(hulls.items, np.diff(hulls.ends, prepend=0))])
    fans, polygons = sides.triangles()
    return Shapes(
        triangles=triangles,
        faces=owners.astype(np.int64),
        side_triangles=sides.points[fans],
        side_items=sides.solids[polygons] + len(level.faces),
        hulls=hulls,
        boxes=boxes_round(corners, corners, groups, len(level.faces) + len(level.brushes)),
        blocks_sight=np.concatenate([opaque_faces, structural_brushes]).astype(bool),
        costs=_costs(level, owners, patches),
        world_box=box_round(np.concatenate([corners, viewpoints(level), [world["min"], world["max"]]])),
    )


def box_round(points: Array) -> Array:
    points = np.clip(np.nan_to_num(points), -WORLD_REACH, WORLD_REACH)
    return np.array([np.floor(points.min(axis=0)) - _HEADROOM, np.ceil(points.max(axis=0)) + _HEADROOM])


def _costs(level: Level, triangle_faces: Array, patches: Array) -> Array:
    costs = np.bincount(triangle_faces, minlength=len(level.faces) + len(level.brushes))
    drawn = patches[level.shaders["surface_flags"][level.faces["shader"][patches]] & int(Surface.NODRAW) == 0]
    costs[drawn] = 2 * (level.faces["patch_size"][drawn] - 1).prod(axis=1)
    return costs


def _hulls(level: Level, patches: Array, flares: Array, brushes: Array, sides: Polygons) -> Hulls:
    """Any face with no triangles is placed as a flare is, by its origin."""
    runs = [
        *(_patch_cells(level, patch) for patch in patches),
        (level.faces["origin"][flares], np.ones(len(flares), np.int64), flares),
        _brush_corners(level, brushes, sides),
    ]
    points, counts, items = (np.concatenate(column) for column in zip(*runs, strict=True))
    return Hulls(np.nan_to_num(points).astype(np.float64), np.cumsum(counts), items.astype(np.int64))


def _patch_cells(level: Level, patch: int) -> tuple[Array, Array, Array]:
    """However coarsely an engine cuts a curve, it stays within the hull of its nine control points."""
    record = level.faces[patch]
    width, height = record["patch_size"].tolist()
    net = level.vertices["position"][record["first_vertex"] :][: width * height].reshape(height, width, 3)
    cells = np.moveaxis(sliding_window_view(net, (3, 3), axis=(0, 1))[::2, ::2], 2, -1).reshape(-1, 9, 3)
    return cells.reshape(-1, 3), np.full(len(cells), 9), np.full(len(cells), patch)


def _brush_corners(level: Level, brushes: Array, sides: Polygons) -> tuple[Array, Array, Array]:
    solids, counts = np.unique(np.repeat(sides.solids, sides.counts), return_counts=True)
    # The engine looks for a brush only within the box that its first six sides give.
    boxed = np.setdiff1d(brushes[level.brushes["side_count"][brushes] >= 6], solids)
    axial = expand_ranges(level.brushes["first_side"][boxed], np.full(len(boxed), 6))
    limits = level.planes["distance"][level.brush_sides["plane"][axial]].reshape(-1, 3, 2) * [-1, 1]
    corners = limits[:, np.arange(3), np.indices((2, 2, 2)).reshape(3, -1).T]
    return (
        np.concatenate([sides.points, corners.reshape(-1, 3)]),
        np.append(counts, np.full(len(boxed), 8)),
        np.append(solids, boxed) + len(level.faces),
    )
