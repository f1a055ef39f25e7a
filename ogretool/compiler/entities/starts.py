"""Room for the players and items: finds a start if the scene gives none, and lifts what is stuck in the floor."""

import math
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np

from ogretool.compiler.draft import WORLD
from ogretool.compiler.entities.keys import with_origin
from ogretool.compiler.entities.places import Places
from ogretool.core.findings import Report, counted, examples
from ogretool.geometry.arrays import Array, area_normals, dot, unit_vectors
from ogretool.geometry.rays import RayTracer, rays_available
from ogretool.geometry.transform import Vector
from ogretool.model.level import EYE_HEIGHT, PLAYER_BOX, PLAYER_STARTS, Level, LevelEntity
from ogretool.model.level.queries import PLAYER_SOLID, LevelQueries
from ogretool.model.level.records import LEAF, NODE, PLANE, Contents

_RAYS = 64
_WALKERS = 4096
_WALK_STEPS = 24

_ITEM_BOX: tuple[Vector, Vector] = ((-15.0, -15.0, -15.0), (15.0, 15.0, 15.0))
_ITEM_CLASSES = ("item_", "weapon_", "ammo_", "holdable_", "team_ctf_redflag", "team_ctf_blueflag")
_TEAM_STARTS = ("team_ctf_redplayer", "team_ctf_blueplayer", "team_ctf_redspawn", "team_ctf_bluespawn")
_SPAWN_LIFT = 9
"""The game puts a player this far above a start."""
_BODIES = (
    (PLAYER_STARTS + _TEAM_STARTS, PLAYER_BOX, _SPAWN_LIFT),
    (("misc_teleporter_dest",), PLAYER_BOX, 1),
    (_ITEM_CLASSES, _ITEM_BOX, 0),
)
_LIFTS = np.array([0, 1, 2, 4, 8, 16, 25, 32, 40])
_UP = np.array([0, 0, 1])
_STEP = 18
_STEEP_VIEW = 30
_WALKABLE = 0.7
_CANDIDATES = 256
_HEADINGS = np.arange(8) * math.tau / 8
_ELBOW_ROOM = 256


class Survey:
    """Without a ray tracer it finds every place open."""

    def __init__(self, level: Level, opaque_faces: Array, two_sided_shaders: Collection[str]) -> None:
        self._level = level
        self._faces = np.flatnonzero(opaque_faces[: level.models[WORLD]["face_count"]])
        self._shader_is_two_sided = np.array([name in two_sided_shaders for name in level.shader_names], bool)

    @cached_property
    def _walls(self) -> tuple[RayTracer, Array] | None:
        """The triangles that block sight, and which of them are seen from both sides."""
        triangles, faces = self._level.face_triangles(self._faces)
        if not (len(triangles) and rays_available()):
            return None
        tracer = RayTracer(self._level.vertices["position"][triangles[:, ::-1]])
        return tracer, self._shader_is_two_sided[self._level.faces["shader"][faces]]

    def surroundings(self, points: Array) -> tuple[Array, Array]:
        """For each point, the share of all directions in which it sees a surface's front, and one's back."""
        directions = np.tile(np.random.default_rng(0).normal(size=(_RAYS, 3)), (len(points), 1))
        fronts, backs, _ = self._look(np.repeat(points, _RAYS, axis=0), directions)
        return fronts.reshape(-1, _RAYS).mean(axis=1), backs.reshape(-1, _RAYS).mean(axis=1)

    def is_open(self, starts: Array) -> bool:
        """Whether anything but a front is seen on random walks from some points."""
        random = np.random.default_rng(0)
        points = starts[np.arange(_WALKERS) % len(starts)]
        for _ in range(_WALK_STEPS):
            directions = unit_vectors(random.normal(size=points.shape))
            fronts, _, distances = self._look(points, directions)
            if not fronts.all():
                return True
            points = points + directions * ((distances - 1).clip(min=0) * random.random(len(points)))[:, None]
        return False

    def sees_out(self, points: Array) -> bool:
        """Whether the void is in sight of any of some points. Each is tried a little higher, off its floor."""
        fronts, backs = self.surroundings(points + _UP)
        return bool((fronts + backs < 1).any())

    def _look(self, points: Array, directions: Array) -> tuple[Array, Array, Array]:
        if self._walls is None:
            return np.zeros(len(points), bool), np.zeros(len(points), bool), np.full(len(points), np.inf)
        tracer, two_sided = self._walls
        hits = tracer.nearest(points, directions)
        backs = hits.from_behind & ~two_sided[hits.triangle]
        return (hits.triangle >= 0) & ~backs, backs, hits.distance


