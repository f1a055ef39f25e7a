"""One type for a reader's repairs, a conversion's losses and a check's results."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")

Noun = str | tuple[str, str]
"""`sky`, `set of normals`; or the singular and the plural, where the plural is not regular."""

LOSS = "convert/loss"
_EXAMPLES = 3


@dataclass(frozen=True, slots=True)
class Finding:
    """Something observed about an asset. `where` is its logical place: a node, a lump and record, a block."""

    rule: str
    severity: Severity
    message: str
    path: str | None = None
    line: int | None = None
    offset: int | None = None
    where: str | None = None
    column: int | None = None
    """In characters, from 1."""

    @property
    def place(self) -> str:
        """`path:line:column`, as far as these are known."""
        return (self.path or "") + "".join(f":{each}" for each in (self.line, self.column) if each is not None)

    def __str__(self) -> str:
        byte = None if self.offset is None else f"byte {self.offset}"
        return ": ".join(part for part in (self.place, byte, self.where, self.message) if part)

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}


@dataclass(frozen=True, slots=True)
class Unread:
    """Content of a file that its reader neither puts in the model nor carries.

    `where` tells it from others of its noun. Like the digest, it must stay the same when the file is only saved anew.
    """

    noun: Noun
    where: str
    digest: str
    path: str | None = field(default=None, compare=False)
    line: int | None = field(default=None, compare=False)
    offset: int | None = field(default=None, compare=False)
    said: Finding | None = field(default=None, compare=False)
    """The reader's own finding about it, which no command repeats."""
    matters: bool = field(default=True, compare=False)
    """False for what changes nothing that is drawn, or next to nothing. To lose that is only a note."""

    @property
    def label(self) -> str:
        return f"{singular(self.noun)} {self.where}".rstrip()


def digest_of(content: object) -> str:
    """Of bytes, or of plain data such as a list of words or a part of a JSON document."""
    import hashlib
    import json

    data = content if isinstance(content, bytes | memoryview) else json.dumps(content, sort_keys=True).encode()
    return hashlib.sha256(data).hexdigest()[:16]


@dataclass(slots=True)
class Report:
    """Collects the findings, unread content and closing figures of one job, and passes its progress on."""

    path: str | None = None
    findings: list[Finding] = field(default_factory=list)
    figures: dict[str, int | float | str] = field(default_factory=dict)
    on_progress: Callable[[str, float], None] | None = None
    unread: list[Unread] = field(default_factory=list)

    def about(self, path: str) -> "Report":
        """The same report, with new findings placed in another file."""
        return replace(self, path=path)

    def add(
        self,
        severity: Severity,
        rule: str,
        message: str,
        *,
        line: int | None = None,
        offset: int | None = None,
        where: str | None = None,
        column: int | None = None,
    ) -> Finding:
        self.findings.append(Finding(rule, severity, message, self.path, line, offset, where, column))
        return self.findings[-1]

    def loss(self, message: str) -> None:
        """Name and count something that the target format cannot hold."""
        self.add("warning", LOSS, message)

    def pass_over(
        self,
        noun: Noun,
        where: str,
        content: object,
        *,
        line: int | None = None,
        offset: int | None = None,
        said: Finding | None = None,
        matters: bool = True,
    ) -> None:
        """Record content that the reader leaves out of the model, such as `("column", "'notes'", cells)`."""
        self.unread.append(Unread(noun, where, digest_of(content), self.path, line, offset, said, matters))

    def progress(self, stage: str, done: float) -> None:
        """Say that a long job has reached `stage`, with the share `done` (0 to 1) of the whole behind it."""
        if self.on_progress:
            self.on_progress(stage, done)


def singular(noun: Noun) -> str:
    return noun if isinstance(noun, str) else noun[0]


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 light`, `1,200 lights`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def examples(names: Iterable[object]) -> str:
    """The first few of many: `a, b, c and 4 more`."""
    listed = [str(name) for name in names]
    shown = ", ".join(listed[:_EXAMPLES])
    return shown if len(listed) <= _EXAMPLES else f"{shown} and {len(listed) - _EXAMPLES:,} more"
