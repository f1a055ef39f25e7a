"""python tangents.py IN.npz OUT.npz, in a Python that has Blender as a module.

For each NAME, IN has NAME/positions, NAME/normals and NAME/uvs for each corner of some triangles, with V running down.
OUT gets NAME: Blender's MikkTSpace tangent and sign at each corner.
"""

import sys

import bpy
import numpy as np


def tangents(positions, normals, uvs):
    places, corners = np.unique(positions, axis=0, return_inverse=True)
    mesh = bpy.data.meshes.new("mesh")
    mesh.from_pydata(places.tolist(), [], corners.reshape(-1, 3).tolist())
    mesh.shade_smooth()
    mesh.uv_layers.new().data.foreach_set("uv", (uvs * (1, -1) + (0, 1)).ravel())
    mesh.normals_split_custom_set(normals.tolist())
    mesh.calc_tangents()
    return np.array([(*loop.tangent, loop.bitangent_sign) for loop in mesh.loops])


if __name__ == "__main__":
    given = np.load(sys.argv[1])
    names = {key.rpartition("/")[0] for key in given}
    parts = ("positions", "normals", "uvs")
    np.savez(sys.argv[2], **{name: tangents(*(given[f"{name}/{part}"] for part in parts)) for name in names})
