"""The faults of scripts, each said once however many of their definitions are used."""

from collections.abc import Iterator
from itertools import islice

from ogretool.checks.assets.rules import DUPLICATE
from ogretool.checks.config import Config
from ogretool.checks.config_file import shown_path
from ogretool.core.findings import Finding
from ogretool.model.material import Definition, DefinitionKind
from ogretool.resources.library import Resources
from ogretool.resources.lookup import is_listed
from ogretool.resources.places import Place
from ogretool.resources.scripts import CompiledScript

Position = tuple[str, int]
"""The path and line of a definition."""


class ScriptFaults:
    def __init__(self) -> None:
        self._said: set[object] = set()
        self._positions: dict[tuple[Place, DefinitionKind, str, Config], list[Position]] = {}

    def is_new(self, *key: object) -> bool:
        is_new = key not in self._said
        self._said.add(key)
        return is_new

    def errors(self, script: CompiledScript, config: Config) -> list[Finding]:
        return [each for each in script.findings if each.severity == "error"] if self.is_new(script, config) else []

    def duplicates(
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
                message = f"{kind.replace('-', ' ')} '{name}' is already defined at {first[0]}:{first[1]}"
                later = found[1:] if found[:1] == [first] else found
                yield from (DUPLICATE.found(message, path=path, line=line, where=name) for path, line in later)

    def _positions_in(self, place: Place, like: Definition, resources: Resources, config: Config) -> list[Position]:
        key, library = (place, like.kind, like.name, config), resources.scripts
        if key not in self._positions:
            entries = library.mentioning(like.kind, like.name, place)
            loaded = (each for each in entries if is_listed(each, [place]) and not config.excludes(each.path))
            definitions = (each for entry in loaded for each in library.compiled(entry).by_name.get(key[1:3], ()))
            self._positions[key] = sorted((shown_path(each.path).as_posix(), each.line) for each in definitions)
        return self._positions[key]
