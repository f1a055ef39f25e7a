"""Where a level's entities show that players and cameras can be."""

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.model.level import EYE_HEIGHT, Level, LevelEntity

_PLAYER_CLASSES = ("info_player_", "team_ctf_", "misc_teleporter_dest")
_OTHER_CLASSES = ("item_", "weapon_", "ammo_", "holdable_", "misc_portal_camera")
_TELEPORTERS = ("trigger_teleport", "target_teleporter")
_OFF_THE_FLOOR = 1.0


def eyes(entities: list[LevelEntity]) -> Array:
    return _origins(entities, EYE_HEIGHT)


def viewpoints(level: Level) -> Array:
    """Lights, speakers and the like are left out: they often stand inside walls."""
    exits = {entity.get("target") for entity in level.entities if entity.classname in _TELEPORTERS} - {""}
    players = [
        entity
        for entity in level.entities
        if entity.classname.lower().startswith(_PLAYER_CLASSES) or entity.get("targetname") in exits
    ]
    others = [entity for entity in level.entities if entity.classname.lower().startswith(_OTHER_CLASSES)]
    return np.concatenate([eyes(players), _origins(players + others, _OFF_THE_FLOOR)])


def _origins(entities: list[LevelEntity], lift: float) -> Array:
    result: Array = np.array([entity.vector("origin") for entity in entities]).reshape(-1, 3) + np.array([0, 0, lift])
    return result
