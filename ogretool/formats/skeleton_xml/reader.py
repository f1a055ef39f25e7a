"""Reads `.skeleton.xml` as exporters write it. What is not read is recorded."""

from array import array

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report, digest_of
from ogretool.core.limits import check_limit
from ogretool.core.names import did_you_mean
from ogretool.formats.common.xml.reading import parse_xml, to_utf8
from ogretool.formats.common.xml.writing import element_text
from ogretool.formats.context import ReadContext
from ogretool.formats.mesh.layout import BAD_INDEX
from ogretool.formats.mesh_xml.buffers import Numbers, required, whole_number
from ogretool.formats.skeleton import BAD_SKELETON, add_bone, add_parent
from ogretool.formats.skeleton_xml.keyframes import (
    NO_QUATERNION,
    PLACEHOLDER,
    QUATERNION,
    ROW_WIDTH,
    cut_keyframes,
    keys_from,
)
from ogretool.geometry.arrays import Array
from ogretool.geometry.keys import in_order, transforms_of
from ogretool.geometry.transform import Transform, float32
from ogretool.model.mesh.skeleton import Bone, BoneTrack, Clip, Link, Skeleton
from ogretool.model.scene.element import Element

_NO_TURN = [0.0, *NO_QUATERNION, 1.0, 0.0, 0.0]


def read(data: bytes, context: ReadContext) -> Skeleton:
    with np.errstate(all="ignore"):
        return _Reader(context.report).read(data)


def _take_text(element: Element, name: str) -> str:
    text = required(element, name)
    del element.attributes[name]
    return text


