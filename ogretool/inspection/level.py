"""A level's summary and tree, as plain data."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from ogretool.formats.common.numbers import short_floats
from ogretool.geometry.arrays import Array, area_normals
from ogretool.model.level import Level, LevelEntity, quake_number
from ogretool.model.level.figures import clusters_seen, drawn_areas
from ogretool.model.level.queries.tree import Tree
from ogretool.model.level.records import FaceType
from ogretool.resources.bundle import Bundle
from ogretool.resources.game import drawn_shaders, missing_images


def summarise_level(bundle: Bundle[Level]) -> dict[str, Any]:
    level, game = bundle.root, bundle.resources.game
    rules = game.rules
    classes = Counter(entity.classname for entity in level.entities)
    return {
        "title": level.entities[0].get("message") if level.entities else "",
        "game": {"name": rules.name, "title": rules.title, "reason": game.reason, "overbright": rules.overbright},
        "counts": level_counts(level),
        "bounds": {end: short_floats(level.models[end][0]).tolist() for end in ("min", "max")},
        "shaders": _shaders_by_area(bundle),
        "entity_classes": dict(sorted(classes.items(), key=lambda item: (-item[1], item[0]))),
        "player_starts": [_player_start(entity) for entity in level.entities if entity.classname in rules.starts],
        "lighting": _lighting(level),
        "visibility": _visibility(level),
    }


def level_counts(level: Level) -> dict[str, int]:
    types = level.faces["type"]
    corners, _ = level.face_triangles(np.flatnonzero((types == FaceType.POLYGON) | (types == FaceType.MESH)))
    normals = area_normals(level.vertices["position"].astype(np.float64)[corners])
    cells = level.faces["patch_size"][types == FaceType.PATCH].astype(np.int64) // 2
    return {
        "entities": len(level.entities),
        "shaders": len(level.shaders),
        "planes": len(level.planes),
        "nodes": len(level.nodes),
        "leaves": len(level.leaves),
        "clusters": int(level.leaves["cluster"].max()) + 1,
        "areas": max(int(level.leaves["area"].max()) + 1, 0),
        "models": len(level.models),
        "brushes": len(level.brushes),
        "brushsides": len(level.brush_sides),
        "vertices": len(level.vertices),
        "indices": len(level.indices),
        "fogs": len(level.fogs),
        "faces": len(level.faces),
        "polygons": int((types == FaceType.POLYGON).sum()),
        "patches": int((types == FaceType.PATCH).sum()),
        "meshes": int((types == FaceType.MESH).sum()),
        "flares": int((types == FaceType.FLARE).sum()),
        "triangles": len(corners),
        "zero_area_triangles": int((~normals.any(axis=1)).sum()),
        "patch_cells": int(cells.prod(axis=1).sum()),
        "lightmaps": len(level.lightmaps),
    }


def _shaders_by_area(bundle: Bundle[Level]) -> list[dict[str, Any]]:
    level, game = bundle.root, bundle.resources.game
    records = level.faces["shader"]
    faces = np.bincount(records, minlength=len(level.shaders)).tolist()
    areas = np.bincount(records, drawn_areas(level), len(level.shaders)).tolist()
    drawn = drawn_shaders(level)
    rows: dict[str, dict[str, Any]] = {}
    for name, count, area in zip(level.shader_names, faces, areas, strict=True):
        missing = missing_images(game, name) if name in drawn else []
        row = rows.setdefault(name, {"name": name, "faces": 0, "area": 0, "missing_images": missing})
        row["faces"] += count
        row["area"] += round(area)
    return sorted(rows.values(), key=lambda row: (-row["area"], row["name"]))


def _player_start(entity: LevelEntity) -> dict[str, Any]:
    yaw = quake_number(entity.get("angle")) if entity.get("angle") else entity.vector("angles")[1]
    return {"classname": entity.classname, "origin": list(entity.vector("origin")), "angle": yaw}


def _lighting(level: Level) -> dict[str, Any]:
    pages = level.faces["lightmap"][level.is_drawn]
    return {
        "page_sizes": sorted({page.shape[1::-1] for page in level.lightmaps}),
        "pages_used": int(np.count_nonzero(np.bincount(pages[pages >= 0]))),
        "deluxemaps": level.has_deluxemaps,
        "lightmapped_faces": int((pages >= 0).sum()),
        "other_faces": int((pages < 0).sum()),
        "grid_points": len(level.light_grid),
    }


def _visibility(level: Level) -> dict[str, Any] | None:
    if not len(level.visibility):
        return None
    shares = clusters_seen(level) / len(level.visibility)
    worst = int(shares.argmax())
    return {"average": float(shares.mean()), "worst": float(shares[worst]), "worst_cluster": worst}


def describe_tree(level: Level, depth: int | None = None, limit: int | None = None) -> dict[str, Any]:
    """Depth and balance figures, and the nodes and leaves depth first, front before back."""
    tree = Tree(level)
    below = _leaves_below(tree)
    normals, distances = short_floats(tree.normals).tolist(), short_floats(tree.distances).tolist()
    totals = below.sum(axis=1).tolist()
    leaves = level.leaves[["cluster", "area", "face_count", "brush_count"]].tolist()
    rows = []
    for child, own_depth, parent, side in islice(_depth_first(tree, depth), limit):
        row: dict[str, Any] = {"depth": own_depth, "parent": parent, "side": side}
        if child < 0:
            row.update(zip(("leaf", "cluster", "area", "faces", "brushes"), (~child, *leaves[~child]), strict=True))
        else:
            row.update(node=child, normal=normals[child], distance=distances[child], leaves=totals[child])
        rows.append(row)
    return {"figures": _tree_figures(tree, below), "tree": rows}


def _tree_figures(tree: Tree, below: Array) -> dict[str, Any]:
    depths = np.repeat(np.arange(len(tree.rows)), [(row < 0).sum() for row in tree.rows])
    return {
        "nodes": len(depths) - 1,
        "leaves": len(depths),
        "min_depth": int(depths[0]),
        "mean_depth": float(depths.mean()),
        "max_depth": int(depths[-1]),
        "balanced_depth": float(np.log2(len(depths))),
        # 1 when every split halves its leaves. A split weighs as much as it has leaves.
        "balance": float(2 * below.min(axis=1).sum() / below.sum()),
    }


def _leaves_below(tree: Tree) -> Array:
    """For each node, the leaves in front of it and behind it."""
    below = np.zeros(tree.children.shape, np.int64)
    for row in reversed(tree.rows):
        nodes = row[row >= 0]
        children = tree.children[nodes]
        below[nodes] = np.where(children < 0, 1, below[children.clip(min=0)].sum(axis=2))
    return below


def _depth_first(tree: Tree, deepest: int | None) -> Iterator[tuple[int, int, int | None, str | None]]:
    """Each child with its depth, its parent, and the side of the parent that it is on."""
    pending: list[tuple[int, int, int | None, str | None]] = [(0, 0, None, None)]
    while pending:
        yield pending[-1]
        node, depth, _, _ = pending.pop()
        if node >= 0 and depth != deepest:
            front, back = tree.children[node].tolist()
            pending += [(back, depth + 1, node, "back"), (front, depth + 1, node, "front")]
