"""A mesh as OGRE holds it: submeshes over typed vertex elements. Fronts are counter-clockwise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np

from ogretool.core.findings import Noun
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import ZERO, Vector, float32
from ogretool.model.mesh.extras import BONE_WEIGHT, EdgeList, LodLevel, Pose, VertexAnimation
from ogretool.model.mesh.vertex_types import COLOUR_ABGR, VERTEX_TYPES, from_floats, to_floats

MAX_UV_SETS = 8
MAX_ELEMENTS = 64
"""What readers allow in a vertex: twice as many as any graphics card takes."""
LARGEST_SHORT_INDEX = 0xFFFF
ADJACENCY = 64
"""Added to an operation whose every second index is a neighbour, for geometry shaders."""


class Semantic(IntEnum):
    POSITION = 1
    BLEND_WEIGHTS = 2
    BLEND_INDICES = 3
    NORMAL = 4
    DIFFUSE = 5
    SPECULAR = 6
    UV = 7
    BINORMAL = 8
    TANGENT = 9


class Operation(IntEnum):
    POINT_LIST = 1
    LINE_LIST = 2
    LINE_STRIP = 3
    TRIANGLE_LIST = 4
    TRIANGLE_STRIP = 5
    TRIANGLE_FAN = 6


DIRECTIONS = (Semantic.NORMAL, Semantic.TANGENT, Semantic.BINORMAL)
LIST_OF = {1: Operation.POINT_LIST, 2: Operation.LINE_LIST, 3: Operation.TRIANGLE_LIST}
"""The operation that lists primitives of so many corners."""
_CORNERS: dict[int, int] = {operation: 3 if "TRIANGLE" in operation.name else 2 for operation in list(Operation)[1:]}
OPERATION_NAMES: dict[int, str] = {
    **{operation: operation.name.lower() for operation in Operation},
    **{number + ADJACENCY: f"{Operation(number).name.lower()}_adj" for number in range(2, 6)},
    **{Operation.TRIANGLE_FAN + points: f"patch_{points}" for points in range(1, 33)},
}


@dataclass(slots=True, eq=False)
class VertexElement:
    semantic: Semantic
    type: int
    """A key of `VERTEX_TYPES`."""
    data: Array
    """One row per vertex, as stored."""
    index: int = 0
    source: int = 0
    """The number of its vertex buffer."""
    offset: int = 0
    """Where it lay in a stored vertex. Only the order counts: a writer packs the elements anew."""

    @classmethod
    def of_floats(cls, semantic: Semantic, values: Array, index: int = 0) -> "VertexElement":
        """From rows of one to four numbers."""
        number = values.shape[1] - 1
        return cls(semantic, number, from_floats(number, values), index)

    @property
    def label(self) -> str:
        """`position`, `uv0`, `diffuse1`."""
        numbered = self.index or self.semantic == Semantic.UV
        return self.semantic.name.lower() + (str(self.index) if numbered else "")

    @property
    def size(self) -> int:
        return VERTEX_TYPES[self.type].size

    def floats(self) -> Array:
        """The values as float32 rows; colours as RGBA from 0 to 1."""
        return to_floats(self.type, self.data)

    def columns(self, width: int, fill: float = 0.0) -> Array:
        """`floats`, cut or filled to a width."""
        values = self.floats()
        missing = width - values.shape[1]
        return np.pad(values, ((0, 0), (0, missing)), constant_values=fill) if missing > 0 else values[:, :width]


@dataclass(slots=True, eq=False)
class VertexData:
    """`line` or `offset` is where a file had it."""

    count: int
    elements: list[VertexElement]
    weights: Array = field(default_factory=lambda: np.empty(0, BONE_WEIGHT))
    line: int | None = field(default=None, kw_only=True, repr=False)
    offset: int | None = field(default=None, kw_only=True, repr=False)

    @classmethod
    def from_arrays(
        cls, positions: Array, *, normals: Array | None = None, colours: Array | None = None, uvs: Sequence[Array] = ()
    ) -> "VertexData":
        """`colours` are RGBA rows: bytes, or floats from 0 to 1."""
        elements = [VertexElement.of_floats(Semantic.POSITION, positions)]
        if normals is not None:
            elements.append(VertexElement.of_floats(Semantic.NORMAL, normals))
        if colours is not None:
            stored = colours if colours.dtype == np.uint8 else from_floats(COLOUR_ABGR, colours)
            elements.append(VertexElement(Semantic.DIFFUSE, COLOUR_ABGR, stored))
        elements += [VertexElement.of_floats(Semantic.UV, uv, index) for index, uv in enumerate(uvs)]
        return cls(len(positions), elements)

    def element(self, semantic: Semantic, index: int = 0) -> VertexElement | None:
        return next((each for each in self.elements if each.semantic == semantic and each.index == index), None)

    def floats(self, semantic: Semantic, index: int = 0) -> Array | None:
        """One attribute as float32 rows, or None if the vertices lack it."""
        found = self.element(semantic, index)
        return None if found is None else found.floats()

    @property
    def index_type(self) -> type[np.uint16 | np.uint32]:
        """The narrowest that reaches every vertex."""
        return np.uint16 if self.count <= LARGEST_SHORT_INDEX + 1 else np.uint32

    @property
    def positions(self) -> Array:
        found = self.element(Semantic.POSITION)
        return np.zeros((self.count, 3), np.float32) if found is None else found.columns(3)

    @property
    def normals(self) -> Array | None:
        found = self.element(Semantic.NORMAL)
        return None if found is None else found.columns(3)

    @property
    def colours(self) -> Array | None:
        """The diffuse colours, as RGBA from 0 to 1."""
        found = self.element(Semantic.DIFFUSE)
        return None if found is None else found.columns(4, 1.0)

    @property
    def uvs(self) -> list[Array]:
        """The first two columns of each UV set. A set that the numbering skips is all zeros."""
        sets = {each.index: each for each in self.elements if each.semantic == Semantic.UV and each.index < MAX_UV_SETS}
        return [
            sets[index].columns(2) if index in sets else np.zeros((self.count, 2), np.float32)
            for index in range(max(sets, default=-1) + 1)
        ]

    def buffers(self) -> dict[int, list[VertexElement]]:
        """The elements of each vertex buffer, in the order of their bytes."""
        buffers: dict[int, list[VertexElement]] = {}
        for element in sorted(self.elements, key=lambda each: (each.source, each.offset)):
            buffers.setdefault(element.source, []).append(element)
        return buffers


@dataclass(slots=True, eq=False)
class SubMesh:
    """`line` or `offset` is where a file had it."""

    material: str
    vertices: VertexData | None
    """None when it uses the mesh's shared vertices."""
    indices: Array
    """Flat. Empty means that the vertices are drawn in order."""
    operation: int = Operation.TRIANGLE_LIST
    name: str | None = None
    wide_indices: bool = False
    """Whether indices are stored in 32 bits even if 16 would do."""
    extremes: Array | None = None
    """Points by which OGRE sorts transparent submeshes."""
    texture_aliases: list[tuple[str, str]] = field(default_factory=list)
    line: int | None = field(default=None, kw_only=True, repr=False)
    offset: int | None = field(default=None, kw_only=True, repr=False)

    @property
    def index_bits(self) -> int:
        needs_more = self.indices.itemsize > 2 and self.indices.max(initial=0) > LARGEST_SHORT_INDEX
        return 32 if self.wide_indices or needs_more else 16


