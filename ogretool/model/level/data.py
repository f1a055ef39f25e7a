"""What a level has that no OGRE file can hold. It travels beside the scene, in the level's own axes."""

import re
import zlib
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import Vector
from ogretool.model.level.records import FACE, VERTEX
from ogretool.model.material import Material
from ogretool.model.mesh import Mesh, Semantic

# The user data that ties a node to its level data and collision meshes.
KEY_PREFIX = "level."
DATA_KEY = "level.data"
NODE_KEY = "level.node"
COLLISION_MESH_KEY = "level.collision_mesh"
CURVES_MESH_KEY = "level.curves_mesh"

HULL_NAME = re.compile(r"(?:brush ([0-9]{1,9}))?(?:.*?contents=(0x[0-9a-f]{1,8}))?(?:.*?surface=(0x[0-9a-f]{1,8}))?")
"""The name of a submesh of a collision mesh. It matches any text."""

CARRIED_VERTEX = np.dtype([("clipped", "u1", 3), ("fog", "<i4")])
CARRIED_BRUSH = np.dtype([("side_count", "<i4"), ("shader", "<i4"), ("structural", "u1")])
CARRIED_SIDE = np.dtype([("normal", "<f4", 3), ("distance", "<f4"), ("shader", "<i4")])


class CarriedShader(NamedTuple):
    name: str
    surface_flags: int
    contents: int
    blocks_sight: bool


class CarriedMaterial(NamedTuple):
    shader: int
    lightmap: int
    """The number of its atlas, or a face's own negative lightmap number."""
    images: tuple[str, ...]


class CarriedFog(NamedTuple):
    number: int
    """What faces know it by."""
    shader: str
    brush: int
    """Among the brushes of the node that has the fog; -1 fills the level."""
    visible_side: int


@dataclass(slots=True, eq=False)
class CarriedAtlas:
    image: str
    page_size: tuple[int, int]
    """Width and height of the cells that the image is divided into."""
    clipped: Array = field(repr=False)
    """The `clipped_light` of the image before the bake."""


@dataclass(slots=True, eq=False)
class CarriedNode:
    kind: Literal["world", "model", "entity"] = "entity"
    shadowed_keys: list[tuple[str, str]] = field(default_factory=list)
    """Entity keys that user data cannot hold: earlier values of repeated keys, and keys that look like ours."""
    mesh_digest: str | None = None
    collision_digest: str | None = None
    mesh_vertices: Array = field(default_factory=lambda: np.empty(0, CARRIED_VERTEX))
    """For the mesh's vertices, submesh after submesh: the `clipped_light` of the colour, and the face's fog."""
    brushes: Array = field(default_factory=lambda: np.empty(0, CARRIED_BRUSH))
    sides: Array = field(default_factory=lambda: np.empty(0, CARRIED_SIDE))
    fogs: list[CarriedFog] = field(default_factory=list)
    faces: Array = field(default_factory=lambda: np.empty(0, FACE))
    """The faces that the mesh does not show as they are: sky, fog surfaces, flares and patches."""
    vertices: Array = field(default_factory=lambda: np.empty(0, VERTEX))
    indices: Array = field(default_factory=lambda: np.empty(0, "<i4"))


@dataclass(slots=True, eq=False)
class CarriedGrid:
    minimum: Vector
    maximum: Vector
    """The world model's bounds, which place the points."""
    points: Array = field(repr=False)


@dataclass(slots=True, eq=False)
class LevelData:
    shaders: list[CarriedShader]
    materials: dict[str, CarriedMaterial]
    atlases: list[CarriedAtlas]
    light_grid: CarriedGrid
    nodes: dict[str, CarriedNode]
    files: dict[str, bytes] = field(default_factory=dict, repr=False)
    """Beside a glTF: the meshes and atlases as they were, which an editor would not give back."""
    is_unlit: bool = False
    """True of data that was made from brushwork. All faces are then in the nodes, and know neither light nor fog."""


def images_of(material: Material) -> tuple[str, ...]:
    return tuple(image for each in material.passes for unit in each.units for image in unit.images)


def shape_digest(mesh: Mesh) -> str:
    """Changes when a mesh's positions or triangles do, and not when it is only saved again in another form."""
    digest = 0
    for vertices in (mesh.shared_vertices, *(submesh.vertices for submesh in mesh.submeshes)):
        positions = vertices.floats(Semantic.POSITION) if vertices else None
        if positions is not None:
            digest = zlib.crc32(positions.astype("<f4").tobytes(), digest)
    for submesh in mesh.submeshes:
        digest = zlib.crc32(submesh.indices.astype("<u4").tobytes(), digest)
    return f"{digest:08x}"
