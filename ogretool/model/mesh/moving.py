"""Scales, turns and moves a mesh: everything in it that is a place, a length or a direction."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.geometry.arrays import Array, rotation_matrix
from ogretool.geometry.transform import ZERO, Transform, Vector, float32
from ogretool.model.mesh import DIRECTIONS, Bounds, Mesh, Semantic, VertexData, VertexElement
from ogretool.model.mesh.extras import EdgeList, VertexAnimation
from ogretool.model.mesh.vertex_types import from_floats

_EXACT = 1e-12


class Move:
    def __init__(self, move: Transform) -> None:
        """It must scale evenly."""
        self.scale, self._shift, self._matrix = move.scale[0], move.position, rotation_matrix(move)
        self._turns = not np.allclose(self._matrix, np.eye(3), rtol=0, atol=_EXACT)
        self._is_square = np.allclose(self._matrix, np.rint(self._matrix), rtol=0, atol=_EXACT)

    def mesh(self, mesh: Mesh) -> Mesh:
        try:
            with np.errstate(all="ignore", over="raise"):
                return self._moved(mesh)
        except FloatingPointError:
            cause = "the move" if self.scale == 1 else f"--scale {self.scale:g}"
            raise AssetError(f"{cause} takes it past the range of 32-bit floats") from None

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
            bounds=self.bounds(mesh),
            lods=[replace(level, value=float32(level.value * lod_scale)) for level in mesh.lods],
            edge_lists=[self.edge_list(each) for each in mesh.edge_lists],
            poses=[replace(p, offsets=self.offsets(p.offsets), normals=self.normals(p.normals)) for p in mesh.poses],
            animations=[self.animation(each) for each in mesh.animations],
        )

    def turned(self, rows: Array) -> Array:
        """A fourth column stays as it is. Quarter turns are exact."""
        if not self._turns:
            return rows
        if self._is_square:
            axes = np.abs(self._matrix).argmax(axis=1)
            turned = np.where(self._matrix.sum(axis=1) < 0, 0 - rows[:, axes], rows[:, axes])  # a negation makes -0
        else:
            turned = rows[:, :3] @ self._matrix.T
        return np.hstack([turned.astype(rows.dtype), rows[:, 3:]])

    def offsets(self, rows: Array, shift: Vector = ZERO) -> Array:
        moved = self.turned(rows.astype(np.float64))
        moved[:, :3] *= self.scale
        if any(shift):
            moved[:, :3] += shift
        return moved.astype(np.float32)

    def points(self, rows: Array) -> Array:
        return self.offsets(rows, self._shift)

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
        if element.semantic in DIRECTIONS and self._turns and width >= 3:
            return replace(element, data=from_floats(element.type, self.turned(element.floats())))
        return element

    def bounds(self, mesh: Mesh) -> Bounds | None:
        """Stored bounds may leave room for animation. A rigid mesh is measured anew where its old ones fit badly."""
        bounds = mesh.bounds
        fits = self._is_square and not any(self._shift)
        if bounds is None or not (fits or mesh.skeleton or mesh.poses or mesh.animations):
            return None
        box = self.points(np.array(list(product(*zip(bounds.minimum, bounds.maximum, strict=True)))))
        radius = bounds.radius * self.scale
        if not fits:
            radius = min(radius + math.hypot(*self._shift), Bounds.around([box]).radius)
        return Bounds(tuple(box.min(axis=0).tolist()), tuple(box.max(axis=0).tolist()), float32(radius))

    def edge_list(self, edge_list: EdgeList) -> EdgeList:
        triangles = edge_list.triangles.copy()
        planes = self.turned(triangles["plane"]) * (1, 1, 1, self.scale)
        if any(self._shift):
            planes[:, 3] -= planes[:, :3] @ self._shift
        triangles["plane"] = planes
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
