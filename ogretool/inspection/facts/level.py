"""A level as parts: each entity and shader, and each lump by the fields of its records."""

import re
from collections import Counter
from dataclasses import fields

import numpy as np

from ogretool.core.findings import singular
from ogretool.formats.bsp.leftovers import leftovers_of
from ogretool.geometry.arrays import Array
from ogretool.inspection.facts.fields import Facts, Part
from ogretool.model.level import Level, LevelEntity, quake_number, record_name
from ogretool.model.level.records import Contents, Surface, flag_names

_NO_LUMP = ("entities", "shaders", "lightmaps", "entity_text", "stored")
_NUMBERS = re.compile(r"\s*+(?:[-+]?(?:\d{1,9}(?:\.\d{0,20})?|\.\d{1,20})(?:\s++|\Z)){1,4}", re.ASCII)
_NAME_KEYS = re.compile("target|team|name|message")


def level_parts(level: Level) -> list[Part]:
    arrays = {each.name: getattr(level, each.name) for each in fields(level) if each.name not in _NO_LUMP}
    lumps = [_lump_part(name, records) for name, records in arrays.items() if records is not None]
    pages = {f"page {number}": page for number, page in enumerate(level.lightmaps)}
    parts = [*map(_entity_part, level.entities), *_shader_parts(level), *lumps, Part("lightmaps", pages)]
    return parts + [Part(f"unread {singular(each.noun)}", {"data": each.content}) for each in leftovers_of(level)]


def _entity_part(entity: LevelEntity) -> Part:
    facts: Facts = {}
    seen: Counter[str] = Counter()
    for key, text in sorted(((key.lower(), text) for key, text in entity.pairs), key=lambda pair: pair[0]):
        seen[key] += 1
        facts[key if seen[key] == 1 else f"{key}#{seen[key]}"] = _value(key, text)
    facts.pop("classname", None)
    group = f"entity {entity.classname}"
    name, origin = entity.get("targetname") or entity.get("model"), entity.vector("origin")
    place = f" at {' '.join(f'{each:g}' for each in origin)}" if "origin" in facts else ""
    return Part(group + (f" '{name}'" if name else place), facts, group=group)


def _value(key: str, text: str) -> object:
    """`8 0 0` and `8.0 0 0` are one place."""
    if _NAME_KEYS.search(key) or not _NUMBERS.fullmatch(text):
        return text
    numbers = tuple(map(quake_number, text.split()))
    return numbers if len(numbers) > 1 else int(numbers[0]) if numbers[0].is_integer() else numbers[0]


def _shader_parts(level: Level) -> list[Part]:
    users = [_by_shader(records["shader"], len(level.shaders)) for records in (level.faces, level.brush_sides)]
    parts = []
    for name, record, faces, sides in zip(level.shader_names, level.shaders, *users, strict=True):
        facts = {
            "surface_flags": " ".join(flag_names(Surface, int(record["surface_flags"]))),
            "contents": " ".join(flag_names(Contents, int(record["contents"]))),
            "faces": faces,
            "brush_sides": sides,
        }
        parts.append(Part(f"shader '{name}'", {key: value for key, value in facts.items() if len(value)}))
    return parts


def _by_shader(shaders: Array, count: int) -> list[Array]:
    order = np.argsort(shaders, kind="stable")
    return np.split(order, np.searchsorted(shaders[order], np.arange(count + 1)))[1:-1]


def _lump_part(name: str, records: Array) -> Part:
    facts: Facts = {"count": len(records)}
    for key in (records.dtype.names or ["data"]) if len(records) else ():
        column = records[key] if records.dtype.names else records
        if column.dtype.kind == "S":
            facts |= {f"{key}[{number}]": record_name(raw) for number, raw in enumerate(column)}
        else:
            facts[key] = column
    return Part(name.replace("_", " "), facts)
