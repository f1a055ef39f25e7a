"""Scenes for the compiler. Everything is given in level axes, Z up, with counter-clockwise fronts."""

import io
from itertools import product

import numpy as np
from PIL import Image

import ogretool
from ogretool.compiler.stages import compile_level
from ogretool.core.options import Options
from ogretool.geometry.arrays import level_to_scene_axes, unit_vectors
from ogretool.geometry.transform import FORWARD, rotation_between
from ogretool.model.level.patches import level_triangles
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from ogretool.model.scene import Entity, Light, Node, Scene
from ogretool.resources.bundle import Bundle


def quad(a, b, c, d):
    return np.array([[a, b, c], [a, c, d]], float)


def floor(half=512, z=0):
    return quad((-half, -half, z), (half, -half, z), (half, half, z), (-half, half, z))


def box(low, high):
    sides = []
    for axis, side in product(range(3), (0, 1)):
        ring = [(side, 0, 0), (side, 1, 0), (side, 1, 1), (side, 0, 1)][:: 1 if side else -1]
        sides.append(quad(*np.where(np.roll(ring, axis, axis=1), high, low)))
    return np.concatenate(sides)


def room(low, high):
    return box(low, high)[:, ::-1]


def sheet(points):
    """The triangles of a grid of points shaped (rows, columns, 3); or their normals or colours, from such a grid."""
    a, b, c, d = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, points.shape[-1])


def terrain(cells=32, step=64):
    """The corners and smooth normals of bumpy hills."""
    x, y = (np.indices((cells + 1, cells + 1)) - cells / 2) * step
    z = 90 * np.sin(x / 260) * np.cos(y / 190) + 30 * np.sin(x / 70 + y / 110)
    z += np.random.default_rng(1).uniform(-6, 6, z.shape)
    normals = unit_vectors(np.stack([*(-slope for slope in np.gradient(z, step)), np.ones_like(z)], axis=2))
    return sheet(np.stack([x, y, z], axis=2)), sheet(normals)


def ball(centre, radius, rings=12):
    """Corners and smooth normals."""
    down, around = np.meshgrid(
        np.linspace(0, np.pi, rings + 1), np.linspace(0, 2 * np.pi, 2 * rings + 1), indexing="ij"
    )
    normals = sheet(np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=2))
    return normals.round(9) * radius + centre, normals


def thing(corners, normals=None, *, material="BaseWhite", uvs=(), colours=None, at=(0, 0, 0), **user_data):
    """A node with one mesh, whose arrays have a row for each corner of each triangle."""
    vertices = VertexData.from_arrays(
        level_to_scene_axes(np.reshape(corners, (-1, 3))),
        normals=None if normals is None else level_to_scene_axes(normals.reshape(-1, 3)),
        colours=None if colours is None else np.reshape(colours, (-1, 4)),
        uvs=[np.reshape(each, (-1, 2)) for each in uvs],
    )
    node = marker(at, **user_data)
    node.objects.append(Entity(mesh=Mesh([SubMesh(material, vertices, np.arange(vertices.count))])))
    return node


def marker(at, towards=None, **user_data):
    position, heading = level_to_scene_axes(np.array([at, towards or (0, 1, 0)], float)).tolist()
    return Node(position=tuple(position), rotation=rotation_between(FORWARD, tuple(heading)), user_data=user_data)


def lamp(at=(0, 0, 0), towards=None, **settings):
    node = marker(at, towards)
    node.objects.append(Light(**settings))
    return node


def start(at=(0, 0, 32)):
    return marker(at, classname="info_player_deathmatch")


def scene_of(*nodes, **environment):
    return Scene(Node(children=list(nodes)), **environment)


def bundle_of(scene, materials=(), files=None):
    bundle = Bundle(scene, "scene")
    bundle.generated.materials |= {material.name: material for material in materials}
    bundle.generated.files |= files or {}
    return bundle


def compiled(*nodes, materials=(), files=None, environment=None, **options):
    """The level's bundle. Visibility is left out unless asked for."""
    bundle = bundle_of(scene_of(*nodes, **environment or {}), materials, files)
    return compile_level(bundle, **Options(**{"vis": "none"} | options).for_step(compile_level))


def image_bytes(pixels, kind="PNG"):
    stream = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(stream, kind)
    return stream.getvalue()


def bare_map(archive, name, lights=0):
    """A map's drawn triangles, and a scene with nothing but them, its player starts, and lights above its entities."""
    level = ogretool.load(archive, map=name).root
    faces = np.arange(level.models[0]["face_count"])
    drawn = level_triangles(level, faces[level.is_drawn[faces]], 4)
    corners, normals = (drawn.vertices[field][drawn.indices[:, ::-1]] for field in ("position", "normal"))
    places = [entity.vector("origin") for entity in level.entities if entity.get("origin")]
    spots = np.array(places)[np.linspace(0, len(places) - 1, lights).astype(int)] + (0, 0, 48)
    lamps = [lamp(spot, diffuse=(1, 0.9, 0.8, 1), quadratic=5e-5) for spot in spots]
    starts = [start(entity.vector("origin")) for entity in level.player_starts]
    return corners.astype(float), scene_of(thing(corners, normals), *starts, *lamps, ambient=(0.1, 0.1, 0.1, 1))
