"""The entity text, as the stock game reads it."""

import re
from collections.abc import Iterator

from ogretool.checks.level import rules
from ogretool.checks.level.subject import Subject
from ogretool.core.findings import Finding, counted
from ogretool.core.names import encode_name
from ogretool.model.level import LevelEntity
from ogretool.model.level.classes import CLASSES, dangling_targets

_LIKE_A_START = re.compile("(?<!world)spawn|player|start", re.IGNORECASE)
_MOST_KEYS, _MOST_CHARACTERS, _LONGEST_TOKEN = 64, 4096, 1023
# Of 1,024 slots, 64 are the players', 8 are their corpses', and 2 stand for the world and for none.
MOST_LIVE_ENTITIES = 950
_STRING_POOL, _POOL_ALIGNMENT = 256 << 10, 32
_POOLED_KEYS = frozenset((
    "classname", "model", "model2", "target", "targetname", "message", "team", "targetshadername",
    "targetshadernewname",
))  # fmt: skip
# The game keeps these. It frees lights, misc_models and classes that it does not know as soon as it has read them.
_LIVE_CLASSES = (
    "item_", "weapon_", "ammo_", "holdable_", "team_", "info_player_", "info_notnull", "info_camp", "target_",
    "trigger_", "func_", "path_corner", "shooter_", "misc_teleporter_dest", "misc_portal_",
)  # fmt: skip


def check_world(subject: Subject) -> Iterator[Finding]:
    level = subject.level
    if not level.entities:
        yield subject.at_lump(rules.NO_WORLDSPAWN, "entities", "there are no entities")
    elif not level.entities[0].is_world:
        yield subject.at_entity(rules.NO_WORLDSPAWN, 0, f"the first entity is '{subject.classes[0]}'")
    if not any(name in subject.game.starts for name in subject.classes):
        if start := next((name for name in subject.classes if name not in CLASSES and _LIKE_A_START.search(name)), ""):
            message = f"{subject.game.title} has no player start here, but a mod may take '{start}' for one"
            yield subject.at_lump(rules.MOD_START, "entities", message)
        else:
            yield subject.at_lump(rules.NO_PLAYER_START, "entities", "there is no player start")
    if subject.file and level.entity_text and b"\0" not in level.entity_text:
        yield subject.at_lump(rules.UNTERMINATED_ENTITIES, "entities", "the text does not end in a NUL byte")


def check_each_entity(subject: Subject) -> Iterator[Finding]:
    models = len(subject.level.models)
    for number, (entity, name) in enumerate(zip(subject.level.entities, subject.classes, strict=True)):
        if not name and number:
            yield subject.at_entity(rules.NO_CLASSNAME, number, "the entity has no classname")
        if (entity.model or 0) >= models:
            message = f"{name} names the model *{entity.model}, but the last is *{models - 1}"
            yield subject.at_entity(rules.MISSING_MODEL, number, message)
        values: dict[str, str] = {}
        for key, value in entity.pairs:
            if values.setdefault(key.lower(), value) != value:
                message = f"'{key}' is both '{values[key.lower()]}' and '{value}'"
                yield subject.at_entity(rules.REPEATED_KEY, number, message)
            if value.startswith("}") or key.startswith("}"):
                message = f"the key '{key}' or its value starts with a brace, which ends the entity even in quotes"
                yield subject.at_entity(rules.BAD_ENTITY_TEXT, number, message)
        if subject.is_quake_3 and (excess := _excess(entity)):
            yield subject.at_entity(rules.ENTITY_TOO_LONG, number, excess)


def _excess(entity: LevelEntity) -> str | None:
    lengths = [len(encode_name(token)) for pair in entity.pairs for token in pair]
    for count, most, what in (
        (len(entity.pairs), _MOST_KEYS, "keys"),
        (max(lengths, default=0), _LONGEST_TOKEN, "characters in one key or value"),
        (sum(lengths) + len(lengths), _MOST_CHARACTERS, "characters"),
    ):
        if count > most:
            return f"the entity has {count:,} {what}, and the limit is {most:,}"
    return None


def check_room(subject: Subject) -> Iterator[Finding]:
    if not subject.is_quake_3:
        return
    entities = subject.level.entities
    kept = [each for each, name in zip(entities, subject.classes, strict=True) if name.startswith(_LIVE_CLASSES)]
    live = min(sum(each.get(key, "0") == "0" for each in kept) for key in ("notfree", "notteam"))
    if live > MOST_LIVE_ENTITIES:
        message = f"{counted(live, 'entity stays', 'entities stay')} in the game, and the limit is {MOST_LIVE_ENTITIES}"
        yield subject.at_lump(rules.TOO_MANY_ENTITIES, "entities", message)
    pooled = (value for each in entities[1:] for key, value in each.pairs if key.lower() in _POOLED_KEYS)
    size = sum(len(value) // _POOL_ALIGNMENT + 1 for value in pooled) * _POOL_ALIGNMENT
    if size > _STRING_POOL:
        message = f"the entities' names take {size:,} bytes of the game's pool, which has {_STRING_POOL:,}"
        yield subject.at_lump(rules.TOO_MANY_ENTITIES, "entities", message)


def check_targets(subject: Subject) -> Iterator[Finding]:
    for number, message in dangling_targets(subject.level.entities):
        yield subject.at_entity(rules.DANGLING_TARGET, number, message)


CHECKS = (check_world, check_each_entity, check_room, check_targets)
