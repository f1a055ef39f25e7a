"""The scripts and images of the shaders that are drawn."""

import re
from collections.abc import Iterator

from ogretool.checks.assets.rules import UNRELATED
from ogretool.checks.level import rules
from ogretool.checks.level.subject import Subject
from ogretool.core.errors import AssetError
from ogretool.core.findings import Finding
from ogretool.core.names import encode_name
from ogretool.formats.quake_shader import split_script
from ogretool.formats.quake_shader.verdict import LONGEST_NAME
from ogretool.resources.game import GameFiles, loaded_shaders, missing_images, undecoded_type, verdict_in
from ogretool.resources.which_game import game_of_script

_MOST_IMAGES, _MOST_COMBINATIONS = 2048, 16_384
_OTHER_ENGINES = re.compile(rb'\bShader\s+"|\bshader_type\s')  # Unity; Godot
_FATES = {
    "aborts": (rules.FATAL_SHADER, "stops the map"),
    **dict.fromkeys(("dropped", "empty"), (rules.BAD_SHADER, "is not used")),
}


def check_shaders(subject: Subject) -> Iterator[Finding]:
    game = subject.resources.game
    unknown = []
    for name, record in subject.shaders.items():
        shader, missing = game.shader(name), missing_images(game, name)
        for entry in filter(None, game.images_of(name).values()):
            if kind := undecoded_type(entry):
                yield rules.UNDECODED_IMAGE.found(f"ogretool cannot decode this {kind} image", path=entry.path)
        if shader is None:
            if missing:
                unknown.append(name)
                yield subject.at_record(rules.MISSING_SHADER, "shaders", record, f"'{name}' has no script and no image")
            continue
        defined = f"'{name}' ({shader.path}:{shader.line})"
        for image in missing:
            message = f"the image '{image}' is missing; the shader {defined} needs it"
            yield subject.at_record(rules.MISSING_IMAGE, "shaders", record, message)
        if rival := _rival_definition(game, name):
            yield subject.at_record(rules.SHADER_DEFINED_TWICE, "shaders", record, f"{defined} wins over {rival}")
    # A skipped script matters to this level only if it may hold a shader that was not found.
    for cause in game.discarded_with(unknown):
        yield rules.BAD_SHADER.found(f"the whole script is skipped: {cause.message}", path=cause.path, line=cause.line)


def check_verdicts(subject: Subject) -> Iterator[Finding]:
    """The engine also loads the shaders that it never draws, and one of those can stop it."""
    game, level = subject.resources.game, subject.level
    for name in loaded_shaders(level):
        definition = next(iter(game.definitions(name)), None)
        verdict, record = definition and game.verdict(definition), subject.shaders.get(name)
        if definition and verdict and (record is not None or verdict.outcome == "aborts"):
            rule, fate = _FATES[verdict.outcome]
            message = f"'{name}' ({definition.path}:{verdict.line}) {fate}: {verdict.cause}"
            if record is None:
                yield subject.at_lump(rule, "shaders", message)
            else:
                yield subject.at_record(rule, "shaders", record, message)
    for name, record in subject.shaders.items():
        if len(encode_name(name)) > LONGEST_NAME:
            yield subject.at_record(rules.LONG_NAME, "shaders", record, f"'{name}' is past {LONGEST_NAME} bytes")


def script_findings(data: bytes, path: str, game_name: str | None = None) -> Iterator[Finding]:
    """A `.shader` file by itself. Which of its images matter, only a level can tell."""
    if _OTHER_ENGINES.search(data):
        yield UNRELATED.found("this is another program's file, and was not checked")
        return
    try:
        definitions = split_script(data, path)
    except AssetError as error:
        yield rules.BAD_SHADER.found(f"the whole script is skipped: {error.message}", line=error.line)
        return
    game = game_of_script(definitions, path, game_name)
    for definition in definitions:
        where = f"shader {definition.name}"
        if len(encode_name(definition.name)) > LONGEST_NAME:
            yield rules.LONG_NAME.found(f"its name is past {LONGEST_NAME} bytes", line=definition.line, where=where)
        # One without stages may be meant for the compiler alone, as a clip brush's is.
        if (verdict := verdict_in(game, definition)) and verdict.outcome != "empty":
            rule, fate = _FATES[verdict.outcome]
            yield rule.found(f"it {fate}: {verdict.cause}", line=verdict.line, where=where)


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


CHECKS = (check_shaders, check_verdicts, check_totals)
