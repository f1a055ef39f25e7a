"""The fields of any model object as flat facts, such as `keyframes[2].position`."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from functools import cache
from typing import Any

from ogretool.model.scene.element import Element

Facts = dict[str, Any]
"""Each value is a text, a number, a tuple of numbers, bytes or an array. What is absent or None has no entry."""

_PLAIN = (str, float, int, bytes)


@dataclass(slots=True)
class Part:
    label: str
    facts: Facts
    inner: list["Part"] = field(default_factory=list)
    """What belongs to it, such as a node's objects. These have no inner parts of their own."""
    group: str = ""
    """For parts whose label does not identify them: any other of the same group may be the same part, changed."""
    usual: Facts = field(default_factory=dict)
    """The default values, which a dump leaves out."""
    details: Facts = field(default_factory=dict)
    """How it happens to be stored, which a dump shows and `diff` passes over."""


def part_of(label: str, thing: object, skip: Collection[str] = ()) -> Part:
    return Part(label, facts_of(thing, skip), usual=_defaults(type(thing)))  # type: ignore[arg-type]


def facts_of(thing: object, skip: Collection[str] = ()) -> Facts:
    facts: Facts = {}
    names = _field_names(type(thing))  # type: ignore[arg-type]
    pending = [(name, getattr(thing, name)) for name in names if name not in skip]
    while pending:
        key, value = pending.pop()
        if isinstance(value, _PLAIN) or hasattr(value, "dtype") or _is_vector(value):
            facts[key] = value
        elif isinstance(value, Element):
            facts.update(element_facts(key, value))
        elif value:
            pending += _members(key, value)
    return facts


def _is_vector(value: object) -> bool:
    return isinstance(value, tuple) and bool(value) and all(isinstance(each, float | int) for each in value)


def _members(key: str, value: Any) -> list[tuple[str, Any]]:
    """Last first, for a stack."""
    if is_dataclass(value):
        return [(f"{key}.{name}", getattr(value, name)) for name in _field_names(type(value))]  # type: ignore[arg-type]
    if isinstance(value, dict):
        return [(f"{key}.{name}", value[name]) for name in sorted(value, key=str, reverse=True)]
    items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
    return [(f"{key}[{number}]", item) for number, item in enumerate(items)][::-1]


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    """Last first, for a stack."""
    return tuple(each.name for each in reversed(fields(kind)) if each.compare)


@cache
def _defaults(kind: type) -> Facts:
    return {each.name: each.default for each in fields(kind) if each.default is not MISSING}


def element_facts(key: str, root: Element) -> Iterator[tuple[str, str]]:
    """An element goes by its tag and its number among those of that tag: a whole path could be of any length."""
    seen: Counter[str] = Counter()
    pending = [(root, "")]
    while pending:
        element, parent = pending.pop()
        name = key
        if element is not root:
            seen[element.tag] += 1
            name = f"{key}<{element.tag}{f'#{seen[element.tag]}' if seen[element.tag] > 1 else ''}>"
            yield f"{name} in", parent.removeprefix(key) or root.tag
        yield from ((f"{name}.{attribute}", value) for attribute, value in sorted(element.attributes.items()))
        yield from ((f"{name} {part}", text) for part, text in (("text", element.text), ("tail", element.tail)) if text)
        pending += [(child, name) for child in reversed(element.children)]
