"""A scene's entities and brushes: its own if it came from a `.map`, and else those that the compiler gives it."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from ogretool.compiler.carried.source import Placement
from ogretool.compiler.entities.keys import entity_of, keys_of, with_origin
from ogretool.compiler.roles import classname_of
from ogretool.converters.to_map.from_level import CAULK, box_brush, level_entities
from ogretool.core.losses import Losses
from ogretool.core.options import Options
from ogretool.geometry.transform import Transform, y_up_to_z_up
from ogretool.model.level import Level, LevelEntity
from ogretool.model.level.brushwork import BRUSHWORK_KEY, Brushwork, MapEntity
from ogretool.model.scene import Light, Node, Scene, kind_of
from ogretool.resources.bundle import Bundle

_WALL = 16


def scene_entities(bundle: Bundle[Scene]) -> tuple[Bundle[Any], list[MapEntity]]:
    """Also the bundle with the files that go beside the `.map`."""
    if bundle.generated.brushwork:
        return bundle, _own_entities(bundle)
    from ogretool.compiler.stages import compile_level

    figures, losses = dict(bundle.report.figures), Losses()
    compiled = compile_level(bundle, **Options(light="none", vis="none").for_step(compile_level))
    bundle.report.figures = figures  # those of a level that nobody gets
    world, *others = level_entities(compiled, is_baked=False)
    for node in (node for node in bundle.root.nodes() if classname_of(node).lower() != "light"):
        for light in (each for each in node.objects if isinstance(each, Light)):
            losses.add("a .map has only light entities, which leaves out {}", "light", light.name)
    losses.report_to(bundle.report)
    if not _has_walls(compiled.root):
        world = world._replace(brushwork=Brushwork.joined([world.brushwork, *_walls_round(compiled.root)]))
    return compiled, [world, *others]


def _has_walls(level: Level) -> bool:
    """Compiled without visibility, a level has solid leaves only behind its sky."""
    return bool((level.leaves["brush_count"][level.leaves["cluster"] < 0] > 0).any())


def _walls_round(level: Level) -> Iterator[Brushwork]:
    """Collision brushes are too thin to seal a level, and a compiler would say that it leaks."""
    inner = np.array([np.floor(level.models["min"][0]) - _WALL, np.ceil(level.models["max"][0]) + _WALL], float)
    for axis, end in product(range(3), (0, 1)):
        box = inner + np.array([[-_WALL], [_WALL]])
        box[1 - end, axis] = inner[end, axis]
        yield box_brush(CAULK, *box)


def _own_entities(bundle: Bundle[Scene]) -> list[MapEntity]:
    losses, entities = Losses(), []
    for node, world in bundle.root.placed_nodes():
        for each in node.objects:
            losses.add("a .map has no place for {}", kind_of(each), each.name)
        brushwork = bundle.generated.brushwork.get(str(node.user_data.get(BRUSHWORK_KEY)))
        if brushwork is not None or keys_of(node.user_data):
            entities.append(_entity(node, world, brushwork))
    losses.report_to(bundle.report)
    entities.sort(key=lambda entity: not entity.keys.is_world)
    if not (entities and entities[0].keys.is_world):
        entities.insert(0, MapEntity(LevelEntity([("classname", "worldspawn")]), Brushwork()))
    return entities


def _entity(node: Node, world: Transform, brushwork: Brushwork | None) -> MapEntity:
    keys = LevelEntity(keys_of(node.user_data))
    if brushwork is None and keys.classname.lower() != "func_group":
        return MapEntity(entity_of(node.user_data, world), Brushwork())
    if keys.get("origin") and not keys.is_world:
        keys = LevelEntity(with_origin(keys.pairs, y_up_to_z_up(world.position)))
    return MapEntity(keys, (brushwork or Brushwork()).transformed(Placement(world).matrix))
