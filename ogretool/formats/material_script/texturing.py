"""Gives a material a texture, by adding lines to its script and changing no other."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from ogretool.core.errors import JobError
from ogretool.core.findings import Report
from ogretool.formats.common.text import EditableText
from ogretool.formats.material_script.definitions import read_definitions
from ogretool.formats.material_script.inheritance import Linked, Linker
from ogretool.formats.material_script.syntax import Block, Script, closing_braces, parse_script
from ogretool.formats.material_script.writer import as_word
from ogretool.model.material import Pass, TextureUnit

_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)


class Textured(NamedTuple):
    script: bytes
    heirs: list[str]
    """The other materials of the script that get the texture too."""


def with_texture(data: bytes, path: str, name: str, image: str, open_file: Callable[[str], bytes | None]) -> Textured:
    """The image goes to the first pass of the material's first technique, which must have none."""

    @cache
    def imported(source: str) -> Script | None:
        found = open_file(source)
        return None if found is None else parse_script(found, source)

    linked = Linker(imported).link(parse_script(data, path))
    if fault := next((each for each in linked.findings if each.rule == "script/syntax"), None):
        raise JobError(f"mend this first: {fault.message}", path=path, line=fault.line)
    before = _passes_in(linked)
    if name not in before:
        raise JobError(f"it does not define the material '{name}'", path=path)
    first, *later = before[name] or [Pass()]
    if first.units:
        raise JobError(f"the material '{name}' has a texture already", path=path)

    block, headers = _place_for_unit(linked, name)
    brace = [*_as_they_close(linked.source.blocks)].index(block)
    edited = _with_lines(data, brace, [*headers, "texture_unit"], f"texture {as_word(image)}")
    after = _passes_in(Linker(imported).link(parse_script(edited, path)))
    if after[name] != [replace(first, units=[TextureUnit([image])]), *later]:
        raise JobError(f"a texture cannot be added to '{name}' without changing more of it", path=path)
    return Textured(edited, [other for other in after if other != name and after[other] != before[other]])


def _passes_in(linked: Linked) -> dict[str, list[Pass]]:
    definitions = read_definitions(linked, Report()).definitions
    return {each.name: each.material.passes for each in reversed(definitions) if each.material}


def _place_for_unit(linked: Linked, name: str) -> tuple[Block, list[str]]:
    """The innermost block that the material has of its own, and the headers of those that it lacks or only inherits."""
    pairs = zip(linked.source.blocks, linked.blocks, strict=True)
    whole: Block | None
    own, whole = next(pair for pair in pairs if (pair[0].kind, pair[0].name) == ("material", name))
    headers: list[str] = []
    for kind in ("technique", "pass"):
        whole = next((each for each in (whole.children if whole else ()) if each.kind == kind), None)
        label = whole.name if whole else ""
        inner = next((each for each in own.children if (each.kind, each.name) == (kind, label)), None)
        if inner and not headers:
            own = inner
        else:
            headers.append(f"{kind} {as_word(label)}" if label else kind)
    return own, headers


def _as_they_close(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from _as_they_close(block.children)
        yield block


def _with_lines(data: bytes, brace: int, headers: list[str], statement: str) -> bytes:
    """Nested blocks before the closing brace of that number, indented as the script is."""
    text = EditableText(data)
    step = next((each[0] for each in _INDENT.finditer(text.text)), "    ")
    lines = [statement]
    for header in reversed(headers):
        lines = [header, "{", *(step + line for line in lines), "}"]
    end = closing_braces(text.text)[brace]
    start = max(text.text.rfind(each, 0, end) for each in "\r\n") + 1
    before = text.text[start:end]
    margin = before.removesuffix(before.lstrip())
    added = "".join(margin + step + line + text.line_end for line in lines)
    if before.strip():
        text.replace(end, end, text.line_end + added + margin)
    else:
        text.replace(start, start, added)
    return text.encode()
