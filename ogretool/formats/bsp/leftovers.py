"""What a level's file holds beyond the lumps of Quake 3. It lasts only as long as the file's own bytes are written."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ogretool.core.findings import Noun
from ogretool.formats.bsp import raven
from ogretool.formats.bsp.header import LevelFile, read_header
from ogretool.model.level import Level

_STYLED_FIELDS = {
    "faces": ("lightmap_styles", "vertex_styles", "lightmap", "lightmap_x", "lightmap_y"),
    "vertices": ("lightmap_uv", "colour"),
    "light_grid": ("ambient", "directed", "styles"),
}


class Leftover(NamedTuple):
    noun: Noun
    amount: int
    content: bytes


def leftovers_of(level: Level) -> list[Leftover]:
    return [each for each in _leftovers(read_header(level.stored)) if each.amount] if level.stored else []


def _leftovers(file: LevelFile) -> Iterator[Leftover]:
    if "advertisements" in file.lumps:
        yield Leftover("advertisement", file.lumps["advertisements"].count, bytes(file.raw("advertisements")))
    if file.dialect.has_styles:
        columns = (file.records(lump)[name] for lump, names in _STYLED_FIELDS.items() for name in names)
        noun = ("face's further light styles", "faces' further light styles")
        yield Leftover(noun, styled_faces(file), b"".join(column.tobytes() for column in columns))
        shaders = file.records("shaders")
        if raven.has_raven_flags(shaders):
            flags = raven.own_flags(shaders)
            noun = ("shader's flags that Quake 3 lacks", "shaders' flags that Quake 3 lacks")
            yield Leftover(noun, int(flags.any(axis=0).sum()), flags.tobytes())
    trailer = trailer_of(file)
    yield Leftover(("byte after the last lump", "bytes after the last lump"), len(trailer), trailer)


def styled_faces(file: LevelFile) -> int:
    styles = np.stack([file.records("faces")[name][:, 1] for name in ("lightmap_styles", "vertex_styles")])
    return int(((styles != raven.NO_STYLE) & (styles != 0)).any(axis=0).sum())


def trailer_of(file: LevelFile) -> bytes:
    """Extensions such as BSPX follow the last lump. Padding is none."""
    end = max((lump.offset + lump.size for lump in file.lumps.values() if lump.size), default=len(file.data))
    trailer = file.data[end + -end % 4 :]
    return trailer if trailer.strip(b"\0") else b""
