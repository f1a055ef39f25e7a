"""A script's lines against the GPU programs that they are for."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ogretool.checks.assets import rules
from ogretool.core.errors import AssetError
from ogretool.core.findings import Finding
from ogretool.core.names import NameIndex, did_you_mean
from ogretool.model.material.script import Definition
from ogretool.resources.library import Resources
from ogretool.resources.shader_sources import identifiers_in

_MOST_DELEGATIONS = 4
_NUMBER_AND_WORD = re.compile(r"\s*[\d.]\w*\s+\w")

_Identifiers = tuple[dict[str, bool], NameIndex]


def in_glsl(name: str, resources: Resources, depth: int = 0) -> Definition | None:
    """The program that OGRE runs for this name under OpenGL: itself, or its first delegate in GLSL."""
    found = resources.scripts.find("program", name)
    if found is None or "glsl" in found[1].languages:
        return found and found[1]
    delegates = found[1].delegates if depth < _MOST_DELEGATIONS else []
    return next(filter(None, (in_glsl(each.name, resources, depth + 1) for each in delegates)), None)


def is_in_another_language(name: str, resources: Resources) -> bool:
    return resources.scripts.find("program", name) is not None and in_glsl(name, resources) is None


class Programs:
    """Remembers what it has learnt of the programs of one set of resources."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._identifiers: dict[str, _Identifiers | None] = {}

    def faults(self, definition: Definition) -> Iterator[Finding]:
        yield from self._unknown_uniforms(definition)
        yield from self._macro_faults(definition)
        for delegate in definition.delegates:
            found = self._resources.scripts.find("program", delegate.name)
            if found and found[1].stage != definition.stage and in_glsl(delegate.name, self._resources):
                message = f"{definition.stage} '{definition.name}' delegates to the {found[1].stage} '{delegate.name}'"
                yield rules.OTHER_STAGE.found(message, path=delegate.path, line=delegate.line, where=delegate.name)

    def _macro_faults(self, program: Definition) -> Iterator[Finding]:
        known = self._identifiers_of(program.name) if program.macros and "glsl" in program.languages else None
        if known is None:
            return
        for name, value, path, line in program.macros:
            if known[0].get(name) and _NUMBER_AND_WORD.match(value):
                message = f"the source of {program.label} uses {name}, whose value is '{value}'"
                yield rules.BAD_MACRO.found(message, path=path, line=line, where=name)
            elif name not in known[0]:
                others = known[1].near(name).difference(each.name for each in program.macros)
                if hint := did_you_mean(name, filter(str.isupper, others)):
                    message = f"the source of {program.label} has no {name}{hint}"
                    yield rules.UNKNOWN_MACRO.found(message, path=path, line=line, where=name)

    def _unknown_uniforms(self, definition: Definition) -> Iterator[Finding]:
        """Only a name that the source does not have at all: whether another survives is up to the driver."""
        for program, uniform, path, line in definition.program_lines:
            known = self._identifiers_of(program) if uniform else None
            name = re.split(r"[.\[]", uniform or "")[0]
            if known and name not in known[0]:
                hint = did_you_mean(name, known[1].near(name))
                message = f"the source of program '{program}' has no uniform '{name}'{hint}"
                yield rules.UNKNOWN_UNIFORM.found(message, path=path, line=line, where=f"{program}: {uniform}")

    def _identifiers_of(self, name: str) -> _Identifiers | None:
        if name not in self._identifiers:
            program = in_glsl(name, self._resources)
            names = None
            try:
                if program and [each.kind for each in program.references].count("program") == 0:
                    sources = [each for each in program.references if each.kind == "source"]
                    names = identifiers_in(sources[-1], self._resources) if sources else None
            except AssetError:
                names = None  # following the reference says why
            self._identifiers[name] = (names, NameIndex(names)) if names else None
        return self._identifiers[name]

    def by_language(self, findings: list[Finding], definitions: list[Definition]) -> Iterator[Finding]:
        """OGRE skips the lines of a program that it cannot run, so under OpenGL their faults do no harm."""
        programs = {(each.path, each.line): each.program for owner in definitions for each in owner.program_lines}
        for finding in findings:
            name = programs.get((finding.path or "", finding.line or 0)) if finding.severity == "warning" else None
            if name and is_in_another_language(name, self._resources):
                message = f"{finding.message} (program '{name}' is not in GLSL)"
                yield replace(finding, rule=rules.OTHER_LANGUAGE.name, message=message)
            else:
                yield finding