@dataclass(frozen=True, slots=True)
class Bounds:
    minimum: Vector
    maximum: Vector
    radius: float
    """From the origin, not from the middle of the box."""

    @classmethod
    def around(cls, point_sets: Sequence[Array]) -> "Bounds":
        """The tightest bounds of the finite points in some arrays."""
        axes = np.concatenate([np.empty((3, 0), np.float32), *(points.T for points in point_sets)], axis=1)
        with np.errstate(all="ignore"):
            axes = np.ascontiguousarray(axes)
            finite = np.isfinite(axes).all(axis=0)
            axes = axes if finite.all() else axes[:, finite]
            if not axes.size:
                return cls(ZERO, ZERO, 0.0)
            radius = float(np.sqrt((axes * axes).sum(axis=0).max()))  # in float32, to the bit as OGRE has it
        low, high = axes.min(axis=1).tolist(), axes.max(axis=1).tolist()
        return cls(tuple(low), tuple(high), float32(radius))

    @property
    def is_sound(self) -> bool:
        """Finite, and not inside out."""
        ordered = all(low <= high for low, high in zip(self.minimum, self.maximum, strict=True))
        return ordered and all(map(math.isfinite, (*self.minimum, *self.maximum, self.radius)))

    @property
    def rounding(self) -> float:
        """How far off a tool that prints six digits may leave these bounds."""
        return 1e-4 * max(map(abs, (*self.minimum, *self.maximum))) + 1e-6

    def holds(self, other: "Bounds") -> bool:
        """Whether the other box lies in this one, but for rounding."""
        pairs = zip((*self.minimum, *other.maximum), (*other.minimum, *self.maximum), strict=True)
        return all(lower <= higher + other.rounding for lower, higher in pairs)


