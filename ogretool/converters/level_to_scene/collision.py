"""Meshes for a physics engine: a model's brushes as convex hulls, and its solid patches as triangles."""

import numpy as np

from ogretool.geometry.arrays import Array, expand_ranges, level_to_scene_axes
from ogretool.model.level import Level
from ogretool.model.level.brushes import brush_polygons
from ogretool.model.level.patches import tessellate
from ogretool.model.level.records import Contents, FaceType
from ogretool.model.material import Material, Pass
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from ogretool.resources.bundle import Bundle

_COLLIDING = Contents.SOLID | Contents.PLAYERCLIP | Contents.MONSTERCLIP | Contents.BOTCLIP
_CURVE_ERROR = 4.0
_SAME_POINT = 64  # corners within 1/64 of a unit are one


class CollisionMaker:
    def __init__(self, bundle: Bundle[Level]) -> None:
        self._level = bundle.root
        self._generated = bundle.generated
        self._materials: dict[int, str] = {}

    def hulls(self, brushes: Array) -> Mesh | None:
        """A submesh for each brush, named by its place in `brushes`, its contents and its sides' surface flags."""
        level = self._level
        polygons = brush_polygons(level, brushes)
        if not len(polygons.counts):
            return None
        # Each hull's corners are welded, so that it is closed and a physics engine gets each point once.
        solid_of_point = np.repeat(polygons.solids, polygons.counts)
        keys = np.column_stack([np.rint(polygons.points * _SAME_POINT), solid_of_point])
        order = np.lexsort(keys.T)
        is_new = np.append(True, np.diff(keys.take(order, axis=0), axis=0).any(axis=1))
        welded = np.empty(len(order), np.uint32)
        welded[order] = np.cumsum(is_new) - 1
        corners, owners = polygons.triangles()
        corners = welded[corners]
        has_area = (corners != np.roll(corners, 1, axis=1)).all(axis=1)

        vertices = VertexData.from_arrays(level_to_scene_axes(polygons.points[order[is_new]]))
        indices = corners[has_area].astype(vertices.index_type)
        mesh = Mesh(shared_vertices=vertices)
        for number, contents, surface, own in self._runs(brushes, polygons.solids[owners[has_area]]):
            name = f"brush {number} contents={contents:#x} surface={surface:#x}"
            mesh.submeshes.append(SubMesh(self._material(contents), None, indices[own].ravel(), name=name))
        return mesh if mesh.submeshes else None

    def curves(self, faces: Array) -> Mesh | None:
        """A submesh for each shader among the patches that collide."""
        level = self._level
        contents = level.shaders["contents"][level.faces["shader"][faces]]
        solid = faces[(level.faces["type"][faces] == FaceType.PATCH) & (contents & _COLLIDING != 0)]
        triangles = tessellate(level, solid, _CURVE_ERROR)
        if not len(triangles.indices):
            return None
        mesh = Mesh(shared_vertices=VertexData.from_arrays(level_to_scene_axes(triangles.vertices["position"])))
        shaders = level.faces["shader"][triangles.faces]
        for shader in np.flatnonzero(np.bincount(shaders)):
            _, surface, flags = level.shaders[shader].tolist()
            indices = triangles.indices[shaders == shader][:, [0, 2, 1]].astype(np.uint32).ravel()
            name = f"patches {shader} contents={flags:#x} surface={surface:#x}"
            mesh.submeshes.append(SubMesh(self._material(flags), None, indices, name=name))
        return mesh

    def _runs(self, brushes: Array, solid_of_triangle: Array) -> list[tuple[int, int, int, slice]]:
        """For each brush that has triangles: its place, contents, surface flags and triangles."""
        level = self._level
        records = level.brushes[brushes]
        sides = level.brush_sides["shader"][expand_ranges(records["first_side"], records["side_count"])]
        surfaces = np.zeros(len(brushes), np.uint32)
        np.bitwise_or.at(
            surfaces, np.repeat(np.arange(len(brushes)), records["side_count"]), level.shaders["surface_flags"][sides]
        )
        starts, ends = (np.searchsorted(solid_of_triangle, brushes, side) for side in ("left", "right"))
        rows = np.column_stack([level.shaders["contents"][records["shader"]], surfaces, starts, ends]).tolist()
        return [
            (number, contents, surface, slice(start, end))
            for number, (contents, surface, start, end) in enumerate(rows)
            if end > start
        ]

    def _material(self, contents: int) -> str:
        if contents not in self._materials:
            kinds = [str(flag.name).lower() for flag in Contents if contents & flag]
            name = self._materials[contents] = self._generated.names.material(f"collision/{'+'.join(kinds) or 'empty'}")
            self._generated.materials[name] = Material(name, [Pass()])
        return self._materials[contents]
