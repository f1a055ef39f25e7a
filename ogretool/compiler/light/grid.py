"""The light grid, which lights players and items."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ogretool.compiler.light.lamp_table import LampTable, Places
from ogretool.compiler.light.lamps import Lamp
from ogretool.compiler.light.shadows import Shadows
from ogretool.core.errors import AssetError
from ogretool.geometry.arrays import Array, dot, unit_vectors
from ogretool.geometry.groups import sums
from ogretool.model.level import LevelEntity
from ogretool.model.level.data import CarriedGrid
from ogretool.model.level.light import OVERBRIGHT, SHOWN_OF_STORED
from ogretool.model.level.records import GRID_POINT

_USUAL_CELL = (64.0, 64.0, 128.0)
_COMFORTABLE_POINTS = 1 << 17
_MOST_POINTS = 1 << 22
_FARTHEST = 1e9
_TURN = 256
_OFF_THE_SURFACE = 8
_SCATTERED = 0.25
"""The share of the light from other directions than the main one that counts as ambient."""
_PROBES = np.array(list(product((-1.0, 1.1), (-1.2, 0.9), (-0.8, 1.0))))
_BACKS_WHEN_BURIED = 4


def light_bytes(light: Array, *, steady_hue: bool = False) -> Array:
    """Light as a level stores it. What is too bright keeps its hue.

    Its steps are coarse. With `steady_hue` all channels take each step together, so gradients have no coloured bands.
    """
    scaled = light * (255 / OVERBRIGHT)
    scaled = scaled * 255 / scaled.max(axis=-1, keepdims=True).clip(min=255)
    if steady_hue:
        scaled = (np.rint(scaled[..., 1:2]) + np.rint(scaled - scaled[..., 1:2])).clip(0, 255)
    result: Array = np.rint(scaled).astype(np.uint8)
    return result


@dataclass(frozen=True, slots=True)
class Lattice:
    """Where the engine expects the grid's points. All three are by x, y and z."""

    cell: Array
    first: Array
    counts: Array

    @classmethod
    def of(cls, world: LevelEntity, minimum: ArrayLike, maximum: ArrayLike) -> "Lattice":
        cell = np.array(world.vector("gridsize", _USUAL_CELL), np.float32)
        if not (cell >= 1).all():
            raise AssetError(f"'gridsize' must be three numbers of at least 1, not '{world.get('gridsize')}'")
        first = np.ceil(np.asarray(minimum, np.float32) / cell).astype(np.int64)
        return cls(cell, first, np.floor(np.asarray(maximum, np.float32) / cell).astype(np.int64) + 1 - first)

    @property
    def size(self) -> int:
        return math.prod(self.counts.tolist())

    def steps(self) -> Array:
        """Each point as a number of cells from the world's origin, in the order of the lump."""
        if self.size > _MOST_POINTS:
            cause = f"the light grid would have {self.size:,} points, and {_MOST_POINTS:,} fit the engine's memory"
            raise AssetError(f"{cause}; give worldspawn a larger 'gridsize'")
        result: Array = np.indices(self.counts[::-1].tolist()).reshape(3, -1).T[:, ::-1] + self.first
        return result

    def points(self) -> Array:
        """Where each takes its light. Many lie exactly on a floor or a wall, so all move up, and towards the middle."""
        points = self.steps() * self.cell
        nudges = np.where(points < points.mean(axis=0), 0.7, -0.7)
        nudges[(points[:, 2] < points[:, 2].max()) | (self.counts[2] == 1), 2] = 0.9
        result: Array = points + nudges
        return result

    def rows(self, steps: Array) -> Array:
        """The nearest point's row in the lump."""
        x, y, z = (steps - self.first).clip(0, self.counts - 1).T
        result: Array = (z * self.counts[1] + y) * self.counts[0] + x
        return result


def grid_fits(carried: CarriedGrid, world: LevelEntity) -> bool:
    """The engine drops a grid whose size is not the one that it expects."""
    if not all(abs(bound) < _FARTHEST for bound in (*carried.minimum, *carried.maximum)):
        return False
    lattice = Lattice.of(world, carried.minimum, carried.maximum)
    return bool(lattice.counts.min() > 0) and lattice.size == len(carried.points)


def choose_cell(world: LevelEntity, minimum: Array, maximum: Array) -> None:
    """Give the world a `gridsize` if the usual one would leave it with too many points, or with none."""
    sizes, cell = maximum - minimum, np.array(_USUAL_CELL)
    while (sizes / cell + 1).prod() > _COMFORTABLE_POINTS:
        cell *= 2
    while (too_large := (cell > sizes) & (cell > 1)).any():
        cell[too_large] /= 2
    if tuple(cell) != _USUAL_CELL and not world.get("gridsize"):
        world.pairs.append(("gridsize", " ".join(f"{size:g}" for size in cell)))


def even_grid(count: int, brightness: float) -> Array:
    """With some light from above, so that players keep their shape."""
    grid = np.zeros(count, GRID_POINT)
    grid["ambient"], grid["directed"] = light_bytes(np.array([[0.8], [0.5]]) * brightness)
    return grid


