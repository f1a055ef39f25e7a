"""Small assets, written on the spot."""

import io
import zipfile
from functools import cache

import numpy as np
from PIL import Image

from ogretool.formats.context import WriteContext
from ogretool.formats.registry import format_named
from ogretool.model.mesh import Mesh, SubMesh, VertexData

LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8", "surrogateescape"))
    return folder


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


@cache
def image(size=4, kind="PNG"):
    stream = io.BytesIO()
    Image.fromarray(np.random.default_rng(1).integers(0, 255, (size, size, 3), np.uint8)).save(stream, kind)
    return stream.getvalue()


@cache
def mesh(material="Stone", uv_sets=1, skeleton=None, form="mesh"):
    """A square of two triangles."""
    corners = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], np.float32)
    normals = np.tile(np.float32([0, 0, 1]), (4, 1))
    vertices = VertexData.from_arrays(corners, normals=normals, uvs=[corners[:, :2]] * uv_sets)
    model = Mesh([SubMesh(material, vertices, np.array([0, 1, 2, 2, 3, 0]))], skeleton=skeleton)
    return format_named(form).write(model, WriteContext())


def block(header, *lines):
    return "\n".join([header, "{", *lines, "}"]) + "\n"


def unit(*lines, name=""):
    return block(f"texture_unit {name}", *lines)


def material(header="Stone", *lines, own=""):
    """One pass with these lines; `own` goes into the material itself."""
    header = header if header.startswith("abstract") else f"material {header}"
    return block(header, own, block("technique", block("pass", *lines)))


def textured(name="Stone", texture="stone.png"):
    return material(name, unit(f"texture {texture}"))


def entity(mesh_name="wall.mesh", name="wall", extra=""):
    return f'<entity name="{name}" meshFile="{mesh_name}" {extra}/>'


def scene(*objects, environment=""):
    """A node for each object, and each on a line of its own from line 3 on."""
    nodes = "".join(f'<node name="node{number}">{each}</node>\n' for number, each in enumerate(objects))
    environment = environment and f"<environment>{environment}</environment>"
    return f'<scene formatVersion="1.1">\n<nodes>\n{nodes}</nodes>{environment}\n</scene>\n'


def project(changes=()):
    """A sound scene with all that it needs. A change to None leaves a file out."""
    files = {"level.scene": scene(entity()), "wall.mesh": mesh(), "stone.material": textured(), "stone.png": image()}
    return {name: content for name, content in (files | dict(changes)).items() if content is not None}
