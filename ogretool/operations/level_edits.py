"""Level to level: new entity text, and the files that go with a map into a pk3."""

import codecs
from dataclasses import replace
from pathlib import Path

from ogretool.core.errors import AssetError
from ogretool.core.findings import counted, examples
from ogretool.core.names import encode_name
from ogretool.core.options import Options
from ogretool.formats.bsp.entities import parse_entities
from ogretool.formats.common.text import decode_text
from ogretool.formats.registry import Format
from ogretool.model.level import Level, LevelEntity
from ogretool.resources.bundle import Bundle
from ogretool.resources.game import drawn_shaders, loaded_shaders, missing_images

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_KEYS_OF_FILES = ("noise", "music", "model2")


def edit_level(bundle: Bundle[Level], target: Format, options: Options) -> Bundle[Level]:
    bundle = replace_entities(bundle, options)
    if target.embeds_assets:
        _gather_game_files(bundle)
    return bundle


def replace_entities(bundle: Bundle[Level], options: Options) -> Bundle[Level]:
    """The level with the entity text of `--entities`, if that is given."""
    if options.entities is None:
        return bundle
    level, path = bundle.root, Path(options.entities)
    text = bundle.resources.read_file(path)
    if text.startswith(_BYTE_ORDER_MARKS):
        text = encode_name(decode_text(text))
    try:
        entities = parse_entities(text)
        _refuse_unloadable(entities, len(level.models))
    except AssetError as error:
        line = len((text[: error.offset] + b" ").splitlines())
        error.path, error.line, error.offset = str(path), line, None
        raise
    return bundle.with_root(replace(level, entities=entities, entity_text=text), "level")


def _refuse_unloadable(entities: list[LevelEntity], models: int) -> None:
    if not entities or not entities[0].is_world:
        raise AssetError("the first entity must be worldspawn", offset=entities[0].offset if entities else 0)
    for number, entity in enumerate(entities):
        if (entity.model or 0) >= models:
            message = f"it names the brush model *{entity.model}, but the level's last is *{models - 1}"
            raise AssetError(message, offset=entity.offset, where=f"entities[{number}]")


def _gather_game_files(bundle: Bundle[Level]) -> None:
    """Add one script of the shaders that the level uses, and their images, to the generated files."""
    level, game, files = bundle.root, bundle.resources.game, bundle.generated.files
    names = loaded_shaders(level)
    definitions = dict.fromkeys(found[0] for found in map(game.definitions, names) if found)
    if definitions:
        script = "\n".join(definition.text for definition in definitions)
        files[f"scripts/{bundle.generated.names.stem}.shader"] = encode_name(script)
    images = {entry.name: entry for name in names for entry in game.images_of(name).values() if entry}
    files.update((name, entry.read()) for name, entry in images.items())
    bundle.report.figures |= {"shaders": len(definitions), "images": len(images)}
    if missing := dict.fromkeys(image for name in drawn_shaders(level) for image in missing_images(game, name)):
        message = f"{counted(len(missing), 'image')} not found, and not packed: {examples(missing)}"
        message += "; -r adds a place to look"
        bundle.report.add("warning", "convert/missing-image", message)
    others = {name for entity in level.entities for key in _KEYS_OF_FILES if (name := entity.get(key))}
    if others:
        listed = f"{counted(len(others), 'file')} that entities name: {examples(sorted(others))}"
        bundle.report.add("note", "convert/not-packed", f"sounds and models are not packed; that leaves out {listed}")
