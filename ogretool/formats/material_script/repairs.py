"""Where in a script's text a fault lies, to the character, so that mending it changes nothing else."""

import re

from ogretool.formats.common.text import EditableText
from ogretool.formats.material_script.syntax import token_spans, unquoted
from ogretool.model.material.script import Cut

Span = tuple[int, int]

_LINE_END = re.compile(r"\r\n?|\n")
_SETS_A_VALUE = re.compile(r"\bset(_texture_alias)?\s")


def _tokens(text: EditableText, line: int) -> list[tuple[str, Span]]:
    start = text.start_of(line)
    written = text.text[start : text.start_of_next_line(start)].rstrip("\r\n")
    return [(written[first:end], (start + first, start + end)) for first, end in token_spans(written)]


def cut_span(text: EditableText, line: int, cut: Cut) -> Span | None:
    """What has to go, with its line if nothing else stands there. None unless the line has the words just once."""
    tokens, count = _tokens(text, line), len(cut.words)
    words = tuple(word for word, _ in tokens)
    found = [tokens[at : at + count] for at in range(len(words)) if words[at : at + count] == cut.words]
    if len(found) != 1:
        return None
    spans = [span for _, span in found[0]]
    if cut.keep:
        return spans[cut.keep - 1][1], spans[-1][1]
    start, end = spans[0][0], spans[-1][1]
    line_start, line_end = text.start_of(line), text.start_of_next_line(end)
    is_alone = not (text.text[line_start:start] + text.text[end:line_end]).strip()
    return (line_start, line_end) if is_alone else (start, end)


def name_spans(text: EditableText, line: int, name: str) -> list[Span]:
    """Where a line gives this name as a value, within any quotes. There are none if OGRE derives the name."""
    spans = []
    for word, (start, end) in _tokens(text, line)[1:]:
        if unquoted(word) == name:
            spans.append((start, end) if word == name else (start + 1, end - 1))
    return spans


def variable_spans(text: EditableText, name: str) -> list[Span]:
    """Where `set` or `set_texture_alias` gives this name as the value."""
    lines = enumerate(_LINE_END.split(text.text), 1)
    settings = (number for number, line in lines if name in line and _SETS_A_VALUE.search(line))
    return [span for number in settings for span in name_spans(text, number, name)[-1:]]
