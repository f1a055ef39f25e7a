"""Where a node's animation has it at a given time, by OGRE's arithmetic."""

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.geometry.keys import Turning, keys_of, sample, spans_at
from ogretool.geometry.quaternions import Transforms, nlerp, slerp
from ogretool.geometry.transform import Transform
from ogretool.model.scene import Animation, Keyframe, Node


def keys_in(keyframes: list[Keyframe]) -> Array:
    """As records of `KEY`, in the same order."""
    poses = Transforms.of([Transform(key.position, key.rotation, key.scale) for key in keyframes])
    return keys_of(np.array([key.time for key in keyframes]), poses)


def turning_of(animation: Animation) -> Turning:
    return slerp if animation.rotation_interpolation == "spherical" else nlerp


def spline_tangents(values: Array) -> Array:
    """Of OGRE's Catmull-Rom curve through two or more rows, per segment. The curve closes if its ends meet."""
    is_closed = (values[0] == values[-1]).all()
    padded = np.vstack([values[-2 if is_closed else 0], values, values[1 if is_closed else -1]])
    return np.asarray((padded[2:] - padded[:-2]) / 2)


def pose_at(node: Node, animation: Animation, time: float) -> Transform:
    """On a spline, the rotation is exact only at the keys. There must be a keyframe."""
    keys, times = keys_in(sorted(animation.keyframes, key=lambda key: key.time)), np.array([time])
    moved = sample(keys, times, turning_of(animation))
    if animation.interpolation == "spline" and len(keys) > 1:
        before, after, t = spans_at(keys["time"], times)
        for straight, values in ((moved.position, keys["position"]), (moved.scale, keys["scale"])):
            tangents, chord = spline_tangents(values), values[after] - values[before]
            straight += t * (1 - t) * ((1 - t) * (tangents[before] - chord) - t * (tangents[after] - chord))
    return Transforms.of([Transform(node.position, node.rotation, node.scale)]).keyed(moved).single()