def _trace(level: Level, starts: Array, ends: Array, box: tuple[Vector, Vector] = PLAYER_BOX) -> Array:
    """Move boxes through a level that has no tree yet. One leaf stands in for it, with the brushes that are near."""
    world = level.models[WORLD]
    brushes = np.flatnonzero(level.brushes["side_count"][: world["brush_count"]] >= 6)
    sides = level.brush_sides["plane"][level.brushes["first_side"][brushes] + np.arange(6)[:, None]]
    bounds = level.planes["distance"][sides]
    starts, ends = np.broadcast_arrays(starts, ends)
    inner = np.stack([-np.maximum(starts, ends) - box[1], np.minimum(starts, ends) + box[0]], axis=-1) - 1
    is_near = np.zeros(len(brushes), bool)
    for limits in inner.reshape(-1, 6, 1):
        is_near |= (bounds >= limits).all(axis=0)

    nodes, leaves = np.zeros(1, NODE), np.zeros(2, LEAF)
    nodes["plane"], nodes["children"] = len(level.planes), (-1, -2)
    leaves["face_count"], leaves["brush_count"] = world["face_count"], is_near.sum()
    indexed = replace(
        level,
        planes=np.append(level.planes, np.array([((0, 0, 1), -1e9)], PLANE)),
        nodes=nodes,
        leaves=leaves,
        leaf_faces=np.arange(world["face_count"]),
        leaf_brushes=brushes[is_near],
    )
    return LevelQueries(indexed).trace(starts, ends, box, mask=PLAYER_SOLID if box == PLAYER_BOX else Contents.SOLID)


def lift_stuck_entities(
    level: Level, new: list[LevelEntity], moved: list[LevelEntity], places: Places, report: Report
) -> None:
    """A new node on the floor marks where a player stands or an item lies, but the game wants their middle.

    The node of an earlier level's entity is its middle already, so one that was `moved` stays where it was put.
    """
    lifted: list[str] = []
    stuck: list[str] = []
    for (entities, lifts), (classes, box, above) in product(((new, _LIFTS), (moved, _LIFTS[:1])), _BODIES):
        group = [entity for entity in entities if entity.classname.lower().startswith(classes)]
        origins = np.reshape([entity.vector("origin") for entity in group], (-1, 3))
        rows = np.flatnonzero(~_are_free(level, origins, np.array([above]), box)[:, 0])
        for row, is_free in zip(rows, _are_free(level, origins[rows], lifts, box), strict=True):
            if not is_free[0]:
                (lifted if is_free.any() else stuck).append(places.of_entity(group[row]))
                x, y, z = origins[row].tolist()
                group[row].pairs = with_origin(group[row].pairs, (x, y, z + int(lifts[is_free.argmax()])))
    if lifted:
        message = f"lifted {counted(len(lifted), 'entity', 'entities')} out of the floor: {examples(lifted)}"
        report.add("note", "convert/lifted-entity", message)
    if stuck:
        message = f"there is no room for {counted(len(stuck), 'entity', 'entities')}: {examples(stuck)}"
        report.add("warning", "convert/stuck-entity", f"{message}; a player is 30 wide and 56 tall, an item 30 by 30")


def _are_free(level: Level, origins: Array, lifts: Array, box: tuple[Vector, Vector]) -> Array:
    """For each origin and each height above it, whether the box fits there."""
    points = origins[:, None] + np.outer(lifts, _UP)
    return ~_trace(level, points, points, box)["start_solid"] if len(origins) else np.zeros(points.shape[:2], bool)


