"""The files of its game that go with a map into a pk3."""

from ogretool.core.findings import counted, examples
from ogretool.core.names import encode_name
from ogretool.model.level import Level
from ogretool.resources.bundle import Bundle
from ogretool.resources.game import drawn_shaders, loaded_shaders, missing_images

_KEYS_OF_FILES = ("noise", "music", "model2")


def gather_game_files(bundle: Bundle[Level]) -> Bundle[Level]:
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
    return bundle
