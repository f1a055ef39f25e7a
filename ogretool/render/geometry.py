"""All that is to be drawn, as one list of triangles in view space."""

from dataclasses import dataclass, replace

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.geometry.arrays import Array, Joiner, area_normals, transform_points, unit_vectors
from ogretool.geometry.transform import Transform
from ogretool.model.scene import BillboardSet, Node, Scene
from ogretool.operations.flatten import Part
from ogretool.render.view import View

_QUAD_CORNERS = np.array([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]])
QUAD_UVS = np.array([[0, 1], [1, 1], [1, 0], [0, 0]], np.float32)
_QUAD_TRIANGLES = np.array([[0, 1, 2], [0, 2, 3]])
_LINE_PIXELS, _POINT_PIXELS = 1.5, 3.0


@dataclass(frozen=True, slots=True)
class Triangles:
    """`corners` are rows into the vertex arrays, whose other axis comes first: positions are shaped (3, vertices)."""

    positions: Array
    normals: Array
    """Zero where a mesh has none."""
    colours: Array
    uvs: list[Array]
    corners: Array
    facings: Array
    """Unit normals of the triangles' fronts, shaped (3, triangles)."""
    areas: Array
    parts: Array
    """The part that each triangle comes from."""
    tangents: Array | None = None
    """With the handedness as a fourth row. Zero where a mesh has none, and None if no mesh has any."""

    @classmethod
    def of(cls, parts: list[Part], view: View) -> "Triangles":
        parts = [part if part.triangles.shape[1] == 3 else _widened(part, view) for part in parts]
        joiner = Joiner(len(part.positions) for part in parts)
        positions = view.points(joiner.rows(part.positions for part in parts))
        normals = view.directions(joiner.rows(part.normals for part in parts))
        colours = joiner.rows((part.colours for part in parts), (1, 1, 1, 1))
        # A texture that asks for a UV set which its mesh lacks gets the first.
        uv_sets = [
            joiner.rows((part.uvs[n if n < len(part.uvs) else 0] if part.uvs else None for part in parts), (0, 0))
            for n in range(max([1, *(len(part.uvs) for part in parts)]))
        ]
        corners = joiner.primitives(part.triangles for part in parts)
        owners = np.repeat(np.arange(len(parts)), [len(part.triangles) for part in parts])
        kept = view.frames(positions, corners)
        spans = area_normals(positions[corners[kept]])
        areas = np.linalg.norm(spans, axis=1) / 2
        vertices = (_planar(positions), _planar(normals), _planar(colours), [_planar(uvs) for uvs in uv_sets])
        return cls(
            *vertices, corners[kept], _planar(unit_vectors(spans)), areas, owners[kept], _tangents(parts, joiner, view)
        )

    def show_fronts(self, view: View) -> Array:
        """Whether the eye sees the front of each."""
        if view.parallel:
            return np.asarray(self.facings[2] > 0)
        result: Array = (self.facings * self.positions[:, self.corners[:, 0]]).sum(axis=0) < 0
        return result


def _tangents(parts: list[Part], joiner: Joiner, view: View) -> Array | None:
    if all(part.tangents is None for part in parts):
        return None
    rows = joiner.rows((part.tangents for part in parts), (0, 0, 0, 1))
    return _planar(np.column_stack([view.directions(rows[:, :3]), rows[:, 3]]))


def _planar(rows: Array) -> Array:
    return np.nan_to_num(np.ascontiguousarray(rows.T, np.float32), copy=False, posinf=0, neginf=0)


def _widened(part: Part, view: View) -> Part:
    """Lines and points as rectangles that face the eye, a few pixels wide."""
    ends = part.triangles[:, [0, -1, -1, 0]]
    points = view.points(part.positions)[ends]
    if part.triangles.shape[1] == 1:
        offsets = np.pad(_QUAD_CORNERS, ((0, 0), (0, 1))) * _POINT_PIXELS / 2
    else:
        towards_eye = np.array([0, 0, 1]) if view.parallel else -points[:, 0]
        sideways = unit_vectors(np.cross(towards_eye, points[:, 1] - points[:, 0]))
        offsets = sideways[:, None] * _QUAD_CORNERS[:, 1:] * _LINE_PIXELS / 2
    shift = (offsets * view.pixel_at(np.abs(points[..., 2:]))).reshape(-1, 3) @ view.axes
    order = ends.ravel()
    return replace(
        part,
        positions=part.positions[order] + shift,
        normals=None,
        tangents=None,
        colours=None if part.colours is None else part.colours[order],
        uvs=[uvs[order] for uvs in part.uvs],
        triangles=quads(len(ends)),
    )


def billboard_parts(scene: Scene, view: View) -> list[Part]:
    """Every billboard, as a rectangle that faces the eye."""
    placed = [(node, world, each) for node, world in scene.placed_nodes() for each in node.objects]
    sets = [(node, world, each) for node, world, each in placed if isinstance(each, BillboardSet) and each.billboards]
    check_limit("triangles", 2 * sum(len(each.billboards) for _, _, each in sets), "billboard triangles")
    return [_billboard_part(node, world, each, view) for node, world, each in sets]


def _billboard_part(node: Node, world: Transform, owner: BillboardSet, view: View) -> Part:
    boards = owner.billboards
    centres = transform_points(world, np.array([board.position for board in boards]))
    positions = centres[:, None] + (billboard_corners(owner) * np.abs(world.scale[:2])) @ view.axes[:2]
    colours = np.repeat([board.colour for board in boards], 4, axis=0)
    uvs = np.tile(QUAD_UVS, (len(boards), 1))
    return Part(node, owner, owner.material, positions.reshape(-1, 3), None, None, colours, [uvs], quads(len(boards)))


def billboard_corners(owner: BillboardSet) -> Array:
    """How far right of and above its position each corner lies, shaped (billboards, 4, 2)."""
    origin = owner.origin.lower()
    sizes = np.array([board.size or (owner.width, owner.height) for board in owner.billboards])
    anchor = (("left" in origin) - ("right" in origin), ("bottom" in origin) - ("top" in origin))
    return np.asarray((_QUAD_CORNERS + anchor) * sizes[:, None] / 2)


def quads(count: int) -> Array:
    return np.reshape(4 * np.arange(count)[:, None, None] + _QUAD_TRIANGLES, (-1, 3))
