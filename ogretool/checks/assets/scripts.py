"""The faults of scripts, and those between scripts. Each is said once however many definitions are used."""

from collections.abc import Iterator
from functools import cache
from itertools import islice, pairwise
from pathlib import PurePosixPath

from ogretool.checks.assets import rules
from ogretool.checks.assets.programs import Programs
from ogretool.checks.config import Config
from ogretool.checks.config_file import shown_path
from ogretool.core.findings import Finding
from ogretool.formats.material_script import SCRIPT_SUFFIXES
from ogretool.model.material import DefinitionKind, Reference
from ogretool.model.material.script import Definition, ImageUse
from ogretool.resources.library import Resources
from ogretool.resources.lookup import is_listed
from ogretool.resources.places import Place
from ogretool.resources.scripts import CompiledScript, Mention

Position = tuple[str, int]
"""The path and line of a definition."""


class ScriptFaults:
    def __init__(self) -> None:
        self._said: set[object] = set()
        self._positions: dict[tuple[Place, DefinitionKind, str, Config], list[Position]] = {}
        self._programs = cache(Programs)

    def is_new(self, *key: object) -> bool:
        is_new = key not in self._said
        self._said.add(key)
        return is_new

    def errors(self, script: CompiledScript, config: Config) -> list[Finding]:
        return [each for each in script.findings if each.severity == "error"] if self.is_new(script, config) else []

    def of_script(self, script: CompiledScript, resources: Resources, config: Config) -> Iterator[Finding]:
        yield from self._in_words(script.findings, script, script.content.definitions, resources, config)
        for same_name in script.by_name.values():
            yield from self._duplicates(script, same_name[0], resources, config)
        for definition in script.content.definitions:
            yield from self._programs(resources).faults(definition)
            for use in definition.image_uses:
                if use.settings or any(resources.scripts.mentioning("texture with settings", use.name)):
                    yield from self._image_clashes(use, resources, config)

    def of_definition(
        self, script: CompiledScript, definition: Definition, resources: Resources, config: Config
    ) -> Iterator[Finding]:
        """For a script that is checked only as far as it is used."""
        findings = script.findings_by_owner.get(definition.owner, [])
        yield from self._in_words(findings, script, [definition], resources, config)
        yield from self._duplicates(script, definition, resources, config)
        yield from self._programs(resources).faults(definition)
        for use in definition.image_uses:
            if use.settings:
                yield from self._image_clashes(use, resources, config)

    def _in_words(
        self, findings: list[Finding], script: CompiledScript, definitions: list[Definition],
        resources: Resources, config: Config,
    ) -> Iterator[Finding]:  # fmt: skip
        if findings := [each for each in findings if script.content.holds_in(config.settings.release.version, each)]:
            yield from self._programs(resources).by_language(findings, definitions)

    def _duplicates(
        self, script: CompiledScript, definition: Definition, resources: Resources, config: Config
    ) -> Iterator[Finding]:
        kind, name = definition.kind, definition.name
        if len(script.by_name[kind, name]) == len(list(islice(resources.scripts.mentioning(kind, name), 2))) == 1:
            return
        positions = {place: self._positions_in(place, definition, resources, config) for place in resources.places}
        # By path, not by the order of search, so that every file that meets the clash words it alike.
        first = min((found[0] for found in positions.values() if found), default=None)
        for place, found in positions.items():
            if first and self.is_new(place, kind, name, first, config):
                message = f"{definition.label} is already defined at {first[0]}:{first[1]}"
                later = found[1:] if found[:1] == [first] else found
                yield from (rules.DUPLICATE.found(message, path=path, line=line, where=name) for path, line in later)

    def _positions_in(self, place: Place, like: Definition, resources: Resources, config: Config) -> list[Position]:
        key = (place, like.kind, like.name, config)
        if key not in self._positions:
            scripts = _loaded(like.kind, like.name, place, resources, config)
            definitions = (each for script in scripts for each in script.by_name.get(key[1:3], ()))
            self._positions[key] = sorted((shown_path(each.path).as_posix(), each.line) for each in definitions)
        return self._positions[key]

    def _image_clashes(self, own: ImageUse, resources: Resources, config: Config) -> Iterator[Finding]:
        if not config.settings.release.compares_textures or not self.is_new(resources, own.name, config):
            return
        scripts = (
            each for place in resources.places for each in _loaded("texture", own.name, place, resources, config)
        )
        uses = {own, *(use for script in scripts for use in script.image_uses.get(own.name, ()))}
        shown = {use._replace(path=shown_path(use.path).as_posix()) for use in uses}
        for before, use in pairwise(sorted(shown, key=lambda each: (each.path, each.line, sorted(each.settings)))):
            if before.settings != use.settings:
                there = f"{_settings(before)} at {before.path}:{before.line}"
                message = f"image '{use.name}' has {_settings(use)} here, and {there}"
                yield rules.IMAGE_CLASH.found(message, path=use.path, line=use.line, where=use.name)


def _settings(use: ImageUse) -> str:
    return ", ".join(word + " mipmaps" * word.isdigit() for word in sorted(use.settings)) or "the default settings"


def _loaded(kind: Mention, name: str, place: Place, resources: Resources, config: Config) -> Iterator[CompiledScript]:
    """The scripts of a place that mention a name, and that OGRE would parse."""
    for entry in resources.scripts.mentioning(kind, name, place):
        if is_listed(entry, [place]) and not config.excludes(entry.path):
            yield resources.scripts.compiled(entry)


def order_finding(reference: Reference, user: Definition, used: Definition) -> Finding | None:
    """For a name that OGRE looks up while it reads the script."""
    own, other = PurePosixPath(user.path), PurePosixPath(used.path)
    place = f"{other.name}:{used.line}"
    if own.name == other.name and shown_path(user.path) == shown_path(used.path):
        # An inherited line is read with its heir.
        is_late = used.line > max(user.line, (reference.line or 0) if reference.path == user.path else 0)
        rule, cause = rules.DEFINED_TOO_LATE if is_late else None, f"only further down, at line {used.line}"
    elif _turn(own) < _turn(other):
        rule, cause = (
            rules.DEFINED_TOO_LATE,
            f"at {place}, and OGRE reads {other.suffix} files after {own.suffix} files",
        )
    else:
        is_by_luck = _turn(own) == _turn(other) and shown_path(user.path).parent == shown_path(used.path).parent
        rule, cause = rules.ORDER_OF_FILES if is_by_luck else None, f"at {place}, which OGRE must happen to read first"
    message = f"{used.label} is defined {cause}"
    return rule.found(message, path=reference.path, line=reference.line, where=reference.name) if rule else None


def _turn(script: PurePosixPath) -> int:
    suffix = script.suffix.lower()
    return SCRIPT_SUFFIXES.index(suffix) if suffix in SCRIPT_SUFFIXES else 0
