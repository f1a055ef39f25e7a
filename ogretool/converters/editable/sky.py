"""A scene's sky as a mesh round the level, since glTF has no skies. It is seen only from within."""

from dataclasses import replace

import numpy as np

from ogretool.core.marks import SKY_KEY
from ogretool.geometry.arrays import Array, unit_vectors
from ogretool.model.material import Material
from ogretool.model.material.derivation import passes_from_pbr, pbr_of
from ogretool.model.material.pbr import Map, Pbr
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from ogretool.model.scene import Entity, Node, Scene, Sky, SkyBox
from ogretool.resources.bundle import Bundle

# By OGRE's name for each side of a box: the way to it, and the ways to the right and down in its image.
_SIDES = {
    "fr": ((0, 0, -1), (1, 0, 0), (0, -1, 0)),
    "bk": ((0, 0, 1), (-1, 0, 0), (0, -1, 0)),
    "lf": ((-1, 0, 0), (0, 0, -1), (0, -1, 0)),
    "rt": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "up": ((0, 1, 0), (1, 0, 0), (0, 0, -1)),
    "dn": ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
}
_STEPS = 8
_HORIZON = 0.3


def sky_node(sky: Sky, bundle: Bundle[Scene], bounds: Array) -> Node | None:
    """`bounds` are the lowest and highest corner of the level."""
    material = bundle.material(sky.material)
    if material is None:
        return None
    images = [image for each in material.passes for unit in each.units if unit.cubic for image in unit.images]
    radius = float(np.ptp(bounds, axis=0).max())
    uvs, triangles = _grid()
    mesh = Mesh()
    for side, (ahead, right, down) in _SIDES.items():
        points = ahead + (2 * uvs - 1) @ np.array([right, down])
        if images:
            stem, _, suffix = images[0].rpartition(".")
            image = Map(f"{stem}_{side}.{suffix}", address_modes=("clamp", "clamp"))
            name, pbr, own_uvs = f"sky {side}", Pbr(base_colour_map=image, lit=False), uvs
        else:
            towards = unit_vectors(points)
            name, own_uvs = "sky", towards[:, ::2] / (np.abs(towards[:, 1:2]) + _HORIZON)
            pbr = replace(pbr_of(material), two_sided=False, lit=False, vertex_colour=False, blending="opaque")
        bundle.generated.materials[name] = Material(name, passes_from_pbr(pbr), pbr=pbr)
        mesh.submeshes.append(SubMesh(name, VertexData.from_arrays(radius * points, uvs=[own_uvs]), triangles))
    x, y, z = bounds.mean(axis=0).tolist()
    node = Node("sky", (x, y, z), objects=[Entity("sky", mesh)], user_data={SKY_KEY: 1})
    return replace(node, rotation=sky.rotation) if isinstance(sky, SkyBox) else node


def _grid() -> tuple[Array, Array]:
    """The UVs and indices of one side."""
    row = _STEPS + 1
    uvs = np.indices((row, row)).T.reshape(-1, 2) / _STEPS
    firsts = np.arange(row * row).reshape(row, row)[:-1, :-1].reshape(-1, 1)
    return uvs, (firsts + np.array([0, row, 1, 1, row, row + 1])).ravel().astype(np.uint16)
