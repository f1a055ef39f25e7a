"""What an OGRE script defines. Only materials are modelled; of the rest, we keep what ties it to other files."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ogretool.core.findings import Finding, Unread
from ogretool.model.material import DefinitionKind, Material, Reference

Release = tuple[int, ...]
"""Of OGRE, such as `(14, 5)`."""


class ProgramLine(NamedTuple):
    """A line that OGRE reads only where it can run this GPU program."""

    program: str
    uniform: str | None
    path: str
    line: int


class Macro(NamedTuple):
    """One of a program's `preprocessor_defines`."""

    name: str
    value: str
    path: str
    line: int


class ImageUse(NamedTuple):
    """A `texture` line. OGRE keeps one texture for each name, so all lines must ask for it alike."""

    name: str
    settings: frozenset[str]
    """Those that are not the default."""
    path: str
    line: int


@dataclass(slots=True)
class Definition:
    """Anything that a script defines by name."""

    kind: DefinitionKind
    name: str
    references: list[Reference]
    path: str
    line: int
    material: Material | None = None
    owner: str = ""
    """The outermost block around it, as findings name that."""
    bases: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    """Of a program. OGRE takes the first that the render system knows."""
    program_lines: list[ProgramLine] = field(default_factory=list)
    image_uses: list[ImageUse] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    """All that it says and `material` does not hold."""
    stage: str = ""
    """A program's keyword, such as `vertex_program`."""
    macros: list[Macro] = field(default_factory=list)

    @property
    def label(self) -> str:
        return f"{self.kind.replace('-', ' ')} '{self.name}'"

    @property
    def delegates(self) -> list[Reference]:
        """The programs that a unified one chooses from."""
        return [each for each in self.references if each.kind == "program"] if "unified" in self.languages else []


class Cut(NamedTuple):
    """The one way to mend a line: of its `words`, as they are written, only the first `keep` stay."""

    words: tuple[str, ...]
    keep: int


@dataclass(slots=True)
class MaterialScript:
    definitions: list[Definition] = field(default_factory=list)
    imports: list[Reference] = field(default_factory=list)
    abstract: set[tuple[DefinitionKind, str]] = field(default_factory=set)
    """The blocks that are only bases, and define nothing."""
    unread: list[Unread] = field(default_factory=list)
    """What belongs to no definition."""
    releases: dict[Finding, tuple[Release, Release | None]] = field(default_factory=dict)
    """For the findings that depend on it: the first release in which each holds, and the first in which it does not."""
    cuts: dict[Finding, Cut] = field(default_factory=dict)
    text: bytes = field(default=b"", repr=False)
    """The whole file, without a byte-order mark."""
    respellings: dict[Finding, str] = field(default_factory=dict)
    """For a base that is missing, the one block whose name differs from it only by letter case."""

    @property
    def materials(self) -> list[Material]:
        return [each.material for each in self.definitions if each.material]

    def holds_in(self, release: Release, finding: Finding) -> bool:
        since, until = self.releases.get(finding, ((), None))
        return since <= release and (until is None or release < until)
