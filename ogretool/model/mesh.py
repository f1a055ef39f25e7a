"""A mesh as OGRE holds it: submeshes over typed vertex elements. Fronts are counter-clockwise."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from ogretool.model.arrays import Array
from ogretool.model.transform import Vector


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


_COLOUR_ABGR = 11


@dataclass(slots=True, eq=False)
class VertexElement:
    semantic: Semantic
    type: int
    data: Array
    """One row per vertex, as stored."""
    index: int = 0
    source: int = 0

    def floats(self) -> Array:
        """The values as float32 rows; colours as RGBA from 0 to 1."""
        values = self.data.astype(np.float32, copy=False)
        return values / np.float32(255) if self.type == _COLOUR_ABGR else values


@dataclass(slots=True, eq=False)
class VertexData:
    count: int
    elements: list[VertexElement]

    @classmethod
    def from_arrays(
        cls, positions: Array, *, normals: Array | None = None, colours: Array | None = None, uvs: Sequence[Array] = ()
    ) -> "VertexData":
        """`colours` are RGBA rows: bytes, or floats from 0 to 1."""

        def floats(semantic: Semantic, values: Array, index: int = 0) -> VertexElement:
            return VertexElement(semantic, values.shape[1] - 1, values.astype(np.float32, copy=False), index)

        elements = [floats(Semantic.POSITION, positions)]
        if normals is not None:
            elements.append(floats(Semantic.NORMAL, normals))
        if colours is not None:
            if colours.dtype != np.uint8:
                colours = np.rint(np.clip(colours, 0, 1) * 255).astype(np.uint8)
            elements.append(VertexElement(Semantic.DIFFUSE, _COLOUR_ABGR, colours))
        elements += [floats(Semantic.UV, uv, index) for index, uv in enumerate(uvs)]
        return cls(len(positions), elements)

    def floats(self, semantic: Semantic, index: int = 0) -> Array | None:
        """One attribute as float32 rows, or None if the vertices lack it."""
        for element in self.elements:
            if element.semantic == semantic and element.index == index:
                return element.floats()
        return None

    @property
    def positions(self) -> Array:
        found = self.floats(Semantic.POSITION)
        return np.zeros((self.count, 3), np.float32) if found is None else found[:, :3]


@dataclass(slots=True, eq=False)
class SubMesh:
    material: str
    vertices: VertexData | None
    """None when it uses the mesh's shared vertices."""
    indices: Array
    """Flat. Empty means that the vertices are drawn in order."""
    operation: int = Operation.TRIANGLE_LIST
    name: str | None = None


@dataclass(frozen=True, slots=True)
class Bounds:
    minimum: Vector
    maximum: Vector
    radius: float


@dataclass(slots=True, eq=False)
class Mesh:
    submeshes: list[SubMesh] = field(default_factory=list)
    shared_vertices: VertexData | None = None
    bounds: Bounds | None = None
    """As stored in a file. A writer measures the vertices when there are none."""
    skeleton: str | None = None

    def vertices_of(self, submesh: SubMesh) -> VertexData:
        return submesh.vertices or self.shared_vertices or VertexData(0, [])

    def triangles_of(self, submesh: SubMesh) -> Array:
        """The triangles that a submesh draws, as (n, 3) vertex indices; none for points and lines."""
        order = submesh.indices if len(submesh.indices) else np.arange(self.vertices_of(submesh).count)
        if submesh.operation == Operation.TRIANGLE_LIST:
            return order[: len(order) // 3 * 3].reshape(-1, 3)
        if submesh.operation not in (Operation.TRIANGLE_STRIP, Operation.TRIANGLE_FAN) or len(order) < 3:
            return np.empty((0, 3), order.dtype)
        triangles = np.stack([order[:-2], order[1:-1], order[2:]], axis=1)
        if submesh.operation == Operation.TRIANGLE_FAN:
            triangles[:, 0] = order[0]
        else:
            triangles[1::2, :2] = triangles[1::2, 1::-1]
        return triangles
