"""A scene's entities and brushes: its own if it came from a `.map`, and else those that the compiler gives it."""

from typing import Any

from ogretool.compiler.carried.source import Placement
from ogretool.compiler.entities.keys import entity_of, keys_of, with_origin
from ogretool.converters.to_map.from_level import level_entities
from ogretool.core.losses import Losses
from ogretool.core.options import Options
from ogretool.geometry.transform import Transform, y_up_to_z_up
from ogretool.model.level import LevelEntity
from ogretool.model.level.brushwork import BRUSHWORK_KEY, Brushwork, MapEntity
from ogretool.model.scene import Node, Scene, kind_of
from ogretool.resources.bundle import Bundle


def scene_entities(bundle: Bundle[Scene]) -> tuple[Bundle[Any], list[MapEntity]]:
    """Also the bundle with the files that go beside the `.map`."""
    if bundle.generated.brushwork:
        return bundle, _own_entities(bundle)
    from ogretool.compiler.stages import compile_level

    compiled = compile_level(bundle, **Options(light="none", vis="none").for_step(compile_level))
    return compiled, level_entities(compiled)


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
