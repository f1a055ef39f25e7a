"""glTF 2.0, as `.glb` and `.gltf`. The modules here know both directions; `reading` and `writing` each know one."""

from ogretool.core.collector import collector_paused
from ogretool.formats.context import ReadContext, WriteContext
from ogretool.model.scene import Scene


def read(data: bytes, context: ReadContext) -> Scene:
    from ogretool.formats.gltf.reading.scene import read_scene

    with collector_paused():
        return read_scene(data, context)


def write(scene: Scene, context: WriteContext) -> bytes:
    from ogretool.formats.gltf.writing.scene import write_scene

    with collector_paused():
        return write_scene(scene, context)
