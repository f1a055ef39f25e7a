"""Meshes for the page: vertices, primitives, levels of detail, poses and bones."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.formats.context import skeleton_or_warning
from ogretool.model.mesh import Mesh, Semantic, VertexData
from ogretool.model.mesh.posing import influences
from ogretool.model.mesh.skeleton import Skeleton
from ogretool.render.detail import mesh_at
from ogretool.resources.bundle import Bundle
from ogretool.viewer.exhibit import Fields


class Meshes:
    """Numbers each mesh once. A level of detail is a mesh too."""

    def __init__(self, bundle: Bundle[Any], material_number: Callable[[str], int]) -> None:
        self._bundle, self._material_number = bundle, material_number
        self._vertices = cache(_vertices)
        self.find_skeleton = cache(partial(skeleton_or_warning, bundle, bundle.report))
        self.numbers: dict[Mesh, int] = {}
        self.listed: list[Fields] = []

    def number(self, mesh: Mesh, name: str) -> int:
        if mesh not in self.numbers:
            self.numbers[mesh] = len(self.listed)
            self.listed.append(described := self._describe(mesh, name))
            described["lods"] = self._lods(mesh, name)
        return self.numbers[mesh]

    def skeleton_of(self, mesh: Mesh) -> Skeleton | None:
        return self.find_skeleton(mesh.skeleton) if mesh.skeleton else None

    def _describe(self, mesh: Mesh, name: str) -> Fields:
        sets, bounds, skeleton = mesh.vertex_sets(), mesh.measure_bounds(), self.skeleton_of(mesh)
        places = {owner: place for place, owner in enumerate(sets)}
        submeshes = []
        for number, submesh in enumerate(mesh.submeshes):
            primitives = mesh.primitives_of(submesh)
            submeshes.append({
                "name": submesh.name,
                "material": self._material_number(submesh.material),
                "vertex_set": places.get(number if submesh.vertices else None, 0),
                "corners": primitives.shape[1],
                "indices": primitives,
            })  # fmt: skip
        return {
            "name": name,
            "vertex_sets": [self._vertices(each) for each in [*sets.values()] or [VertexData(0, [])]],
            "submeshes": submeshes,
            "bounds": (bounds.minimum, bounds.maximum),
            "bones": _bones(skeleton) if skeleton else [],
            "poses": [
                {
                    "name": each.name,
                    "vertex_set": places[each.submesh],
                    "vertices": each.vertices,
                    "offsets": each.offsets,
                }
                for each in mesh.poses
                if each.submesh in places
            ],
        }

    def _lods(self, mesh: Mesh, name: str) -> list[Fields]:
        found = []
        for level, lod in enumerate(mesh.lods, 1):
            try:
                coarser = replace(mesh_at(self._bundle, mesh, level), lods=[])
                found.append({"value": lod.value, "mesh": self.number(coarser, lod.mesh or name)})
            except AssetError as error:
                self._bundle.report.findings.append(error.finding)
        return found


def _vertices(vertices: VertexData) -> Fields:
    tangent = vertices.element(Semantic.TANGENT)
    bones, weights = influences(vertices) if len(vertices.weights) else (None, None)
    return {
        "positions": vertices.positions,
        "normals": vertices.normals,
        "colours": vertices.colours,
        "tangents": tangent and tangent.columns(4, 1.0),
        "uvs": vertices.uvs,
        "bones": bones,
        "weights": weights,
    }


def _bones(skeleton: Skeleton) -> list[Fields]:
    places = np.asarray(skeleton.in_model_space(skeleton.rest_pose()).position).tolist()
    return [
        {"handle": bone.handle, "name": bone.name, "parent": bone.parent, "position": places[bone.handle]}
        for bone in skeleton.bones.values()
    ]