class _Reader:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.numbers = Numbers(report)
        self.skeleton = Skeleton()
        self._by_name: dict[str, Bone] = {}
        self._runs: dict[str, Array] = {}
        self._keys: dict[int, Array] = {}
        """By the id of each `<keyframes>` that was read in bulk."""
        self._rows: dict[int, array[float]] = {}
        """The same for the numbers of those that the parser had to read."""
        self._visited: set[int] = set()

    def read(self, data: bytes) -> Skeleton:
        rest, runs = cut_keyframes(to_utf8(data, self.report))
        self._runs = {str(number): run for number, run in enumerate(runs)}
        root = parse_xml(rest, self.report, {"keyframe": self._take_keyframe, PLACEHOLDER: self._take_run})
        if root.tag != "skeleton":
            raise AssetError(f"the root element is <{root.tag}>, not <skeleton>", line=root.line)
        skeleton = self.skeleton
        if root.attributes.get("blendmode") in ("average", "cumulative"):
            skeleton.blend_mode = "cumulative" if root.attributes.pop("blendmode") == "cumulative" else "average"
        for element in self.listed(root, "bones", "bone"):
            self.bone(element)
        for element in self.listed(root, "bonehierarchy", "boneparent"):
            child, parent = self.bone_named(element, "bone"), self.bone_named(element, "parent")
            add_parent(skeleton, child, parent, self.report, line=element.line)
        skeleton.animations = [self.clip(each) for each in self.listed(root, "animations", "animation")]
        for element in self.listed(root, "animationlinks", "animationlink"):
            skeleton.links.append(Link(_take_text(element, "skeletonName"), float32(self.number(element, "scale", 1))))
        self.note_unread(root)
        return skeleton

    def first(self, parent: Element, tag: str) -> Element | None:
        """OGRE reads only the first of a tag."""
        found = parent.find(tag)
        if found:
            self._visited.add(id(found))
        return found

    def listed(self, parent: Element, list_tag: str, tag: str) -> list[Element]:
        holder = self.first(parent, list_tag)
        found = holder.find_all(tag) if holder else []
        self._visited.update(map(id, found))
        return found

    def note_unread(self, top: Element) -> None:
        """Record the attributes that were not taken, and the elements that were not visited."""
        pending = [top]
        while pending:
            element = pending.pop()
            for name, value in element.attributes.items():
                self.report.pass_over("attribute", f"{name} of <{element.tag}>", value, line=element.line)
            if element.text:
                self.report.pass_over("text", f"in <{element.tag}>", element.text, line=element.line)
            for child in reversed(element.children):
                if id(child) in self._visited:
                    self._visited.remove(id(child))
                    pending.append(child)
                else:
                    where = f"<{child.tag}> in <{element.tag}>"
                    self.report.pass_over("element", where, element_text(child), line=child.line)
            check_limit("objects", len(self.report.unread), "unknown attributes and elements", line=element.line)

    def number(self, element: Element, name: str, default: float | None = None) -> float:
        if default is not None and name not in element.attributes:
            return default
        return self.numbers.parse(_take_text(element, name), element, name)

    def vector(self, element: Element, default: float | None = None) -> list[float]:
        return [self.number(element, axis, default) for axis in "xyz"]

    def transform(self, parent: Element, position_tag: str, rotation_tag: str) -> list[float]:
        """The numbers that `keys_from` takes, but for the time."""
        position, rotation, scale = (self.first(parent, tag) for tag in (position_tag, rotation_tag, "scale"))
        numbers = self.vector(position) if position else [0.0] * 3
        numbers += self.rotation(rotation) if rotation else _NO_TURN
        if scale and "factor" in scale.attributes:
            return numbers + [self.number(scale, "factor")] * 3
        return numbers + (self.vector(scale, 1.0) if scale else [1.0] * 3)

    def rotation(self, element: Element) -> list[float]:
        axis = self.first(element, "axis")
        if axis is None:
            raise AssetError(f"<{element.tag}> has no <axis>", line=element.line)
        stored = [
            self.numbers.parse(word, element, QUATERNION) for word in element.attributes.pop(QUATERNION, "").split()
        ]
        if len(stored) not in (0, 4):
            raise AssetError(f"the {QUATERNION} of <{element.tag}> is not four numbers", line=element.line)
        return [self.number(element, "angle"), *(stored or NO_QUATERNION), *self.vector(axis)]

    def bone(self, element: Element) -> None:
        handle = whole_number(element, "id") if "id" in element.attributes else len(self.skeleton.bones)
        element.attributes.pop("id", None)
        key = keys_from(np.array([[0, *self.transform(element, "position", "rotation")]]))
        rest = Transform(*(tuple(part[0].tolist()) for part in transforms_of(key)))
        bone = Bone(handle, _take_text(element, "name"), rest)
        if self._by_name.setdefault(bone.name, bone) is not bone:
            raise AssetError(f"two bones have the name '{bone.name}'", line=element.line, rule=BAD_SKELETON)
        add_bone(self.skeleton, bone, line=element.line)

    def bone_named(self, element: Element, attribute: str) -> Bone:
        name = _take_text(element, attribute)
        if name not in self._by_name:
            message = f"there is no bone '{name}'{did_you_mean(name, self._by_name)}"
            raise AssetError(message, line=element.line, rule=BAD_INDEX)
        return self._by_name[name]

    def clip(self, element: Element) -> Clip:
        clip = Clip(_take_text(element, "name"), float32(self.number(element, "length")))
        if base := self.first(element, "baseinfo"):
            clip.base = (base.attributes.pop("baseanimationname", ""), float32(self.number(base, "basekeyframetime")))
        for track in self.listed(element, "tracks", "track"):
            holder = id(self.first(track, "keyframes"))
            keys = self._keys.get(holder)
            if keys is None:
                keys = keys_from(np.reshape(self._rows.get(holder, []), (-1, ROW_WIDTH)))
            clip.tracks.append(BoneTrack(self.bone_named(track, "bone").handle, in_order(keys)))
        return clip

    def _take_run(self, placeholder: Element, ancestors: list[Element]) -> bool:
        run = self._runs.get(placeholder.attributes.get("number", ""))
        if run is not None and _holds_keys(ancestors):
            self._keys[id(ancestors[-1])] = run
            return True
        if run is not None:
            placeholder.tag, placeholder.attributes = "keyframe", {"keys": digest_of(run.tobytes())}
        return False

    def _take_keyframe(self, element: Element, ancestors: list[Element]) -> bool:
        if not _holds_keys(ancestors):
            return False
        row = [self.number(element, "time"), *self.transform(element, "translate", "rotate")]
        self._rows.setdefault(id(ancestors[-1]), array("d")).extend(row)
        self.note_unread(element)
        return True


def _holds_keys(ancestors: list[Element]) -> bool:
    """Elsewhere OGRE does not look for keys. They then stay in the tree, to be recorded as unread."""
    return [each.tag for each in ancestors[1:7]] == ["animations", "animation", "tracks", "track", "keyframes"]
