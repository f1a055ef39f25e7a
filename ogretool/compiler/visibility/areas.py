"""Areas: the parts of a level that area portals divide. The engine culls beyond a portal whose door is shut."""

import numpy as np

from ogretool.compiler.visibility.portals import Portals
from ogretool.compiler.visibility.tree import ROOM
from ogretool.core.findings import Report
from ogretool.geometry.arrays import Array, dot
from ogretool.geometry.groups import connected
from ogretool.model.level import Level
from ogretool.model.level.brushes import brush_polygons
from ogretool.model.level.records import Contents

_MOST_AREAS = 256
_SMALLEST_OPENING = 0.5
_DOOR_MARGIN = 1


def portal_brushes(level: Level, report: Report) -> Array:
    """The area portals that a door will open. Any other would hide what lies beyond it for ever."""
    brushes = level.brushes[: level.models["brush_count"][0]]
    is_portal = level.shaders["contents"][brushes["shader"]] & int(Contents.AREAPORTAL) != 0
    doors = [
        np.array([level.models[door.model][corner] for corner in ("min", "max")]) + door.vector("origin")
        for door in level.entities
        if door.classname.lower() == "func_door" and door.model and door.model < len(level.models)
    ]
    kept = []
    for brush in np.flatnonzero(is_portal & (brushes["side_count"] >= 6)).tolist():
        low, high = _box_of(level, brush)
        if any(((low < most + _DOOR_MARGIN) & (high > least - _DOOR_MARGIN)).all() for least, most in doors):
            kept.append(brush)
        else:
            _report_idle(level, brush, "lies in no func_door", report)
    return np.array(kept, np.int64)


def portal_triangles(level: Level, brushes: Array) -> Array:
    """The tree must be split by these, so that no leaf reaches through a portal."""
    polygons = brush_polygons(level, brushes)
    result: Array = polygons.points[polygons.triangles()[0]]
    return result


def leaf_areas(
    level: Level, brushes: Array, portals: Portals, centres: Array, is_solid: Array, report: Report
) -> Array:
    """Each node's area. Only structural brushes bound one, since a player may walk through any face."""
    areas = np.full(len(centres), -1)
    within = [_are_within(_planes_of(level, brush), centres) for brush in brushes.tolist()]
    is_free = ~is_solid & (np.sum(within, axis=0) == 0)
    is_free[:ROOM] = False
    links = portals.leaves[portals.areas > _SMALLEST_OPENING]
    spaces = connected(len(centres), *links[is_free[links].all(axis=1)].T)
    both_ways = np.concatenate([links, links[:, ::-1]])
    beside = [np.unique(spaces[both_ways[own[both_ways[:, 0]] & is_free[both_ways[:, 1]], 1]]) for own in within]

    divided = np.unique(np.concatenate([[], *(each for each in beside if len(each) == 2)]))
    # A door joins only two areas. If one stood between three, a part of the level could never be seen.
    is_sound = len(divided) <= _MOST_AREAS and all(len(each) <= 2 for each in beside)
    for brush, each in zip(brushes.tolist(), beside, strict=True):
        if len(each) < 2:
            _report_idle(level, brush, "does not part two areas: structural brushes must seal all round it", report)
        elif len(each) > 2:
            _report_idle(level, brush, f"touches {len(each)} areas, so the whole level is made one area", report)
    if not (is_sound and len(divided)):
        return np.zeros(len(centres), np.int64)
    is_divided = is_free & np.isin(spaces, divided)
    areas[is_divided] = np.searchsorted(divided, spaces[is_divided])
    # Portals, walls and closed pockets join the nearest area, so that a door touches no third one.
    while len(steps := both_ways[(areas[both_ways[:, 0]] >= 0) & (areas[both_ways[:, 1]] < 0)]):
        areas[steps[:, 1]] = areas[steps[:, 0]]
    return areas.clip(min=0)


def _planes_of(level: Level, brush: int) -> Array:
    first, count, _ = level.brushes[brush].tolist()
    result: Array = level.planes[level.brush_sides["plane"][first : first + count]]
    return result


def _box_of(level: Level, brush: int) -> Array:
    result: Array = _planes_of(level, brush)["distance"][:6].reshape(3, 2).T * [[-1], [1]]
    return result


def _are_within(planes: Array, points: Array) -> Array:
    return np.asarray((dot(points[:, None], planes["normal"]) < planes["distance"]).all(axis=1))


def _report_idle(level: Level, brush: int, cause: str, report: Report) -> None:
    x, y, z = (round(part) for part in _box_of(level, brush).mean(axis=0).tolist())
    report.add("note", "convert/area-portal", f"the area portal at ({x} {y} {z}) culls nothing: it {cause}")
