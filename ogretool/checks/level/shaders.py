"""The scripts and images of the shaders that are drawn."""

import re
from collections.abc import Iterator

from ogretool.checks.assets.rules import UNRELATED
from ogretool.checks.level import rules
from ogretool.checks.level.subject import Subject
from ogretool.core.errors import AssetError
from ogretool.core.findings import Finding
from ogretool.formats.quake_shader.reader import parse_shader, split_script
from ogretool.resources.game import GameFiles, missing_images

_MOST_IMAGES, _MOST_COMBINATIONS = 2048, 16_384
_OTHER_ENGINES = re.compile(rb'\bShader\s+"|\bshader_type\s')  # Unity; Godot


def check_shaders(subject: Subject) -> Iterator[Finding]:
    game = subject.resources.game
    unknown = []
    for name, record in subject.shaders.items():
        shader, missing = game.shader(name), missing_images(game, name)
        if shader is None:
            if missing:
                unknown.append(name)
                yield subject.at_record(rules.MISSING_SHADER, "shaders", record, f"'{name}' has no script and no image")
            continue
        defined = f"'{name}' ({shader.path}:{shader.line})"
        for image in missing:
            message = f"the image '{image}' is missing; the shader {defined} needs it"
            yield subject.at_record(rules.MISSING_IMAGE, "shaders", record, message)
        if shader.fault:
            yield subject.at_record(rules.BAD_SHADER, "shaders", record, f"{defined} is not used: {shader.fault}")
        if rival := _rival_definition(game, name):
            yield subject.at_record(rules.SHADER_DEFINED_TWICE, "shaders", record, f"{defined} wins over {rival}")
    # A skipped script matters to this level only if it may hold a shader that was not found.
    for cause in game.discarded_with(unknown):
        yield rules.BAD_SHADER.found(f"the whole script is skipped: {cause.message}", path=cause.path, line=cause.line)


def script_findings(data: bytes, path: str) -> Iterator[Finding]:
    """A `.shader` file by itself. Which of its images matter, only a level can tell."""
    if _OTHER_ENGINES.search(data):
        yield UNRELATED.found("this is another program's file, and was not checked")
        return
    try:
        definitions = split_script(data, path)
    except AssetError as error:
        yield rules.BAD_SHADER.found(f"the whole script is skipped: {error.message}", line=error.line)
        return
    for shader in map(parse_shader, definitions):
        if shader.fault:
            yield rules.BAD_SHADER.found(
                f"it is not used: {shader.fault}", line=shader.line, where=f"shader {shader.name}"
            )


def _rival_definition(game: GameFiles, name: str) -> str | None:
    used, *others = game.definitions(name)
    words = used.body.lower().split() if others else []
    return next((f"{other.path}:{other.line}" for other in others if other.body.lower().split() != words), None)


def check_totals(subject: Subject) -> Iterator[Finding]:
    level, game = subject.level, subject.resources.game
    if not subject.is_quake_3:
        return
    images = {image.lower() for name in subject.shaders for image in game.images_of(name)}
    for count, most, what in (
        (len(images) + len(level.lightmaps), _MOST_IMAGES, "images and lightmaps"),
        (len(set(subject.materials.tolist())), _MOST_COMBINATIONS, "pairs of shader and lightmap"),
    ):
        if count > most:
            message = f"there are {count:,} {what}, and the limit is {most:,}"
            yield subject.at_lump(rules.TOO_MANY_SHADERS, "shaders", message)


CHECKS = (check_shaders, check_totals)
