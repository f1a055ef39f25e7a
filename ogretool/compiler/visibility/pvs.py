"""Works out what sees what, in as much detail as a given amount of work pays for."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ogretool.compiler.visibility.cells import Clusters, Gates, Splits, cell_gates, leaf_cells, leaf_clusters
from ogretool.compiler.visibility.flow import flow_from
from ogretool.compiler.visibility.interior import Interior
from ogretool.compiler.visibility.portals import LeafShapes, Portals
from ogretool.compiler.visibility.tree import ROOM, Tree
from ogretool.core.findings import Report
from ogretool.core.parallel import on_threads
from ogretool.geometry.arrays import Array

# How many of the tree's splits may separate cells. A closed level can afford many, and an open one gains little.
_CELL_SPLITS = (0, 12, 25, 50, 100, 150, 220, 330, 500, 750, 1100, 1600, 2400)
_FIRST_TRY = 4
_CLUSTER_SPLITS = 1800
_MOST_CLUSTERS = 4000  # the original tools allow a PVS of 2 MiB
_LEAST_VOLUME = 48.0**3
_LEAST_TRIANGLES = 4.0
_SAMPLED_CELLS = 16
_CELLS_PER_TASK = 8
_MOST_TIMES_ITS_SHARE = 30


class Space(NamedTuple):
    tree: Tree
    portals: Portals
    shapes: LeafShapes
    interior: Interior


class _Division(NamedTuple):
    leaf_clusters: Array
    gates: Gates
    clusters: Clusters

    @property
    def cells(self) -> Array:
        return np.arange(len(self.gates.starts) - 2)


def visible_sets(space: Space, triangles: Array, steps: int, report: Report) -> tuple[Array, Array]:
    """Each node's cluster, and whether each cluster sees each other one.

    `triangles` is what each leaf costs to draw. The flow takes about `steps`: a count, unlike a time, gives the same
    result on every machine.
    """
    division = _finest_division(space, triangles, steps)
    cells = division.cells
    most_steps = _MOST_TIMES_ITS_SHARE * steps // max(len(cells), 1)
    tasks = np.array_split(cells, len(cells) // _CELLS_PER_TASK + 1)
    rows = []
    for sees, _ in on_threads(lambda task: flow_from(task, division.gates, division.clusters, most_steps), tasks):
        rows.append(sees)
        report.progress("Working out visibility", 0.7 + 0.25 * len(rows) / len(tasks))
    return _merge_alike(*_with_the_rest(division, np.concatenate(rows)))


def _finest_division(space: Space, triangles: Array, steps: int) -> _Division:
    """The most cells that are affordable. The search starts where most levels end up, since each try costs."""
    interior = space.interior
    by_volume = Splits.by(space.tree, space.shapes.volumes * interior.is_inside, _LEAST_VOLUME)
    by_triangles = Splits.by(space.tree, triangles * interior.is_reached, _LEAST_TRIANGLES)
    fine_regions = by_triangles.regions(_CLUSTER_SPLITS)

    def attempt(rung: int) -> _Division | None:
        splits = _CELL_SPLITS[rung]
        cells = leaf_cells(by_volume.regions(splits), interior, space.shapes.volumes)
        numbers, clusters = leaf_clusters(fine_regions, cells, interior.is_reached, space.shapes)
        division = _Division(numbers, cell_gates(space.tree, space.portals, interior, cells), clusters)
        fits = rung == 0 or (len(clusters.centres) <= _MOST_CLUSTERS and _is_affordable(division, steps))
        return division if fits else None

    best = attempt(_FIRST_TRY)
    if best is None:
        return next(filter(None, map(attempt, reversed(range(_FIRST_TRY)))))
    for rung in range(_FIRST_TRY + 1, len(_CELL_SPLITS)):
        if _CELL_SPLITS[rung - 1] >= len(by_volume.ranked) or (finer := attempt(rung)) is None:
            break
        best = finer
    return best


def _is_affordable(division: _Division, steps: int) -> bool:
    """Judged by the flow from a few cells."""
    cells = division.cells
    sample = cells[:: len(cells) // _SAMPLED_CELLS + 1]
    allowed = steps * len(sample) // max(len(cells), 1)
    costs = on_threads(lambda cell: flow_from(cell, division.gates, division.clusters, allowed)[1], sample[:, None])
    return all(total <= allowed for total in accumulate(costs))


def _with_the_rest(division: _Division, cell_rows: Array) -> tuple[Array, Array, Array]:
    """Each node's cluster; the row that each cluster uses; and the rows.

    Two clusters are added, and both see everything: the space beyond the world's box, where players may be seen, and
    all that sight does not reach. The outside sees all but the last.
    """
    cells, beyond = cell_rows.shape
    numbers = np.where(division.leaf_clusters == beyond, beyond + 1, division.leaf_clusters)
    numbers[:ROOM] = beyond
    rows = np.ones((cells + 2, beyond + 2), bool)
    rows[:cells, :beyond], rows[:-1, -1] = cell_rows, False
    owners = np.searchsorted(division.clusters.starts, np.arange(beyond + 2), side="right") - 1
    return numbers, owners, rows


def _merge_alike(numbers: Array, owners: Array, rows: Array) -> tuple[Array, Array]:
    """Make one of the clusters that see the same and are seen by the same."""
    keys = _kinds(rows)[owners] * len(owners) + _kinds(rows.T)
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    kept = np.sort(firsts)
    return np.searchsorted(kept, firsts)[kinds][numbers], rows[:, kept][owners[kept]]


def _kinds(rows: Array) -> Array:
    """A number for each row, the same for rows that are."""
    packed = np.ascontiguousarray(np.packbits(rows, axis=1))
    return np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
