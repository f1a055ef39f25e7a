"""From linked blocks to what they define, and to the names that tie each definition to others."""

import re
from collections.abc import Iterator

from ogretool.core.findings import Report, Unread, digest_of
from ogretool.core.limits import check_limit
from ogretool.core.names import did_you_mean
from ogretool.formats.material_script.checking import Checker, Node
from ogretool.formats.material_script.faults import Faults
from ogretool.formats.material_script.grammar import BLOCK_KEYWORDS, SCRIPT
from ogretool.formats.material_script.inheritance import Linked
from ogretool.formats.material_script.materials import MaterialReader
from ogretool.formats.material_script.properties import name_with_spaces, texture_settings
from ogretool.formats.material_script.syntax import Origin, Script
from ogretool.model.material import BUILT_IN_MATERIALS, DefinitionKind, FileKind, Reference
from ogretool.model.material.script import Definition, ImageUse, Macro, MaterialScript, ProgramLine

_HIGHEST_OVERLAY = 655


def read_definitions(linked: Linked, report: Report) -> MaterialScript:
    """The findings are those of every release: `MaterialScript.holds_in` tells them apart."""
    source = linked.source
    size = sum(block.size for block in linked.blocks if not block.abstract)
    check_limit("objects", size, "statements after inheritance", path=source.path, line=1)
    script = MaterialScript(
        imports=[Reference("script", each.source, source.path, each.line) for each in source.imports],
        respellings=linked.respellings,
    )
    faults = Faults(script)
    checker = Checker(linked, faults)
    for written, block in zip(source.blocks, linked.blocks, strict=True):
        # A pass that stands by itself can only be a base, whether or not it is called abstract.
        is_base = block.abstract or (block.kind in BLOCK_KEYWORDS and block.kind not in SCRIPT.blocks)
        nodes = [] if is_base else checker.nodes(block)
        if not nodes or not nodes[0].section.defines:
            script.unread.append(_unread("block", f"{block.kind} '{block.name}'", written.tokens, block.origin))
        for node in (each for each in nodes if each.section.defines):
            definitions = _definitions(node, faults)
            linked.spend(len(definitions[0].references), block.origin.line)
            script.definitions += definitions
        if is_base:
            checker.check_base(written)
            if block.kind in SCRIPT.blocks and (kind := SCRIPT.blocks[block.kind].defines):
                script.abstract.add((kind, block.name))
    script.unread += _unread_directives(source)
    report.findings += [*linked.findings, *faults.findings.values()]
    return script


def _definitions(top: Node, faults: Faults) -> list[Definition]:
    """The block's own, and then those within it: an overlay's elements, or a program that a pass defines."""
    material = MaterialReader(top).material if top.section.defines == "material" else None
    if check := _CHECKS.get(top.section.defines or ""):
        check(top, faults)
    found = [_definition(each, each.section.defines, faults) for each in top.descendants() if each.section.defines]
    own, origin = found[0], top.block.origin
    if material is None:
        own.unread = [_unread(own.kind.replace("-", " "), f"'{own.name}'", [top.block.bases, top.tokens], origin)]
        return found
    own.references += [
        Reference(each.kind, each.name, each.path, each.line, origin.owner, "script") for each in found[1:]
    ]
    own.material, material.references, own.unread = material, own.references, [*material.unread]
    if wording := list(_wording(top)):
        own.unread.append(_unread("wording", f"of '{own.name}'", wording, origin))
    return found


def _definition(node: Node, kind: DefinitionKind, faults: Faults) -> Definition:
    origin, parts = node.block.origin, node.descendants()
    references: dict[tuple[str, str], Reference] = {}
    for part in parts:
        source = next((each for each in reversed(part.references) if each.kind == "source"), None)
        for each in part.references:
            if each.kind != "source" or each is source:  # an heir's replaces its base's
                references.setdefault((each.kind, each.name), each._replace(role="script"))
    result = Definition(kind, node.name, list(references.values()), origin.path, origin.line)
    result.owner, result.bases = origin.owner, node.block.bases
    result.program_lines = [line for part in parts for line in _program_lines(part)]
    result.image_uses = [use for part in parts if part.block.kind == "texture_unit" for use in _image_uses(part)]
    if kind == "program":
        result.languages, result.stage = node.values, node.block.kind
        result.macros = _macros(node)
        for line in node.properties:
            if (line.name, line.values) == ("delegate", (node.name,)):
                faults.say("warning", "script/bad-value", "delegate: it names this program", line.origin, line.name)
        if "unified" not in node.values and not any(each.name == "source" for each in node.block.properties):
            faults.say("error", "script/dropped-block", f"{node.block.kind}: it has no source", origin, "source")
    return result


