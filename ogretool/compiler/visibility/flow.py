"""Lets sight flow from each cell through chains of gates, and marks the clusters that it may reach.

No chain is followed on its own. Seen through one source gate, every other gate has a single window: an octagon round
all of it that sight has got to so far. When a window grows, its gate is looked through again.
"""

import math
from typing import NamedTuple

import numpy as np

from ogretool.compiler.visibility.cells import Clusters, Gates
from ogretool.compiler.visibility.windings import (
    OCTAGON,
    OCTAGON_STEPS,
    Plane,
    blank_polygons,
    height,
    height_range,
    keep_front,
    octagon_corners,
    plane_at,
    scaled,
    side_length,
    widen_octagon,
)
from ogretool.geometry.arrays import Array
from ogretool.geometry.jit import helper, inlined, kernel

_GRAZING = 0.01
# A window grows by more than it must, and by more each time, so that it soon stops.
_SLACK = 0.5
# A step is the work of trying one gate.
_STEPS_PER_BEAM, _TESTS_PER_STEP = 4, 16
_MOST_BEAM_PLANES = 2 + 2 * 8
_SOURCE, _WINDOW, _FIRST_SPARE, _SECOND_SPARE = range(4)


class _Flow(NamedTuple):
    windows: Array
    growths: Array
    """How often each gate's window has grown. It has none at zero."""
    touched: Array
    """The gates that have a window."""
    queue: Array
    is_queued: Array
    beam: Array
    """Planes that have all the sight through the source and the current window in front of them."""
    polygons: Array
    reach: Array
    """The octagon round the lit part of a gate."""


def flow_from(cells: Array, gates: Gates, clusters: Clusters, most_steps: int) -> tuple[Array, int]:
    """Which clusters each of these cells sees, and the steps taken. A cell that needs too many sees everything."""
    count = len(gates.targets)
    flow = _Flow(
        np.zeros((count, 8)),
        np.zeros(count, np.int64),
        np.zeros(count, np.int64),
        np.zeros(count, np.int64),
        np.zeros(count, bool),
        np.zeros((_MOST_BEAM_PLANES, 4)),
        blank_polygons(4),
        np.zeros(8),
    )
    sees = np.zeros((len(cells), len(clusters.centres)), bool)
    total = 0
    for row, cell in zip(sees, cells.tolist(), strict=True):
        row[clusters.starts[cell] : clusters.starts[cell + 1]] = True
        steps = 0
        for source in range(gates.starts[cell], gates.starts[cell + 1]):
            steps += _flow_from_gate(source, gates, clusters, flow, row)
            if steps > most_steps:
                row[:] = True
                break
        total += steps
    return sees, total


@kernel
def _flow_from_gate(source: int, gates: Gates, clusters: Clusters, flow: _Flow, sees: Array) -> int:
    """Mark the clusters that may be seen through one gate. Returns the steps taken."""
    outside = len(gates.starts) - 2
    flow.touched[0] = flow.queue[0] = source
    head, tail, touched, finished = 0, int(gates.targets[source] != outside), 1, 0
    steps = 0
    while head < tail or finished < touched:
        if head < tail:
            gate, head = flow.queue[head % len(flow.queue)], head + 1
            flow.is_queued[gate] = False
        else:
            # Leaks lead to no other gate, so they wait until their windows have stopped growing.
            gate, finished = flow.touched[finished], finished + 1
            flow.growths[gate] = 0
            if gates.targets[gate] != outside:
                continue
        planes, corners = _cast_beam(gates, source, gate, flow)
        beam, origin, target = flow.beam[:planes], flow.polygons[_SOURCE][:corners], gates.targets[gate]
        # Nothing is known to stop a beam that has leaked: it may come back in through the back of any wall.
        first = 0 if target == outside else clusters.starts[target]
        steps += _STEPS_PER_BEAM + _mark_clusters(beam, clusters, first, clusters.starts[target + 1], sees)
        for onward in range(gates.starts[target], gates.starts[target + 1]):
            steps += 1
            if not _light_gate(beam, origin, gates, onward, flow):
                continue
            if flow.growths[onward] == 1:
                flow.touched[touched], touched = onward, touched + 1
            if not flow.is_queued[onward] and gates.targets[onward] != outside:
                flow.is_queued[onward] = True
                flow.queue[tail % len(flow.queue)], tail = onward, tail + 1
    return steps


