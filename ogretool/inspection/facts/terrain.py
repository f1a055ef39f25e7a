"""A terrain graph as parts, one for each block."""

from ogretool.inspection.facts.fields import Facts, Part
from ogretool.model.terrain.compass import DIRECTIONS
from ogretool.model.terrain.graph import Terrain


def terrain_parts(terrain: Terrain) -> list[Part]:
    parts = []
    rows = zip(terrain.link_names(), terrain.positions.tolist(), terrain.is_placed.tolist(), strict=True)
    for block, (links, position, is_placed) in enumerate(rows):
        names = zip(
            (*DIRECTIONS, "mesh", "lod_mesh"), (*links, terrain.meshes[block], terrain.lod_meshes[block]), strict=True
        )
        facts: Facts = {key: name for key, name in names if name}
        if is_placed:
            facts["position"] = tuple(position)
        if turn := terrain.turned.get(block):
            facts |= {"rotation": turn.rotation, "scale": turn.scale}
        if terrain.slots and (rim := terrain.slots[block].rim):
            facts |= {f"{DIRECTIONS[side]} edge": heights for side, heights in rim.edges.items()}
            facts["heights"] = terrain.slots[block].digest
        parts.append(Part(f"block '{terrain.names[block]}'", facts))
    return parts
