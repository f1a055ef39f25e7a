"""A terrain's blocks for the page, and the paging that follows a player across them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import cast

from ogretool.checks.rule import CheckSettings
from ogretool.checks.terrain.survey import survey_all
from ogretool.core.errors import JobError
from ogretool.model.scene import Scene
from ogretool.model.terrain.compass import DIRECTIONS
from ogretool.model.terrain.graph import Terrain
from ogretool.model.terrain.paging import Pager, Strategy
from ogretool.resources.bundle import Bundle
from ogretool.viewer.exhibit import Exhibit, Fields


def add_terrain(exhibit: Exhibit, bundle: Bundle[Scene], mesh_number: Callable[[str], int | None]) -> None:
    survey = next(each for each in survey_all(bundle, CheckSettings()) if not each.terrain.slots)
    terrain = survey.terrain
    nodes = {node.name: number for number, node in enumerate(bundle.root.nodes())}
    faulty = {block for fault in survey.faults if fault.rule.severity != "note" for block in (fault.block, *fault.also)}
    blocks = [
        {
            "name": name,
            "node": nodes.get(name, 0),
            "links": terrain.links[block].tolist(),
            "low_mesh": mesh_number(low) if low else None,
            "is_faulty": block in faulty,
        }
        for block, (name, low) in enumerate(zip(terrain.names, terrain.lod_meshes, strict=True))
    ]
    exhibit.document["terrain"] = {"blocks": blocks, "directions": DIRECTIONS}
    exhibit.queries["paging"] = partial(_paging, terrain)


def _paging(terrain: Terrain, query: Mapping[str, str]) -> Fields:
    """Plays a path of block numbers. `levels` has each block's detail level, or None if it is off."""
    try:
        pager = Pager(terrain, window=int(query["window"]), strategy=cast(Strategy, query["strategy"]))
        path = [terrain.names[int(block)] for block in query["path"].split(",")]
    except (LookupError, ValueError):
        raise JobError("paging takes a window, a strategy and a path of block numbers") from None
    *_, last = map(pager.move_to, path)
    active = pager.active
    return {"step": last, "levels": [active.get(name) for name in terrain.names]}
