"""Takes values out of elements. Whatever no reader takes is left behind, and becomes extension data."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

from ogretool.core.errors import AssetError
from ogretool.core.findings import Finding, Severity
from ogretool.core.names import did_you_mean
from ogretool.core.releases import DEFAULT_RELEASE
from ogretool.formats.common.numbers import parse_double
from ogretool.formats.context import ReadContext
from ogretool.formats.dotscene.dialects import Dialect, Unit
from ogretool.geometry.transform import Colour, Vector, float32
from ogretool.model.scene import Node
from ogretool.model.scene.element import Element

Value = TypeVar("Value")
Word = TypeVar("Word", bound=str)

BOOLEANS = {"true": True, "1": True, "yes": True, "on": True, "false": False, "0": False, "no": False, "off": False}
_LARGEST_COUNT = 2**31 - 1


def leftover(element: Element) -> Element | None:
    """What remains of an element that has been read, as extension data."""
    return None if element.is_empty else element


def take_all(parent: Element, *tags: str) -> list[Element]:
    """Remove the children with these tags. Text that followed them stays with the parent."""
    taken = [child for child in parent.children if child.tag in tags]
    if taken:
        parent.children = [child for child in parent.children if child.tag not in tags]
        parent.text += "".join(child.tail for child in taken)
        for child in taken:
            child.tail = ""
    return taken


def take_merged(parent: Element, tag: str) -> Element | None:
    """Remove all the lists with this tag, such as `<userData>`, as one."""
    lists = take_all(parent, tag)
    if len(lists) < 2:
        return lists[0] if lists else None
    attributes = {name: value for each in reversed(lists) for name, value in each.attributes.items()}
    children = [child for each in lists for child in each.children]
    return Element(tag, attributes, children, lists[0].line, "".join(each.text for each in lists))


def put_back(parent: Element, child: Element) -> None:
    if not child.is_empty:
        parent.children.append(child)


class Reading:
    """The reading of one file: its dialect, its findings, and the node that it has come to."""

    def __init__(self, context: ReadContext, dialect: Dialect) -> None:
        self.report = context.report
        self.options = context.options
        self.dialect = dialect
        self.node: Node | None = None

    @property
    def where(self) -> str | None:
        return self.node.place if self.node else None

    def found(self, severity: Severity, rule: str, message: str, element: Element) -> Finding:
        return self.report.add(severity, rule, message, line=element.line, where=self.where)

    def warn(self, rule: str, message: str, element: Element) -> Finding:
        return self.found("warning", rule, message, element)

    def overruled(self, what: str, content: object, said: Finding) -> None:
        """Record what lost to another value for the same thing. A game's own loader may let it win."""
        where = f"{what} in {self.where}" if self.where else what
        self.report.pass_over("repeat", f"of {where}", content, line=said.line, said=said)

    def error(self, rule: str, message: str, element: Element) -> AssetError:
        return AssetError(message, rule=rule, line=element.line, where=self.where)

    def part(self, parent: Element, tags: Sequence[str], read: Callable[[Element], Value], default: Value) -> Value:
        """Read the one child that has the first of `tags`, or else an old spelling among the others."""
        found = take_all(parent, *tags)
        if not found:
            return default
        child, *repeats = sorted(found, key=lambda each: each.tag != tags[0])
        for repeat in repeats:
            message = f"<{repeat.tag}> repeats the <{child.tag}> on line {child.line}, and is dropped"
            said = self.warn("scene/repeated-element", message, repeat)
            if repeat != child:
                content = [(each.tag, each.attributes, each.text, len(each.children)) for each in repeat.walk()]
                self.overruled(f"<{repeat.tag}>", content, said)
        if child.tag != tags[0]:
            self.warn("scene/old-spelling", f"OGRE ignores <{child.tag}>; it is read as <{tags[0]}>", child)
            child.tag = tags[0]
        value = read(child)
        put_back(parent, child)
        return value

    def respell(self, element: Element, name: str, old: str) -> bool:
        """Give an attribute the spelling that OGRE reads. True if it had only the old one.

        An old one that says something else than the new one beside it is left as extension data.
        """
        attributes = element.attributes
        if old not in attributes or attributes.get(name, attributes[old]) != attributes[old]:
            return False
        value = attributes.pop(old)
        if not value or name in attributes:
            return False
        attributes[name] = value
        self.warn("scene/old-spelling", f"OGRE ignores {old} on <{element.tag}>; it is read as {name}", element)
        return True

    def expect(self, element: Element, names: Sequence[str], outcome: str) -> None:
        """Warn of the attributes that are left out."""
        if missing := [name for name in names if not element.attributes.get(name, "").strip()]:
            self.warn("scene/missing-value", f"<{element.tag}> has no {', '.join(missing)}; {outcome}", element)

    def parse(self, text: str, what: str, element: Element) -> float:
        try:
            value = parse_double(text)
        except ValueError as error:
            raise self.error("scene/bad-number", f'{what}="{text[:40]}" on <{element.tag}> {error}', element) from None
        if "," in text:
            message = f'{what}="{text}" on <{element.tag}> is read as {value:.9g}; OGRE stops at the comma'
            self.warn("scene/decimal-comma", message, element)
        return value

    def double(self, element: Element, name: str, default: float = 0.0) -> float:
        text = element.attributes.pop(name, "")
        return self.parse(text, name, element) if text.strip() else default

    def number(self, element: Element, name: str, default: float = 0.0) -> float:
        return float32(self.double(element, name, default))

    def angle(self, element: Element, name: str, unit: Unit) -> float:
        value = self.double(element, name)
        return math.radians(value) if unit == "degrees" else value

    def count(self, element: Element, name: str, default: int = 0) -> int:
        value = self.double(element, name, default)
        if not (0 <= value <= _LARGEST_COUNT and value == int(value)):
            message = f'{name}="{value:g}" on <{element.tag}> is not a whole number from 0 to {_LARGEST_COUNT:,}'
            raise self.error("scene/bad-number", message, element)
        return int(value)

    def flag(self, element: Element, name: str, default: bool) -> bool:
        text = element.attributes.pop(name, None)
        if text is None:
            return default
        value = BOOLEANS.get(text.strip().lower())
        as_in_ogre = text.startswith(tuple("1tTyY"))
        if value != as_in_ogre:
            message = f'OGRE takes {name}="{text}" on <{element.tag}> as {str(as_in_ogre).lower()}; write true or false'
            self.warn("scene/unknown-word", message, element)
        return as_in_ogre if value is None else value

    def word(self, element: Element, name: str, words: Sequence[Word], default: Word, /, **synonyms: Word) -> Word:
        """One of a few words, in any letter case. The keys of `synonyms` are in lower case."""
        text = element.attributes.pop(name, default)
        word = ({each.lower(): each for each in words} | synonyms).get(text.strip().lower())
        if word != text:
            hint = "" if word else did_you_mean(text, words)
            message = f'OGRE does not know {name}="{text}" on <{element.tag}>; it is read as {word or default}{hint}'
            self.warn("scene/unknown-word", message, element)
        return word or default

    def vector(self, element: Element) -> Vector:
        self.expect(element, "xyz", "OGRE takes 0")
        return (self.number(element, "x"), self.number(element, "y"), self.number(element, "z"))

    def colour(self, element: Element) -> Colour:
        self.expect(element, "rgb", "OGRE takes 0")
        red, green, blue = (self.number(element, name) for name in "rgb")
        return (red, green, blue, self.number(element, "a", 1.0))

    def child_vector(self, parent: Element, tag: str, default: Value) -> Vector | Value:
        return self.part(parent, [tag], self.vector, None) or default

    def child_colour(self, parent: Element, tag: str, default: Value, *old_tags: str) -> Colour | Value:
        return self.part(parent, [tag, tag.replace("colour", "color"), *old_tags], self.colour, None) or default

    def compare_units(self, element: Element, meant: Unit, in_ogre: Unit) -> None:
        """Report an angle that the target engine reads in the other unit."""
        if meant != in_ogre:
            message = f"<{element.tag}> is read in {meant}, but {self.options.release} takes {in_ogre}"
            is_retargeted = self.dialect.name == "ogretool" or self.engine_unit != DEFAULT_RELEASE.angle_unit
            self.found("note" if is_retargeted else "warning", "scene/angle-unit", message, element)

    @property
    def engine_unit(self) -> Unit:
        """How the target engine reads spot cones and the angle about an axis."""
        return self.options.release.angle_unit
