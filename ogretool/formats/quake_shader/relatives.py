"""What the relatives of Quake 3 do to a shader's text: other keywords, and Qfusion's conditions and templates."""

import re
from collections.abc import Callable, Collection, Iterator

from ogretool.formats.quake_shader.reader import Definition
from ogretool.formats.quake_shader.verdict import SKIPPED_PREFIXES, TOKEN, Verdict

_CONDITION = re.compile(r"^[ \t]*(if|endif)(?![^\x00- ])(.*)", re.IGNORECASE)
_TEMPLATE = re.compile(r"(?<![^\x00- ])template[ \t]+(.*)", re.IGNORECASE)
_ARGUMENT = re.compile(r"\$(\d{1,2})")
_LONGEST_ARGUMENT = 256


def keywords_in(body: str) -> Iterator[tuple[str, int]]:
    """The first word of each line, after any braces, and how many lines come before it."""
    for number, line in enumerate(body.lower().split("\n")):
        if word := next((word for word in TOKEN.findall(line) if word[0] not in "{}"), None):
            yield word, number


def unknown_keyword(definition: Definition, known: Collection[str]) -> Verdict | None:
    for word, number in keywords_in(definition.body):
        if word not in known and not word.startswith(SKIPPED_PREFIXES):
            line = definition.line + definition.lines_to_body + number
            return Verdict("dropped", f"it has the unknown keyword '{word}'", line)
    return None


def resolved(definition: Definition, named: Callable[[str], list[Definition]]) -> Definition:
    """With its template filled in, and without the lines that a card with every feature passes over."""
    body = definition.body
    if (call := _TEMPLATE.search(body)) and (words := TOKEN.findall(call[1])) and (templates := named(words[0])):
        arguments = {str(number): word[:_LONGEST_ARGUMENT] for number, word in enumerate(words)}
        filled = _ARGUMENT.sub(lambda found: arguments.get(found[1], ""), templates[0].body[1:])
        body = body[: call.start()] + filled
    lines, depth, skipped_from = [], 0, None
    for line in body.split("\n"):
        found = _CONDITION.match(line)
        if found and found[1].lower() == "if":
            depth += 1
            skipped_from = skipped_from or (None if _holds(found[2]) else depth)
        elif found:
            skipped_from = None if skipped_from == depth else skipped_from
            depth = max(depth - 1, 0)
        lines.append("" if found or skipped_from else line)
    return definition._replace(body="\n".join(lines))


def _holds(condition: str) -> bool:
    def is_true(term: list[str]) -> bool:
        # All that can be compared with a number is one of the card's limits, which is large.
        is_met = {"0", "false", "<", "<=", "=="}.isdisjoint(term[-2:-1] if len(term) > 2 else term)
        return is_met != ("!" in term)

    choices = condition.lower().split("||")
    return any(all(is_true(term.split()) for term in choice.split("&&")) for choice in choices)
