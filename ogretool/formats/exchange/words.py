"""Text formats that are lines of words."""

from collections.abc import Iterator

from ogretool.core.errors import AssetError
from ogretool.formats.common.numbers import parse_float
from ogretool.formats.mesh.layout import BAD_INDEX

_LONGEST_SHOWN = 40


def worded_lines(text: str, first_line: int = 1) -> Iterator[tuple[int, list[str]]]:
    """The number and words of each line that has any, less comments. A backslash at its end continues a line."""
    begun: list[str] = []
    for number, line in enumerate(text.split("\n"), first_line):
        words = line.split()
        if "#" in line:
            words = words[: next((n for n, word in enumerate(words) if _starts_comment(word, n, words[0])), None)]
        if words and words[-1][-1] == "\\":
            begun += [*words[:-1], *words[-1][:-1].split()]
        elif begun:
            yield number, begun + words
            begun = []
        elif words:
            yield number, words
    if begun:
        yield number, begun


def _starts_comment(word: str, place: int, keyword: str) -> bool:
    """3ds Max names its materials `Material #25`."""
    return word[0] == "#" and (place == 0 or word == "#" or keyword not in ("usemtl", "newmtl", "mtllib", "map_Kd"))


def numbers(words: list[str], line: int, at_least: int = 0) -> list[float]:
    if len(words) < at_least:
        raise AssetError(f"{at_least} numbers are needed here, and there are {len(words)}", line=line)
    try:
        return list(map(float, words))
    except ValueError:
        return [_number(word, line) for word in words]


def _number(word: str, line: int) -> float:
    try:
        return parse_float(word)
    except ValueError as cause:
        raise AssetError(f"'{word[:_LONGEST_SHOWN]}' {cause}", line=line) from None


def whole_number(word: str, line: int) -> int:
    try:
        return int(word)
    except ValueError:
        raise AssetError(f"'{word[:_LONGEST_SHOWN]}' is not a whole number", line=line) from None


def bad_index(noun: str, index: float, count: int, *, line: int | None = None, offset: int | None = None) -> AssetError:
    message = f"{noun} index {str(index)[:_LONGEST_SHOWN]} is out of range: the count is {count:,}"
    return AssetError(message, line=line, offset=offset, rule=BAD_INDEX)