@inlined
def _cast_beam(gates: Gates, source: int, gate: int, flow: _Flow) -> tuple[int, int]:
    """Set the beam, and the part of the source that it comes from. Returns the numbers of planes and corners."""
    spare, origin, window = flow.polygons[_FIRST_SPARE], flow.polygons[_SOURCE], flow.polygons[_WINDOW]
    source_plane, gate_plane = plane_at(gates.planes, source), plane_at(gates.planes, gate)
    count = _add_plane(flow.beam, 0, _advanced(source_plane))
    if gate == source:
        return count, octagon_corners(gates.openings[source], gates.frames[source], origin)
    count = _add_plane(flow.beam, count, _advanced(gate_plane))
    corners = octagon_corners(gates.openings[source], gates.frames[source], spare)
    origin = origin[: keep_front(spare[:corners], scaled(gate_plane, -1.0), origin)]
    corners = octagon_corners(flow.windows[gate], gates.frames[gate], spare)
    window = window[: keep_front(spare[:corners], source_plane, window)]
    count = _add_separators(flow.beam, count, gates.openings[source], gates.frames[source], source_plane, window, 1.0)
    backwards = scaled(gate_plane, -1.0)
    return _add_separators(flow.beam, count, flow.windows[gate], gates.frames[gate], backwards, origin, -1.0), len(
        origin
    )


@helper
def _advanced(plane: Plane) -> Plane:
    return plane[0], plane[1], plane[2], plane[3] + _GRAZING


@helper
def _add_plane(beam: Array, count: int, plane: Plane) -> int:
    beam[count, 0], beam[count, 1], beam[count, 2], beam[count, 3] = plane
    return count + 1


@helper
def _add_separators(
    beam: Array, count: int, octagon: Array, frame: Array, plane: Plane, other: Array, towards: float
) -> int:
    """Hinge a plane on each side of the octagon and swing it against `other`, so that it lies between the two.

    `plane` is the octagon's and faces `other`. The new planes face `other` if `towards` is 1, and away if it is -1.
    """
    for side in range(8):
        if side_length(octagon, side) < _GRAZING:
            continue
        u, v = OCTAGON[side, 0], OCTAGON[side, 1]
        x, y, z = (
            u * frame[0, 0] + v * frame[1, 0],
            u * frame[0, 1] + v * frame[1, 1],
            u * frame[0, 2] + v * frame[1, 2],
        )
        slope = math.inf
        for corner in range(len(other)):
            out, up = height(other, corner, (x, y, z, octagon[side])), height(other, corner, plane)
            if up > 1e-6:
                slope = out / up if out < slope * up else slope
            elif out < 1e-6:
                slope = -math.inf
        if abs(slope) < math.inf:
            hinged = x - slope * plane[0], y - slope * plane[1], z - slope * plane[2], octagon[side] - slope * plane[3]
            count = _add_plane(beam, count, scaled(hinged, towards))
    return count


@inlined
def _mark_clusters(beam: Array, clusters: Clusters, first: int, end: int, sees: Array) -> int:
    """Mark those whose boxes meet the beam. Returns the steps that this is worth."""
    tests = (end - first) // 8
    halves = clusters.half_sizes
    for cluster in range(first, end):
        if sees[cluster]:
            continue
        meets = True
        for row in range(len(beam)):
            plane = plane_at(beam, row)
            radius = abs(plane[0]) * halves[cluster, 0] + abs(plane[1]) * halves[cluster, 1]
            tests += 1
            if height(clusters.centres, cluster, plane) + radius + abs(plane[2]) * halves[cluster, 2] < 0:
                meets = False
                break
        sees[cluster] = meets
    return tests // _TESTS_PER_STEP


@inlined
def _light_gate(beam: Array, origin: Array, gates: Gates, gate: int, flow: _Flow) -> bool:
    """Grow a gate's window round the part of it that is in the beam. Returns whether it grew."""
    if height_range(origin, plane_at(gates.planes, gate))[0] > -_GRAZING:
        return False
    window, opening = flow.windows[gate], gates.openings[gate]
    if flow.growths[gate] and _holds(window, opening):
        return False
    lit, spare = flow.polygons[_FIRST_SPARE], flow.polygons[_SECOND_SPARE]
    corners = octagon_corners(opening, gates.frames[gate], lit)
    for row in range(len(beam)):
        low, high = height_range(lit[:corners], plane_at(beam, row))
        if high <= 0:
            return False
        if low < 0:
            corners = keep_front(lit[:corners], plane_at(beam, row), spare)
            lit, spare = spare, lit
    for side in range(8):
        flow.reach[side] = -math.inf
    widen_octagon(flow.reach, gates.frames[gate], lit[:corners])
    growths = flow.growths[gate]
    if growths and _holds(window, flow.reach):
        return False
    for side in range(8):
        wanted = min(flow.reach[side] + _SLACK * (1 + growths * growths) * OCTAGON_STEPS[side], opening[side])
        window[side] = wanted if growths == 0 or wanted > window[side] else window[side]
    flow.growths[gate] = growths + 1
    return True


@helper
def _holds(outer: Array, inner: Array) -> bool:
    holds = True
    for side in range(8):
        holds &= inner[side] <= outer[side] + _GRAZING
    return holds
