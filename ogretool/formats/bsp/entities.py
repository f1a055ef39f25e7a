"""Entity text: `{ "key" "value" ... }` blocks, split into tokens as the engine splits them."""

import re
from collections.abc import Iterable, Iterator

from ogretool.core.errors import AssetError
from ogretool.core.limits import check_limit
from ogretool.core.names import decode_name, encode_name
from ogretool.model.level import LevelEntity

BAD_ENTITY_TEXT = "level/bad-entity-text"

_TOKEN = re.compile(rb'"([^"]*)("?)|//[^\n]*|/\*.*?(?:\*/|\Z)|([^\0- ]+)', re.DOTALL)
# As compilers write them: nothing but quoted pairs.
_PLAIN_ENTITY = re.compile(rb'\s*+(\{(?:\s++"[^"]*+"\s++"[^"]*+"){0,4096}+\s++\})(?=\s|\Z)')
_QUOTED, _CLOSING_QUOTE, _WORD = 1, 2, 3


def parse_entities(text: bytes, start: int = 0) -> list[LevelEntity]:
    """The entities before the first NUL. `start` is where the text lies in its file."""
    text = text.partition(b"\0")[0]
    entities: list[LevelEntity] = []
    pair_count = 0
    try:
        for offset, pairs in _blocks(text):
            pair_count += len(pairs) + 1
            check_limit("objects", pair_count, "entities and keys", offset=offset)
            entities.append(LevelEntity(pairs, start + offset))
    except AssetError as error:
        error.where = f"entities[{len(entities)}]"
        error.offset = start + (error.offset or 0)
        if type(error) is AssetError:
            error.rule = BAD_ENTITY_TEXT
        raise
    return entities


def _blocks(text: bytes) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    """Where each entity starts, and its pairs. Token by token only from the first that is not plain."""
    done = 0
    while plain := _PLAIN_ENTITY.match(text, done):
        parts = decode_name(plain[1]).split('"')
        yield plain.start(1), list(zip(parts[1::4], parts[3::4], strict=True))
        done = plain.end()
    tokens = (token for token in _TOKEN.finditer(text, done) if token.lastindex)
    for opening in tokens:
        if not opening[0].startswith(b"{"):
            raise AssetError(f"'{{' is expected, not '{_text(opening)[:40]}'", offset=opening.start())
        yield opening.start(), list(_pairs(opening, tokens))


def _pairs(opening: re.Match[bytes], tokens: Iterator[re.Match[bytes]]) -> Iterator[tuple[str, str]]:
    for count, key in enumerate(tokens):
        if key[0].startswith(b"}"):
            return
        value = next(tokens, None)
        if value is None or value[0].startswith(b"}"):
            raise AssetError(f"the key '{_text(key)[:40]}' has no value", offset=key.start())
        if not count % 4096:
            check_limit("objects", count, "entities and keys", offset=key.start())
        yield _text(key), _text(value)
    raise AssetError("the text ends before this entity's closing brace", offset=opening.start())


def _text(token: re.Match[bytes]) -> str:
    if token[_CLOSING_QUOTE] == b"":
        raise AssetError("this quote is never closed", offset=token.start())
    return decode_name(token[_WORD] or token[_QUOTED])


def format_entities(entities: Iterable[LevelEntity]) -> bytes:
    """One key on a line, which OGRE's BSP plugin insists on. The text has no escapes for a quote or a NUL."""
    lines = []
    for number, entity in enumerate(entities):
        for key, value in entity.pairs:
            if '"' in key + value or "\0" in key + value:
                raise AssetError(f"the key '{key}' holds a double quote or a NUL", where=f"entities[{number}]")
        lines += ["{\n", *(f'"{key}" "{value}"\n' for key, value in entity.pairs), "}\n"]
    return encode_name("".join(lines))
