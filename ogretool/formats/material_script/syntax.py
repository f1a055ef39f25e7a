"""From a script's text to its blocks, with the quirks of OGRE's lexer and parser."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ogretool.core.errors import AssetError
from ogretool.core.findings import Finding, Report
from ogretool.core.limits import check_limit
from ogretool.formats.common.text import decode_text, marked_encoding

DEEPEST_BLOCK = 16
"""Only overlay elements can nest at will, and none go this deep. It bounds every walk over blocks."""

QUOTED = r'"(?:\\"|[^"])*+"'
# A brace or colon ends a word, but one that follows a space starts a word: `{pass` is a single token.
_TOKEN = re.compile(rf'(\n|//[^\n]*|/\*.*?(?:\*/|\Z)|{QUOTED}|".*)|([^ \t\n][^ \t\n{{}}:]*)([{{}}:]?)', re.DOTALL)
_CLOSED_QUOTE = re.compile(QUOTED)
_IMPLIED_KINDS = {"overlay": "overlay", "fontdef": "font"}
"""By a script's extension. In the old syntax, an overlay or a font is only its name and a block."""
# These blocks have a type where others have a name.
_TYPED_IN = {
    "particle_system": ("emitter", "affector"),
    "target": ("pass",),
    "target_output": ("pass",),
    "texture_unit": ("texture_source",),
}


class Origin(NamedTuple):
    path: str
    line: int
    owner: str
    """The outermost block around it, such as `material 'Stone'`."""


class Property(NamedTuple):
    name: str
    values: tuple[str, ...]
    """Tokens as written: a quoted one has its quotes, and a variable its `$`."""
    origin: Origin


class Variable(NamedTuple):
    text: str
    origin: Origin


class Import(NamedTuple):
    target: str
    source: str
    line: int


@dataclass(slots=True, eq=False)
class Block:
    """`[abstract] kind [name] [values] [: bases] { ... }`. Heirs share blocks, so none is changed once parsed."""

    kind: str
    name: str
    origin: Origin
    abstract: bool = False
    bases: tuple[str, ...] = ()
    properties: list[Property] = field(default_factory=list)
    children: list["Block"] = field(default_factory=list)
    variables: dict[str, Variable] = field(default_factory=dict)
    inherited: tuple[Property, ...] = ()
    """Properties of the bases applied so far."""
    size: int = 0
    """Statements in the whole block. It is 0 until inheritance has been applied."""
    values: tuple[str, ...] = ()
    """Such as a program's language, or an emitter's type."""

    @property
    def tokens(self) -> list[object]:
        """All that it says, without white space and comments."""
        variables = {name: each.text for name, each in self.variables.items()}
        lines = [[each.name, *each.values] for each in self.properties]
        return [
            self.kind,
            self.name,
            self.values,
            self.bases,
            variables,
            lines,
            [each.tokens for each in self.children],
        ]


@dataclass(slots=True, eq=False)
class Script:
    path: str
    blocks: list[Block]
    imports: list[Import]
    variables: dict[str, Variable]
    findings: list[Finding]


def unquoted(token: str) -> str:
    if not token.startswith('"'):
        return token
    return re.sub(r"\\+", r"\\", token[1:-1]).replace('\\"', '"') if "\\" in token else token[1:-1]


def split_value(text: str) -> list[str]:
    """The tokens that a variable's value stands for."""
    return [word or other for other, word, _ in _TOKEN.findall(text) if word or _CLOSED_QUOTE.fullmatch(other)]


def token_spans(line: str) -> Iterator[tuple[int, int]]:
    """Where the words and quotes of a line begin and end."""
    for match in _TOKEN.finditer(line):
        if match[2] or _CLOSED_QUOTE.fullmatch(match[1]):
            yield match.span(2 if match[2] else 1)


def closing_braces(text: str) -> list[int]:
    """Where each block ends, in text with any kind of line end."""
    tokens = _TOKEN.finditer(text.replace("\r", "\n"))
    return [match.start(group) for match in tokens for group in (2, 3) if match[group] == "}"]


