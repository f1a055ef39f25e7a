"""Small rigs: an arm as OGRE's models, and a limb as another program's glTF."""

import numpy as np

import ogretool
from ogretool.geometry.keys import keys_of
from ogretool.geometry.quaternions import Transforms
from ogretool.geometry.transform import Transform, about_axis, float32
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from ogretool.model.mesh.extras import Pose, PoseKey, VertexAnimation, VertexTrack
from ogretool.model.mesh.posing import laid_out_for_animation, weight_records
from ogretool.model.mesh.skeleton import Bone, BoneTrack, Clip, Skeleton
from tests.gltf.building import Foreign
from tests.rigs.judges import Player

# A twisted ribbon up the y axis, two vertices at each of the heights 0 to 3.
POINTS = np.array([(side * 0.3, height, side * height * 0.1) for height in range(4) for side in (-1, 1)], np.float32)
ORDER = np.add.outer([0, 2, 4], [0, 1, 3, 3, 2, 0]).ravel().astype(np.uint16)
NORMALS = np.tile(np.float32([0, 0, 1]), (8, 1))
JOINTS = np.repeat([[0, 0, 0, 0], [0, 1, 0, 0], [1, 2, 0, 0], [2, 0, 0, 0]], 2, axis=0).astype(np.uint8)
WEIGHTS = np.repeat([[1, 0, 0, 0], [0.5, 0.5, 0, 0], [0.25, 0.75, 0, 0], [1, 0, 0, 0]], 2, axis=0).astype(np.float32)


def turn(axis, radians):
    return tuple(map(float32, about_axis(axis, radians)))


def xyzw(axis, radians):
    return np.roll(turn(axis, radians), -1).tolist()


def track(bone, *keys):
    """Each key is a time and a `Transform`."""
    return BoneTrack(bone, keys_of(np.array([time for time, _ in keys]), Transforms.of([pose for _, pose in keys])))


def skeleton(*clips, **fields):
    """Three bones whose axes are not the model's. The usual clip has few keys and long turns."""
    rests = [
        Transform((0, 0, 0), turn((0, 1, 0), 0.7)),
        Transform((0, 1, 0), turn((1, 0, 1), 0.4)),
        Transform((0.125, 1, 0), turn((0, 0, 1), -0.3)),
    ]
    names = ("shoulder", "elbow", "wrist")
    bones = {n: Bone(n, names[n], rests[n], n - 1 if n else None) for n in range(3)}
    return Skeleton(bones, list(clips or [wave()]), **fields)


def wave(name="wave", **fields):
    swing = [(0, Transform()), (0.75, Transform((0.25, 0, 0), turn((0, 0, 1), 2.4))), (2, Transform())]
    twist = [(0.5, Transform(rotation=turn((1, 0, 0), -1))), (1.5, Transform(scale=(1.5, 1.5, 1.5)))]
    return Clip(name, 2, [track(1, *swing), track(2, *twist)], **fields)


def arm(link="arm.skeleton"):
    """With a pose that the clip `wave` blends in."""
    vertices = VertexData.from_arrays(POINTS, normals=NORMALS, uvs=[POINTS[:, :2]])
    vertices.weights = weight_records(JOINTS, WEIGHTS)
    bulge = Pose("bulge", 0, np.uint32([2, 3]), np.float32([[-0.5, 0, 0], [0.5, 0, 0.25]]))
    swell = VertexTrack(0, False, [], [PoseKey(0), PoseKey(1, [(0, 1.0)]), PoseKey(2, [(0, 0.25)])])
    mesh = Mesh([SubMesh("BaseWhite", vertices, ORDER)], skeleton=link, poses=[bulge])
    mesh.animations = [VertexAnimation("wave", 2, [swell])]
    return laid_out_for_animation(mesh)


def save_arm(folder, rig=None, mesh=None):
    ogretool.save(rig or skeleton(), folder / "arm.skeleton")
    return ogretool.save(mesh or arm(), folder / "arm.mesh").output


class Limb(Foreign):
    """A mesh and three joints under an armature node, bound where they rest. The clip `act` bends it."""

    def __init__(self, **armature):
        super().__init__()
        self.attributes |= {"POSITION": self.accessor(POINTS), "NORMAL": self.accessor(NORMALS)}
        self.weigh(JOINTS, WEIGHTS)
        self.primitive["indices"] = self.accessor(ORDER)
        self.node["skin"] = 0
        self.hip = {"name": "hip", "children": [2], "rotation": xyzw((0, 1, 0), 0.5)}
        self.knee = {"name": "knee", "children": [3], "translation": [0, 1, 0], "rotation": xyzw((0, 0, 1), 0.3)}
        self.foot = {"name": "foot", "translation": [0, 1, 0]}
        self.armature = {"name": "rig", "children": [0, 1], **armature}
        self.json["nodes"] += [self.hip, self.knee, self.foot, self.armature]
        self.json["scenes"][0]["nodes"] = [4]
        self.add("skins", self.skin([1, 2, 3]))
        self.animate("rotation", [0, 1, 2], [xyzw((1, 0, 1), angle) for angle in (0, 2.5, 1)], node=2)
        self.animate("translation", [0.5, 2], [[0, 0, 0], [0.5, 0.25, 0]], node=1)

    def weigh(self, joints, weights, number=0):
        self.attributes[f"JOINTS_{number}"] = self.accessor(np.asarray(joints, np.uint16))
        self.attributes[f"WEIGHTS_{number}"] = self.accessor(np.asarray(weights, np.float32))

    def skin(self, joints, shape=None):
        """Bound where the joints are now. `shape` is a matrix that the vertices go through first."""
        worlds = Player.worlds(self.json["nodes"], self.json["scenes"][0]["nodes"])
        matrices = np.linalg.inv([worlds[each] for each in joints]) @ (np.eye(4) if shape is None else shape)
        rows = matrices.swapaxes(1, 2).reshape(-1, 16).astype(np.float32)
        return {"joints": joints, "inverseBindMatrices": self.accessor(rows, type="MAT4")}

    def morph(self, *offsets, names=()):
        self.primitive["targets"] = [{"POSITION": self.accessor(np.float32(each))} for each in offsets]
        self.json["meshes"][0]["extras"] = {"targetNames": list(names)}

    def hang(self, parent, **node):
        """Another node that shows the ribbon."""
        primitive = {"attributes": {key: self.attributes[key] for key in ("POSITION", "NORMAL")}}
        if "skin" in node:
            primitive["attributes"] = dict(self.attributes)
        mesh = self.add("meshes", {"primitives": [primitive | {"indices": self.primitive["indices"]}]})
        parent.setdefault("children", []).append(self.add("nodes", {"mesh": mesh, **node}))


def dressed():
    """A limb with a morph target, and a prop on its foot."""
    limb = Limb(translation=[3, 0, 0])
    limb.morph(POINTS * [1, 0, 0], names=["wide"])
    limb.animate("weights", [0, 2], [0, 1])
    limb.hang(limb.foot, name="shoe", translation=[0, 0.5, 0], scale=[0.25, 0.125, 0.25])
    return limb
