"""What the OGRE scripts of some resource places define, by name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ogretool.core.errors import OgretoolError
from ogretool.core.findings import Finding, Report
from ogretool.formats.common.text import decode_text
from ogretool.formats.material_script import SCRIPT_SUFFIXES
from ogretool.formats.material_script.definitions import read_definitions
from ogretool.formats.material_script.inheritance import Linker
from ogretool.formats.material_script.syntax import QUOTED, Script, parse_script, unquoted
from ogretool.formats.registry import refuse_lfs_pointer
from ogretool.model.material import DefinitionKind, Material
from ogretool.model.material.script import Definition, ImageUse, MaterialScript
from ogretool.resources.places import Entry, Place
from ogretool.resources.search import Search, Site

Mention = DefinitionKind | Literal["texture", "texture with settings"]

_NAME = rf"({QUOTED}|[^ \t\n{{}}:]++)"
_NAME_AFTER = rf"(?=[ \t]+(?:/\*.{{0,200}}?\*/[ \t]*)?{_NAME})"
_PATTERNS: dict[Mention, str] = {
    "material": "material" + _NAME_AFTER,
    "particle-system": "particle_system" + _NAME_AFTER,
    "program": "_program" + _NAME_AFTER,
    "sampler": "sampler" + _NAME_AFTER,
    "shared-params": "shared_params" + _NAME_AFTER,
    "compositor": "compositor" + _NAME_AFTER,
    "overlay": "overlay" + _NAME_AFTER,
    "font": "font" + _NAME_AFTER,
    "overlay-element": rf"(?:element|container)(?=[ \t]+(?:\w+\(([^()\n]{{1,255}})\)|{_NAME}))",
    "texture": rf"(?:texture|set[ \t]+\$\S{{1,99}}){_NAME_AFTER}",
    "texture with settings": rf"texture[ \t]+{_NAME}[ \t]+[^\s/}}]",
}
# In the old syntax, an overlay or a font is only its name and a block.
_OLD_SUFFIXES: dict[Mention, str] = {"overlay": ".overlay", "font": ".fontdef"}
_LONE_WORD = re.compile(r"^[ \t]*([^\s{}:]++)[ \t]*+(?:$|[{:]|//)", re.MULTILINE)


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
    def image_uses(self) -> dict[str, list[ImageUse]]:
        index: dict[str, list[ImageUse]] = {}
        for use in (use for each in self.content.definitions for use in each.image_uses):
            index.setdefault(use.name, []).append(use)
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


def _scripts_in(place: Place) -> list[str]:
    return [name for name in place.names_in_reach() if name.lower().endswith(SCRIPT_SUFFIXES)]


def _mentions(place: Place, kind: Mention) -> dict[str, list[str]]:
    """The scripts that may define each name. A search of the text is far quicker than parsing them all."""

    def search() -> dict[str, list[str]]:
        pattern = re.compile(_PATTERNS[kind])
        index: dict[str, list[str]] = {}
        for script in _scripts_in(place):
            text = _text_of(Entry(place, script))
            names = [unquoted(match[match.lastindex or 0]) for match in pattern.finditer(text)]
            if script.lower().endswith(_OLD_SUFFIXES.get(kind, ())):
                names += _LONE_WORD.findall(text)
            for name in dict.fromkeys(names):
                index.setdefault(name, []).append(script)
        return index

    return place.remember((_mentions, kind), search)


def _text_of(entry: Entry) -> str:
    try:
        return decode_text(entry.read())
    except OgretoolError:
        return ""  # it defines nothing; checking that file says why


def _parsed(entry: Entry) -> Script:
    def parse() -> Script:
        try:
            data = entry.read()
            refuse_lfs_pointer(data, entry.path)
            return parse_script(data, entry.path)
        except OgretoolError as error:
            return Script(entry.path, [], [], {}, [error.finding])

    return entry.place.remember((_parsed, entry.name), parse)


def _compile(entry: Entry, places: tuple[Place, ...], site: Site) -> CompiledScript:
    def imported(name: str) -> Script | None:
        found = Search(places, site=site).match(name)
        return _parsed(found.entry) if found else None

    linker, report = places[-1].remember((Linker, places, site.home), lambda: Linker(imported)), Report(entry.path)
    try:
        return CompiledScript(entry, read_definitions(linker.link(_parsed(entry)), report), report.findings)
    except OgretoolError as error:
        return CompiledScript(entry, MaterialScript(), [error.finding])


class ScriptLibrary:
    """Only the scripts that mention a name are parsed for it, each once. The first place wins."""

    def __init__(self, resources: Search) -> None:
        self._resources = resources
        self._used: set[Entry] = set()

    def material(self, name: str) -> Material | None:
        found = self.find("material", name)
        return found[1].material if found else None

    def find(self, kind: DefinitionKind, name: str) -> tuple[CompiledScript, Definition] | None:
        scripts = map(self.compiled, self.mentioning(kind, name))
        script = next((each for each in scripts if (kind, name) in each.by_name), None)
        self._resources.reads.answer(kind, name, script.entry if script else None)
        if script is None:
            return None
        self._use_imports(script.entry)
        return script, script.by_name[kind, name][0]

    def mentioning(self, kind: Mention, name: str, only: Place | None = None) -> Iterator[Entry]:
        """The scripts whose text seems to define a name, or to use a texture."""
        return self._resources.best_first(lambda place: _mentions(place, kind).get(name, ()), only)

    def all_scripts(self) -> Iterator[Entry]:
        return self._resources.best_first(_scripts_in)

    @staticmethod
    def likely_names(place: Place, kind: DefinitionKind) -> Iterable[str]:
        """Every name of this kind in a place, and a few that only a comment or an abstract block holds."""
        return _mentions(place, kind).keys()

    def compiled(self, entry: Entry) -> CompiledScript:
        # One that imports nothing reads the same whichever other places are searched.
        stands_alone = not _parsed(entry).imports
        places, site = (
            ((entry.place,), Site()) if stands_alone else (tuple(self._resources.places), self._resources.site)
        )
        return places[-1].remember((_compile, entry, places, site.home), lambda: _compile(entry, places, site))

    def _use_imports(self, script: Entry) -> None:
        """They count as read even if an earlier job was the one to parse them."""
        pending = [script]
        while pending:
            if (entry := pending.pop()) not in self._used:
                self._used.add(entry)
                matches = (self._resources.match(request.source) for request in _parsed(entry).imports)
                pending += [match.entry for match in matches if match]
