"""OGRE's binary `.mesh`.

Most jobs only read or only write, so each half is imported when it is used.
"""

from ogretool.formats.context import ReadContext, WriteContext
from ogretool.model.mesh import Mesh


def read(data: bytes, context: ReadContext) -> Mesh:
    from ogretool.formats.mesh import reader

    return reader.read(data, context)


def write(mesh: Mesh, context: WriteContext) -> bytes:
    from ogretool.formats.mesh import writer

    return writer.write(mesh, context)
