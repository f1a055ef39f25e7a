"""What user data makes of a node's geometry: part of the world, a door, a marker, decoration or an unseen wall."""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ogretool.compiler.triangles import Fit
from ogretool.core.names import did_you_mean
from ogretool.model.level import quake_number
from ogretool.model.level.classes import is_marker, is_trigger, needs_brushes
from ogretool.model.level.records import Contents
from ogretool.model.level.substances import CONTENTS_BY_NAME, LIQUID, SURFACE_BY_NAME
from ogretool.model.scene import Node, Scene, UserData

_CHOICES: dict[str, Mapping[str, int]] = {
    "contents": CONTENTS_BY_NAME,
    "surface": SURFACE_BY_NAME,
    "collision": {fit.name.lower(): fit for fit in Fit},
}
COMPILER_KEYS = ("solid", "clip", "fog_distance", *_CHOICES)


@dataclass(frozen=True, slots=True)
class Role:
    holder: Node | None = None
    """The entity whose brush model the geometry is."""
    is_trigger: bool = False
    is_marker: bool = False
    solid: bool = True
    clip: bool = False
    stated_contents: int | None = None
    surface: int = 0
    fit: Fit = Fit.AUTO
    fog_distance: float | None = None
    """How far one sees in a fog, in the input's units."""

    @property
    def drawn(self) -> bool:
        return not self.is_marker and (self.contents == 0 or bool(self.contents & (Contents.SOLID | LIQUID)))

    @property
    def contents(self) -> int:
        if self.is_trigger:
            return Contents.TRIGGER
        if self.clip:
            return Contents.PLAYERCLIP
        contents = Contents.SOLID if self.stated_contents is None else self.stated_contents
        return contents if self.solid and not self.is_marker else contents & ~Contents.SOLID

    def with_flags(self, data: UserData) -> "Role":
        changes: dict[str, Any] = {}
        for key, value in flags_in(data).items():
            known = [_CHOICES[key][word] for word in _words(value) if word in _CHOICES[key]] if key in _CHOICES else []
            if key in ("solid", "clip"):
                changes[key] = _is_true(value)
            elif key == "fog_distance" and quake_number(str(value)) > 0:
                changes[key] = quake_number(str(value))
            elif key == "collision" and known:
                changes["fit"] = known[-1]
            elif known:
                changes["stated_contents" if key == "contents" else key] = sum(set(known))
        return replace(self, **changes) if changes else self

    def over(self, other: "Role") -> "Role":
        """This role, with what it leaves open taken from that of a material."""
        return replace(
            self,
            solid=self.solid and other.solid,
            clip=self.clip or other.clip,
            stated_contents=other.stated_contents if self.stated_contents is None else self.stated_contents,
            surface=self.surface | other.surface,
            fit=self.fit or other.fit,
            fog_distance=self.fog_distance or other.fog_distance,
        )


def unusable_flags(data: UserData) -> Iterator[str]:
    """A sentence for each value that `Role.with_flags` passes over."""
    for key, value in flags_in(data).items():
        if key == "fog_distance" and quake_number(str(value)) <= 0:
            yield f"fog_distance must be a number above zero, not '{value}'"
        for word in _words(value) if key in _CHOICES else ():
            if word not in _CHOICES[key]:
                hint = did_you_mean(word, _CHOICES[key]) or f"; it may be {', '.join(_CHOICES[key])}"
                yield f"{key} cannot be '{word}'{hint}"


def _words(value: object) -> list[str]:
    return re.findall(r"[^\s,]+", str(value).lower())


def flags_in(data: UserData) -> UserData:
    """The keys that steer the compiler. Like the game's own, they may be in any letter case."""
    return {key.lower(): value for key, value in data.items() if key.lower() in COMPILER_KEYS}


def entity_data(node: Node) -> UserData:
    """The node's user data if it is an entity, else nothing. Some exporters put it on the node's object."""
    for data in (node.user_data, *(subject.user_data for subject in node.objects)):
        if _class_in(data):
            return node.user_data | data
    return {}


def classname_of(node: Node) -> str:
    return _class_in(entity_data(node))


def _class_in(data: UserData) -> str:
    return next((str(value).strip() for key, value in reversed(data.items()) if key.lower() == "classname"), "")


def roles_of(scene: Scene, holders: Container[int] = ()) -> dict[int, Role]:
    """The role of each node, by its `id`. Children take after their parent, except after a marker.

    `holders` are the nodes that have a brush model already.
    """
    roles = {}
    pending = [(scene.root, Role())]
    while pending:
        node, role = pending.pop()
        classname = classname_of(node).lower()
        if needs_brushes(classname) or id(node) in holders:
            role = Role(node, is_trigger=is_trigger(classname))
        role = role.with_flags(node.user_data)
        pending.extend((child, role) for child in node.children)
        roles[id(node)] = Role(is_marker=True) if is_marker(classname) else role
    return roles


def _is_true(value: object) -> bool:
    return str(value).strip().lower() not in ("false", "no", "off", "0", "0.0", "")
