"""What user data makes of a node's geometry: part of the world, a door, a marker, decoration or an unseen wall."""

from collections.abc import Container
from dataclasses import dataclass, replace

from ogretool.model.level.records import Contents
from ogretool.model.scene import Node, Scene, UserData

COMPILER_KEYS = ("solid", "clip")

_BRUSH_CLASSES = ("func_", "trigger_")
_NO_BRUSH_CLASSES = ("func_group", "func_timer", "trigger_always")
# The game draws these itself, or not at all. A mesh on one is only there to be seen in the editor.
_MARKER_CLASSES = ("info_", "item_", "weapon_", "ammo_", "holdable_", "team_", "target_", "path_", "shooter_")


@dataclass(frozen=True, slots=True)
class Role:
    holder: Node | None = None
    """The entity whose brush model the geometry is."""
    is_trigger: bool = False
    is_marker: bool = False
    solid: bool = True
    clip: bool = False

    @property
    def drawn(self) -> bool:
        return not (self.is_marker or self.is_trigger or self.clip)

    @property
    def contents(self) -> int:
        if self.is_trigger:
            return Contents.TRIGGER
        if self.clip:
            return Contents.PLAYERCLIP
        return Contents.SOLID if self.solid and not self.is_marker else 0

    def with_flags(self, data: UserData) -> "Role":
        flags = {key: _is_true(value) for key, value in flags_in(data).items()}
        return replace(self, solid=flags.get("solid", self.solid), clip=flags.get("clip", self.clip)) if flags else self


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


def needs_brushes(classname: str) -> bool:
    return classname.lower().startswith(_BRUSH_CLASSES) and classname.lower() not in _NO_BRUSH_CLASSES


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
            role = Role(node, is_trigger=classname.startswith("trigger_"))
        role = role.with_flags(node.user_data)
        pending.extend((child, role) for child in node.children)
        roles[id(node)] = Role(is_marker=True) if classname.startswith(_MARKER_CLASSES) else role
    return roles


def _is_true(value: object) -> bool:
    return str(value).strip().lower() not in ("false", "no", "off", "0", "0.0", "")
