"""Small glTF files written without our writer, and small scenes to give to it."""

import base64
import json
import struct

import numpy as np

import ogretool
from ogretool.formats.images import write_image
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from ogretool.model.scene import Entity, Node, Scene
from ogretool.resources.bundle import Bundle

CORNERS = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], np.float32)
QUAD = np.array([0, 1, 2, 0, 2, 3], np.uint16)

_COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}


def picture(colour=(200, 100, 50), kind="PNG"):
    return write_image(np.full((4, 4, len(colour)), colour, np.uint8), kind)


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


class Foreign:
    """Another program's file: one node that shows a square, which a test then changes."""

    def __init__(self):
        self.buffer = b""
        self.json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}]}
        self.primitive = {"attributes": {"POSITION": self.accessor(CORNERS)}, "indices": self.accessor(QUAD)}
        self.attributes = self.primitive["attributes"]
        self.node = {"name": "thing", "mesh": self.add("meshes", {"name": "square", "primitives": [self.primitive]})}
        self.add("nodes", self.node)

    def add(self, kind, item):
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, data, **members):
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data), **members}
        self.buffer += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view)

    def accessor(self, values, **members):
        values = np.asarray(values, getattr(values, "dtype", np.float32))
        kind = "SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}"
        item = {"componentType": _COMPONENTS[values.dtype.str[1:]], "count": len(values), "type": kind}
        return self.add("accessors", {"bufferView": self.view(values.tobytes()), **item, **members})

    def texture(self, image=None, **members):
        source = self.add("images", image or {"bufferView": self.view(picture()), "mimeType": "image/png"})
        return {"index": self.add("textures", {"source": source, **members})}

    def material(self, **members):
        self.primitive["material"] = self.add("materials", {"name": "paint", **members})

    def animate(self, path, times, values, interpolation="LINEAR", node=0):
        clip = self.json.setdefault("animations", [{"name": "act", "channels": [], "samplers": []}])[0]
        clip["channels"].append({"sampler": len(clip["samplers"]), "target": {"node": node, "path": path}})
        sampler = {"input": self.accessor(times), "output": self.accessor(values), "interpolation": interpolation}
        clip["samplers"].append(sampler)

    def save(self, folder):
        buffers = [{"byteLength": len(self.buffer), "uri": data_uri(self.buffer)}]
        (folder / "in.gltf").write_text(json.dumps({"buffers": buffers, **self.json}))
        return folder / "in.gltf"

    def load(self, folder):
        return ogretool.load(self.save(folder))


def first_entity(bundle):
    return next(bundle.root.objects(Entity))[1]


def first_mesh(bundle):
    return bundle.mesh(first_entity(bundle).mesh)


def first_material(bundle):
    return bundle.material(first_mesh(bundle).submeshes[0].material)


def messages(report):
    return " | ".join(finding.message for finding in report.findings)


def square(material="Stone", **arrays):
    arrays = {"normals": np.tile([0.0, 0, 1], (4, 1)), "uvs": [CORNERS[:, :2]]} | arrays
    return Mesh([SubMesh(material, VertexData.from_arrays(CORNERS, **arrays), QUAD)])


def shown(name="thing", **fields):
    return Node(name, objects=[Entity(name, "square.mesh")], **fields)


def bundle_of(*nodes, mesh=None, materials=(), files=None, **fields):
    """A scene whose `square.mesh`, materials and images are in memory."""
    bundle = Bundle(Scene(Node(children=list(nodes or [shown()])), **fields), "scene")
    bundle.generated.meshes["square.mesh"] = mesh or square()
    bundle.generated.materials |= {material.name: material for material in materials}
    bundle.generated.files |= files or {}
    return bundle


class Written:
    """A GLB of ours, taken apart without our reader."""

    def __init__(self, bundle, folder, name="out"):
        self.result = ogretool.save(bundle, folder / f"{name}.glb")
        self.path = self.result.output
        data = self.path.read_bytes()
        (size,) = struct.unpack_from("<I", data, 12)
        self.json, self.buffer = json.loads(data[20 : 20 + size]), data[28 + size :]

    @property
    def primitive(self):
        return self.json["meshes"][0]["primitives"][0]

    @property
    def material(self):
        return self.json["materials"][self.primitive["material"]]

    def view(self, item):
        view = self.json["bufferViews"][item["bufferView"]]
        return self.buffer[view["byteOffset"] :][: view["byteLength"]]

    def values(self, index):
        accessor = self.json["accessors"][index]
        dtype = next(name for name, number in _COMPONENTS.items() if number == accessor["componentType"])
        return np.frombuffer(self.view(accessor), dtype).reshape(accessor["count"], -1)

    def image(self, reference):
        return self.view(self.json["images"][self.json["textures"][reference["index"]]["source"]])

    def back(self):
        return ogretool.load(self.path)
