"""A node's user data and place as the keys of a level entity."""

import math

from ogretool.core.findings import Report, counted, examples
from ogretool.formats.common.numbers import format_float
from ogretool.geometry.transform import Transform, Vector, float32, normalised, y_up_to_z_up
from ogretool.model.level import LevelEntity
from ogretool.model.level.data import KEY_PREFIX
from ogretool.model.level.facing import angles_of_rotation, entity_angles, rotation_of_angles
from ogretool.model.scene import Node, UserData, UserValue

Pairs = list[tuple[str, str]]

_SAME_PLACE = 0.01
_SAME_ROTATION = 1e-5


class KeyChanges:
    """Notices where an entity does not have what its node's user data says."""

    def __init__(self) -> None:
        self._quoting: list[str] = []
        self._overridden: list[str] = []

    def compare(self, node: Node, data: UserData, entity: LevelEntity) -> None:
        name, stated = node.name or entity.classname, LevelEntity(keys_of(data))
        if any('"' in f"{key}{value}" for key, value in data.items()):
            self._quoting.append(name)
        if any(stated.get(key) not in ("", entity.get(key)) for key in ("origin", "angle", "angles")):
            self._overridden.append(name)

    def report_to(self, report: Report) -> None:
        if names := self._quoting:
            report.loss(f"wrote ' for \" in the keys of {counted(len(names), 'entity', 'entities')}: {examples(names)}")
        if names := self._overridden:
            entities = counted(len(names), "entity", "entities")
            message = f"the node's place and facing replace the origin or angle key of {entities}: {examples(names)}"
            report.add("note", "convert/node-decides", message)


def keys_of(data: UserData) -> Pairs:
    return [(_text(key), _text(value)) for key, value in data.items() if not key.startswith(KEY_PREFIX)]


def entity_of(data: UserData, world: Transform) -> LevelEntity:
    """The node decides where the entity stands and faces. Keys that already say so keep their spelling."""
    entity = LevelEntity(with_origin(keys_of(data), y_up_to_z_up(world.position)))
    stated, actual = rotation_of_angles(entity_angles(entity)), normalised(world.rotation)
    if min(math.dist(stated, actual), math.dist(stated, [-part for part in actual])) > _SAME_ROTATION:
        pitch, yaw, roll = angles_of_rotation(actual)
        others = [pair for pair in entity.pairs if pair[0].lower() not in ("angle", "angles")]
        entity.pairs = [*others, ("angles", _numbers(pitch, yaw, roll)) if pitch or roll else ("angle", _numbers(yaw))]
    return entity


def with_origin(pairs: Pairs, origin: Vector) -> Pairs:
    if math.dist(LevelEntity(pairs).vector("origin"), origin) <= _SAME_PLACE:
        return pairs
    return with_key(pairs, "origin", _numbers(*(round(part, 3) for part in origin)))


def with_key(pairs: Pairs, key: str, value: str) -> Pairs:
    """The pairs with one value for `key`, in the place that the key had."""
    if not any(name.lower() == key for name, _ in pairs):
        return [*pairs, (key, value)]
    return [(name, value if name.lower() == key else old) for name, old in pairs]


def _numbers(*values: float) -> str:
    return " ".join(format_float(float32(value) + 0.0) for value in values)


def _text(value: UserValue) -> str:
    if isinstance(value, str):
        # Entity text has no way to escape these.
        return value.replace('"', "'").replace("\0", "")
    return _numbers(value) if isinstance(value, float) else str(int(value))
