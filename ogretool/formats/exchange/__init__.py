"""OBJ, PLY, STL and OFF.

trimesh writes PLY, STL and OFF, and reads binary STL. The rest is our own, because trimesh gets ordinary files wrong:
it misplaces OBJ's relative indices, refuses a binary PLY of triangles and quads, and fails on a pentagon in OFF.
"""

from importlib import import_module

import numpy as np

from ogretool.formats.context import ReadContext, WriteContext
from ogretool.formats.mesh.writer import require_writable
from ogretool.model.mesh import Mesh


def read(data: bytes, context: ReadContext) -> Mesh:
    with np.errstate(all="ignore"):
        mesh: Mesh = import_module(f"{__name__}.{context.format}").read(data, context)
    return mesh


def write(mesh: Mesh, context: WriteContext) -> bytes:
    require_writable(mesh)
    writer = import_module(f"{__name__}.{'obj_writer' if context.format == 'obj' else 'plain_writer'}")
    with np.errstate(all="ignore"):
        data: bytes = writer.write(mesh, context)
    return data
