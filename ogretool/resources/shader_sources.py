"""The source files of GPU programs: what they include, and the names that they use."""

import re

from ogretool.formats.common.text import decode_text
from ogretool.model.material import Reference
from ogretool.resources.library import Resources
from ogretool.resources.lookup import locate
from ogretool.resources.places import Entry

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_INCLUDE = re.compile(r'#include[ \t]*["<]([^">\n]{1,255})[">]')
_IDENTIFIER = re.compile(r"((?:ifn?def|undef|defined)\b[ \t(]{0,9})?([A-Za-z_]\w*)")


def _code(shader: Entry) -> str:
    """Without comments, and with every line in its place."""
    return _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), decode_text(shader.read()))


def included_sources(shader: Entry, resources: Resources) -> list[Reference]:
    """OGRE itself pastes them into GLSL and Cg, even in a branch that is never compiled.

    Other languages leave it to their compilers, so an include of theirs may be the system's or go unread.
    """
    code, name = _code(shader), shader.name.lower()
    may_be_absent = name.endswith(".metal") or (name.endswith((".hlsl", ".fx")) and "#if" in code)
    return [
        Reference("source", match[1], shader.path, number, "an #include", "script")
        for number, line in enumerate(code.split("\n"), start=1)
        if (match := _INCLUDE.search(line)) and (not may_be_absent or resources.match(match[1]))
    ]


def identifiers_in(source: Reference, resources: Resources) -> dict[str, bool] | None:
    """Those of a source and of all that it includes. None if a file is missing, or if its macros make up names.

    With each comes whether it is used, and not only asked about as by `#ifdef`.
    """
    found: dict[str, bool] = {}
    seen, pending = {source.name}, [source]
    while pending:
        reference = pending.pop()
        located = locate(reference, resources)
        if located.status == "built-in" or reference.name == "OgreUnifiedShader.h":
            continue  # it declares no uniform
        if located.entry is None or "##" in (code := _code(located.entry)):
            return None
        for is_asked_about, name in _IDENTIFIER.findall(code):
            found[name] = found.get(name, False) or not is_asked_about
        pending += [each for each in included_sources(located.entry, resources) if each.name not in seen]
        seen.update(each.name for each in pending)
    return found
