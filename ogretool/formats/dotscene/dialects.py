"""The programs that write DotScene files, how to tell them apart, and what each means by the same words."""

import re
from typing import Literal, NamedTuple

from ogretool.core.errors import JobError
from ogretool.core.names import did_you_mean
from ogretool.core.releases import DEFAULT_RELEASE, RELEASES
from ogretool.geometry.transform import FORWARD, Vector
from ogretool.model.scene.element import Element

Unit = Literal["radians", "degrees"]

WRITTEN_BY = "writtenBy"
TARGET_OGRE = "targetOgre"
CONVERTED_FROM = "convertedFrom"

_BACKWARD: Vector = (0.0, 0.0, 1.0)
_DOWN: Vector = (0.0, -1.0, 0.0)


class Dialect(NamedTuple):
    """The defaults are OGRE 14's reading. Where a unit is None, the size of the number tells it."""

    name: str
    title: str
    light_axis: Vector = FORWARD
    camera_axis: Vector = FORWARD
    may_swap_axes: bool = False
    """The file does not say whether lights and cameras face along -Z or -Y."""
    fov_unit: Unit | None = None
    cone_unit: Unit | None = None
    axis_angle_unit: Unit = "radians"
    euler_unit: Unit = "degrees"
    euler_order: str = "xyz"
    absolute_keyframes: bool = False
    fog_in_fractions: bool = False
    """`linearStart` and `linearEnd` are fractions of the environment's far distance."""
    object_pose: Literal["local", "world", "either"] = "either"
    """Whether a position inside a light or camera is an offset from its node, or the node's own place again."""
    omni_is_ambient: bool = False


_BLENDER2OGRE = Dialect("blender2ogre", "blender2ogre", may_swap_axes=True, cone_unit="radians", object_pose="world")

DIALECTS = {
    each.name: each
    for each in (
        Dialect("ogre", "plain DotScene"),
        Dialect("ogre-1.12", "plain DotScene for OGRE 1.12", cone_unit="degrees", axis_angle_unit="degrees"),
        Dialect("ogre-exporter", "OGRE's own exporter", cone_unit="degrees"),
        Dialect("ogretool", "ogretool", fov_unit="radians", cone_unit="radians"),
        Dialect(
            "ogremax",
            "OgreMax",
            light_axis=_BACKWARD,
            cone_unit="radians",
            euler_unit="radians",
            absolute_keyframes=True,
            fog_in_fractions=True,
            object_pose="local",
        ),
        Dialect(
            "easy-ogre-exporter",
            "Easy Ogre Exporter",
            light_axis=_BACKWARD,
            cone_unit="radians",
            absolute_keyframes=True,
        ),
        Dialect("lfa-maya", "LFA Scene Manager for Maya", light_axis=_BACKWARD),
        Dialect("ogitor", "Ogitor", cone_unit="degrees", axis_angle_unit="degrees"),
        Dialect("blender24", "the Blender 2.4 exporter", fov_unit="degrees"),
        _BLENDER2OGRE,
        _BLENDER2OGRE._replace(name="blender2ogre-y-up", may_swap_axes=False, light_axis=_DOWN, camera_axis=_DOWN),
        _BLENDER2OGRE._replace(name="blender2ogre-z-up", may_swap_axes=False),
        Dialect("jmonkeyengine", "jMonkeyEngine", euler_unit="radians", euler_order="yzx", omni_is_ambient=True),
    )
}

_AUTHORS = (("ogremax", "ogremax"), ("easyogreexporter", "easy-ogre-exporter"), ("lfa scene manager", "lfa-maya"))
_COMMENTS = ((b"blender2ogre", "blender2ogre"), (b"Plugin_DotScene", "ogre-exporter"))
_EXPORTER_COMMENT = re.compile(rb"<!--\s*+exporter:\s*+(\S*+)")
_UPPER_CASE_TYPE = re.compile(rb"""type\s*+=\s*+["'](?:BOOL|INT|FLOAT|STRING)["']""")
_SIX_DECIMALS = re.compile(rb'<position x="-?\d+\.\d{6}"')
_HEAD_BYTES = 4096


def dialect_named(name: str) -> Dialect:
    if name.lower() not in DIALECTS:
        hint = did_you_mean(name, DIALECTS) or f"; --dialect takes {', '.join(DIALECTS)}"
        raise JobError(f"there is no dialect '{name}'{hint}")
    return DIALECTS[name.lower()]


def choose_dialect(root: Element, data: bytes, wanted: str | None) -> Dialect:
    """The dialect that was asked for, or else the one that the file shows."""
    marks = root.attributes
    if marks.get(WRITTEN_BY) != "ogretool":
        return dialect_named(wanted or _producer(marks, data))
    target = RELEASES.get(marks.get(TARGET_OGRE, ""), DEFAULT_RELEASE)
    own = DIALECTS["ogretool"]._replace(cone_unit=target.angle_unit)
    asked = dialect_named(wanted or own.name)
    if asked.name in (own.name, marks.get(CONVERTED_FROM)):
        return own
    # Units and keyframes are known in our own output. Only which way things face can still be open.
    return own._replace(name=asked.name, title=asked.title, light_axis=asked.light_axis, camera_axis=asked.camera_axis)


def _producer(marks: dict[str, str], data: bytes) -> str:
    author = marks.get("author", "").lower()
    comment = _EXPORTER_COMMENT.search(data, 0, _HEAD_BYTES)
    signs = (
        ("ogreMaxVersion" in marks, "ogremax"),
        *((author.startswith(start), name) for start, name in _AUTHORS),
        (marks.get("generator", "").lower().startswith("ogitor"), "ogitor"),
        *((comment and comment[1].startswith(start), name) for start, name in _COMMENTS),
        ("exported_by" in marks or "export_time" in marks, "blender2ogre"),
    )
    return next((name for shown, name in signs if shown), None) or _unsigned_producer(marks, data)


def _unsigned_producer(marks: dict[str, str], data: bytes) -> str:
    version = marks.get("formatVersion")
    if version != "1.1" and b"<sensors" in data and b"<actuators" in data:
        return "blender2ogre"
    if version != "1.1" and b"<property" in data and _UPPER_CASE_TYPE.search(data):
        return "jmonkeyengine"
    is_bare = len(marks) == 1 and version in ("0.2.0", "1.0.0")
    return "blender24" if is_bare and _SIX_DECIMALS.search(data, 0, _HEAD_BYTES) else "ogre"