def parse_script(data: bytes, path: str) -> Script:
    text = decode_text(data)
    if "\0" in text:
        raise AssetError("this is binary data, not a script", path=path, line=text.count("\n", 0, text.index("\0")) + 1)
    check_limit("objects", sum(map(text.count, '\n{:"')) + text.count(" ") // 16, "script tokens", path=path)
    parser = _Parser(path)
    parser.feed(text)
    if encoding := marked_encoding(data):
        _report_mark(encoding, text, parser.report)
    top = parser.open_blocks[0]
    return Script(path, top.children, parser.imports, top.variables, parser.report.findings)


def _report_mark(encoding: str, text: str, report: Report) -> None:
    if encoding != "utf-8":
        message = f"the script is {encoding[:6].upper()}, of which OGRE reads nothing"
        report.add("warning", "script/encoding", message, line=1)
    elif text.partition("\n")[0].strip()[:2] not in ("", "//"):
        report.add("warning", "script/encoding", "the byte-order mark makes OGRE miss the first statement", line=1)


class _Parser:
    def __init__(self, path: str) -> None:
        self.path = path
        self.report = Report(path)
        self.imports: list[Import] = []
        self.open_blocks = [Block("", "", Origin(path, 0, ""))]
        self._words: list[str] = []
        self._line = 1
        """Where the statement in `_words` began."""
        self._has_stray_brace = False
        self._implied_kind = _IMPLIED_KINDS.get(path.rpartition(".")[2].lower())

    def feed(self, text: str) -> None:
        line, line_ended = 1, False
        for match in _TOKEN.finditer(text):
            other, word, mark = match.groups()
            if other == "\n":
                line, line_ended = line + 1, True
                continue
            token = word or other
            if word or _CLOSED_QUOTE.fullmatch(other):
                # A block's brace, and a base after its colon, may stand on a later line.
                if line_ended and self._words and token != "{" and self._words[-1] != ":":
                    self._end_statement()
                line_ended = False
                if not self._take(token, line) or (mark and not self._take(mark, line)):
                    return
            elif other[0] == '"':
                self._fault("this quote is never closed, so the rest of the file is lost", line)
                return
            if other:
                line += other.count("\n")
        self._end_statement()
        if len(self.open_blocks) > 1 and not self._has_stray_brace:
            block = self.open_blocks[1]
            self._fault(
                f"a '}}' is missing, so {block.kind} '{block.name}' and all after it are lost", block.origin.line
            )

    def _take(self, token: str, line: int) -> bool:
        """False when OGRE reads no further."""
        if token == "{":
            self._open(line)
        elif token == "}":
            return self._close(line)
        else:
            if token[0] in "{}:" and len(token) > 1 and (token[0] != ":" or len(self.open_blocks) == 1):
                self._has_stray_brace |= token[0] != ":"
                self._fault(f"'{token}' is one word to OGRE; put a space after the '{token[0]}'", line)
            if not self._words:
                self._line = line
            self._words.append(token)
            if len(self._words) > 2 and self._words[0] in ("set", "import"):
                self._try_directive()
        return True

    def _try_directive(self) -> None:
        words = self._words
        if words[0] == "set" and len(words) == 3 and words[1].startswith("$"):
            variables = self.open_blocks[-1].variables
            if len(self.open_blocks) > 1 or words[1] not in variables:  # outside any block, the first wins
                variables[words[1]] = Variable(unquoted(words[2]), self._origin())
            self._words = []
        elif words[0] == "import" and len(words) == 4 and len(self.open_blocks) == 1:
            self.imports.append(Import(unquoted(words[1]), unquoted(words[3]), self._line))
            self._words = []

    def _end_statement(self) -> None:
        words, self._words = self._words, []
        if not words:
            return
        if words[0] == "set":
            self._fault('expected: set $name "value"', self._line)
        elif words[0] == "import":
            self._fault('expected, outside any block: import * from "file"', self._line)
        elif len(self.open_blocks) > 1:
            self.open_blocks[-1].properties.append(Property(words[0], tuple(words[1:]), self._origin()))
        elif words[0] in ("material", "abstract", "particle_system"):
            self._fault(f"'{' '.join(words[:3])}' has no block, and defines nothing", self._line)

    def _open(self, line: int) -> None:
        words, self._words = self._words, []
        check_limit("nesting", len(self.open_blocks), "nested blocks", path=self.path, line=line)
        abstract = words[:1] == ["abstract"]
        colon = words.index(":") if ":" in words else len(words)
        kind, name, *rest = [*words[abstract:colon], "", ""]
        if not kind:
            self._fault("this '{' follows no kind of block", line)
        elif colon == len(words) - 1:
            self._fault("the name of a base must follow the ':'", self._line)
        elif kind in ("material", "particle_system") and rest[0] and not rest[0].startswith(":"):
            message = f"this defines '{unquoted(name)}': a name with spaces needs quotes"
            self.report.add("warning", "script/unquoted-name", message, line=self._line, where=unquoted(name))
        elif kind == "material" and name.startswith("$"):
            message = f"'{name}' has no quotes, so OGRE 1.12 takes it for a variable"
            self.report.add("note", "script/dollar-name", message, line=self._line, where=name)
        elif self._implied_kind and kind != self._implied_kind and not name and len(self.open_blocks) == 1:
            kind, name = self._implied_kind, kind
            message = f"OGRE logs an error for a block without a keyword; write `{kind} {name}`"
            self.report.add("warning", "script/old-syntax", message, line=self._line, where=f"{kind} '{name}'")
        bases = tuple(word for word in words[colon:] if word != ":")
        origin = self._origin()
        if len(self.open_blocks) == 1:
            origin = origin._replace(owner=f"{kind} '{unquoted(name)}'")
        values = tuple(filter(None, rest))
        if name and kind in _TYPED_IN.get(self.open_blocks[-1].kind, ()):
            name, values = "", (name, *values)
        self.open_blocks.append(Block(kind, unquoted(name), origin, abstract, bases, values=values))

    def _origin(self) -> Origin:
        return Origin(self.path, self._line, self.open_blocks[-1].origin.owner)

    def _close(self, line: int) -> bool:
        self._end_statement()
        if len(self.open_blocks) == 1:
            if not self._has_stray_brace:
                self._fault("this '}' closes nothing, so the rest of the file is lost", line)
            return False
        block = self.open_blocks.pop()
        if block.kind and len(self.open_blocks) <= DEEPEST_BLOCK:
            self.open_blocks[-1].children.append(block)
        return True

    def _fault(self, message: str, line: int) -> None:
        self.report.add("error", "script/syntax", message, line=line)