def _macros(program: Node) -> list[Macro]:
    """Only the last line counts."""
    lines = [each for each in program.properties if each.name == "preprocessor_defines"]
    return [
        Macro(name.strip(), value, line.origin.path, line.origin.line)
        for line in lines[-1:]
        for name, _, value in (each.partition("=") for each in re.split("[,;]", " ".join(line.values)))
    ]


def _program_lines(node: Node) -> Iterator[ProgramLine]:
    if node.block.kind.endswith(("_program", "_program_ref")):
        for part in node.descendants():
            for each in part.properties:
                uniform = each.values[0] if each.name.startswith("param_named") else None
                yield ProgramLine(node.name, uniform, each.origin.path, each.origin.line)
            # These, and an empty line, are read in any language.
            faulty = (each for each in part.skipped if each.values and each.name not in ("source", "delegate"))
            yield from (ProgramLine(node.name, None, each.origin.path, each.origin.line) for each in faulty)


def _image_uses(unit: Node) -> Iterator[ImageUse]:
    for each in unit.properties:
        if each.name == "texture" and not name_with_spaces(each.values):
            yield ImageUse(each.values[0], texture_settings(each.values), each.origin.path, each.origin.line)


def _check_material(node: Node, faults: Faults) -> None:
    if node.name in BUILT_IN_MATERIALS:
        message = "OGRE itself defines a material of this name"
        faults.say("error", "script/duplicate-name", message, node.block.origin, node.name)


def _check_font(node: Node, faults: Faults) -> None:
    """Its `source` is an image or a TrueType file, by its `type`."""
    last = {each.name: each for each in (*node.skipped, *node.properties) if each.values}
    if source := last.get("source"):
        kind: FileKind = "texture" if "type" in last and last["type"].values[0] != "truetype" else "font-file"
        node.references.append(Reference(kind, source.values[0], *source.origin))
    else:
        faults.say("error", "script/dropped-block", "font: it has no source", node.block.origin, "source")


def _check_compositor(node: Node, faults: Faults) -> None:
    """A technique draws to, and reads from, only the textures that it declares; and a quad needs a material."""
    for technique in node.children:
        declared = _declared_textures(technique, faults)
        for part in technique.descendants():
            is_quad = part.block.kind == "pass" and "render_quad" in (part.name, *part.values[:1])
            if is_quad and not any(each.name == "material" for each in part.block.properties):
                message = "pass: a render_quad has no material, so OGRE cannot use its technique"
                faults.say("error", "script/dropped-block", message, part.block.origin, "material")
            uses = [(part.name, part.block.origin)] if part.block.kind == "target" else []
            uses += [
                (each.values[1], each.origin) for each in part.properties if each.name == "input" and each.values[1:]
            ]
            for name, origin in uses:
                if name not in declared:
                    hint = did_you_mean(name, declared) if faults.may_hint(name) else ""
                    message = f"the technique declares no texture '{name}'{hint}"
                    faults.say("error", "script/undeclared-target", message, origin, name)


def _declared_textures(technique: Node, faults: Faults) -> set[str]:
    names: set[str] = set()
    for each in (*technique.properties, *technique.skipped):
        if each.name in ("texture", "texture_ref") and each.values:
            if (name := each.values[0]) in names:
                message = f"{each.name}: the technique declares '{name}' already"
                faults.say("warning", "script/bad-value", message, each.origin, each.name)
            names.add(name)
    return names


def _check_overlay(node: Node, faults: Faults) -> None:
    for each in node.properties:
        if each.name == "zorder" and each.values[0].isdecimal() and float(each.values[0]) > _HIGHEST_OVERLAY:
            message = f"zorder: {each.values[0]} is more than {_HIGHEST_OVERLAY}"
            faults.say("error", "script/fatal-value", message, each.origin, each.name)


_CHECKS = {"material": _check_material, "font": _check_font, "compositor": _check_compositor, "overlay": _check_overlay}


def _wording(node: Node) -> Iterator[object]:
    """What a material says to no effect on how it is drawn: names, bases, variables, and all that OGRE skips."""
    for number, part in enumerate(node.descendants()):
        block = part.block
        name = part.name if block.kind in ("technique", "pass", "rtshader_system") else ""
        skipped = [[each.name, *each.values] for each in part.skipped]
        unknown = [each.tokens for each in part.children if not each.is_known]
        said = [name, part.values, block.bases, {key: each.text for key, each in block.variables.items()}]
        if any(said) or skipped or unknown:
            yield [number, *said, skipped, unknown]


def _unread_directives(source: Script) -> Iterator[Unread]:
    for each in source.imports:
        yield _unread("import", f"of {each.target} from '{each.source}'", "", Origin(source.path, each.line, ""))
    for name, variable in source.variables.items():
        yield _unread("variable", name, variable.text, variable.origin)


def _unread(noun: str, where: str, content: object, origin: Origin) -> Unread:
    return Unread(noun, where, digest_of(content), origin.path, origin.line)
