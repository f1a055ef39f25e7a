"""Small levels made from boxes, with no compiler: `level_bytes(room())` is a playable map."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ogretool.formats import bsp
from ogretool.formats.context import ReadContext, WriteContext
from ogretool.model.level import Level, LevelEntity, records
from ogretool.model.level.records import Contents, FaceType

WALL = "textures/test/wall"
START = {"classname": "info_player_deathmatch", "origin": "-128 0 32", "angle": "0"}


@dataclass
class Box:
    """A brush. `cuts` are further sides, each a normal and a distance. All six axial sides are drawn if `drawn`."""

    low: tuple
    high: tuple
    shader: str = WALL
    contents: int = Contents.SOLID
    surface_flags: int = 0
    cuts: tuple = ()
    drawn: bool = True


@dataclass
class Patch:
    """Control points shaped (rows, columns, 3)."""

    points: list
    shader: str = WALL
    contents: int = Contents.SOLID
    surface_flags: int = 0


def arch(x=64, width=128, height=96):
    """A hump across the floor, whose front is its top."""
    profile = [(x, 0), (x + width / 2, 2 * height), (x + width, 0)]
    return Patch([[(along, y, z) for along, z in profile] for y in (-64, 0, 64)])


def walls(size=256, height=256):
    """The floor (top at z = 0), the ceiling and four walls."""
    out = size + 16
    return [
        Box((-out, -out, -16), (out, out, 0)),
        Box((-out, -out, height), (out, out, height + 16)),
        Box((-out, -size, 0), (-size, size, height)),
        Box((size, -size, 0), (out, size, height)),
        Box((-out, -out, 0), (out, -size, height)),
        Box((-out, size, 0), (out, out, height)),
    ]


def room(*things, entities=(START,), **options):
    """A closed room, 512 wide and 256 high, with more boxes and patches in it. See `build_level`."""
    return build_level([*walls(), *things], entities=entities, **options)


def build_level(things, *, entities=(START,), models=(), splits=(0,), sees=None):
    """The tree cuts x at `splits`, into leaves and clusters 0, 1, ... from -x to +x; outside the world's box is solid.

    `models` are lists of things, for `*1`, `*2`, ...; `sees` is the PVS as rows of booleans, by default all true.
    """
    parts = _Parts()
    for group in (things, *models):
        parts.add_model(group)
    low, high = (np.array(corner) for corner in parts.models[0][:2])
    nodes, leaves, leaf_faces, leaf_brushes = _tree(parts, low, high, list(splits))
    clusters = len(splits) + 1
    grid = np.zeros(int((high // (64, 64, 128) + -low // (64, 64, 128) + 1).prod()), records.GRID_POINT)
    grid["ambient"] = 32
    return Level(
        entities=[LevelEntity(list(each.items())) for each in ({"classname": "worldspawn"}, *entities)],
        shaders=np.array(list(parts.shaders), records.SHADER),
        planes=np.array(parts.planes, records.PLANE),
        nodes=np.array(nodes, records.NODE),
        leaves=np.array(leaves, records.LEAF),
        leaf_faces=np.array(leaf_faces, "<i4"),
        leaf_brushes=np.array(leaf_brushes, "<i4"),
        models=np.array(parts.models, records.MODEL),
        brushes=np.array(parts.brushes, records.BRUSH),
        brush_sides=np.array(parts.sides, records.BRUSH_SIDE),
        vertices=np.array(parts.vertices, records.VERTEX),
        indices=np.array(parts.indices, "<i4"),
        fogs=np.zeros(0, records.FOG),
        faces=np.array(parts.faces, records.FACE),
        lightmaps=[np.full((128, 128, 3), shade, np.uint8) for shade in (48, 32)],
        light_grid=grid,
        visibility=np.packbits(np.ones((clusters, clusters), bool) if sees is None else sees, 1, "little"),
    )


def level_bytes(level):
    return bsp.write(level, WriteContext())


def read_level(data):
    return bsp.read(data, ReadContext())


class _Parts:
    def __init__(self):
        self.shaders = {}
        self.planes, self.sides, self.brushes, self.models = [], [], [], []
        self.vertices, self.indices, self.faces = [], [], []
        self.brush_spans, self.face_spans = [], []

    def plane(self, normal, distance):
        self.planes += [(normal, distance), (0 - np.array(normal), -distance)]
        return len(self.planes) - 2

    def add_model(self, things):
        first_face, first_brush, corners = len(self.faces), len(self.brushes), []
        for thing in things:
            key = (thing.shader.encode("utf-8", "surrogateescape"), int(thing.surface_flags), int(thing.contents))
            shader = self.shaders.setdefault(key, len(self.shaders))
            if isinstance(thing, Box):
                self._add_box(thing, shader)
                corners += [thing.low, thing.high]
            else:
                points = np.array(thing.points, float)
                self._add_face(shader, points.reshape(-1, 3), (0, 0, 1), patch_size=points.shape[1::-1])
                corners += list(points.reshape(-1, 3))
        counts = (first_face, len(self.faces) - first_face, first_brush, len(self.brushes) - first_brush)
        self.models.append((np.min(corners, axis=0), np.max(corners, axis=0), *counts))

    def _add_box(self, box, shader):
        self.brushes.append((len(self.sides), 6 + len(box.cuts), shader))
        self.brush_spans.append((box.low[0], box.high[0]))
        bounds = np.array([box.low, box.high], float)
        for axis in range(3):
            for end, sign in enumerate((-1, 1)):
                normal = np.eye(3)[axis] * sign + 0
                self.sides.append((self.plane(normal, sign * bounds[end, axis]), shader))
                ends = np.roll([(end, 0, 0), (end, 0, 1), (end, 1, 1), (end, 1, 0)][::sign], axis, axis=1)
                if box.drawn:
                    self._add_face(shader, bounds[ends, range(3)], normal)
        self.sides += [(self.plane(normal, distance), shader) for normal, distance in box.cuts]

    def _add_face(self, shader, points, normal, patch_size=(0, 0)):
        kind, corners = (FaceType.PATCH, []) if any(patch_size) else (FaceType.POLYGON, [0, 1, 2, 0, 2, 3])
        ranges = (len(self.vertices), len(points), len(self.indices), len(corners))
        vectors = [points.min(axis=0), points.max(axis=0), normal]
        self.faces.append((shader, -1, kind, *ranges, len(self.faces) % 2, 0, 0, points[0], vectors, patch_size))
        self.face_spans.append((points[:, 0].min(), points[:, 0].max()))
        self.indices += corners
        across = np.delete(points, np.abs(normal).argmax(), axis=1) / 128
        self.vertices += [(point, uv, (0.5, 0.5), normal, 64) for point, uv in zip(points, across, strict=True)]


def _tree(parts, low, high, splits):
    _, _, _, face_count, _, brush_count = parts.models[0]
    leaves, leaf_faces, leaf_brushes = [], [], []
    for cluster, (left, right) in enumerate(pairwise([low[0], *splits, high[0]])):
        faces = [n for n, (a, b) in enumerate(parts.face_spans[:face_count]) if a <= right and b >= left]
        brushes = [n for n, (a, b) in enumerate(parts.brush_spans[:brush_count]) if a <= right and b >= left]
        lists = (len(leaf_faces), len(faces), len(leaf_brushes), len(brushes))
        leaves.append((cluster, 0, (left, *low[1:]), (right, *high[1:]), *lists))
        leaf_faces += faces
        leaf_brushes += brushes
    leaves.append((-1, -1, 0, 0, 0, 0, 0, 0))
    nodes = []
    for axis in range(3):
        nodes.append((parts.plane(np.eye(3)[axis], low[axis] - 1), (len(nodes) + 1, -len(leaves)), low, high))
        nodes.append((parts.plane(np.eye(3)[axis], high[axis] + 1), (-len(leaves), len(nodes) + 1), low, high))
    for leaf, split in enumerate(splits):
        front = len(nodes) + 1 if split != splits[-1] else ~(leaf + 1)
        nodes.append((parts.plane((1, 0, 0), split), (front, ~leaf), low, high))
    return nodes, leaves, leaf_faces, leaf_brushes
