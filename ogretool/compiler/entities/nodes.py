"""Nodes with a `classname` become entities."""

import math
from dataclasses import dataclass

import numpy as np

from ogretool.compiler.draft import Draft
from ogretool.compiler.engine_limits import check_entity, check_within_world
from ogretool.compiler.entities.keys import KeyChanges, entity_of, keys_of, with_key, with_origin
from ogretool.compiler.roles import COMPILER_KEYS, classname_of, entity_data, needs_brushes
from ogretool.core.findings import Report, counted, examples
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import Transform, y_up_to_z_up
from ogretool.model.level import LevelEntity
from ogretool.model.scene import Node, Scene, UserData

_UNTURNED = 1e-6


@dataclass(frozen=True, slots=True)
class Placed:
    entities: list[LevelEntity]
    origins: Array
    """Where each model of the draft has its own origin."""


def add_world_keys(draft: Draft, scene: Scene, changes: KeyChanges) -> None:
    world = draft.entities[0]
    for node in (node for node in scene.nodes() if classname_of(node).lower() == "worldspawn"):
        data = _entity_keys(node)
        for key, value in keys_of(data)[1:]:
            world.pairs = with_key(world.pairs, key.lower(), value)
        changes.compare(node, data, world)
        check_entity(world, node, is_new=True)


def add_entities(draft: Draft, scene: Scene, models: dict[int, int], changes: KeyChanges, report: Report) -> Placed:
    """`models` has the brush model of each node that has one, by the node's `id`."""
    placed = Placed([], np.zeros((draft.model_count, 3)))
    empty = []
    for node, world in scene.placed_nodes():
        classname, model = classname_of(node), models.get(id(node))
        if classname.lower() in ("", "func_group", "worldspawn"):
            if model and id(node) in draft.carried_models:
                placed.origins[model] = draft.carried_models[id(node)][1]
        elif needs_brushes(classname) and not model:
            empty.append(node.name or classname)
        else:
            check_within_world(float(np.abs(world.position).max()), node.place)
            data = _entity_keys(node)
            entity = _placed_entity(data, world, model)
            changes.compare(node, data, entity)
            check_entity(entity, node, is_new=True)
            if model:
                placed.origins[model] = entity.vector("origin")
            placed.entities.append(entity)
    draft.entities += placed.entities
    if empty:
        report.loss(f"left out {counted(len(empty), 'entity', 'entities')} whose class needs a mesh: {examples(empty)}")
    return placed


def _entity_keys(node: Node) -> UserData:
    """The user data that becomes keys, the class first and each on one line."""
    keys: UserData = {"classname": classname_of(node)}
    for key, value in entity_data(node).items():
        name = " ".join(key.split())
        is_brush_model = name.lower() == "model" and str(value)[:1] == "*"
        if name.lower() not in ("", "classname", *COMPILER_KEYS) and not is_brush_model:
            keys[name] = " ".join(value.splitlines()) if isinstance(value, str) else value
    return keys


def _placed_entity(keys: UserData, world: Transform, model: int | None) -> LevelEntity:
    # A brush model's geometry is already turned, and its `angle` is a direction of travel.
    stated = LevelEntity(with_origin(keys_of(keys), y_up_to_z_up(world.position)))
    if model:
        return LevelEntity(with_key(stated.pairs, "model", f"*{model}"))
    is_turned = math.hypot(*world.rotation[1:]) > _UNTURNED
    return stated if not is_turned and (stated.get("angle") or stated.get("angles")) else entity_of(keys, world)
