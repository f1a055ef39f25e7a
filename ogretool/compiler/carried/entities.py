"""An earlier level's entities. Their keys stay as they were, but for what an edit to the node has changed."""

import numpy as np

from ogretool.compiler.carried.source import Staleness
from ogretool.compiler.draft import Draft
from ogretool.compiler.engine_limits import check_entity, check_within_world
from ogretool.compiler.entities.keys import KeyChanges, Pairs, entity_of, keys_of, with_key, with_origin
from ogretool.geometry.transform import Transform, y_up_to_z_up
from ogretool.model.level import LevelEntity
from ogretool.model.level.data import DATA_KEY
from ogretool.model.scene import Light, Node


class CarriedEntities:
    def __init__(self, draft: Draft, changes: KeyChanges, stale: Staleness) -> None:
        self._draft, self._changes, self._stale = draft, changes, stale
        self.moved: list[LevelEntity] = []
        self.changed_lights: list[str] = []

    def take_point(self, node: Node, world: Transform, shadowed: Pairs) -> bool:
        """False for an entity that was added to the scene: one whose keys do not tell of a place in the level."""
        stated = LevelEntity(keys_of(node.user_data))
        if any(isinstance(each, Light) and each.type == "spot" for each in node.objects):
            # The node faces the light's target, which no angle says.
            entity = LevelEntity(with_origin(stated.pairs, y_up_to_z_up(world.position)))
        else:
            entity = entity_of(node.user_data, world)
        is_changed = entity.pairs != stated.pairs
        if is_changed and stated.classname.lower() == "light":
            self.changed_lights.append(node.name)
        if is_changed and not stated.get("origin") and DATA_KEY not in node.user_data and stated.model is None:
            return False
        if stated.model is not None:
            self._stale.note("left out, since the level data has no such brush model", node.name)
            return True
        entity.pairs = [*shadowed, *entity.pairs]
        if entity.get("origin") != stated.get("origin"):
            check_within_world(float(np.abs(world.position).max()), node.place)
            self.moved.append(entity)
        self._draft.entities.append(self._checked(node, entity))
        return True

    def take_model(self, node: Node, pairs: Pairs, model: int) -> None:
        entity = LevelEntity(with_key(pairs, "model", f"*{model}"))
        if entity.classname:
            self._draft.entities.append(self._checked(node, entity))
        if entity.classname in ("", "func_group") and "model" in node.user_data:
            self._stale.note("not in the game without a class that shows a brush model, such as func_static", node.name)

    def take_world(self, node: Node, pairs: Pairs) -> None:
        self._draft.entities[0] = self._checked(node, LevelEntity(with_key(pairs, "classname", "worldspawn")))

    def _checked(self, node: Node, entity: LevelEntity) -> LevelEntity:
        self._changes.compare(node, node.user_data, entity)
        check_entity(entity, node, is_new=False)
        return entity
