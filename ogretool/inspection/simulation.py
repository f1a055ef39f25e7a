"""The paging of a terrain along a path or a list of touches, as plain data."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from ogretool.core.errors import JobError
from ogretool.formats.touch_events import TouchEvent
from ogretool.model.terrain.graph import Terrain
from ogretool.model.terrain.paging import Pager, Step
from ogretool.resources.bundle import Bundle
from ogretool.resources.terrain import GroundFiles


def follow_events(pager: Pager, events: Iterable[TouchEvent], path: str) -> Iterator[Step]:
    for event in events:
        try:
            step = pager.touch(event.block) if event.begins else pager.leave(event.block)
        except JobError as error:
            error.path, error.line = path, event.line
            raise
        if step:
            yield step


def record_steps(pager: Pager, steps: Iterable[Step], terrain: Terrain, bundle: Bundle[Any]) -> dict[str, Any]:
    """`steps` must move the pager as they are taken. Triangles are None where no mesh or page is at hand."""
    counter = _TriangleCounter(terrain, bundle)
    records: list[dict[str, Any]] = []
    for step in steps:
        active = pager.active
        counts = [counter.triangles(name, level) for name, level in active.items()]
        known = [count for count in counts if count is not None]
        records.append(asdict(step) | {"active": active, "triangles": sum(known) if known else None})
    return {
        "steps": records,
        "orphans": pager.orphans,
        "peak_blocks": max((len(record["active"]) for record in records), default=0),
        "peak_triangles": max((each["triangles"] for each in records if each["triangles"] is not None), default=None),
        "uncounted": sorted(counter.uncounted),
    }


class _TriangleCounter:
    def __init__(self, terrain: Terrain, bundle: Bundle[Any]) -> None:
        self._terrain = terrain
        self._numbers = terrain.numbers()
        self._files = GroundFiles(bundle)
        self.uncounted: set[str] = set()

    def triangles(self, name: str, level: int) -> int | None:
        """Past level 0 a block is its low-detail mesh, if it has one; a page halves its resolution at each level."""
        terrain, block = self._terrain, self._numbers[name]
        if terrain.slots:
            rim = self._files.rim(terrain.slots[block])
            count = 2 * max((rim.size - 1) >> level, 1) ** 2 if rim else None
        else:
            count = self._files.triangles((level > 0 and terrain.lod_meshes[block]) or terrain.meshes[block])
        if count is None:
            self.uncounted.add(name)
        return count
