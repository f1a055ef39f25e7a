"""A level's triangles as an ASE, which Radiant, TrenchBroom and q3map2 all read."""

from collections.abc import Mapping

import numpy as np

from ogretool.core.names import encode_name
from ogretool.geometry.arrays import Array, area_normals, unit_vectors

_MATERIAL = """\t*MATERIAL {number} {{
\t\t*MATERIAL_NAME "{shader}"
\t\t*MAP_DIFFUSE {{
\t\t\t*BITMAP "../{shader}.tga"
\t\t}}
\t}}
"""
_OBJECT = """*GEOMOBJECT {{
\t*NODE_NAME "surface{number}"
\t*MESH {{
\t\t*MESH_NUMVERTEX {vertex_count}
\t\t*MESH_NUMFACES {face_count}
\t\t*MESH_VERTEX_LIST {{
{points}\t\t}}
\t\t*MESH_FACE_LIST {{
{faces}\t\t}}
\t\t*MESH_NUMTVERTEX {vertex_count}
\t\t*MESH_TVERTLIST {{
{uvs}\t\t}}
\t\t*MESH_NUMTVFACES {face_count}
\t\t*MESH_TFACELIST {{
{uv_faces}\t\t}}
\t\t*MESH_NORMALS {{
{normals}\t\t}}
\t}}
\t*MATERIAL_REF {number}
}}
"""
_FACE = "*MESH_FACE %d: A: %d B: %d C: %d AB: 1 BC: 1 CA: 1 *MESH_SMOOTHING 0 *MESH_MTLID 0"
_NORMALS = "*MESH_FACENORMAL %d %.3f %.3f %.3f" + 3 * "\n\t\t\t*MESH_VERTEXNORMAL %d %.3f %.3f %.3f"


def write_ase(vertices: Array, surfaces: Mapping[str, Array]) -> bytes:
    """`vertices` are a level's records, and `surfaces` the anticlockwise triangles of each shader."""
    shaders = (name.replace('"', "'").replace("\n", " ") for name in surfaces)
    materials = "".join(_MATERIAL.format(number=number, shader=name) for number, name in enumerate(shaders))
    objects = "".join(_object(number, vertices, triangles) for number, triangles in enumerate(surfaces.values()))
    heading = f"*3DSMAX_ASCIIEXPORT 200\n*MATERIAL_LIST {{\n\t*MATERIAL_COUNT {len(surfaces)}\n"
    return encode_name(f"{heading}{materials}}}\n{objects}")


def _object(number: int, vertices: Array, triangles: Array) -> str:
    used, corners = np.unique(triangles, return_inverse=True)
    corners = corners.reshape(-1, 3)
    points, uvs, normals = (np.nan_to_num(vertices[name][used]).astype(float) for name in ("position", "uv", "normal"))
    at_corners = np.dstack([corners, normals[corners]]).reshape(-1, 12)
    return _OBJECT.format(
        number=number,
        vertex_count=len(used),
        face_count=len(corners),
        points=_rows("*MESH_VERTEX %d %.4f %.4f %.4f", points),
        faces=_rows(_FACE, corners),
        uvs=_rows("*MESH_TVERT %d %.5f %.5f 0", uvs * (1, -1) + (0, 1)),
        uv_faces=_rows("*MESH_TFACE %d %d %d %d", corners),
        normals=_rows(_NORMALS, np.hstack([unit_vectors(area_normals(points[corners])), at_corners])),
    )


def _rows(line: str, values: Array) -> str:
    """Each begins with its own number."""
    numbered = np.column_stack([np.arange(len(values)), values])
    return f"\t\t\t{line}\n" * len(values) % tuple(numbered.ravel().tolist())
