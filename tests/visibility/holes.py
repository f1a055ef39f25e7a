"""Judges a level's PVS with rays. It shares no code with what made the PVS."""

import numpy as np

from ogretool.geometry.arrays import area_normals, expand_ranges, unit_vectors
from ogretool.geometry.rays import RayTracer
from ogretool.model.level import EYE_HEIGHT
from ogretool.model.level.brushes import brush_polygons
from ogretool.model.level.patches import level_triangles
from ogretool.model.level.queries import PLAYER_SOLID, LevelQueries
from ogretool.model.level.records import FaceType, Surface

ITEMS = ("item_", "weapon_", "ammo_", "holdable_")
TEAM_STARTS = ("_redplayer", "_blueplayer", "_redspawn", "_bluespawn")
CLEARANCE = 16
NUDGE = 0.01


def drawn_faces(level):
    world = level.models[0]
    faces = world["first_face"] + np.arange(world["face_count"])
    return faces[level.shaders["surface_flags"][level.faces["shader"][faces]] & int(Surface.NODRAW) == 0]


def opaque_faces(level, game):
    """Whether each face hides what is behind it, by the game's shader scripts."""
    blocks = np.array([shader is None or shader.blocks_sight for shader in map(game.shader, level.shader_names)])
    blocks &= level.shaders["surface_flags"] & int(Surface.NODRAW) == 0
    return blocks[level.faces["shader"]] & (level.faces["type"] != FaceType.FLARE)


def eyes(entities):
    return np.array([entity.vector("origin") for entity in entities]) + np.array([0, 0, EYE_HEIGHT])


def random_directions(random, count):
    return unit_vectors(random.normal(size=(count, 3)))


def walked_origins(level, walks=500, steps=10):
    """Random steps from the starts and items, each stopping short of what stops a player."""
    random = np.random.default_rng(1)
    queries = LevelQueries(level)
    points = eyes(level.player_starts + [each for each in level.entities if each.classname.startswith(ITEMS)])
    points = random.choice(points[queries.contents_at(points) & int(PLAYER_SOLID) == 0], walks)
    found = []
    for _ in range(steps):
        directions, lengths = random_directions(random, walks), random.uniform(32, 512, (walks, 1))
        hits = queries.trace(points, points + directions * lengths, mask=PLAYER_SOLID)
        points = points + directions * np.maximum(hits["fraction"][:, None] * lengths - CLEARANCE, 0)
        found.append(points)
    found = np.concatenate(found)
    # A walk can leave the level through a sky that is not solid.
    return found[level.leaves["cluster"][queries.leaf_at(found)] >= 0]


class Views:
    """The faces that a level draws from some points."""

    def __init__(self, level, points):
        clusters = level.leaves["cluster"][LevelQueries(level).leaf_at(points)]
        rows = np.unpackbits(level.visibility[clusters], axis=1, count=len(level.visibility), bitorder="little") == 1
        rows[clusters < 0] = True
        self.sees_everything = rows.all(axis=1)
        _, firsts, self._kinds = np.unique(clusters, return_index=True, return_inverse=True)
        leaves = level.leaves[level.leaves["cluster"] >= 0]
        listed = level.leaf_faces[expand_ranges(leaves["first_face"], leaves["face_count"])]
        owners = np.repeat(leaves["cluster"], leaves["face_count"])
        self._drawn = np.zeros((len(firsts), len(level.faces)), bool)
        for drawn, row in zip(self._drawn, rows[firsts], strict=True):
            drawn[listed[row[owners]]] = True

    def draws(self, points, faces):
        return self._drawn[self._kinds[points], faces]

    def shares(self, weights):
        return (self._drawn @ weights / weights.sum())[self._kinds]


def triangle_shares(level, points):
    """The share of the world's triangles that is drawn from each point."""
    owners = level_triangles(level, drawn_faces(level), max_error=4).faces
    return Views(level, points).shares(np.bincount(owners, minlength=len(level.faces)))


def spawn_eyes(level):
    """Where the eyes of players start, in any type of game."""
    return eyes(level.player_starts + [each for each in level.entities if each.classname.endswith(TEAM_STARTS)])


def sealing_triangles(level, structural):
    sides = brush_polygons(level, np.flatnonzero(structural))
    return sides.points[sides.triangles()[0]]


def find_holes(level, opaque, origins, seals=(), rays=100_000):
    """The origin, direction and face of each ray that meets the front of a face which is not drawn.

    A ray ends on the front of an opaque face or of one of the triangles `seals`.
    """
    triangles = level_triangles(level, drawn_faces(level), max_error=1)
    corners = np.concatenate([triangles.corners[:, ::-1], np.reshape(seals, (-1, 3, 3))], dtype=np.float64)
    faces = np.append(triangles.faces, np.full(len(seals), -1))
    stops = np.append(opaque, True)[faces]
    starts = np.arange(rays) % len(origins)
    directions = random_directions(np.random.default_rng(2), rays)
    views = Views(level, origins)

    # Lifted a little, a face is met before the seal under it, and before one that lies back to back with it.
    lifts = np.where(faces < 0, 1, 3)[:, None] * NUDGE * unit_vectors(area_normals(corners))
    tracer = RayTracer(corners + lifts[:, None])
    is_suspect, travelled, going = np.zeros(rays, bool), np.zeros(rays), np.arange(rays)
    while len(going):
        hits = tracer.nearest(origins[starts[going]] + directions[going] * travelled[going, None], directions[going])
        is_front = (hits.triangle >= 0) & ~hits.from_behind
        met = faces[hits.triangle]
        is_suspect[going] |= is_front & (met >= 0) & ~views.draws(starts[going], met)
        travelled[going] += hits.distance * (1 + 1e-6) + NUDGE
        going = going[(hits.triangle >= 0) & ~(is_front & stops[hits.triangle])]

    holes = []
    exact = _ExactRays(corners)
    for ray in np.flatnonzero(is_suspect):
        distances = exact.front_distances(origins[starts[ray]], directions[ray])
        end = distances[stops].min(initial=np.inf)
        seen = np.flatnonzero(np.isfinite(distances) & (distances <= end + NUDGE) & (faces >= 0))
        hidden = seen[~views.draws(starts[ray], faces[seen])]
        if len(hidden):
            holes.append((origins[starts[ray]], directions[ray], int(faces[hidden[0]])))
    return holes


class _ExactRays:
    def __init__(self, corners):
        self.corners = corners
        self.normals = area_normals(corners)
        self.offsets = (self.normals * corners[:, 0]).sum(axis=1)

    def front_distances(self, origin, direction):
        """How far along the ray each triangle's front is met, in float64; infinite if it is not."""
        speeds, heights = self.normals @ direction, self.normals @ origin - self.offsets
        facing = np.flatnonzero((speeds < 0) & (heights >= 0))
        around = self.corners[facing] - origin
        met = facing[(np.cross(around, np.roll(around, -1, axis=1)) @ direction <= 0).all(axis=1)]
        distances = np.full(len(speeds), np.inf)
        distances[met] = -heights[met] / speeds[met]
        return distances
