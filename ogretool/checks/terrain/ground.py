"""Loads the meshes or pages of a terrain's blocks, and says which are missing."""

from collections.abc import Iterator

import numpy as np

from ogretool.checks.rule import Rule
from ogretool.checks.terrain import rules
from ogretool.checks.terrain.edges import Edges, mesh_edges, page_edges
from ogretool.checks.terrain.fault import Fault, quoted
from ogretool.core.findings import counted
from ogretool.geometry.transform import Transform
from ogretool.model.terrain.compass import Axes
from ogretool.model.terrain.graph import Terrain
from ogretool.resources.terrain_ground import GroundFiles

_AS_IT_IS = Transform()


def ground_of_meshes(terrain: Terrain, files: GroundFiles, axes: Axes) -> list[Edges | None]:
    outlines: dict[tuple[str, Transform], Edges] = {}
    edges: list[Edges | None] = [None] * len(terrain)
    for block, name in enumerate(terrain.meshes):
        if mesh := files.mesh(name):
            key = (name, terrain.turned.get(block, _AS_IT_IS))
            if key not in outlines:
                with np.errstate(all="ignore"):
                    outlines[key] = mesh_edges(mesh, key[1], axes)
            edges[block] = outlines[key]
    return edges


def missing_meshes(rule: Rule, names: list[str], files: GroundFiles) -> Iterator[Fault]:
    """One fault for each name; or one for all, when none is at hand and so the folder must be elsewhere."""
    users: dict[str, list[int]] = {}
    for block, name in enumerate(names):
        if name and not files.mesh(name):
            users.setdefault(name, []).append(block)
    what = "low-detail mesh" if rule is rules.MISSING_LOD_MESH else "mesh"
    if len(users) > 1 and users.keys() == set(names) - {""} and not users.keys() & files.errors:
        message = f"none of the {len(users):,} {what}es can be found ({quoted(users)}); -r gives their folder"
        yield Fault(rule, next(iter(users.values()))[0], message)
        return
    for name, blocks in users.items():
        more = f" ({counted(len(blocks), 'block')} use it)" if len(blocks) > 1 else ""
        yield Fault(rule, blocks[0], f"the {what} '{name}'{more} {files.why_absent(name)}", also=tuple(blocks[1:]))


def heavier_lod_meshes(terrain: Terrain, files: GroundFiles) -> Iterator[Fault]:
    pairs = list(zip(terrain.meshes, terrain.lod_meshes, strict=True))
    for (name, lod_name), block in dict(zip(reversed(pairs), reversed(range(len(pairs))), strict=True)).items():
        full, low = files.triangles(name), files.triangles(lod_name)
        if full is not None and low is not None and low > full:
            message = f"the low-detail mesh '{lod_name}' has {counted(low, 'triangle')}, and '{name}' only {full:,}"
            yield Fault(rules.HEAVIER_LOD_MESH, block, message)


def ground_of_pages(terrain: Terrain, files: GroundFiles) -> list[Edges | None]:
    return [page_edges(rim, slot.world_size) if (rim := files.rim(slot)) else None for slot in terrain.slots]


def missing_pages(terrain: Terrain, files: GroundFiles) -> Iterator[Fault]:
    for block, slot in enumerate(terrain.slots):
        if files.rim(slot) is None:
            yield Fault(rules.MISSING_PAGE, block, f"the page '{slot.file}' {files.why_absent(slot.file)}")
