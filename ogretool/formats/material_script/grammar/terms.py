"""The terms in which the grammar is written down."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeVar

from ogretool.model.material import DefinitionKind
from ogretool.model.material.script import Release

Outcome = Literal["skips", "mends", "silent", "fatal"]
"""What OGRE does with wrong values: it logs them and skips the line, or logs them and takes what it can, or takes a
default without a word, or throws."""
Entry = TypeVar("Entry")


class Deprecation(NamedTuple):
    since: Release
    advice: str
    when: str = ""
    """A pattern that is found in the line's values, if only that use is deprecated."""


class History(NamedTuple):
    added: Release | None = None
    deprecated: Deprecation | None = None
    removed: Release | None = None


_UNCHANGED = History()


@dataclass(frozen=True, slots=True, eq=False)
class Word:
    """A property: the forms that its values may take, in the notation of `values`."""

    forms: tuple[str, ...]
    history: History = _UNCHANGED
    on_misfit: Outcome = "skips"
    crashes_if_short: bool = False
    """OGRE reads past the end of the values."""
    default: str | None = None
    """Values that change nothing."""
    is_open: bool = False
    """Plugins add words for the first value."""
    ignores_case: bool = False
    names_images: bool = False
    is_early: bool = False
    """What it names must be defined by the time that OGRE reads the line."""


@dataclass(frozen=True, slots=True, eq=False)
class Section:
    """A kind of block."""

    title: str
    properties: Mapping[str, Word] = field(default_factory=dict)
    blocks: Mapping[str, "Section"] = field(default_factory=dict)
    header: Word | None = None
    """What must stand between the keyword and the brace."""
    defines: DefinitionKind | None = None
    types: Mapping[str, "Section"] = field(default_factory=dict)
    """The header's type chooses one of these. Plugins add more."""
    history: History = _UNCHANGED
    is_open: bool = False
    """Plugins add properties and blocks."""
    is_quiet: bool = False
    """A plugin reads the whole block, so no word in it is wrong."""
    reads_blocks: bool = True
    """If not, OGRE passes over any block in it without a word."""

    def for_a_plugin(self) -> "Section":
        """A plugin's own kind of it, of which we check nothing but follow the names."""
        naming = {name: word for name, word in self.properties.items() if word.is_early}
        return replace(self, properties=naming, is_open=True, is_quiet=True)


def takes(
    *forms: str,
    added: Release | None = None,
    deprecated: Deprecation | None = None,
    removed: Release | None = None,
    **traits: Any,
) -> Word:
    return Word(forms, History(added, deprecated, removed), **traits)


def lenient(*forms: str, **traits: Any) -> Word:
    """A property that OGRE hands on as text, to code that complains of nothing."""
    return takes(*forms, on_misfit="silent", **traits)


def table(rows: Mapping[str, Entry]) -> dict[str, Entry]:
    """A key may hold several names, with white space between them."""
    return {name: entry for names, entry in rows.items() for name in names.split()}


EVERY_RELEASE: Release = (1, 12)
"""For what was deprecated in the oldest release that we know."""
COLOUR = "NUMBER NUMBER NUMBER ? NUMBER"
VECTOR = "NUMBER NUMBER NUMBER"
MATRIX = "NUMBER " * 16 + "? ANY..."
COMPARISON = "always_fail|always_pass|less|less_equal|equal|not_equal|greater_equal|greater"
