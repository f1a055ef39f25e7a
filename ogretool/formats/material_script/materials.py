"""From a material's checked blocks to the model, and to a record of all that the model does not hold."""

from collections.abc import Mapping
from typing import Any

from ogretool.core.findings import Noun, Unread, digest_of
from ogretool.formats.material_script.checking import Node
from ogretool.formats.material_script.grammar.terms import Word
from ogretool.formats.material_script.grammar.values import NUMBER, SWITCHES
from ogretool.formats.material_script.properties import PASS_SETTERS, UNIT_SETTERS, Setter
from ogretool.formats.material_script.shader_system import Stages
from ogretool.formats.material_script.syntax import Origin, Property
from ogretool.model.material import FileKind, Material, Pass, Reference, TextureUnit

_BLOCK_NOUNS = {"texture_source": "texture source", "technique": "further technique"}


class MaterialReader:
    """`material` has the first technique. The images of every technique join the references of their units' nodes."""

    def __init__(self, node: Node) -> None:
        self.material = Material(node.name, path=node.block.origin.path, line=node.block.origin.line)
        self._aliases: dict[str, Property] = {}
        self._stages = Stages()
        for each in node.properties:
            if each.name == "set_texture_alias":
                self._aliases.setdefault(each.values[0], each)
        self._apply(node, None, {"set_texture_alias": lambda *_: False}, "")
        for number, technique in enumerate(_children(node, "technique"), start=1):
            if number == 1:
                self._read_first(technique)
                continue
            self._pass_over_block(technique, str(number))
            for unit in technique.descendants():
                if unit.block.kind == "texture_unit":
                    self._unit(unit, None)

    def _read_first(self, technique: Node) -> None:
        self._apply(technique, None, {}, "")
        passes = _children(technique, "pass")
        self.material.passes = [self._pass(node, f"pass {number}") for number, node in enumerate(passes, start=1)]
        self.material.pbr = self._stages.finish(self.material.passes)

    def _pass(self, node: Node, place: str) -> Pass:
        result = Pass()
        self._apply(node, result, PASS_SETTERS, place)
        places = {unit: f"{place}, unit {number}" for number, unit in enumerate(_children(node, "texture_unit"), 1)}
        units = {unit: self._unit(unit, where) for unit, where in places.items()}
        result.units = list(units.values())
        for child, unit in units.items():
            self._other_blocks(child, result, unit, places[child])
        self._other_blocks(node, result, None, place)
        return result

    def _unit(self, node: Node, place: str | None) -> TextureUnit:
        unit = TextureUnit(name=node.name)
        self._apply(node, unit, UNIT_SETTERS, place)
        words = node.section.properties
        source = next((each for each in reversed(node.properties) if words[each.name].names_images), None)
        if unit.name in self._aliases:
            source = self._aliases[unit.name]
            unit.images = [source.values[1]]
        if source:
            kind: FileKind = "cube-map" if unit.cubic and len(unit.images) == 1 else "texture"
            node.references += [Reference(kind, image, *source.origin) for image in unit.images]
        return unit

    def _other_blocks(self, node: Node, owner: Pass, unit: TextureUnit | None, place: str) -> None:
        for child in node.children:
            if child.block.kind == "rtshader_system" and child.is_known:
                lines = [
                    each for each in child.properties if not self._stages.apply(each.name, each.values, owner, unit)
                ]
                self._pass_over_lines([*lines, *child.skipped], place)
            elif child.block.kind != "texture_unit" and child.is_known:
                self._pass_over_block(child, f"{child.block.kind} in {place}")

    def _apply(self, node: Node, owner: object, setters: Mapping[str, Setter[Any]], place: str | None) -> None:
        """Without a `place`, what the model does not hold is already on record."""
        left: dict[str, list[Property]] = {}
        for each in node.properties:
            is_left = each.name not in setters or setters[each.name](owner, each.values)
            if _is_default(each, node.section.properties[each.name]):
                left.pop(each.name, None)
            elif is_left:
                left.setdefault(each.name, []).append(each)
        if place is not None:
            self._pass_over_lines([each for same in left.values() for each in same], place)

    def _pass_over_lines(self, lines: list[Property], place: str) -> None:
        by_name: dict[str, list[Property]] = {}
        for each in lines:
            by_name.setdefault(each.name, []).append(each)
        for name, same in by_name.items():
            where = f"{name} in {place}" if place else name
            self._pass_over("material setting", where, [each.values for each in same], same[-1].origin)

    def _pass_over_block(self, node: Node, where: str) -> None:
        self._pass_over(_BLOCK_NOUNS.get(node.block.kind, "GPU program"), where, node.tokens, node.block.origin)

    def _pass_over(self, noun: Noun, where: str, content: object, origin: Origin) -> None:
        where = f"{where} of '{self.material.name}'"
        self.material.unread.append(Unread(noun, where, digest_of(content), origin.path, origin.line))


def _children(node: Node, kind: str) -> list[Node]:
    return [each for each in node.children if each.block.kind == kind]


def _is_default(line: Property, word: Word) -> bool:
    def meaning(value: str) -> object:
        return float(value) if NUMBER.fullmatch(value) else SWITCHES.get(value, value)

    return word.default is not None and [*map(meaning, line.values)] == [*map(meaning, word.default.split())]
