"""Quake 3's classes of entity: which there are, and what each needs."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING

from ogretool.core.names import did_you_mean

if TYPE_CHECKING:
    from ogretool.model.level import LevelEntity


def _classes(**families: str) -> frozenset[str]:
    return frozenset(f"{family}_{member}" for family, members in families.items() for member in members.split())


ITEMS = _classes(
    item="""armor_shard armor_combat armor_body health health_small health_large health_mega quad enviro haste invis
        regen flight""",
    weapon="""gauntlet shotgun machinegun grenadelauncher rocketlauncher prox_launcher lightning railgun plasmagun bfg
        grapplinghook nailgun chaingun""",
    ammo="shells bullets grenades cells lightning rockets slugs bfg nails mines belt",
    holdable="teleporter medkit kamikaze portal invulnerability",
)
MADE_OF_BRUSHES = _classes(
    func="plat button door static rotating bobbing pendulum train", trigger="multiple push teleport hurt"
)
CLASSES = ITEMS | MADE_OF_BRUSHES | {"worldspawn", "light", "item_botroam"} | _classes(
    info="player_start player_deathmatch player_intermission null notnull camp",
    func="group timer",
    trigger="always",
    target="give remove_powerups delay speaker print laser score teleporter relay kill position location push",
    path="corner",
    misc="teleporter_dest model portal_surface portal_camera",
    shooter="rocket grenade plasma",
    team_CTF="redplayer blueplayer redspawn bluespawn redflag blueflag neutralflag",
)  # fmt: skip
NEEDING_TARGET = _classes(func="train", trigger="push teleport")
SLIDING = _classes(func="door button")
"""Their `angle` is a direction of travel."""
OF_THE_WORLD = _classes(func="group detail")
"""Only editors and compilers know these. Their brushes belong to the world."""

# Only the compiler aims these, and it may drop what they aim at.
_AIMED_BY_COMPILER = ("light", "misc_model", "_decal")
_WITHOUT_BRUSHES = _classes(func="timer", trigger="always") | OF_THE_WORLD
_LIKENESS = 0.9
_MOST_HINTS, _LONGEST_NAME = 20, 64


def needs_brushes(classname: str) -> bool:
    """By its family, so that the classes of a mod count too."""
    return classname.lower().startswith(("func_", "trigger_")) and classname.lower() not in _WITHOUT_BRUSHES


def is_trigger(classname: str) -> bool:
    return needs_brushes(classname) and classname.lower().startswith("trigger_")


def is_marker(classname: str) -> bool:
    """Whether the game draws it itself, or not at all. A mesh on one is only there to be seen in the editor."""
    families = ("info_", "item_", "weapon_", "ammo_", "holdable_", "team_", "target_", "path_", "shooter_")
    return classname.lower().startswith((*families, "misc_teleporter_dest"))


def class_meant(name: str, classes: Iterable[str] = CLASSES) -> str | None:
    """The class for which an unknown name is a slip."""
    by_lower_case = {each.lower(): each for each in classes}
    near = get_close_matches(name[:_LONGEST_NAME].lower(), by_lower_case, n=1, cutoff=_LIKENESS)
    return by_lower_case[near[0]] if near else None


def dangling_targets(entities: "Sequence[LevelEntity]") -> Iterator[tuple[int, str]]:
    """The number of each entity whose target names nothing, and a sentence that says so."""
    names = {entity.get("targetname").lower() for entity in entities}
    dangling = [
        (number, target)
        for number, entity in enumerate(entities)
        if (target := entity.get("target")) and target.lower() not in names
        if entity.classname not in _AIMED_BY_COMPILER
    ]
    for place, (number, target) in enumerate(dangling):
        # Editors number their names, and t1 is no slip for t2.
        may_be_slip = place < _MOST_HINTS and len(target) <= _LONGEST_NAME and not target[-1].isdigit()
        hint = did_you_mean(target, names) if may_be_slip else ""
        yield number, f"{entities[number].classname} targets '{target}', which is no entity's targetname{hint}"
