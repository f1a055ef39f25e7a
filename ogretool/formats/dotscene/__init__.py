"""DotScene: read in each exporter's dialect, and written as OGRE's loader really reads it.

Most jobs only read or only write, so each half is imported when it is used.
"""

from ogretool.formats.context import ReadContext, WriteContext
from ogretool.model.scene import Scene


def read(data: bytes, context: ReadContext) -> Scene:
    from ogretool.formats.dotscene import reader

    return reader.read(data, context)


def write(scene: Scene, context: WriteContext) -> bytes:
    from ogretool.formats.dotscene import writer

    return writer.write(scene, context)
