"""An asset as text for review: a fact on each line, in an order that does not depend on the file's."""

from collections.abc import Iterator
from typing import Any

from ogretool.core.names import printable
from ogretool.inspection.facts import embedded_looks, embedded_meshes, parts_of, with_plain_names
from ogretool.inspection.facts.fields import Part
from ogretool.inspection.facts.values import is_bulk, spelt
from ogretool.resources.bundle import Bundle


def dump_lines(bundle: Bundle[Any]) -> Iterator[str]:
    parts = with_plain_names(parts_of(bundle), bundle) + embedded_meshes(bundle) + embedded_looks(bundle)
    ranks = {kind: rank for rank, kind in enumerate(dict.fromkeys(map(_kind, parts)))}
    for _, lines in sorted((ranks[_kind(part)], list(part_lines(part))) for part in parts):
        yield from map(printable, lines)


def _kind(part: Part) -> str:
    return part.label.partition(" ")[0]


def part_lines(part: Part) -> Iterator[str]:
    yield from _own_lines(part.label, part)
    for lines in sorted(list(_own_lines(f"{part.label}: {each.label}", each)) for each in part.inner):
        yield from lines


def _own_lines(label: str, part: Part) -> Iterator[str]:
    yield label
    for key, value in (part.facts | part.details).items():
        usual = part.usual.get(key)
        if value is None or (not is_bulk(value) and value == usual):
            continue
        text = spelt(key, value)
        if not isinstance(usual, tuple) or text != spelt(key, usual):  # -q is q
            yield f"{label}: {key} = {text}"
