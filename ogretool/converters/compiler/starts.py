"""Room for the players and items: finds a start if the scene gives none, and lifts what is stuck in the floor."""

import math
from dataclasses import replace

import numpy as np

from ogretool.converters.compiler.entity_keys import with_origin
from ogretool.converters.compiler.groups import dot
from ogretool.converters.compiler.survey import Survey
from ogretool.core.findings import Report, counted, examples
from ogretool.model.arrays import Array, area_normals, level_to_scene_axes
from ogretool.model.brushes import brush_polygons
from ogretool.model.level import PLAYER_BOX, PLAYER_STARTS, Level, LevelEntity
from ogretool.model.level_records import LEAF, NODE, Contents
from ogretool.model.queries import PLAYER_SOLID, LevelQueries
from ogretool.model.transform import Vector

_ITEM_BOX: tuple[Vector, Vector] = ((-15.0, -15.0, -15.0), (15.0, 15.0, 15.0))
_ITEM_CLASSES = ("item_", "weapon_", "ammo_", "holdable_", "team_ctf_redflag", "team_ctf_blueflag")
_TEAM_STARTS = ("team_ctf_redplayer", "team_ctf_blueplayer", "team_ctf_redspawn", "team_ctf_bluespawn")
_SPAWN_LIFT = 9
"""The game puts a player this far above a start."""
_LIFTS = np.array([0, 1, 2, 4, 8, 16, 25, 32, 40])
_WALKABLE = 0.7
_CANDIDATES = 256
_HEADINGS = np.arange(8) * math.tau / 8
_ELBOW_ROOM = 256


class Room:
    """Moves boxes through a level that has no tree yet."""

    def __init__(self, level: Level) -> None:
        nodes, leaves, world = np.zeros(1, NODE), np.zeros(2, LEAF), level.models[0]
        nodes["children"] = -1, -2
        leaves["face_count"], leaves["brush_count"] = world["face_count"], world["brush_count"]
        planes = np.append(level.planes, np.array([((0, 0, 1), -1e9)], level.planes.dtype))
        nodes["plane"] = len(level.planes)
        lists = {"leaf_faces": np.arange(world["face_count"]), "leaf_brushes": np.arange(world["brush_count"])}
        self._queries = LevelQueries(replace(level, planes=planes, nodes=nodes, leaves=leaves, **lists))

    def trace(self, starts: Array, ends: Array, box: tuple[Vector, Vector] = PLAYER_BOX) -> Array:
        mask = PLAYER_SOLID if box == PLAYER_BOX else Contents.SOLID
        return self._queries.trace(starts, ends, box, mask=mask)


def lift_stuck_entities(room: Room, entities: list[LevelEntity], report: Report) -> None:
    """A node on the floor marks where a player stands or an item lies, but the game wants their middle."""
    lifted, stuck = [], []
    for entity in entities:
        classname = entity.classname.lower()
        if classname not in PLAYER_STARTS + _TEAM_STARTS and not classname.startswith(_ITEM_CLASSES):
            continue
        box, above = (_ITEM_BOX, 0) if classname.startswith(_ITEM_CLASSES) else (PLAYER_BOX, _SPAWN_LIFT)
        origins = entity.vector("origin") + np.outer(_LIFTS, (0, 0, 1))
        tried = np.stack([origins, origins + (0, 0, above)])
        is_free, is_free_in_game = ~room.trace(tried, tried, box)["start_solid"]
        if is_free_in_game[0] or is_free[0]:
            continue
        (lifted if is_free.any() else stuck).append(f"{entity.classname} at {_scene_place(origins[0])}")
        entity.pairs = with_origin(entity.pairs, tuple(origins[is_free.argmax()].tolist()))
    if lifted:
        message = f"lifted {counted(len(lifted), 'entity', 'entities')} out of the floor: {examples(lifted)}"
        report.add("note", "convert/lifted-entity", message)
    if stuck:
        message = f"there is no room for {counted(len(stuck), 'entity', 'entities')}: {examples(stuck)}"
        report.add("warning", "convert/stuck-entity", f"{message}; a player is 30 wide and 56 tall, an item 30 by 30")