class GridLight(NamedTuple):
    """At some points: the light from all sides, what is added to it on the side of the main direction, and that."""

    ambient: Array
    directed: Array
    main: Array

    @classmethod
    def of_lamps(cls, total: Array, flows: Array) -> "GridLight":
        main = unit_vectors(flows.sum(axis=1))
        # Half of the lamps' light plus half of its flow is what a surface turned to the main direction receives.
        directed = (total + dot(flows, main[:, None])).clip(min=0) / 2
        return cls(_SCATTERED * (total - directed).clip(min=0), directed, main)

    @classmethod
    def of_all_sides(cls, total: Array, flows: Array) -> "GridLight":
        """Exact for one lamp in even surroundings."""
        main = unit_vectors(flows.sum(axis=1))
        directed = dot(flows, main[:, None]).clip(min=0)
        return cls(_SCATTERED * (total - directed).clip(min=0), directed, main)

    @classmethod
    def of_records(cls, cells: Array) -> "GridLight":
        polar, azimuth = (cells[name] * (math.tau / _TURN) for name in ("polar", "azimuth"))
        main = np.stack([np.cos(azimuth) * np.sin(polar), np.sin(azimuth) * np.sin(polar), np.cos(polar)], axis=1)
        return cls(cells["ambient"] * SHOWN_OF_STORED, cells["directed"] * SHOWN_OF_STORED, main)

    def plus(self, other: "GridLight") -> "GridLight":
        flows = sum(each.directed[:, :, None] * each.main[:, None] for each in (self, other))
        both = GridLight.of_all_sides(self.directed + other.directed, np.asarray(flows))
        return both._replace(ambient=both.ambient + self.ambient + other.ambient)

    def mapped(self, change: Callable[[Array], Array]) -> "GridLight":
        """In other units, which need not add up as these do."""
        ambient = change(self.ambient)
        return GridLight(ambient, change(self.ambient + self.directed) - ambient, self.main)

    def records(self) -> Array:
        """None is quite dark, since the engine takes such a point for one inside a wall."""
        grid = np.zeros(len(self.main), GRID_POINT)
        grid["ambient"], grid["directed"] = light_bytes(self.ambient).clip(min=1), light_bytes(self.directed)
        x, y, z = self.main.T
        for name, angle in (("polar", np.arccos(z.clip(-1, 1))), ("azimuth", np.arctan2(y, x))):
            grid[name] = np.rint(angle * _TURN / math.tau).astype(np.int64) % _TURN
        return grid


def are_in_the_open(points: Array, shadows: Shadows) -> Array:
    """Grid points inside solid things stay zero, and the engine leaves them out of its blend."""
    backs = shadows.backs_seen(points, np.broadcast_to(_PROBES, (len(points), *_PROBES.shape)))
    return np.asarray(backs.sum(axis=1) < _BACKS_WHEN_BURIED)


def lamp_flows(points: Array, lamps: Sequence[Lamp], shadows: Shadows) -> tuple[Array, Array]:
    """The sum of the lamps' light at each point, and of its directions for each channel."""
    total, flows = np.zeros((len(points), 3)), np.zeros((len(points), 3, 3))
    table = LampTable(lamps)
    for numbers, rows, _, weights in table.picks(Places(points)):
        if not len(rows):
            continue
        starts, own = points.take(rows, axis=0), slice(rows.min(), rows.max() + 1)
        directions, distances, shares = table.arriving(numbers, starts)
        colours = table.passing(numbers, starts, directions, distances, shadows) * (shares * weights)[:, None]
        colours *= table.colours.take(numbers, axis=0)
        total[own] = sums(rows - own.start, colours)
        for channel in range(3):
            flows[own, channel] = sums(rows - own.start, colours[:, channel, None] * directions)
    return total, flows


def light_from_grid(grid: Array, lattice: Lattice, points: Array, normals: Array) -> Array:
    """What the grid says falls on a surface, blended as the engine does for a model there."""
    places = (points + normals * _OFF_THE_SURFACE) / lattice.cell
    lows = np.floor(places).astype(np.int64)
    total, weight = np.zeros((len(points), 3)), np.zeros(len(points))
    for corner in product((0, 1), repeat=3):
        cells = grid[lattice.rows(lows + corner)]
        shares = (1 - np.abs(lows + corner - places)).prod(axis=1).clip(min=1e-6) * is_open(cells)
        facing = dot(GridLight.of_records(cells).main, normals).clip(min=0)
        total += (cells["ambient"] + cells["directed"] * facing[:, None]) * shares[:, None]
        weight += shares
    # Beyond the old level's rooms, the grid knows nothing. Its usual light will do there.
    known = grid[is_open(grid)]
    total[weight == 0] = (known["ambient"] + known["directed"] / 4).mean(axis=0) if len(known) else 255 / OVERBRIGHT
    result: Array = total / np.where(weight > 0, weight, 1)[:, None] * OVERBRIGHT / 255
    return result


def is_open(cells: Array) -> Array:
    return np.asarray(cells["ambient"].any(axis=1))
