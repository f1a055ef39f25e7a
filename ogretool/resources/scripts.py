"""What the OGRE scripts of some resource places define, by name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

from ogretool.core.errors import OgretoolError
from ogretool.core.findings import Finding, Report
from ogretool.formats.common.text import decode_text
from ogretool.formats.material_script import SCRIPT_SUFFIXES
from ogretool.formats.material_script.definitions import read_definitions
from ogretool.formats.material_script.inheritance import Linker
from ogretool.formats.material_script.syntax import QUOTED, Script, parse_script, unquoted
from ogretool.formats.registry import refuse_lfs_pointer
from ogretool.model.material import Definition, DefinitionKind, Material, MaterialScript
from ogretool.resources.places import Entry, Place
from ogretool.resources.reads import absolute, note_read
from ogretool.resources.search import Search

_KEYWORDS: dict[DefinitionKind, str] = {
    "material": "material",
    "particle-system": "particle_system",
    "program": "_program",
    "sampler": "sampler",
    "shared-params": "shared_params",
}
_NAME_AFTER = rf"(?=[ \t]+(?:/\*.{{0,200}}?\*/[ \t]*)?({QUOTED}|[^ \t\n{{}}:]+))"


@dataclass(eq=False)
class CompiledScript:
    """One script, read as OGRE reads it. One that cannot be read is empty, and has a finding that says why."""

    entry: Entry
    content: MaterialScript
    findings: list[Finding]

    @cached_property
    def by_name(self) -> dict[tuple[DefinitionKind, str], list[Definition]]:
        index: dict[tuple[DefinitionKind, str], list[Definition]] = {}
        for each in self.content.definitions:
            index.setdefault((each.kind, each.name), []).append(each)
        return index

    @cached_property
    def syntax_error(self) -> Finding | None:
        return next((each for each in self.findings if each.rule == "script/syntax"), None)

    @cached_property
    def findings_by_owner(self) -> dict[str | None, list[Finding]]:
        index: dict[str | None, list[Finding]] = {}
        for each in self.findings:
            index.setdefault(each.where, []).append(each)
        return index


@dataclass(slots=True)
class _PlaceScripts:
    """What is known of one place's scripts, whichever other places it is searched with."""

    mentions: dict[DefinitionKind, dict[str, list[str]]] = field(default_factory=dict)
    parsed: dict[str, Script] = field(default_factory=dict)
    standalone: dict[str, tuple[MaterialScript, list[Finding]]] = field(default_factory=dict)
    """Scripts that import nothing, and so read the same everywhere."""


_known: WeakKeyDictionary[Place, _PlaceScripts] = WeakKeyDictionary()


def _scripts_of(place: Place) -> _PlaceScripts:
    return _known.get(place) or _known.setdefault(place, _PlaceScripts())


def _mentions(place: Place, kind: DefinitionKind) -> dict[str, list[str]]:
    """The scripts that may define each name. A search of the text is far quicker than parsing them all."""
    known = _scripts_of(place)
    if kind not in known.mentions:
        pattern = re.compile(_KEYWORDS[kind] + _NAME_AFTER)
        index = known.mentions[kind] = {}
        for script in place.names_in_reach():
            if script.lower().endswith(SCRIPT_SUFFIXES):
                for name in dict.fromkeys(map(unquoted, pattern.findall(_text_of(Entry(place, script))))):
                    index.setdefault(name, []).append(script)
    return known.mentions[kind]


def _text_of(entry: Entry) -> str:
    try:
        return decode_text(entry.read())
    except OgretoolError:
        return ""  # it defines nothing; checking that file says why


def _parsed(entry: Entry) -> Script:
    parsed = _scripts_of(entry.place).parsed
    if entry.name not in parsed:
        try:
            data = entry.read()
            refuse_lfs_pointer(data, entry.path)
            parsed[entry.name] = parse_script(data, entry.path)
        except OgretoolError as error:
            parsed[entry.name] = Script(entry.path, [], [], {}, [error.finding])
    return parsed[entry.name]


class ScriptLibrary:
    """Only the scripts that mention a name are parsed for it, each once. The first place wins."""

    def __init__(self, resources: Search) -> None:
        self._resources = resources
        self._linker = Linker(self._imported)
        self._compiled: dict[Entry, CompiledScript] = {}
        self._files: dict[Entry, set[Path]] = {}

    def material(self, name: str) -> Material | None:
        found = self.find("material", name)
        return found[1].material if found else None

    def find(self, kind: DefinitionKind, name: str) -> tuple[CompiledScript, Definition] | None:
        for script in map(self.compiled, self.mentioning(kind, name)):
            if (kind, name) in script.by_name:
                for file in self._files_of(script.entry):
                    note_read(file)  # a job depends on them even if an earlier job was the one to read them
                return script, script.by_name[kind, name][0]
        return None

    def mentioning(self, kind: DefinitionKind, name: str, only: Place | None = None) -> Iterator[Entry]:
        """The scripts whose text seems to define a name."""
        seen = set()
        for place in [only] if only else self._resources.places:
            for script in _mentions(place, kind).get(name, ()):
                identity = absolute(place.path / script)  # one folder may lie within another
                if identity not in seen:
                    seen.add(identity)
                    yield Entry(place, script)

    @staticmethod
    def likely_names(place: Place, kind: DefinitionKind) -> Iterable[str]:
        """Every name of this kind in a place, and a few that only a comment or an abstract block holds."""
        return _mentions(place, kind).keys()

    def compiled(self, entry: Entry) -> CompiledScript:
        if entry not in self._compiled:
            standalone = _scripts_of(entry.place).standalone
            result = standalone.get(entry.name) or self._compile(entry)
            if not _parsed(entry).imports:
                standalone[entry.name] = result
            self._compiled[entry] = CompiledScript(entry, *result)
        return self._compiled[entry]

    def _compile(self, entry: Entry) -> tuple[MaterialScript, list[Finding]]:
        report = Report(entry.path)
        try:
            return read_definitions(self._linker.link(_parsed(entry)), report), report.findings
        except OgretoolError as error:
            return MaterialScript(), [error.finding]

    def _imported(self, name: str) -> Script | None:
        found = self._resources.match(name)
        return _parsed(found.entry) if found else None

    def _files_of(self, script: Entry) -> set[Path]:
        """The script's own, and those of all that it imports."""
        if script not in self._files:
            seen, pending = {script}, [script]
            while pending:
                matches = (self._resources.match(request.source) for request in _parsed(pending.pop()).imports)
                pending += (new := {match.entry for match in matches if match} - seen)
                seen |= new
            self._files[script] = {entry.file for entry in seen}
        return self._files[script]
