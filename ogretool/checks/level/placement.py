"""Items and player starts, dropped to the floor as the game drops them."""

from collections.abc import Iterator

import numpy as np

from ogretool.checks.level import rules
from ogretool.checks.level.entities import MOST_LIVE_ENTITIES
from ogretool.checks.level.subject import Subject
from ogretool.checks.rule import Rule
from ogretool.core.findings import Finding
from ogretool.geometry.arrays import Array
from ogretool.model.level import PLAYER_BOX, PLAYER_STARTS, LevelEntity, quake_number
from ogretool.model.level.classes import ITEMS
from ogretool.model.level.queries import PLAYER_SOLID, LevelQueries

_ITEMS = ("item_", "weapon_", "ammo_", "holdable_", "team_CTF_redflag", "team_CTF_blueflag", "team_CTF_neutralflag")
_STARTS = (*PLAYER_STARTS, "team_CTF_redplayer", "team_CTF_blueplayer", "team_CTF_redspawn", "team_CTF_bluespawn")
_ITEM_BOX = ((-15, -15, -15), (15, 15, 15))
_ITEM_DROP, _SPAWN_LIFT = 4096, 9
_SUSPENDED = 1
_NUDGES = np.indices((3, 3, 3)).reshape(3, -1).T - 1
_CATCHERS = ("func_", "trigger_push", "trigger_teleport")


def check_placement(subject: Subject) -> Iterator[Finding]:
    if subject.is_quake_3:
        queries = LevelQueries(subject.level, limited=True)
        yield from _drop_items(subject, queries)
        yield from _drop_players(subject, queries)


def _drop_items(subject: Subject, queries: LevelQueries) -> Iterator[Finding]:
    entities = subject.level.entities
    items = [
        number
        for number, name in enumerate(subject.classes)
        if name.startswith(_ITEMS) and name != "item_botroam"
        if not int(quake_number(entities[number].get("spawnflags"))) & _SUSPENDED
    ]
    origins = _origins(subject, items)
    drops = queries.trace(origins, origins - (0, 0, _ITEM_DROP), _ITEM_BOX)
    for row in np.flatnonzero(drops["start_solid"]).tolist():
        rule = rules.ITEM_IN_SOLID if _is_in_free_for_all(entities[items[row]]) else rules.OPTIONAL_ITEM_IN_SOLID
        yield _found(subject, rule, items[row], "starts in solid")
    yield from _falling(subject, items, origins, drops)


def _is_in_free_for_all(item: LevelEntity) -> bool:
    is_left_out = any(quake_number(item.get(key)) for key in ("notfree", "notq3a"))
    return item.classname in ITEMS and not is_left_out and "ffa" in item.get("gametype", "ffa")


def _drop_players(subject: Subject, queries: LevelQueries) -> Iterator[Finding]:
    starts = [number for number, name in enumerate(subject.classes) if name in _STARTS]
    spawns = _origins(subject, starts) + np.array([0, 0, _SPAWN_LIFT])
    below_all = np.minimum(spawns, (np.inf, np.inf, float(subject.level.models["min"][0, 2])))
    drops = queries.trace(spawns, below_all, PLAYER_BOX, mask=PLAYER_SOLID)
    if len(rows := np.flatnonzero(drops["start_solid"])):
        # The game lets a player go who is free within a unit of the spot.
        nudged = spawns[rows, None] + _NUDGES
        is_stuck = queries.trace(nudged, nudged, PLAYER_BOX, mask=PLAYER_SOLID)["all_solid"].all(axis=1)
        for row in rows[is_stuck].tolist():
            yield _found(subject, rules.START_IN_SOLID, starts[row], "starts in solid")
    yield from _falling(subject, starts, spawns, drops)


def _origins(subject: Subject, numbers: list[int]) -> Array:
    """Of as many as the game has room for. That there are more is another rule's finding."""
    entities = subject.level.entities
    return np.array([entities[number].vector("origin") for number in numbers[:MOST_LIVE_ENTITIES]]).reshape(-1, 3)


def _found(subject: Subject, rule: Rule, number: int, fault: str) -> Finding:
    x, y, z = subject.level.entities[number].vector("origin")
    return subject.at_entity(rule, number, f"{subject.classes[number]} at {x:g} {y:g} {z:g} {fault}")


def _falling(subject: Subject, numbers: list[int], origins: Array, drops: Array) -> Iterator[Finding]:
    falls = (drops["fraction"] == 1) & ~drops["start_solid"]
    if falls.any():
        for row in np.flatnonzero(falls & ~_is_caught(subject, origins)).tolist():
            yield _found(subject, rules.OVER_VOID, numbers[row], "has no floor below it")


def _is_caught(subject: Subject, origins: Array) -> Array:
    """Whether a platform, a jump pad or a teleporter lies below each point."""
    level = subject.level
    catchers = [each for each, name in zip(level.entities, subject.classes, strict=True) if name.startswith(_CATCHERS)]
    caught = np.zeros(len(origins), bool)
    for entity in catchers[:MOST_LIVE_ENTITIES]:
        if entity.model and entity.model < len(level.models):
            model, local = level.models[entity.model], origins - entity.vector("origin")
            overlaps = (local + _ITEM_BOX[1] >= model["min"]).all(axis=1)
            caught |= overlaps & (local + _ITEM_BOX[0] <= model["max"])[:, :2].all(axis=1)
    return caught


CHECKS = (check_placement,)
