"""Cuts a script into its definitions, by braces alone."""

import re
from typing import NamedTuple

from ogretool.core.errors import AssetError
from ogretool.formats.common.text import decode_text

_COMMENT = re.compile(r"/(?:/[^\n]*|\*.*?(?:\*/|\Z))", re.DOTALL)
# A brace counts only as a word of its own. It leads the pattern so that the search can skip ahead to it.
_BRACE = re.compile(r"[{}](?<![^\x00- ].)(?![^\x00- ])")
TOKEN = re.compile(r'"[^"\n]*"?|[^\x00- ]+')


class Definition(NamedTuple):
    """One shader's text from brace to brace, without comments."""

    name: str
    body: str
    path: str | None
    line: int

    @property
    def text(self) -> str:
        """A script that defines this shader alone."""
        name = f'"{self.name}"' if " " in self.name else self.name
        return f"{name}\n{self.body}\n"


def split_script(data: bytes, path: str | None = None) -> list[Definition]:
    """A script's definitions. The engine discards a whole file for what raises `AssetError` here."""
    # A script pasted from a web page has no-break spaces, and the engine takes those for spaces.
    text = decode_text(data).partition("\0")[0].replace("\xa0", " ").replace("\udca0", " ")
    text = _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text)
    definitions = []
    depth = end = opened = 0
    line = 1

    def fault(message: str) -> AssetError:
        rest = text[end:]
        return AssetError(message, path=path, line=line + rest[: len(rest) - len(rest.lstrip())].count("\n"))

    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            opened = opened if depth else brace.start()
            depth += 1
            continue
        depth -= 1
        if depth > 0:
            continue
        names = list(TOKEN.finditer(text, end, opened)) if depth == 0 else []
        if len(names) != 1:
            raise fault("a shader's name and its opening brace are expected here")
        name_line = line + text.count("\n", end, names[0].start())
        definitions.append(Definition(names[0][0].strip('"'), text[opened : brace.end()], path, name_line))
        line += text.count("\n", end, brace.end())
        end = brace.end()
    if TOKEN.search(text, end):
        raise fault("this shader has no closing brace" if depth else "this shader has no opening brace")
    return definitions
