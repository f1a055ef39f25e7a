"""Walls behind an open level's sky, without which bspc refuses it; and death at its foot, for whoever falls off."""

from dataclasses import replace

import numpy as np

from ogretool.compiler.brushes.collision import brush_shader
from ogretool.compiler.brushes.hulls import box_sides
from ogretool.compiler.draft import WORLD
from ogretool.core.names import encode_name
from ogretool.geometry.arrays import Array
from ogretool.model.level import Level, LevelEntity
from ogretool.model.level.records import BRUSH, BRUSH_SIDE, LEAF, MODEL, NODE, SHADER, Contents, Surface

_THICKNESS = 16
_PIT_DEPTH = 128
_FATAL = "10000"
_SILENT_AND_UNSTOPPABLE = "12"
_SIDES = 6


def sealed(level: Level) -> Level:
    """The finished level, closed at its world's box. Its tree stays as it is, below six new nodes."""
    inner = np.array([level.models[WORLD]["min"], level.models[WORLD]["max"]], float)
    outer = inner + np.array([[-_THICKNESS], [_THICKNESS]])
    walls = np.tile(outer, (_SIDES, 1, 1))
    for side in range(_SIDES):
        axis, end = divmod(side, 2)
        walls[side, 1 - end, axis] = inner[end, axis]
    pit = inner.copy()
    pit[1, 2] = inner[0, 2] + _PIT_DEPTH

    place = int(level.models[WORLD]["brush_count"])
    level = _with_boxes(level, walls, brush_shader(Contents.SOLID, Surface.SKY | Surface.NOIMPACT), place)
    level.models["brush_count"][WORLD] += _SIDES
    level = _with_outer_nodes(level, place, walls)
    level = _with_boxes(level, pit[None], brush_shader(Contents.TRIGGER), len(level.brushes))
    model = np.array([(*pit, len(level.faces), 0, len(level.brushes) - 1, 1)], MODEL)
    keys = {
        "classname": "trigger_hurt",
        "model": f"*{len(level.models)}",
        "dmg": _FATAL,
        "spawnflags": _SILENT_AND_UNSTOPPABLE,
    }
    return replace(
        level, models=np.append(level.models, model), entities=[*level.entities, LevelEntity(list(keys.items()))]
    )


def _with_boxes(level: Level, boxes: Array, shader: tuple[str, int, int], place: int) -> Level:
    """With a brush for each box, before the brush numbered `place`. No leaf lists any brush from there on."""
    outwards = box_sides(boxes).planes
    # Planes come in pairs, of which the first faces along its axis.
    planes = np.repeat(outwards, 2)
    is_reversed = (planes["normal"].sum(axis=1) < 0) != np.arange(len(planes)) % 2
    planes["normal"][is_reversed] = 0 - planes["normal"][is_reversed]
    planes["distance"][is_reversed] *= -1
    sides, brushes = np.zeros(len(outwards), BRUSH_SIDE), np.zeros(len(boxes), BRUSH)
    sides["plane"] = len(level.planes) + np.flatnonzero(~is_reversed)
    sides["shader"] = brushes["shader"] = len(level.shaders)
    brushes["first_side"], brushes["side_count"] = len(level.brush_sides) + _SIDES * np.arange(len(boxes)), _SIDES
    models, fogs = level.models.copy(), level.fogs.copy()
    models["first_brush"][1:] += len(boxes) * (models["first_brush"][1:] >= place)
    fogs["brush"] += len(boxes) * (fogs["brush"] >= place)
    return replace(
        level,
        shaders=np.append(level.shaders, np.array([(encode_name(shader[0]), *shader[1:])], SHADER)),
        planes=np.append(level.planes, planes),
        brush_sides=np.append(level.brush_sides, sides),
        brushes=np.insert(level.brushes, place, brushes),
        models=models,
        fogs=fogs,
    )


def _with_outer_nodes(level: Level, first_wall: int, walls: Array) -> Level:
    """Each new node parts one wall, in a solid leaf of its own, from all that lies further in."""
    numbers = np.arange(_SIDES)
    leaves = np.zeros(_SIDES, LEAF)
    leaves["cluster"] = leaves["area"] = -1
    leaves["min"], leaves["max"] = np.floor(walls[:, 0]), np.ceil(walls[:, 1])
    leaves["first_brush"], leaves["brush_count"] = len(level.leaf_brushes) + numbers, 1

    nodes = np.zeros(_SIDES, NODE)
    inner_sides = level.brushes["first_side"][first_wall + numbers] + (numbers ^ 1)
    nodes["plane"] = level.brush_sides["plane"][inner_sides] & ~1
    children = np.stack([numbers + 1, -1 - len(level.leaves) - numbers], axis=1)
    nodes["children"] = np.where(numbers[:, None] % 2, children[:, ::-1], children)
    nodes["min"] = np.minimum(leaves["min"].min(axis=0), level.nodes["min"][0])
    nodes["max"] = np.maximum(leaves["max"].max(axis=0), level.nodes["max"][0])
    below = level.nodes.copy()
    below["children"] += _SIDES * (below["children"] >= 0)
    return replace(
        level,
        nodes=np.append(nodes, below),
        leaves=np.append(level.leaves, leaves),
        leaf_brushes=np.append(level.leaf_brushes, first_wall + numbers).astype(np.int32),
    )
