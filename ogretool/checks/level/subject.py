"""The level being checked, and findings placed at its records."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ogretool.checks.rule import Rule
from ogretool.core.findings import Finding
from ogretool.formats.bsp.header import QUAKE_3, header_size, read_header
from ogretool.geometry.arrays import Array
from ogretool.model.level import Level
from ogretool.resources.bundle import Bundle
from ogretool.resources.game import drawn_shaders


class Subject:
    def __init__(self, bundle: Bundle[Level]) -> None:
        self.level = bundle.root
        self.resources = bundle.resources
        self.file = None if self.level.stored is None else read_header(self.level.stored)
        self.game = self.resources.game.rules
        self.is_quake_3 = self.game.is_ioquake3 and (self.file is None or self.file.dialect is QUAKE_3)
        """Whether all that is known of ioquake3 applies. Other games are held only to what their records say."""

    @cached_property
    def classes(self) -> list[str]:
        return [entity.classname for entity in self.level.entities]

    @cached_property
    def shaders(self) -> dict[str, int]:
        return drawn_shaders(self.level)

    @cached_property
    def materials(self) -> Array:
        """For each face, one number for its shader and its lightmap."""
        faces = self.level.faces
        keys: Array = faces["shader"].astype(np.int64) << 32 | faces["lightmap"].astype(np.uint32)
        return keys

    def at_lump(self, rule: Rule, lump: str, message: str) -> Finding:
        """Placed at the lump's entry in the directory."""
        offset = header_size(self.file.lumps[lump].number) if self.file else None
        return rule.found(message, offset=offset, where=lump)

    def at_record(self, rule: Rule, lump: str, record: int, message: str) -> Finding:
        offset = self.file.lumps[lump].offset_of(record) if self.file else None
        return rule.found(message, offset=offset, where=f"{lump}[{record}]")

    def at_entity(self, rule: Rule, number: int, message: str) -> Finding:
        return rule.found(message, offset=self.level.entities[number].offset, where=f"entities[{number}]")

    def at_first(self, rule: Rule, lump: str, faults: Array, message: str, *columns: Array) -> Iterator[Finding]:
        """One finding for all the faulty records. The first one's values in `columns` fill the message."""
        records = np.flatnonzero(faults)
        if len(records):
            text = message.format(*(column[records[0]] for column in columns))
            others = f" (and {len(records) - 1:,} more)" if len(records) > 1 else ""
            yield self.at_record(rule, lump, int(records[0]), text + others)
