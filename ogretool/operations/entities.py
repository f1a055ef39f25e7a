"""`--entities`: gives a level new entity text."""

from dataclasses import replace
from pathlib import Path

from ogretool.core.errors import AssetError
from ogretool.formats.bsp.entities import parse_entities
from ogretool.formats.common.text import unmarked
from ogretool.model.level import Level, LevelEntity
from ogretool.resources.bundle import Bundle


def on_level(bundle: Bundle[Level], *, entities: str) -> Bundle[Level]:
    level, path = bundle.root, Path(entities)
    text = unmarked(bundle.resources.read_file(path))
    try:
        parsed = parse_entities(text)
        _refuse_unloadable(parsed, len(level.models))
    except AssetError as error:
        line = len((text[: error.offset] + b" ").splitlines())
        error.path, error.line, error.offset = str(path), line, None
        raise
    return bundle.with_root(replace(level, entities=parsed, entity_text=text), "level")


def _refuse_unloadable(entities: list[LevelEntity], models: int) -> None:
    if not entities or not entities[0].is_world:
        raise AssetError("the first entity must be worldspawn", offset=entities[0].offset if entities else 0)
    for number, entity in enumerate(entities):
        if (entity.model or 0) >= models:
            message = f"it names the brush model *{entity.model}, but the level's last is *{models - 1}"
            raise AssetError(message, offset=entity.offset, where=f"entities[{number}]")
