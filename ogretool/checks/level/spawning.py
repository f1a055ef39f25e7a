"""What the stock game asks of each class of entity when it spawns one."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from ogretool.checks.level import rules
from ogretool.checks.level.subject import Subject
from ogretool.core.findings import Finding
from ogretool.model.level import LevelEntity


def _classes(**families: str) -> frozenset[str]:
    return frozenset(f"{family}_{member}" for family, members in families.items() for member in members.split())


STOCK_ITEMS = _classes(
    item="""armor_shard armor_combat armor_body health health_small health_large health_mega quad enviro haste invis
        regen flight""",
    weapon="""gauntlet shotgun machinegun grenadelauncher rocketlauncher prox_launcher lightning railgun plasmagun bfg
        grapplinghook nailgun chaingun""",
    ammo="shells bullets grenades cells lightning rockets slugs bfg nails mines belt",
    holdable="teleporter medkit kamikaze portal invulnerability",
)
_MADE_OF_BRUSHES = _classes(
    func="plat button door static rotating bobbing pendulum train", trigger="multiple push teleport hurt"
)
_STOCK_CLASSES = STOCK_ITEMS | _MADE_OF_BRUSHES | _classes(
    info="player_start player_deathmatch player_intermission null notnull camp",
    func="group timer",
    trigger="always",
    target="give remove_powerups delay speaker print laser score teleporter relay kill position location push",
    path="corner",
    misc="teleporter_dest model portal_surface portal_camera",
    shooter="rocket grenade plasma",
    team_CTF="redplayer blueplayer redspawn bluespawn redflag blueflag neutralflag",
)  # fmt: skip
_BY_LOWER_CASE = {name.lower(): name for name in _STOCK_CLASSES}
_NEEDING_TARGET = _classes(func="train", trigger="push teleport")
_VECTOR = re.compile(r"\s*[^\s,]+\s+[^\s,]+\s+[^\s,]+\s*")
_LIKENESS = 0.9
_MOST_CLASSES, _LONGEST_NAME = 100, 64


def check_needs(subject: Subject) -> Iterator[Finding]:
    if not subject.is_quake_3:
        return
    for number, (entity, name) in enumerate(zip(subject.level.entities, subject.classes, strict=True)):
        has_no_target = name in _NEEDING_TARGET and not entity.get("target")
        if has_no_target:
            yield subject.at_entity(rules.DANGLING_TARGET, number, f"{name} has no target")
        # A train without a target is removed before its model is asked for.
        if not (has_no_target and name == "func_train") and (key := _lacking_key(entity, name)):
            yield subject.at_entity(rules.MISSING_KEY, number, f"{name} has no {key}")


def _lacking_key(entity: LevelEntity, name: str) -> str | None:
    if name in _MADE_OF_BRUSHES and not entity.get("model").startswith("*"):
        return 'brush model, such as "model" "*1"'
    if name == "target_speaker" and all(key.lower() != "noise" for key, _ in entity.pairs):
        return "'noise'"
    return None


def check_classes(subject: Subject) -> Iterator[Finding]:
    """Mods add classes, so only a slip for a stock one is a fault."""
    others = [name for name in dict.fromkeys(subject.classes) if name not in _STOCK_CLASSES]
    for name in others[:_MOST_CLASSES] if subject.is_quake_3 else ():
        for near in get_close_matches(name[:_LONGEST_NAME].lower(), _BY_LOWER_CASE, n=1, cutoff=_LIKENESS):
            message = f"the game has no class '{name}'; did you mean '{_BY_LOWER_CASE[near]}'?"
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
