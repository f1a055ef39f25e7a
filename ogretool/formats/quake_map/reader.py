"""A `.map` as a scene: a node for each entity, below its TrenchBroom layer or group. The bundle gets the brushwork."""

import numpy as np

from ogretool.core.findings import Report
from ogretool.formats.context import ReadContext
from ogretool.formats.quake_map.parser import parse_map
from ogretool.geometry.transform import ZERO, z_up_to_y_up
from ogretool.model.level import LevelEntity
from ogretool.model.level.brushwork import BRUSHWORK_KEY, MapEntity
from ogretool.model.level.data import KEY_PREFIX
from ogretool.model.level.facing import entity_angles, rotation_of_angles
from ogretool.model.scene import Node, Scene, UserData


def read(data: bytes, context: ReadContext) -> Scene:
    entities = parse_map(data, context.report)
    if not any(entity.keys.is_world for entity in entities):
        context.report.add("warning", "map/no-world", "no entity has the class worldspawn", line=entities[0].line)
    nodes = [_node(entity, number, context) for number, entity in enumerate(entities)]
    scene = Scene()
    for node, parent in zip(nodes, _parents([entity.keys for entity in entities]), strict=True):
        (scene.root if parent is None else nodes[parent]).children.append(node)
    return scene


def _node(entity: MapEntity, number: int, context: ReadContext) -> Node:
    keys = entity.keys
    name = "worldspawn" if keys.is_world and not number else f"{keys.get('_tb_name') or keys.classname}_{number}"
    node = Node(name, user_data=_user_data(entity, name, context.report), line=entity.line)
    origin = ZERO if keys.is_world or keys.get("_tb_type") else keys.vector("origin")
    node.position = z_up_to_y_up(origin)
    if entity.brushwork or keys.is_world:
        brushwork = entity.brushwork.moved(np.negative(origin))
        # Copies of one shape differ in their lines, by which faults are reported.
        held = label = brushwork.label
        if held in context.generated.brushwork:
            held = f"{label}, of {name}"
        context.generated.brushwork[held], node.user_data[BRUSHWORK_KEY] = brushwork, held
    elif keys.classname.lower() != "func_group":
        node.rotation = rotation_of_angles(entity_angles(keys))
    return node


def _user_data(entity: MapEntity, name: str, report: Report) -> UserData:
    data: UserData = {}
    for key, value in entity.keys.pairs:
        if key.startswith(KEY_PREFIX):
            report.pass_over("reserved key", f"'{key}' of {name}", value, line=entity.line)
            continue
        if data.get(key, value) != value:
            where = f"'{key}' of {name}"
            report.pass_over("overruled value", where, data[key], line=entity.line, matters=False)
        data[key] = value
    return data


def _parents(entities: list[LevelEntity]) -> list[int | None]:
    """The number of each entity's group or layer. A group that would hold itself stays at the top."""
    holders = {each.get("_tb_id"): number for number, each in enumerate(entities) if each.get("_tb_type")}
    holders.pop("", None)
    parents: list[int | None] = [None] * len(entities)
    tops = list(range(len(entities)))
    for number, entity in enumerate(entities):
        parent = top = holders.get(entity.get("_tb_group") or entity.get("_tb_layer"))
        if top is not None:
            while tops[top] != top:
                tops[top] = tops[tops[top]]
                top = tops[top]
            if top != number:
                parents[number], tops[number] = parent, top
    return parents
