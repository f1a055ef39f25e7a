"""The shader scripts and images that a level needs from its game."""

import numpy as np

from ogretool.model.level import Level, record_name
from ogretool.resources.game import GameFiles

# What compilers give to a face that has no shader. The engine draws its default on it.
_NO_SHADER = "noshader"


def drawn_shaders(level: Level) -> dict[str, int]:
    """The name of each shader that a drawn face has, with the first record of that name."""
    names = level.shader_names
    used = np.flatnonzero(np.bincount(level.faces["shader"][level.is_drawn]))
    records: dict[str, int] = {}
    for record in used.tolist():
        if names[record].removeprefix("textures/") != _NO_SHADER:
            records.setdefault(names[record], record)
    return records


def loaded_shaders(level: Level) -> list[str]:
    """Every shader that the engine loads: those of flares, undrawn patches and fogs too."""
    names = level.shader_names
    of_faces = [names[record] for record in np.flatnonzero(np.bincount(level.faces["shader"])).tolist()]
    return list(dict.fromkeys([*of_faces, *map(record_name, level.fogs["name"])]))


def missing_images(game: GameFiles, name: str) -> list[str]:
    """The images for want of which the engine draws its default shader. It does without the sides of a sky box."""
    shader = game.shader(name)
    optional = shader.sky.box_images if shader and shader.sky else []
    return [image for image, found in game.images_of(name).items() if found is None and image not in optional]