def add_start(level: Level, survey: Survey, corners: Array, places: Places, report: Report) -> bool:
    """Give the level a player start on one of some triangles, and say whether there are floors, all too cramped."""
    world = level.models[WORLD]
    middle = (world["min"] + world["max"]) / 2
    fronts = area_normals(corners)
    floors = corners[fronts[:, 2] > _WALKABLE * np.linalg.norm(fronts, axis=1)]
    spots = _standing_places(level, floors)
    if len(spots):
        origin, yaw, is_indoors = _best_place(level, spots, survey, middle)
        outcome = f"on a floor at {places.of_point(origin)}"
    else:
        origin, yaw, is_indoors = np.append(middle[:2], world["max"][2] + 1 - PLAYER_BOX[0][2]).round(), 0.0, False
        outcome = f"above the scene at {places.of_point(origin)}, as there is no floor where a player fits"
    advice = f"to choose, give a node the user data classname = {PLAYER_STARTS[0]}"
    if not len(floors):
        advice = "no solid triangle faces up (+Y): check which side is the front, or use --up-axis z"
    message = f"the scene has no player start, so one was put {outcome}; {advice}"
    report.add("note" if len(spots) else "warning", "convert/no-player-start", message)
    report.figures["player_start"] = f"added {outcome}"

    place = " ".join(f"{part:.0f}" for part in origin + 0)
    pairs = [("classname", PLAYER_STARTS[0]), ("origin", place), ("angle", f"{yaw:.0f}")]
    # From the top of a small scene, a level gaze would show only sky. OGRE's plugin reads just `angle`.
    pitch = math.degrees(math.atan2(origin[2] + EYE_HEIGHT - middle[2], math.dist(origin[:2], middle[:2])))
    if not is_indoors and pitch > _STEEP_VIEW:
        pairs.append(("angles", f"{min(pitch, 80):.0f} {yaw:.0f} 0"))
    level.entities.append(LevelEntity(pairs))
    return bool(len(floors) and not len(spots))


def _standing_places(level: Level, floors: Array) -> Array:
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
        drops = _trace(level, points + _UP * height, points - _UP * 2)
        stands = ~drops["start_solid"] & (drops["fraction"] < 1) & (drops["normal"][:, 2] >= _WALKABLE)
        places.append(np.ceil(drops["point"][stands].round(2)))
        points = points[~stands]
    found = np.concatenate(places)
    result: Array = found[~_trace(level, found, found)["start_solid"]]
    return result


def _best_place(level: Level, places: Array, survey: Survey, middle: Array) -> tuple[Array, float, bool]:
    """The origin, the yaw, and whether it is indoors: better there than on the roof, with room, and facing inwards."""
    steps = np.stack([np.cos(_HEADINGS), np.sin(_HEADINGS), np.zeros(len(_HEADINGS))], axis=1)
    fronts, backs = survey.surroundings(places)
    ranks = (fronts > 0.9).astype(int) - 2 * (backs > 0.5)
    places = places[ranks == ranks.max()]
    # The height that most places have is the ground, rather than the top of a wall or a crate.
    company = (np.abs(places[:, None, 2] - places[:, 2]) < _STEP).sum(axis=1)
    places = places[company >= company.max() / 2]
    places = places[:: len(places) // 32 + 1]
    eyes = places[:, None] + _UP * _STEP
    walks = _trace(level, eyes, eyes + steps * _ELBOW_ROOM)["fraction"]
    extent = np.ptp(places[:, :2], axis=0).max() + 1
    off_centre = np.linalg.norm(places[:, :2] - middle[:2], axis=1) / extent
    best = int(np.argmax(walks.mean(axis=1) - np.abs(off_centre - 0.3)))
    inwards = steps @ (middle - places[best]) / (np.linalg.norm(middle - places[best]) + 1)
    return places[best], math.degrees(_HEADINGS[np.argmax(walks[best] + inwards)]), bool(ranks.max() > 0)
