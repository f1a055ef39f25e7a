"""What a mesh may hold besides its geometry: bone weights, levels of detail, edge lists, poses and animations."""

from dataclasses import dataclass, field

import numpy as np

from ogretool.geometry.arrays import Array

BONE_WEIGHT = np.dtype([("vertex", "<u4"), ("bone", "<u2"), ("weight", "<f4")])

EDGE_TRIANGLE = np.dtype(
    [("index_set", "<u4"), ("vertex_set", "<u4"), ("vertices", "<u4", 3), ("welded", "<u4", 3), ("plane", "<f4", 4)]
)
EDGE = np.dtype([("triangles", "<u4", 2), ("vertices", "<u4", 2), ("welded", "<u4", 2), ("open", "u1")])


@dataclass(slots=True, eq=False)
class LodIndices:
    """One submesh at one level of detail: a range of an index buffer that several levels may share."""

    buffer: Array
    start: int
    count: int

    @property
    def indices(self) -> Array:
        return self.buffer[self.start : self.start + self.count]


@dataclass(slots=True, eq=False)
class LodLevel:
    """Either another `mesh`, or fewer indices for each submesh. `value` is in the terms of the mesh's strategy."""

    value: float
    mesh: str | None = None
    submeshes: list[LodIndices] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class EdgeGroup:
    vertex_set: int
    first_triangle: int
    triangle_count: int
    edges: Array
    """Records of `EDGE`."""


@dataclass(slots=True, eq=False)
class EdgeList:
    """The connectivity of one level of detail, for stencil shadows. Level 0 is the full mesh."""

    level: int
    closed: bool
    triangles: Array
    """Records of `EDGE_TRIANGLE`."""
    groups: list[EdgeGroup]


@dataclass(slots=True, eq=False)
class Pose:
    """Offsets for some vertices of a submesh, or of the shared vertices if `submesh` is None."""

    name: str
    submesh: int | None
    vertices: Array
    offsets: Array
    normals: Array | None = None


@dataclass(slots=True, eq=False)
class MorphKey:
    """Where every vertex is at one time."""

    time: float
    positions: Array
    normals: Array | None = None


@dataclass(slots=True)
class PoseKey:
    time: float
    influences: list[tuple[int, float]] = field(default_factory=list)
    """Pairs of a pose's number and its weight."""


@dataclass(slots=True, eq=False)
class VertexTrack:
    """Moves a submesh, or the shared vertices if `submesh` is None: by morph keys if it `morphs`, else by pose keys."""

    submesh: int | None
    morphs: bool
    morph_keys: list[MorphKey] = field(default_factory=list)
    pose_keys: list[PoseKey] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class VertexAnimation:
    name: str
    length: float
    tracks: list[VertexTrack] = field(default_factory=list)
    base: tuple[str, float] | None = None
    """The animation and time that the keys are relative to."""
