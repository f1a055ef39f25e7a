"""What the stock game asks of each class of entity when it spawns one."""

import re
from collections.abc import Iterator

from ogretool.checks.level import rules
from ogretool.checks.level.subject import Subject
from ogretool.core.findings import Finding
from ogretool.model.level import LevelEntity
from ogretool.model.level.classes import CLASSES, MADE_OF_BRUSHES, NEEDING_TARGET, class_meant

_VECTOR = re.compile(r"\s*[^\s,]+\s+[^\s,]+\s+[^\s,]+\s*")
_MOST_CLASSES = 100


def check_needs(subject: Subject) -> Iterator[Finding]:
    if not subject.is_quake_3:
        return
    for number, (entity, name) in enumerate(zip(subject.level.entities, subject.classes, strict=True)):
        has_no_target = name in NEEDING_TARGET and not entity.get("target")
        if has_no_target:
            yield subject.at_entity(rules.DANGLING_TARGET, number, f"{name} has no target")
        # A train without a target is removed before its model is asked for.
        if not (has_no_target and name == "func_train") and (key := _lacking_key(entity, name)):
            yield subject.at_entity(rules.MISSING_KEY, number, f"{name} has no {key}")


def _lacking_key(entity: LevelEntity, name: str) -> str | None:
    if name in MADE_OF_BRUSHES and not entity.get("model").startswith("*"):
        return 'brush model, such as "model" "*1"'
    if name == "target_speaker" and all(key.lower() != "noise" for key, _ in entity.pairs):
        return "'noise'"
    return None


def check_classes(subject: Subject) -> Iterator[Finding]:
    """Mods add classes, so only a slip for a stock one is a fault."""
    others = [name for name in dict.fromkeys(subject.classes) if name not in CLASSES]
    for name in others[:_MOST_CLASSES] if subject.is_quake_3 else ():
        if near := class_meant(name):
            message = f"the game has no class '{name}'; did you mean '{near}'?"
            yield subject.at_entity(rules.UNKNOWN_CLASS, subject.classes.index(name), message)


def check_values(subject: Subject) -> Iterator[Finding]:
    for number, entity in enumerate(subject.level.entities):
        for key, value in entity.pairs:
            if '"' in key:
                yield subject.at_entity(rules.MISREAD_VALUE, number, f"a quote is missing before the key '{key}'")
            elif key == "origin" and not _VECTOR.fullmatch(value):
                message = f"the origin '{value}' is not three numbers with spaces between them"
                yield subject.at_entity(rules.MISREAD_VALUE, number, message)


CHECKS = (check_needs, check_classes, check_values)
