"""Where posed vertices belong: by glTF's specification, worked out here without ogretool, and by OGRE itself.

Each judge gives the corners of all that a model draws, submesh by submesh, as one array of points.
"""

import base64
import json
import struct
import tempfile
from pathlib import Path

import numpy as np
from trimesh.transformations import quaternion_matrix, quaternion_slerp

import ogretool
from ogretool.model.mesh.posing import posed
from tests.outside import TOOLS, run_ogre_live

MOMENTS = (0, 0.23, 0.49, 0.77, 1)
"""The shares of a clip's length at which `ogre-live`'s `poses.py` looks."""

_TYPES = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Player:
    """Plays a glTF file."""

    def __init__(self, path):
        data = Path(path).read_bytes()
        size = struct.unpack_from("<I", data, 12)[0] if data.startswith(b"glTF") else None
        self.json = json.loads(data[20 : 20 + size] if size else data)
        self.buffers = [
            data[28 + size :] if "uri" not in each else _uri_bytes(each["uri"], Path(path).parent)
            for each in self.json["buffers"]
        ]
        clips = enumerate(self.json.get("animations", []))
        self.clips = {each.get("name", f"animation{number}"): each for number, each in clips}

    def values(self, index):
        accessor = self.json["accessors"][index]
        view, dtype = self.json["bufferViews"][accessor["bufferView"]], np.dtype(_TYPES[accessor["componentType"]])
        width, start = _WIDTHS[accessor["type"]], view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = (view.get("byteStride", width * dtype.itemsize), dtype.itemsize)
        rows = np.ndarray((accessor["count"], width), dtype, self.buffers[view["buffer"]], start, strides)
        return rows / np.iinfo(dtype).max if accessor.get("normalized") else rows.astype(float)

    def length(self, clip):
        return max(self.values(each["input"]).max() for each in self.clips[clip]["samplers"])

    def _sampled(self, sampler, path, time):
        times, kind = self.values(sampler["input"])[:, 0], sampler.get("interpolation", "LINEAR")
        keys = self.values(sampler["output"]).reshape(len(times), 3 if kind == "CUBICSPLINE" else 1, -1)
        values, last = keys[:, keys.shape[1] // 2], np.searchsorted(times, time, "right") - 1
        if last < 0 or last == len(times) - 1 or kind == "STEP":
            return values[max(last, 0)]
        span = times[last + 1] - times[last]
        t = (time - times[last]) / span
        if kind == "CUBICSPLINE":
            start = (2 * t**3 - 3 * t**2 + 1) * values[last] + span * (t**3 - 2 * t**2 + t) * keys[last, 2]
            return start + (3 * t**2 - 2 * t**3) * values[last + 1] + span * (t**3 - t**2) * keys[last + 1, 0]
        if path == "rotation":
            return quaternion_slerp(values[last], values[last + 1], t)
        return (1 - t) * values[last] + t * values[last + 1]

    @staticmethod
    def worlds(nodes, roots):
        """Each node's matrix, depth first."""
        found = {}
        pending = [(index, np.eye(4)) for index in reversed(roots)]
        while pending:
            index, parent = pending.pop()
            found[index] = parent @ _matrix(nodes[index])
            pending += [(child, found[index]) for child in reversed(nodes[index].get("children", []))]
        return found

    def corners(self, clip=None, time=0):
        nodes = [dict(each) for each in self.json["nodes"]]
        for channel in self.clips[clip]["channels"] if clip else ():
            target, sampler = channel["target"], self.clips[clip]["samplers"][channel["sampler"]]
            nodes[target["node"]][target["path"]] = self._sampled(sampler, target["path"], time)
        worlds = self.worlds(nodes, self.json["scenes"][0]["nodes"])
        shown = [index for index in worlds if "mesh" in nodes[index]]
        return np.concatenate([each for index in shown for each in self._drawn(nodes[index], worlds[index], worlds)])

    def _drawn(self, node, world, worlds):
        mesh = self.json["meshes"][node["mesh"]]
        for primitive in mesh["primitives"]:
            attributes = primitive["attributes"]
            points = self.values(attributes["POSITION"])
            for weight, target in zip(
                node.get("weights", mesh.get("weights", [])), primitive.get("targets", []), strict=False
            ):
                points = points + weight * self.values(target["POSITION"])
            matrices = self._skinning(self.json["skins"][node["skin"]], attributes, worlds) if "skin" in node else world
            points = (matrices[..., :3, :3] @ points[..., None])[..., 0] + matrices[..., :3, 3]
            yield points[self.values(primitive["indices"])[:, 0].astype(int)] if "indices" in primitive else points

    def _skinning(self, skin, attributes, worlds):
        joints = np.array([worlds[each] for each in skin["joints"]])
        if "inverseBindMatrices" in skin:
            joints = joints @ self.values(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
        sets = [number for number in range(4) if f"JOINTS_{number}" in attributes]
        bones, weights = (
            np.hstack([self.values(attributes[f"{key}_{n}"]) for n in sets]) for key in ("JOINTS", "WEIGHTS")
        )
        weights /= weights.sum(axis=1, keepdims=True)  # as viewers do: those of older samples fall short
        return (joints[bones.astype(int)] * weights[..., None, None]).sum(axis=1)


def _uri_bytes(uri, folder):
    return base64.b64decode(uri.partition(",")[2]) if uri.startswith("data:") else (folder / uri).read_bytes()


def _matrix(node):
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    matrix = quaternion_matrix(np.roll(node.get("rotation", (0, 0, 0, 1)), 1))
    matrix[:3, :3] *= node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def corners_of(mesh, positions=None):
    """`positions` has an array for each submesh, in place of the mesh's own."""
    positions = positions or [mesh.vertices_of(each).positions for each in mesh.submeshes]
    return np.concatenate([rows[mesh.order_of(each)] for rows, each in zip(positions, mesh.submeshes, strict=True)])


def our_corners(path, clip, time):
    """A `.mesh` as ogretool poses it."""
    bundle = ogretool.load(path)
    skeleton = bundle.skeleton(bundle.root.skeleton) if bundle.root.skeleton else None
    clips = skeleton.clips(bundle.skeleton) if skeleton else {}
    return corners_of(posed(bundle.root, skeleton, clips.get(clip), clip, time))


def ogre_corners(*paths):
    """For each `.mesh`, its corners in OGRE 14.6 by clip and time. Raises if the engine throws or logs an error."""
    with tempfile.TemporaryDirectory() as folder:
        reports = run_ogre_live("python", TOOLS / "ogre-live" / "poses.py", Path(folder, "poses.npz"), *paths)
        arrays = dict(np.load(Path(folder, "poses.npz")))
    found = []
    for number, (path, report) in enumerate(zip(paths, reports, strict=True)):
        if report["exception"] or any(line.startswith("Error") for line in report["complaints"]):
            raise RuntimeError(f"{path}: {report['exception'] or report['complaints']}")
        mesh = ogretool.load(path).root
        found.append({})
        for clip, length in report["clips"].items():
            for moment, share in enumerate(MOMENTS):
                rows = [arrays[f"{number}/{clip}/{moment}/{each}"] for each in range(len(mesh.submeshes))]
                found[-1][clip, share * length] = corners_of(mesh, rows)
    return found


def gap(found, wanted):
    """The farthest that a corner is off, as a share of the model's size. A small one may be in another order."""
    assert found.shape == wanted.shape
    distances = np.linalg.norm(found - wanted, axis=1)
    if len(found) <= 300:
        apart = np.linalg.norm(found.reshape(-1, 1, 3, 3) - wanted.reshape(1, -1, 3, 3), axis=3).max(axis=2)
        distances = np.append(apart.min(axis=0), apart.min(axis=1))
    return distances.max() / np.linalg.norm(np.ptp(wanted, axis=0))
