"""Scales and turns a mesh: everything in it that is a place, a length or a direction."""

from dataclasses import dataclass, replace

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.geometry.arrays import Array, level_to_scene_axes
from ogretool.geometry.transform import float32
from ogretool.model.mesh import DIRECTIONS, Bounds, Mesh, Semantic, VertexData, VertexElement
from ogretool.model.mesh.extras import EdgeList, VertexAnimation
from ogretool.model.mesh.vertex_types import from_floats


@dataclass(frozen=True, slots=True)
class Move:
    scale: float
    z_is_up: bool

    def mesh(self, mesh: Mesh) -> Mesh:
        try:
            with np.errstate(all="ignore", over="raise"):
                return self._moved(mesh)
        except FloatingPointError:
            raise AssetError(f"--scale {self.scale:g} takes it past the range of 32-bit floats") from None

    def _moved(self, mesh: Mesh) -> Mesh:
        lod_scale = self.scale if mesh.lod_strategy.startswith("distance") else 1
        return replace(
            mesh,
            submeshes=[
                replace(
                    each,
                    vertices=self.vertices(each.vertices),
                    extremes=None if each.extremes is None else self.points(each.extremes),
                )
                for each in mesh.submeshes
            ],
            shared_vertices=self.vertices(mesh.shared_vertices),
            bounds=mesh.bounds and self.bounds(mesh.bounds),
            lods=[replace(level, value=float32(level.value * lod_scale)) for level in mesh.lods],
            edge_lists=[self.edge_list(each) for each in mesh.edge_lists],
            poses=[replace(p, offsets=self.points(p.offsets), normals=self.normals(p.normals)) for p in mesh.poses],
            animations=[self.animation(each) for each in mesh.animations],
        )

    def turned(self, rows: Array) -> Array:
        """A fourth column stays as it is."""
        return np.hstack([level_to_scene_axes(rows[:, :3]), rows[:, 3:]]) if self.z_is_up else rows

    def points(self, rows: Array) -> Array:
        moved = self.turned(rows).astype(np.float64)
        moved[:, :3] *= self.scale
        return moved.astype(np.float32)

    def normals(self, rows: Array | None) -> Array | None:
        return None if rows is None else self.turned(rows)

    def vertices(self, vertices: VertexData | None) -> VertexData | None:
        return vertices and replace(vertices, elements=[self.element(each) for each in vertices.elements])

    def element(self, element: VertexElement) -> VertexElement:
        width = element.floats().shape[1]
        if element.semantic == Semantic.POSITION:
            # As floats, because a packed type might not reach the new values.
            moved = self.points(element.columns(max(width, 3)))
            return replace(element, type=moved.shape[1] - 1, data=moved)
        if element.semantic in DIRECTIONS and self.z_is_up and width >= 3:
            return replace(element, data=from_floats(element.type, self.turned(element.floats())))
        return element

    def bounds(self, bounds: Bounds) -> Bounds:
        low, high = np.sort(self.points(np.array([bounds.minimum, bounds.maximum])), axis=0).tolist()
        return Bounds(tuple(low), tuple(high), float32(bounds.radius * self.scale))

    def edge_list(self, edge_list: EdgeList) -> EdgeList:
        triangles = edge_list.triangles.copy()
        triangles["plane"] = self.turned(triangles["plane"]) * (1, 1, 1, self.scale)
        return replace(edge_list, triangles=triangles)

    def animation(self, animation: VertexAnimation) -> VertexAnimation:
        tracks = [
            replace(
                track,
                morph_keys=[
                    replace(key, positions=self.points(key.positions), normals=self.normals(key.normals))
                    for key in track.morph_keys
                ],
            )
            for track in animation.tracks
        ]
        return replace(animation, tracks=tracks)