def add_start(level: Level, room: Room, survey: Survey, triangles: Array, report: Report) -> bool:
    """Give the level a player start, and say whether it is on a floor where a player fits."""
    middle = (level.models[0]["min"] + level.models[0]["max"]) / 2
    places = _standing_places(room, _floors(level, triangles))
    if len(places):
        origin, yaw = _best_place(places, room, survey, middle)
        message = f"the scene has no player start; one was put on a floor at {_scene_place(origin)}"
    else:
        origin, yaw = np.append(middle[:2], level.models[0]["max"][2] + 1 - PLAYER_BOX[0][2]), 0.0
        message = (
            f"the scene has no player start, and no floor where a player fits; one was put at {_scene_place(origin)}"
        )
    advice = "to choose, give a node the user data classname = info_player_deathmatch"
    report.add("note" if len(places) else "warning", "convert/no-player-start", f"{message}; {advice}")
    report.figures["player_start"] = (
        f"none given; {'found a floor' if len(places) else 'put'} at {_scene_place(origin)}"
    )
    pairs = [
        ("classname", PLAYER_STARTS[0]),
        ("origin", " ".join(f"{part + 0:.0f}" for part in origin)),
        ("angle", f"{yaw:.0f}"),
    ]
    level.entities.append(LevelEntity(pairs))
    return bool(len(places))


def _floors(level: Level, triangles: Array) -> Array:
    """The corners of the triangles that a player can stand on."""
    corners = triangles["corners"][(triangles["model"] == 0) & (triangles["contents"] & PLAYER_SOLID != 0)]
    if not len(corners):
        polygons = brush_polygons(level, np.arange(level.models[0]["brush_count"]))
        corners = polygons.points[polygons.triangles()[0]]
    fronts = area_normals(corners)
    result: Array = corners[fronts[:, 2] > _WALKABLE * np.linalg.norm(fronts, axis=1)]
    return result


def _standing_places(room: Room, floors: Array) -> Array:
    """Origins of a player who stands free, spread over the floors by area."""
    if not len(floors):
        return np.empty((0, 3))
    random = np.random.default_rng(0)
    areas = np.cumsum(area_normals(floors)[:, 2])
    chosen = np.searchsorted(areas, (np.arange(_CANDIDATES) + 0.5) / _CANDIDATES * areas[-1])
    points = dot(floors[chosen].transpose(0, 2, 1), random.dirichlet((2, 2, 2), _CANDIDATES)[:, None])
    points = np.rint(points) - (0, 0, PLAYER_BOX[0][2])
    places = []
    # On a slope the box rests on its edge, above the point. Under a low ceiling it cannot start that high.
    for height in (32, 2):
        drops = room.trace(points + (0, 0, height), points - (0, 0, 2))
        stands = ~drops["start_solid"] & (drops["fraction"] < 1) & (drops["normal"][:, 2] >= _WALKABLE)
        places.append(np.ceil(drops["point"][stands].round(2)))
        points = points[~stands]
    found = np.concatenate(places)
    result: Array = found[~room.trace(found, found)["start_solid"]]
    return result


def _best_place(places: Array, room: Room, survey: Survey, middle: Array) -> tuple[Array, float]:
    """Indoors rather than on the roof, with room to walk, and facing into the level."""
    steps = np.stack([np.cos(_HEADINGS), np.sin(_HEADINGS), np.zeros(len(_HEADINGS))], axis=1)
    fronts, backs = survey.surroundings(places)
    ranks = (fronts > 0.9).astype(int) - 2 * (backs > 0.5)
    places = places[ranks == ranks.max()]
    # The height that most places have is the ground, rather than the top of a wall or a crate.
    company = (np.abs(places[:, None, 2] - places[:, 2]) < 18).sum(axis=1)
    places = places[company >= company.max() / 2]
    places = places[:: len(places) // 32 + 1]
    eyes = places[:, None] + (0, 0, 18)
    walks = room.trace(eyes, eyes + steps * _ELBOW_ROOM)["fraction"]
    extent = np.ptp(places[:, :2], axis=0).max() + 1
    off_centre = np.linalg.norm(places[:, :2] - middle[:2], axis=1) / extent
    best = int(np.argmax(walks.mean(axis=1) - np.abs(off_centre - 0.3)))
    inwards = steps @ (middle - places[best]) / (np.linalg.norm(middle - places[best]) + 1)
    return places[best], math.degrees(_HEADINGS[np.argmax(walks[best] + inwards)])


def _scene_place(origin: Array) -> str:
    return "(" + ", ".join(f"{value:.0f}" for value in level_to_scene_axes(origin).round() + 0) + ")"
