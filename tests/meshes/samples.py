"""Small meshes made in memory, and ways to compare them."""

import dataclasses

import numpy as np

from ogretool import ManualObject
from ogretool.core.options import WriteOptions
from ogretool.formats.context import ReadContext, WriteContext
from ogretool.formats.registry import format_named
from ogretool.model.mesh import Bounds, Mesh, Operation, Semantic, SubMesh, VertexData, VertexElement
from ogretool.model.mesh.extras import (
    BONE_WEIGHT,
    EDGE,
    EDGE_TRIANGLE,
    EdgeGroup,
    EdgeList,
    LodIndices,
    LodLevel,
    MorphKey,
    Pose,
    PoseKey,
    VertexAnimation,
    VertexTrack,
)
from ogretool.operations.flatten import instances, parts_of

SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], np.float32)
FACING = np.tile(np.float32([0, 0, 1]), (4, 1))


def square_vertices(z=0.0):
    return VertexData.from_arrays(SQUARE + np.float32([0, 0, z]), normals=FACING, uvs=[SQUARE[:, :2]])


def square(material="BaseWhite"):
    return Mesh([SubMesh(material, square_vertices(), np.array([0, 1, 2, 2, 3, 0]))])


def coloured_quad():
    """The calls behind OGRE's own `manual-quad` files."""
    quad = ManualObject()
    quad.begin("M")
    quad.position(0, 0, 0)
    quad.texture_coord(0, 0)
    quad.colour(1, 0.5, 0.25, 1)
    quad.normal(0, 0, 1)
    quad.position(1, 0, 0)
    quad.texture_coord(1, 0)
    quad.position(1, 1, 0)
    quad.texture_coord(1, 1)
    quad.colour(0, 0, 1, 0.5)
    quad.position(0, 1, 0)
    quad.quad(0, 1, 2, 3)
    quad.end()
    return quad.convert_to_mesh()


def weights(*rows):
    return np.array(list(rows), BONE_WEIGHT)


def edge_list(level=0):
    triangles = np.array([(0, 0, (0, 1, 2), (0, 1, 2), (0, 0, 1, -2))], EDGE_TRIANGLE)
    edges = np.array([((0, 0xFFFFFFFF), (0, 1), (0, 1), 1)], EDGE)
    return EdgeList(level, False, triangles, [EdgeGroup(0, 0, 1, edges)])


def everything():
    """A sound mesh with every feature of the binary format."""
    shared = square_vertices()
    shared.weights = weights((0, 0, 1), (1, 0, 0.25), (1, 1, 0.75), (2, 1, 1), (3, 1, 1))
    own = square_vertices(z=1 / 3)
    own.elements.insert(2, VertexElement.of_floats(Semantic.TANGENT, np.tile(np.float32([1, 0, 0, -1]), (4, 1))))
    own.elements[2].source = own.elements[3].source = 1
    own.weights = weights(*[(vertex, 0, 1) for vertex in range(4)])
    quad = np.array([0, 1, 2, 2, 3, 0])
    buffers = (quad.copy(), quad.copy())
    tracks = [
        VertexTrack(None, False, [], [PoseKey(0.0, [(0, 0.5)]), PoseKey(1.0)]),
        VertexTrack(1, True, [MorphKey(0.0, SQUARE, FACING), MorphKey(1.0, SQUARE * np.float32(0.1), FACING)]),
    ]
    return Mesh(
        [
            SubMesh("Stone", None, quad, name="floor", extremes=SQUARE[:2]),
            SubMesh('Glass <"é"> \udce9', own, np.array([0, 1, 3, 2]), Operation.TRIANGLE_STRIP, wide_indices=True),
        ],
        shared,
        Bounds((-1.0, -1.0, -1.0), (2.0, 2.0, 2.0), 4.0),
        "rig.skeleton",
        "distance_box",
        [
            LodLevel(10.0, None, [LodIndices(buffer, 0, 3) for buffer in buffers]),
            LodLevel(20.0, None, [LodIndices(buffer, 3, 3) for buffer in buffers]),
        ],
        [edge_list()],
        [Pose("smile", None, np.array([1, 3]), SQUARE[:2] / np.float32(7), FACING[:2])],
        [VertexAnimation("talk", 1.0, tracks, base=("talk", 0.5))],
    )


def encode(mesh, name="mesh", **options):
    """The bytes, and what the writer said."""
    context = WriteContext(options=WriteOptions(**options))
    return format_named(name).write(mesh, context), [finding.message for finding in context.report.findings]


def decode(data, name="mesh"):
    """The model, and what the reader found."""
    context = ReadContext()
    return format_named(name).read(data.encode() if isinstance(data, str) else data, context), context.report.findings


def plain(value):
    """A model as lists and dicts, less what only says where or how a file had something."""
    if isinstance(value, LodIndices):
        return value.indices.tolist()
    if dataclasses.is_dataclass(value):
        names = [each.name for each in dataclasses.fields(value) if each.name not in ("line", "offset")]
        return {name: plain(getattr(value, name)) for name in names}
    if isinstance(value, np.ndarray):
        return [plain(value[name]) for name in value.dtype.names] if value.dtype.names else value.tolist()
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


def triangle_corners(mesh):
    """Shaped (n, 3, 3)."""
    return np.concatenate([mesh.vertices_of(each).positions[mesh.triangles_of(each)] for each in mesh.submeshes])


def flatten(bundle, *, hidden=False):
    """The triangles of a scene. Submeshes of lines and points are passed over."""
    return (part for part in parts_of(instances(bundle, hidden=hidden)) if part.triangles.shape[1] == 3)
