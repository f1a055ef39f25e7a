"""`validate --fix`: the repairs that have exactly one answer, made in the file's own text."""

from typing import TYPE_CHECKING

from ogretool.checks.rule import CheckSettings
from ogretool.converters.terrain import terrain_in
from ogretool.formats.context import WriteContext
from ogretool.model.scene import Scene
from ogretool.model.terrain.compass import DIRECTIONS, LINK_KEYS, holds_blocks
from ogretool.resources.bundle import Source

if TYPE_CHECKING:
    from ogretool.checks.terrain.fault import Edit

_PASSES = 3
"""One repair can settle another that had two answers."""


def fixed_bytes(source: Source, settings: CheckSettings) -> bytes | None:
    """The whole file once repaired, or None if there is nothing in it that can be."""
    fixed = None
    for _ in range(_PASSES):
        if (better := _fixed_once(source._replace(data=fixed or source.data), settings)) is None:
            break
        fixed = better
    return fixed


def _fixed_once(source: Source, settings: CheckSettings) -> bytes | None:
    if source.format.name not in ("terrain", "dotscene", "bscene"):
        return None
    bundle = source.load(settings.reading)
    if bundle.kind == "scene" and not holds_blocks(bundle.root):
        return None
    from ogretool.checks.terrain.survey import survey_links

    terrain = terrain_in(bundle)
    edits = [edit for fault in survey_links(terrain, settings).faults for edit in fault.edits]
    if not edits:
        return None
    if bundle.kind == "terrain":
        from ogretool.formats.terrain_table.sheet import edit_cells

        fixed = edit_cells(
            source.data, [(terrain.line_of(block) or 0, column, value) for block, column, value in edits]
        )
    else:
        fixed = _fixed_scene(source, bundle.root, edits)
    return None if fixed == source.data else fixed


def _fixed_scene(source: Source, scene: Scene, edits: list["Edit"]) -> bytes:
    """Only links: a game may know a node by its name, so none is renamed or taken out."""
    from ogretool.converters.terrain.from_scene import block_nodes
    from ogretool.formats.dotscene.editing import edit_user_data

    nodes = [node for node, _ in block_nodes(scene)]
    values: dict[str, dict[str, str]] = {}
    for block, column, value in edits:
        if column in DIRECTIONS:
            values.setdefault(nodes[block].name, {})[LINK_KEYS[DIRECTIONS.index(column)]] = value or ""
    if not values:
        return source.data
    if source.format.name == "dotscene":
        return edit_user_data(source.data, values, LINK_KEYS)
    for node in nodes:
        node.user_data.update(values.get(node.name, {}))
    return source.format.write(scene, WriteContext())