@dataclass(slots=True, eq=False)
class Mesh:
    submeshes: list[SubMesh] = field(default_factory=list)
    shared_vertices: VertexData | None = None
    bounds: Bounds | None = None
    """As stored in a file. A writer measures the vertices when there are none."""
    skeleton: str | None = None
    lod_strategy: str = "distance_sphere"
    lods: list[LodLevel] = field(default_factory=list)
    """The levels of detail after the full one."""
    edge_lists: list[EdgeList] = field(default_factory=list)
    poses: list[Pose] = field(default_factory=list)
    animations: list[VertexAnimation] = field(default_factory=list)
    name: str = field(default="", compare=False)
    """For a mesh made in memory: what to name its file after, when a scene that holds it is saved."""

    def vertices_of(self, submesh: SubMesh) -> VertexData:
        return submesh.vertices or self.shared_vertices or VertexData(0, [])

    def vertex_sets(self) -> dict[int | None, VertexData]:
        """All vertex data, by the number of the submesh that owns it; the shared vertices are under None."""
        owners = [(None, self.shared_vertices), *enumerate(submesh.vertices for submesh in self.submeshes)]
        return {owner: vertices for owner, vertices in owners if vertices is not None}

    def measure_bounds(self) -> Bounds:
        return Bounds.around([vertices.positions for vertices in self.vertex_sets().values()])

    def extras(self) -> dict[Noun, int]:
        """How much it holds of each thing that only OGRE's own formats can keep."""
        return {
            "skeleton link": int(self.skeleton is not None),
            "bone weight": sum(len(vertices.weights) for vertices in self.vertex_sets().values()),
            "level of detail": len(self.lods),
            "pose": len(self.poses),
            "vertex animation": len(self.animations),
            "texture alias": sum(len(each.texture_aliases) for each in self.submeshes),
            "set of extreme points": sum(each.extremes is not None for each in self.submeshes),
        }

    def index_count(self, submesh: SubMesh) -> int:
        """How many vertices a submesh draws, with or without indices."""
        return len(submesh.indices) or self.vertices_of(submesh).count

    def order_of(self, submesh: SubMesh) -> Array:
        """The vertices that a submesh draws, in turn."""
        if len(submesh.indices):
            return submesh.indices.astype(np.intp, copy=False)
        return np.arange(self.vertices_of(submesh).count)

    def triangles_of(self, submesh: SubMesh) -> Array:
        """The triangles that a submesh draws, as (n, 3) vertex indices; none for points and lines."""
        if not triangle_count(submesh.operation, self.index_count(submesh)):
            return np.empty((0, 3), np.intp)
        order = self.order_of(submesh)
        if submesh.operation & ADJACENCY:
            order = order[:-1:2]
        operation = submesh.operation & ~ADJACENCY
        if operation == Operation.TRIANGLE_LIST:
            return order[: len(order) // 3 * 3].reshape(-1, 3)
        triangles = np.stack([order[:-2], order[1:-1], order[2:]], axis=1)
        if operation == Operation.TRIANGLE_FAN:
            triangles[:, 0] = order[0]
        else:
            triangles[1::2, :2] = triangles[1::2, 1::-1]
        return triangles

    def primitives_of(self, submesh: SubMesh) -> Array:
        """What a submesh draws, as rows of three, two or one vertex indices. Patches give no rows."""
        operation = submesh.operation & ~ADJACENCY
        if operation > Operation.LINE_STRIP:
            return self.triangles_of(submesh)
        order = self.order_of(submesh)
        if operation == Operation.POINT_LIST:
            return order[:, None]
        skip = 1 if submesh.operation & ADJACENCY else 0
        segments = np.stack([order[:-1], order[1:]], axis=1)[skip : len(order) - 1 - skip]
        return segments if operation == Operation.LINE_STRIP else segments[:: 2 + 2 * skip]

    def corner_count(self, submesh: SubMesh) -> int:
        """What a submesh costs once strips and fans are lists: three for a triangle, one for any other index."""
        indices = self.index_count(submesh)
        return max(3 * triangle_count(submesh.operation, indices), indices)

    @property
    def triangles_drawn(self) -> int:
        """At full detail."""
        return sum(triangle_count(each.operation, self.index_count(each)) for each in self.submeshes)

    @property
    def weight_count(self) -> int:
        return sum(len(vertices.weights) for vertices in self.vertex_sets().values())

    def extent(self) -> tuple[int, int]:
        """At most how many triangles and vertices there are, once each submesh has vertices of its own."""
        corners = [self.corner_count(each) for each in self.submeshes]
        return sum(corners) // 3, sum(map(min, corners, (self.vertices_of(each).count for each in self.submeshes)))

    def compacted(self, submesh: SubMesh) -> tuple[VertexData, Array]:
        """Only the vertices that a submesh draws, without bone weights, and its primitives over those."""
        vertices, primitives = self.vertices_of(submesh), self.primitives_of(submesh)
        if vertices.count <= primitives.size and np.bincount(primitives.ravel(), minlength=vertices.count).all():
            return VertexData(vertices.count, vertices.elements), primitives
        used, renumbered = np.unique(primitives, return_inverse=True)
        elements = [replace(element, data=element.data[used]) for element in vertices.elements]
        return VertexData(len(used), elements), renumbered.reshape(primitives.shape)


def stray_indices(operation: int, indices: int) -> int:
    """How many of so many indices make no whole line or triangle."""
    corners = _CORNERS.get(operation, 1)
    is_list = operation in (Operation.LINE_LIST, Operation.TRIANGLE_LIST)
    return indices % corners if is_list or indices < corners else 0


def triangle_count(operation: int, indices: int) -> int:
    """How many triangles an operation makes of so many indices."""
    corners = indices // 2 if operation & ADJACENCY else indices
    plain = operation & ~ADJACENCY
    if plain == Operation.TRIANGLE_LIST:
        return corners // 3
    return max(corners - 2, 0) if plain in (Operation.TRIANGLE_STRIP, Operation.TRIANGLE_FAN) else 0


def flip_v(uv: Array) -> Array:
    """Between OGRE's V, which runs down an image, and one that runs up."""
    with np.errstate(all="ignore"):
        return np.stack([uv[:, 0], 1 - uv[:, 1]], axis=1)


def owner_name(submesh: int | None) -> str:
    """The logical place of a submesh, or of the shared vertices."""
    return "shared vertices" if submesh is None else f"submesh {submesh}"
