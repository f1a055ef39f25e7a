"""Runs the terrain checks in order. Each works on the graph as the one before it would mend it, so nothing cascades."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ogretool.checks.rule import CheckSettings
from ogretool.checks.terrain import placement, rules, seams, shape
from ogretool.checks.terrain.broken_links import BrokenLinks, repeated_names
from ogretool.checks.terrain.evidence import Evidence, Play
from ogretool.checks.terrain.fault import Fault
from ogretool.checks.terrain.grid import Grid, find_grid
from ogretool.checks.terrain.mending import Mender, Repair
from ogretool.checks.terrain.seams import Seams
from ogretool.checks.terrain.touching import link_touching_blocks, missing_links
from ogretool.converters.terrain import terrains_in
from ogretool.core.collector import collector_paused
from ogretool.core.findings import Finding
from ogretool.geometry.arrays import Array
from ogretool.model.terrain.compass import AXES, opposite
from ogretool.model.terrain.graph import Cell, Terrain
from ogretool.model.terrain.links import NO_LINK, WALL, two_way
from ogretool.resources.bundle import Bundle
from ogretool.resources.terrain import GroundFiles


@dataclass(frozen=True, slots=True, eq=False)
class Survey:
    terrain: Terrain
    faults: list[Fault]
    meant: Array
    """The links as they were most likely meant. Every one is returned."""
    grid: Grid | None = None

    def finding(self, fault: Fault) -> Finding:
        terrain, block = self.terrain, fault.block
        is_in_a_link = fault.directions and fault.rule not in (rules.SEAM, rules.RESOLUTION_MISMATCH)
        line = terrain.line_of(block, fault.directions[0] if is_in_a_link else None)
        own_file = terrain.slots[block].file if terrain.slots and terrain.lines is None else None
        return fault.rule.found(fault.message, path=own_file, line=line, where=f"block {terrain.names[block]}")


def survey_all(bundle: Bundle[Any], settings: CheckSettings) -> list[Survey]:
    """A scene may hold both linked nodes and pages."""
    with collector_paused():
        terrains = terrains_in(bundle)
        shape.require_block(terrains, settings.start, bundle.path)
        surveys = [(_survey_pages if each.slots else _survey_blocks)(each, bundle, settings) for each in terrains]
    for survey in surveys:
        survey.faults.sort(key=lambda fault: fault.block)
    return surveys


def survey_links(terrain: Terrain, settings: CheckSettings) -> Survey:
    """All that can be told without the meshes."""
    trusted = two_way(terrain.links)
    grid, north = find_grid(terrain, trusted, settings.north)
    mender = Mender(terrain.links, trusted, Evidence(terrain.links, trusted, grid))
    repairs, links = mender.mend(), mender.links
    twins = repeated_names(terrain)
    doubled = {block for group in twins for block in group}
    guesses = _close_guesses(links, repairs)
    faults = list(shape.narrow_wraps(terrain, links))
    if faults:
        grid = None
    else:
        faults += shape.crooked_diagonals(terrain, links)
    misplaced = list(placement.misplaced_blocks(terrain, links, grid)) if grid else []
    added = link_touching_blocks(terrain, links, grid, doubled | _blocks_of(misplaced))
    for cell, link in guesses.items():
        links[cell] = link
    if repairs or added or twins:
        play = Play(terrain, links)
        faults += [*BrokenLinks(terrain, play).faults(repairs, twins), *missing_links(terrain, added, play)]
    if grid:
        faults += [*placement.turned_world(grid, north, settings.north), *misplaced]
    faults += shape.islands(terrain, links, settings.start, doubled)
    return Survey(terrain, faults, links, grid)


def _close_guesses(links: Array, repairs: list[Repair]) -> dict[Cell, int]:
    """Wall up the links that were only guessed, so that no further fault rests on them. Returns what they were."""
    guesses: dict[Cell, int] = {}
    for repair in repairs:
        for direction in () if repair.is_certain else repair.directions:
            if (other := links.item(repair.block, direction)) >= 0:
                guesses |= {(repair.block, direction): other, (other, opposite(direction)): repair.block}
    for cell in guesses:
        links[cell] = WALL
    return guesses


def _blocks_of(faults: list[Fault]) -> set[int]:
    return {block for fault in faults for block in (fault.block, *fault.also)}


def _survey_blocks(terrain: Terrain, bundle: Bundle[Any], settings: CheckSettings) -> Survey:
    survey = survey_links(terrain, settings)
    if not any(terrain.meshes) and not any(terrain.lod_meshes):
        return survey
    meshes, faults = GroundFiles(bundle), survey.faults
    axes = survey.grid.axes if survey.grid else AXES[settings.north]
    edges = seams.ground_of_meshes(terrain, meshes, axes)
    for block in _blocks_of([fault for fault in faults if fault.rule is rules.MISPLACED_BLOCK]):
        edges[block] = None
    if any(edges):
        written = np.where(survey.meant == terrain.links, survey.meant, NO_LINK)
        with np.errstate(all="ignore"):
            faults += Seams(terrain, edges, axes, settings.seam_tolerance).faults(two_way(written))
    if bundle.kind != "scene":  # the meshes of a scene's entities have their own rule
        faults += seams.missing_meshes(rules.MISSING_MESH, terrain.meshes, meshes)
    faults += seams.missing_meshes(rules.MISSING_LOD_MESH, terrain.lod_meshes, meshes)
    faults += seams.lod_seams(terrain, meshes, axes, settings.seam_tolerance)
    faults += seams.heavier_lod_meshes(terrain, meshes)
    return survey


def _survey_pages(terrain: Terrain, bundle: Bundle[Any], settings: CheckSettings) -> Survey:
    pages = GroundFiles(bundle)
    edges = seams.ground_of_pages(terrain, pages)
    # In a folder, reading has reported the damaged pages.
    faults = list(seams.missing_pages(terrain, pages)) if bundle.kind == "scene" else []
    doubled = list(_pages_in_one_slot(terrain))
    faults += [*doubled, *shape.islands(terrain, terrain.links, settings.start, _blocks_of(doubled))]
    with np.errstate(all="ignore"):
        faults += placement.misplaced_pages(terrain)
        faults += Seams(terrain, edges, AXES["-z"], settings.seam_tolerance).faults(terrain.links)
    return Survey(terrain, faults, terrain.links)


def _pages_in_one_slot(terrain: Terrain) -> Iterator[Fault]:
    holders: dict[tuple[str, int, int], int] = {}
    for block, slot in enumerate(terrain.slots):
        holder = holders.setdefault((slot.group, slot.x, slot.y), block)
        if holder != block:
            message = f"the slot ({slot.x}, {slot.y}) is taken by '{terrain.slots[holder].file}'"
            yield Fault(rules.DUPLICATE_BLOCK, block, f"{message}. In play only one of the two ever loads")
