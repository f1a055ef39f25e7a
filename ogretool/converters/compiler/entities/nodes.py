"""Nodes with a `classname` become entities."""

import math
from dataclasses import dataclass

import numpy as np

from ogretool.converters.compiler.draft import Draft
from ogretool.converters.compiler.entities.keys import entity_of, keys_of, with_key, with_origin
from ogretool.converters.compiler.gathering.geometry import check_within_world
from ogretool.converters.compiler.roles import COMPILER_KEYS, classname_of, entity_data, needs_brushes
from ogretool.core.errors import AssetError
from ogretool.core.findings import Report, counted, examples
from ogretool.core.names import encode_name
from ogretool.model.arrays import Array
from ogretool.model.level import LevelEntity
from ogretool.model.level_data import ORIGIN_KEY
from ogretool.model.scene import Node, Scene
from ogretool.model.transform import Transform, y_up_to_z_up

_MOST_KEYS = 64
_LONGEST_TOKEN = 1023
_LONGEST_ENTITY = 4096
_UNTURNED = 1e-6


@dataclass(frozen=True, slots=True)
class Placed:
    entities: list[LevelEntity]
    origins: Array
    """Where each model of the draft has its own origin."""


def add_entities(draft: Draft, scene: Scene, models: dict[int, int], report: Report) -> Placed:
    """`models` has the brush model of each node that has one, by the node's `id`."""
    placed = Placed([], np.zeros((draft.model_count, 3)))
    empty, quoting = [], []
    for node, world in scene.placed_nodes():
        classname, model = classname_of(node), models.get(id(node))
        if classname.lower() in ("", "func_group"):
            if model:
                placed.origins[model] = LevelEntity([("at", str(node.user_data.get(ORIGIN_KEY)))]).vector("at")
        elif needs_brushes(classname) and not model:
            empty.append(node.name or classname)
        else:
            if any('"' in f"{key}{value}" for key, value in entity_data(node).items()):
                quoting.append(node.name or classname)
            _add(draft, placed, node, world, model)
    if empty:
        report.loss(f"left out {counted(len(empty), 'entity', 'entities')} whose class needs a mesh: {examples(empty)}")
    if quoting:
        report.loss(f"wrote ' for \" in the keys of {counted(len(quoting), 'entity', 'entities')}: {examples(quoting)}")
    return placed


def _add(draft: Draft, placed: Placed, node: Node, world: Transform, model: int | None) -> None:
    keys = _keys_node(node)
    if classname_of(node).lower() == "worldspawn":
        entity = draft.entities[0]
        for key, value in keys_of(keys)[1:]:
            entity.pairs = with_key(entity.pairs, key.lower(), value)
    else:
        check_within_world(float(np.abs(world.position).max()), node.place)
        entity = _placed_entity(keys, world, model)
        if model:
            placed.origins[model] = entity.vector("origin")
        placed.entities.append(entity)
        draft.entities.append(entity)
    _check_size(entity, node)


def _keys_node(node: Node) -> Node:
    """A bare node with only the user data that becomes keys, the class first and each on one line."""
    data = {"classname": "", **entity_data(node)} | {"classname": classname_of(node)}
    return Node(
        user_data={
            " ".join(key.split()): " ".join(value.splitlines()) if isinstance(value, str) else value
            for key, value in data.items()
            if key.strip() and key not in COMPILER_KEYS and not (key.lower() == "model" and str(value)[:1] == "*")
        }
    )


def _placed_entity(keys: Node, world: Transform, model: int | None) -> LevelEntity:
    # A brush model's geometry is already turned, and its `angle` is a direction of travel.
    stated = LevelEntity(with_origin(keys_of(keys), y_up_to_z_up(world.position)))
    if model:
        return LevelEntity(with_key(stated.pairs, "model", f"*{model}"))
    is_turned = math.hypot(*world.rotation[1:]) > _UNTURNED
    return stated if not is_turned and (stated.get("angle") or stated.get("angles")) else entity_of(keys, world)


def _check_size(entity: LevelEntity, node: Node) -> None:
    lengths = [len(encode_name(text)) for pair in entity.pairs for text in pair]
    for found, allowed, what in (
        (len(entity.pairs), _MOST_KEYS, "keys"),
        (max(lengths), _LONGEST_TOKEN, "bytes in one key or value"),
        (sum(lengths) + len(lengths), _LONGEST_ENTITY, "bytes of keys and values"),
    ):
        if found > allowed:
            message = f"this entity has {found:,} {what}, and the game takes {allowed:,}; shorten its user data"
            raise AssetError(message, line=node.line, where=node.place)
