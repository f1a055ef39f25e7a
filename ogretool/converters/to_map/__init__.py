"""A level or scene as the entities and brushwork of a `.map`."""

from dataclasses import replace
from typing import Any

import numpy as np

from ogretool.compiler.brushwork.shaders import SideShaders
from ogretool.core.losses import Losses
from ogretool.formats.quake_map.writer import MapSource
from ogretool.model.level import LevelEntity
from ogretool.model.level.brushwork import Brushwork, MapEntity
from ogretool.resources.bundle import Bundle

_VALVE_KEY = ("mapversion", "220")


def to_map(bundle: Bundle[Any], *, map_form: str | None) -> Bundle[MapSource]:
    if bundle.kind == "level":
        from ogretool.converters.to_map.from_level import level_entities

        entities, form = level_entities(bundle), map_form or "classic"
    else:
        from ogretool.converters.to_map.from_scene import scene_entities

        bundle, entities = scene_entities(bundle)
        form = map_form or (_form_of(entities) if bundle.format == "map" else "classic")
    shaders, losses = SideShaders(bundle.resources.game), Losses()
    entities = [each._replace(brushwork=_in_units_of(form, each.brushwork, shaders, losses)) for each in entities]
    pairs = [pair for pair in entities[0].keys.pairs if pair != _VALVE_KEY]
    entities[0] = entities[0]._replace(keys=LevelEntity([*pairs, _VALVE_KEY] if form == "valve" else pairs))
    losses.report_to(bundle.report)
    brushes = sum(len(entity.brushwork.brushes) for entity in entities)
    bundle.report.figures |= {"entities": len(entities), "brushes": brushes}
    return bundle.with_root(MapSource(entities, form), "map")


def _form_of(entities: list[MapEntity]) -> str:
    """The form that a `.map` was read in."""
    if not all(entity.brushwork.sides["in_pixels"].all() for entity in entities):
        return "primitives"
    return "valve" if _VALVE_KEY in entities[0].keys.pairs else "classic"


def _in_units_of(form: str, brushwork: Brushwork, shaders: SideShaders, losses: Losses) -> Brushwork:
    """Brush primitives measure textures in repeats, and the other forms in the pixels of their images."""
    in_pixels = form != "primitives"
    rows = np.flatnonzero(brushwork.sides["in_pixels"] != in_pixels)
    if not len(rows):
        return brushwork
    sides = brushwork.sides.copy()
    used, places = np.unique(sides["shader"][rows], return_inverse=True)
    found = [shaders.made[number] for number in shaders.numbers([brushwork.shaders[each] for each in used.tolist()])]
    for shader in found if in_pixels else ():
        if not shader.is_found:
            sentence = "{} could not be measured, and may be scaled wrongly; -r names the game"
            losses.add_once(sentence, "missing texture", shader.name)
    projection, sizes = sides["projection"][rows], np.array([shader.size for shader in found])[places, :, None]
    if in_pixels:
        projection[:, :, 3] %= 1
    sides["projection"][rows] = projection * sizes if in_pixels else projection / sizes
    sides["in_pixels"] = in_pixels
    return replace(brushwork, sides=sides)
