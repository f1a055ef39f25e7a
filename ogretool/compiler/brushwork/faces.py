"""The faces of sides and patches, evenly lit. A face that is to have a lightmap has page 0."""

from dataclasses import replace

import numpy as np

from ogretool.compiler.brushwork.junctions import mended
from ogretool.compiler.brushwork.shaders import SideShaders
from ogretool.compiler.brushwork.solids import Solids
from ogretool.compiler.faces.records import FaceSet, triangle_faces
from ogretool.compiler.light.grid import light_bytes
from ogretool.compiler.light.lightmaps import EVEN_BRIGHTNESS
from ogretool.geometry.arrays import Array, area_normals, starts_of, unit_vectors
from ogretool.geometry.groups import label_rows, maxima, minima, sums
from ogretool.model.level.brushwork import Brushwork
from ogretool.model.level.patches import Nets, tessellate
from ogretool.model.level.records import FACE, VERTEX, VERTEX_LIT, FaceType

_CURVE_ERROR = 4.0  # as the engine cuts them by default
_LARGEST_UV = 1e6
_SAME_POINT = 8


def side_faces(solids: Solids, is_shown: Array, shaders: SideShaders) -> FaceSet:
    """A face for each polygon that is marked."""
    polygons = solids.polygons
    sides = polygons.sides[is_shown]
    numbers = solids.side_shaders[sides]
    points = polygons.points[np.repeat(is_shown, polygons.counts)]
    points, owners, triangles = mended(points, polygons.counts[is_shown], shaders.column("keeps_shape")[numbers])

    records = solids.brushwork.sides[sides]
    projections = (
        records["projection"] / np.where(records["in_pixels"][:, None], shaders.column("size")[numbers], 1)[..., None]
    )
    uvs = np.einsum("nij,nj->ni", projections[owners, :, :3], points) + projections[owners, :, 3]
    vertices = _vertices(points, _centred(uvs, owners, numbers, shaders))
    vertices["normal"] = solids.normals[sides[owners]]
    faces = owners[triangles[:, 0]]
    return _drawn(vertices, triangles[:, ::-1], numbers[faces], faces, shaders)


def patch_faces(brushwork: Brushwork, shaders: SideShaders) -> list[FaceSet]:
    """Triangles to draw and to light, and the patches themselves to collide."""
    if not brushwork.patches:
        return []
    numbers = shaders.numbers(brushwork.shaders)[[patch.shader for patch in brushwork.patches]]
    points = np.concatenate([patch.points.reshape(-1, 5) for patch in brushwork.patches])
    faces = np.zeros(len(numbers), FACE)
    faces["type"], faces["lightmap"] = FaceType.PATCH, VERTEX_LIT
    faces["shader"] = [shaders.undrawn(number) for number in numbers.tolist()]
    faces["patch_size"] = [patch.points.shape[1::-1] for patch in brushwork.patches]
    faces["vertex_count"] = faces["patch_size"].prod(axis=1)
    faces["first_vertex"] = starts_of(faces["vertex_count"])
    uvs = _centred(points[:, 3:], np.repeat(np.arange(len(faces)), faces["vertex_count"]), numbers, shaders)
    nets = FaceSet(faces, _vertices(points[:, :3], uvs), np.zeros(0, np.int32))

    drawn = np.flatnonzero(shaders.column("is_drawn")[numbers])
    vertices, triangles, owners = tessellate(Nets(faces, nets.vertices), drawn, _CURVE_ERROR)
    if not len(triangles):
        return [nets]
    # Points that coincide share a normal, so that a cylinder has no seam.
    corners = vertices["position"][triangles]
    places = label_rows(np.rint(corners.reshape(-1, 3) * _SAME_POINT) + 0.0, owners.repeat(3))
    fronts = unit_vectors(-area_normals(corners.astype(np.float64))).repeat(3, axis=0)
    vertices["normal"][triangles.ravel()] = unit_vectors(sums(places, fronts))[places]
    return [nets, _drawn(vertices, triangles, numbers[owners], owners, shaders)]


def joined_faces(parts: list[FaceSet]) -> FaceSet:
    whole = FaceSet(np.zeros(0, FACE), np.zeros(0, VERTEX), np.zeros(0, np.int32))
    for part in parts:
        faces = part.faces.copy()
        faces["first_vertex"] += len(whole.vertices)
        faces["first_index"] += len(whole.indices)
        part = replace(part, faces=faces)
        whole = FaceSet(*(np.concatenate([getattr(whole, name), getattr(part, name)]) for name in FaceSet.__slots__))
    return whole


def _centred(uvs: Array, owners: Array, numbers: Array, shaders: SideShaders) -> Array:
    """With the middle of each face in the first repeat, as q3map2 has it: a shader clamps and turns an image there.

    `q3map_globalTexture` forbids that, where a `tcMod scale` would show the steps between faces.
    """
    may_shift = np.array(["q3map_globaltexture" not in shader.words for shader in shaders.made])[numbers]
    repeats = np.floor((minima(owners, uvs) + maxima(owners, uvs)) / 2) * may_shift[:, None]
    result: Array = uvs - repeats[owners]
    return result


def _vertices(positions: Array, uvs: Array) -> Array:
    vertices = np.zeros(len(positions), VERTEX)
    vertices["position"], vertices["uv"] = positions, uvs.clip(-_LARGEST_UV, _LARGEST_UV)
    vertices["colour"] = (*light_bytes(np.full(3, EVEN_BRIGHTNESS)), 255)
    return vertices


def _drawn(vertices: Array, triangles: Array, numbers: Array, groups: Array, shaders: SideShaders) -> FaceSet:
    pages = np.where(shaders.column("has_lightmap")[numbers], 0, VERTEX_LIT)
    return triangle_faces(vertices, triangles, numbers, pages, groups=groups)
