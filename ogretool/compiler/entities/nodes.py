"""Nodes with a `classname` become entities."""

import math
from dataclasses import dataclass, field

import numpy as np

from ogretool.compiler.draft import Draft
from ogretool.compiler.engine_limits import check_entity, check_within_world
from ogretool.compiler.entities.keys import KeyChanges, Pairs, entity_of, keys_of, with_key, with_origin
from ogretool.compiler.roles import COMPILER_KEYS, classname_of, entity_data
from ogretool.core.findings import Report, counted, examples
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import Transform, rotate, y_up_to_z_up
from ogretool.model.level import LevelEntity
from ogretool.model.level.classes import OF_THE_WORLD, SLIDING, is_trigger, needs_brushes
from ogretool.model.scene import Node, Scene, UserData

_UNTURNED = 1e-6


@dataclass(frozen=True, slots=True)
class Placed:
    entities: list[LevelEntity]
    origins: Array
    """Where each model of the draft has its own origin."""
    nodes: dict[int, Node] = field(default_factory=dict)
    """The node of each of `entities`, by the entity's `id`."""


def holds_world_keys(node: Node, scene: Scene) -> bool:
    """The root has the scene's own user data. It comes first, so a `worldspawn` node overrules it."""
    classname = classname_of(node).lower()
    return classname == "worldspawn" or (node is scene.root and not classname)


def add_world_keys(draft: Draft, scene: Scene, changes: KeyChanges) -> None:
    world = draft.entities[0]
    for node in (node for node in scene.nodes() if holds_world_keys(node, scene)):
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
        if classname.lower() in ("", "worldspawn", *OF_THE_WORLD):
            if model and id(node) in draft.carried_models:
                placed.origins[model] = draft.carried_models[id(node)][1]
        elif needs_brushes(classname) and not model:
            empty.append(node.name or classname)
        else:
            check_within_world(float(np.abs(world.position).max()), node.place)
            data = _entity_keys(node)
            entity = _placed_entity(data, world, model)
            changes.compare(node, data, entity)
            placed.nodes[id(entity)] = node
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
    for key, value in (entity_data(node) or node.user_data).items():
        name = " ".join(key.split())
        is_brush_model = name.lower() == "model" and str(value)[:1] == "*"
        if name.lower() not in ("", "classname", *COMPILER_KEYS) and not is_brush_model:
            keys[name] = " ".join(value.splitlines()) if isinstance(value, str) else value
    return keys


def _placed_entity(keys: UserData, world: Transform, model: int | None) -> LevelEntity:
    stated = LevelEntity(with_origin(keys_of(keys), y_up_to_z_up(world.position)))
    if model:
        return LevelEntity(with_key(_brush_keys(stated, world), "model", f"*{model}"))
    is_turned = math.hypot(*world.rotation[1:]) > _UNTURNED
    return stated if not is_turned and (stated.get("angle") or stated.get("angles")) else entity_of(keys, world)


def _brush_keys(stated: LevelEntity, world: Transform) -> Pairs:
    """A brush model's geometry is already turned, and its `angle` is a direction of travel."""
    if is_trigger(stated.classname):
        # The client predicts a trigger without its origin, and bspc looks for a jump pad in the same way.
        return [pair for pair in stated.pairs if pair[0].lower() != "origin"]
    if stated.classname not in SLIDING or stated.get("angle") or stated.get("angles"):
        return stated.pairs
    x, y, z = y_up_to_z_up(rotate(world.rotation, (1.0, 0.0, 0.0)))
    pitch, yaw = (round(math.degrees(each), 3) + 0.0 for each in (math.atan2(-z, math.hypot(x, y)), math.atan2(y, x)))
    # An `angle` of -1 or -2 means up or down, so a yaw is never negative.
    return [*stated.pairs, ("angles", f"{pitch:g} {yaw % 360:g} 0")] if pitch or yaw else stated.pairs
