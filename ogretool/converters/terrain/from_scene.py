"""The graph that a scene's nodes, or its lists of pages, describe."""

import re
from collections import Counter
from functools import partial
from pathlib import PurePosixPath

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.core.losses import Losses
from ogretool.formats.common.numbers import parse_float
from ogretool.geometry.transform import NO_ROTATION, UNIT_SCALE, ZERO, Transform
from ogretool.model.scene import Entity, Node, Scene, UserValue, kind_of
from ogretool.model.scene.element import Element
from ogretool.model.scene.extensions import count_extensions, count_pages
from ogretool.model.terrain.compass import BLOCK_KEYS, LINK_KEYS, LOD_MESH_KEY, is_block, page_groups, pages_of
from ogretool.model.terrain.graph import Terrain
from ogretool.model.terrain.page import Slot

_SLOT_NUMBER = re.compile(r"\s*[-+]?[0-9]{1,9}\s*")


def block_nodes(scene: Scene) -> list[tuple[Node, Transform]]:
    """The nodes with terrain keys, and those that they name."""
    placed = list(scene.placed_nodes())
    plain = {node.name for node, _ in placed if not is_block(node)} - {""}
    named = {_text(node.user_data.get(key, "")) for node, _ in placed for key in LINK_KEYS} & plain if plain else ()
    return [(node, world) for node, world in placed if is_block(node) or node.name in named]


def terrain_of_nodes(scene: Scene) -> Terrain:
    placed = block_nodes(scene)
    nodes = [node for node, _ in placed]
    terrain = Terrain.from_names(
        [node.renamed_from or node.name for node in nodes],
        [[_text(node.user_data.get(key, "")) for node in nodes] for key in LINK_KEYS],
        meshes=[_mesh_of(node) for node in nodes],
        lod_meshes=[_text(node.user_data.get(LOD_MESH_KEY, "")) for node in nodes],
        positions=np.array([world.position for _, world in placed], float).reshape(-1, 3),
    )
    for block, (_, world) in enumerate(placed):
        if world.rotation != NO_ROTATION or world.scale != UNIT_SCALE:
            terrain.turned[block] = world._replace(position=ZERO)
    if any(node.line for node in nodes):
        terrain.lines = np.array([[*(node.line_of(key) or 0 for key in LINK_KEYS), node.line or 0] for node in nodes])
    return terrain


def _text(value: UserValue) -> str:
    """Exporters give a name such as `12` the type of a number."""
    if isinstance(value, str):
        return value
    return f"{value:g}" if isinstance(value, float) else str(value)


def _entity_of(node: Node) -> Entity | None:
    return next((each for each in node.objects if isinstance(each, Entity)), None)


def _mesh_of(node: Node) -> str:
    entity = _entity_of(node)
    mesh = entity and (entity.variant_of or entity.mesh)
    return mesh if isinstance(mesh, str) else ""


def terrain_of_pages(scene: Scene, path: str) -> Terrain:
    listed = [(str(number), group, page) for number, group in enumerate(page_groups(scene)) for page in pages_of(group)]
    slots = [_slot(*each, path) for each in listed]
    # One file may fill several slots.
    uses = Counter(slot.name for slot in slots)
    terrain = Terrain.from_slots(slots)
    terrain.names = [
        slot.name if slot.name and uses[slot.name] == 1 else f"{slot.name}@{slot.x}/{slot.y}" for slot in slots
    ]
    terrain.lines = np.array([[page.line or 0] * 9 for _, _, page in listed])
    return terrain


def _slot(group_name: str, group: Element, page: Element, path: str) -> Slot:
    keys = ("dataFile", "x", "y") if page.tag == "terrain" else ("name", "pageX", "pageY")
    file, x, y = (page.attributes.get(key, default) for key, default in zip(keys, ("", "0", "0"), strict=True))
    if not (_SLOT_NUMBER.fullmatch(x) and _SLOT_NUMBER.fullmatch(y)):
        raise AssetError(f"a page's slot is two whole numbers, not '{x}' and '{y}'", path=path, line=page.line)
    text = group.attributes.get("worldSize", "0")
    try:
        world_size = parse_float(text)
    except ValueError as error:
        raise AssetError(f"the terrain's worldSize '{text}' {error}", path=path, line=group.line) from None
    name = PurePosixPath(file.replace("\\", "/")).stem
    return Slot(name, group_name, int(x), int(y), abs(world_size) or 1.0, file)


def report_left_out(scene: Scene, terrain: Terrain, report: Report) -> None:
    blocks = set() if terrain.slots else {id(node) for node, _ in block_nodes(scene)}
    left = Losses()
    lose = partial(left.add, "{}")
    for node in scene.nodes():
        is_a_block = id(node) in blocks
        kept = _entity_of(node) if is_a_block else None
        for each in node.named_parts:
            lose(kind_of(each), count=each is not kept)
        lose(("node that is no block", "nodes that are no blocks"), count=not is_a_block and node is not scene.root)
        lose("user data value", count=len(node.user_data.keys() - BLOCK_KEYS) + len(kept.user_data if kept else ()))
        if kept and (kept.material or kept.submesh_materials):
            lose(("material of an entity", "materials of entities"))
        lose("entity setting", count=(not kept.visible) + (not kept.cast_shadows) if kept else 0)
        lose("track target", count=is_a_block and node.track_target is not None)
    lose("environment setting", count=len(scene.skies) + sum(map(bool, (scene.ambient, scene.background, scene.fog))))
    if not terrain.slots:
        count_pages(scene, left, "{}")
    count_extensions(scene, left, "{}")
    if listed := ", ".join(left):
        report.loss(f"a table holds only blocks, links, meshes and positions; left out: {listed}")
