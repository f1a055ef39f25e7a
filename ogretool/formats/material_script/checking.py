"""Walks a script's blocks beside the grammar, and keeps of each what OGRE would apply."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from ogretool.core.findings import Severity
from ogretool.core.names import did_you_mean, with_article
from ogretool.formats.material_script.faults import Faults
from ogretool.formats.material_script.grammar import BLOCK_KEYWORDS, KEYWORDS, SCRIPT
from ogretool.formats.material_script.grammar.overlays import ELEMENT, ELEMENTS, OVERLAY
from ogretool.formats.material_script.grammar.terms import History, Section, Word
from ogretool.formats.material_script.grammar.values import Misfit, fit
from ogretool.formats.material_script.inheritance import Linked, Scope
from ogretool.formats.material_script.properties import MOST_FRAMES, frame_count, name_with_spaces
from ogretool.formats.material_script.syntax import DEEPEST_BLOCK, Block, Origin, Property
from ogretool.formats.material_script.variables import expanded, global_scope
from ogretool.model.material import Reference
from ogretool.model.material.script import Cut, Release

_SKIPPED = Section("unknown block", is_open=True, is_quiet=True)
_TYPE_AND_NAME = re.compile(r"([^()]+)\(([^()]+)\)?")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")
_MISFIT_RULES: dict[str, tuple[Severity, str]] = {
    "skips": ("warning", "script/bad-value"),
    "mends": ("warning", "script/bad-value"),
    "silent": ("note", "script/ignored-value"),
    "fatal": ("error", "script/fatal-value"),
}


@dataclass(slots=True, eq=False)
class Node:
    """A block as OGRE takes it, with its variables replaced."""

    block: Block
    section: Section
    name: str
    values: tuple[str, ...]
    properties: list[Property] = field(default_factory=list)
    skipped: list[Property] = field(default_factory=list)
    """Faulty lines, and those of plugins."""
    children: list["Node"] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    """Those of its own header and lines."""

    @property
    def is_known(self) -> bool:
        return self.section is not _SKIPPED

    @property
    def tokens(self) -> list[object]:
        lines = [[each.name, *each.values] for each in (*self.properties, *self.skipped)]
        return [self.block.kind, self.name, self.values, lines, [each.tokens for each in self.children]]

    def descendants(self) -> list["Node"]:
        """Itself first. Blocks that OGRE skips are left out."""
        return [self, *(each for child in self.children if child.is_known for each in child.descendants())]


class Checker:
    def __init__(self, linked: Linked, faults: Faults) -> None:
        self._linked = linked
        self._faults = faults
        self._globals = global_scope(linked)
        self._top = Origin(linked.source.path, 1, "")
        self._strays: list[Node] = []

    def nodes(self, block: Block) -> list[Node]:
        """That of an outermost block, and then those of definitions that have strayed into it: OGRE takes them too."""
        self._top, self._strays = block.origin, []
        return [self._node(block, SCRIPT, self._globals, 1), *self._strays]

    def check_base(self, block: Block) -> None:
        """Of an abstract block, OGRE itself checks only this. The rest is checked in its heirs."""
        if block.kind not in BLOCK_KEYWORDS:
            self._unknown(block.kind, "a kind of block", BLOCK_KEYWORDS, block.origin, is_open=True)
            return
        for each in block.properties:
            if not each.values:
                self._no_value(each)
        for child in block.children:
            self.check_base(child)

    def _node(self, block: Block, parent: Section, scope: Scope, depth: int) -> Node:
        scope = scope.new_child(block.variables) if block.variables else scope
        values = self._expanded(Property(block.kind, block.values, block.origin), scope).values
        node = Node(block, self._section(block, parent), block.name, values)
        if node.is_known and not self._read_header(node, parent):
            node.section = _SKIPPED
        for written in block.properties:
            self._read_property(node, written, scope)
        for child in block.children if depth < DEEPEST_BLOCK else ():  # inheritance can make it deeper than the text
            if child.abstract:
                continue
            if _is_stray(child, node.section):
                message = f"{child.kind} '{child.name}' is defined inside {with_article(node.section.title)}"
                self._faults.say("note", "script/misplaced-block", message, child.origin, child.kind)
                self._strays.append(self._node(child, SCRIPT, scope, depth + 1))
            else:
                node.children.append(self._node(child, node.section, scope, depth + 1))
        return node

    def _expanded(self, written: Property, scope: Scope) -> Property:
        return expanded(written, scope, self._top, self._linked, self._faults)

    def _section(self, block: Block, parent: Section) -> Section:
        if block.kind in parent.blocks:
            return parent.blocks[block.kind]
        if not parent.reads_blocks:
            message = f"OGRE passes over this {block.kind}, and any other block in {with_article(parent.title)}"
            self._faults.say("note", "script/misplaced-block", message, block.origin, block.kind)
        elif not parent.is_quiet or parent.blocks:
            role = f"a block of {with_article(parent.title)}"
            self._unknown(block.kind, role, parent.blocks, block.origin, parent.is_open)
        return _SKIPPED

    def _read_header(self, node: Node, parent: Section) -> bool:
        """False if OGRE, or OGRE without plugins, drops the block."""
        section, block = node.section, node.block
        if section is ELEMENT:
            self._read_element_header(node)
        if section.defines and not node.name:
            self._faults.say("error", "script/syntax", f"this {block.kind} has no name", block.origin, block.kind)
            return False
        words = (node.name, *node.values) if node.name else node.values
        line = Property(block.kind, words, block.origin)
        self._check_history(section.history, line)
        if section.header:
            fitted = fit(section.header.forms, words)
            if isinstance(fitted, Misfit):
                is_program = section.defines == "program"
                cause = "its language must follow its name" if is_program else self._described(fitted, words)
                return self._drop(block, cause)
            self._check_history(section.header.history, line)
            self._refer(node, section.header, fitted, block.origin)
        return self._read_type(node, parent) if section.types else True

    def _read_element_header(self, node: Node) -> None:
        """`overlay_element Name Type`, or the old `[template] container Type(Name)`."""
        block = node.block
        last = node.values[0] if block.kind == "template" and node.values else node.name
        if (block.kind == "template" or not node.values) and (old := _TYPE_AND_NAME.fullmatch(last)):
            node.name, node.values = old[2], (old[1],)
            message = f"this header is deprecated; write `overlay_element {old[2]} {old[1]}`"
            self._faults.say("warning", "script/old-syntax", message, block.origin, block.kind)
        if block.origin in self._linked.templates:
            template, is_in_script = self._linked.templates[block.origin]
            node.references.append(Reference("overlay-element", template, *block.origin, is_early=True))
            if not is_in_script:
                message = f"OGRE logs an error, since no block here or in an import is named '{template}'"
                self._faults.say("warning", "script/old-syntax", message, block.origin, template)

    def _read_type(self, node: Node, parent: Section) -> bool:
        section, origin = node.section, node.block.origin
        if not node.values:
            return self._drop(node.block, "it has no type")
        name = node.values[0]
        if name not in section.types:
            role = f"a type of {section.title}"
            if section is ELEMENT and self._faults.is_slip(name, section.types):
                message = f"'{name}' is not {role}{did_you_mean(name, section.types)}"
                self._faults.say("error", "script/fatal-value", message, origin, name)
            else:
                self._unknown(name, role, section.types, origin, is_open=True)
            node.section = section.types[next(iter(section.types))].for_a_plugin()
            return True
        node.section = section.types[name]
        if parent is OVERLAY and name == "TextArea":
            self._drop(node.block, "only a container can stand directly in an overlay")
        return True

    def _drop(self, block: Block, cause: str) -> bool:
        self._faults.say("error", "script/dropped-block", f"{block.kind}: {cause}", block.origin, block.kind)
        return False

    def _read_property(self, node: Node, written: Property, scope: Scope) -> None:
        section, line = node.section, self._expanded(written, scope)
        word = section.properties.get(written.name)
        if word is None and not section.is_quiet:
            role = f"a property of {with_article(section.title)}"
            self._unknown(written.name, role, section.properties, written.origin, section.is_open)
        elif word and not written.values:
            self._no_value(written)
        applies = word is not None and bool(line.values) and self._applies(node, word, line, written)
        (node.properties if applies else node.skipped).append(line)

    def _no_value(self, written: Property) -> None:
        message, cut = f"{written.name} has no value", Cut((written.name,), 0)
        self._faults.say("warning", "script/bad-value", message, written.origin, written.name, cut=cut)

    def _applies(self, node: Node, word: Word, line: Property, written: Property) -> bool:
        if word.history.removed:
            self._check_history(word.history, written)
            return False
        if word.names_images and (verdict := self._check_image_names(line)) is not None:
            return verdict
        values = tuple(each.lower() for each in line.values) if word.ignores_case else line.values
        fitted = fit(word.forms, values)
        if isinstance(fitted, Misfit):
            self._misfit(node, word, fitted, line, written)
            return word.on_misfit == "mends" and fitted.at > 0 and bool(fitted.expected)
        self._check_history(word.history, line._replace(origin=written.origin))
        self._refer(node, word, fitted, line.origin)
        if "NUMBER" in word.forms[0] and (number := next(filter(_DECIMAL_COMMA.fullmatch, values), None)):
            message = f"{line.name}: '{number}' has a decimal comma, and OGRE reads only what is before it"
            self._faults.say("warning", "script/bad-value", message, line.origin, line.name)
        return True

    def _check_image_names(self, line: Property) -> bool | None:
        """If they are at fault, whether the line still counts."""
        if "" in line.values:
            self._faults.say("error", "script/texture-name", "the name of an image is empty", line.origin, line.name)
            return False
        if line.name == "texture" and (meant := name_with_spaces(line.values)):
            message = f"'{meant}' has no quotes, so OGRE looks for '{line.values[0]}'"
            self._faults.say("error", "script/texture-name", message, line.origin, line.name)
            return True
        if line.name == "anim_texture" and (frame_count(line.values) or 0) > MOST_FRAMES:
            message = f"{line.name}: {line.values[1]} frames are more than {MOST_FRAMES:,}"
            self._faults.say("warning", "script/bad-value", message, line.origin, line.name)
            return False
        return None

    def _misfit(self, node: Node, word: Word, misfit: Misfit, line: Property, written: Property) -> None:
        if word.is_open and misfit.at == 0 and self._may_be_a_plugins(line.values[0], word, misfit):
            self._plugin_word(line.values[0], f"a {line.name}", line.origin)
            if word.on_misfit == "fatal":  # a renderer of its own brings properties of its own
                node.section = node.section.for_a_plugin()
            return
        is_fatal = word.crashes_if_short and misfit.at == len(line.values)
        severity, rule = _MISFIT_RULES["fatal" if is_fatal else word.on_misfit]
        is_surplus = not misfit.expected and word.on_misfit in ("skips", "mends") and "$" not in "".join(written.values)
        cut = Cut((written.name, *written.values), 1 + misfit.at) if is_surplus else None
        message = f"{line.name}: {self._described(misfit, line.values)}"
        self._faults.say(severity, rule, message, line.origin, line.name, cut=cut)

    def _may_be_a_plugins(self, value: str, word: Word, misfit: Misfit) -> bool:
        """Not a number or a file's name, nor one of OGRE's words misspelt or come too early in the line."""
        is_ogres = any(value in re.split(r"[ |.]", form) for form in word.forms)
        return value.isidentifier() and not is_ogres and not self._faults.is_slip(value, misfit.words)

    def _described(self, misfit: Misfit, values: Sequence[str]) -> str:
        wrong = values[misfit.at] if misfit.expected and misfit.at < len(values) else ""
        hint = did_you_mean(wrong, misfit.words) if wrong and self._faults.may_hint(wrong) else ""
        return misfit.describe(values) + hint

    def _check_history(self, history: History, line: Property) -> None:
        def say(rule: str, message: str, **more: Any) -> None:
            self._faults.say("warning", rule, f"{line.name} {message}", line.origin, line.name, **more)

        added, old, removed = history
        if added:
            say("script/newer-word", f"needs OGRE {_spelt(added)} or later", until=added)
        if removed:
            cut = Cut((line.name, *line.values), 0)
            say("script/removed-word", f"was removed in OGRE {_spelt(removed)}", since=removed, cut=cut)
        if old and re.search(old.when, " ".join(line.values)):
            say("script/deprecated", f"is deprecated{' in this form' * bool(old.when)}: {old.advice}", since=old.since)

    def _refer(self, node: Node, word: Word, names: Sequence[tuple[Any, str]], origin: Origin) -> None:
        node.references += [Reference(kind, name, *origin, is_early=word.is_early) for kind, name in names]

    def _unknown(self, word: str, role: str, known: Collection[str], origin: Origin, is_open: bool) -> None:
        if any((origin, rule, word) in self._faults.findings for rule in ("script/unknown-word", "script/plugin-word")):
            return
        if is_open and word not in KEYWORDS and not self._faults.is_slip(word, known):
            self._plugin_word(word, role, origin)
        else:
            hint = did_you_mean(word, known) if self._faults.may_hint(word) else ""
            self._faults.say("warning", "script/unknown-word", f"'{word}' is not {role}{hint}", origin, word)

    def _plugin_word(self, word: str, role: str, origin: Origin) -> None:
        message = f"'{word}' is not {role} in OGRE itself; it is taken for a plugin's, and was not checked"
        self._faults.say("note", "script/plugin-word", message, origin, word)


def _is_stray(block: Block, parent: Section) -> bool:
    """An overlay element takes any block in it for another element."""
    is_definition = block.kind in SCRIPT.blocks and block.kind not in ELEMENTS
    takes_any = parent.reads_blocks and not parent.is_open and parent.blocks is not ELEMENTS
    return is_definition and block.kind not in parent.blocks and (takes_any or parent is OVERLAY)


def _spelt(release: Release) -> str:
    return ".".join(map(str, release)).removesuffix(".0")
