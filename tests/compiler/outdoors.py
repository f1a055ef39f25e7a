"""Detailed shapes for collision, in level axes."""

import numpy as np

from ogretool.geometry.arrays import level_to_scene_axes, unit_vectors
from ogretool.geometry.transform import about_axis
from ogretool.model.scene import Node
from tests.compiler.building import ball, box, scene_of, sheet, start, thing


def rock(radius=60, rings=12, seed=0):
    corners, directions = ball((0, 0, 0), radius, rings)
    waves = np.random.default_rng(seed).normal(size=(3, 6)) * 2.5
    return corners * (1 + 0.08 * np.sin(directions.round(9) @ waves).sum(axis=2, keepdims=True))


def rough_rock(radius=60, noise=6, rings=16):
    """Each point is moved in or out by up to `noise`."""
    points, corners = np.unique(rock(radius, rings).reshape(-1, 3).round(4) + 0, axis=0, return_inverse=True)
    points += unit_vectors(points) * np.random.default_rng(0).uniform(-noise, noise, (len(points), 1))
    return points[corners.reshape(-1, 3)]


def ring(radius=64, thickness=12, steps=32):
    """It stands upright, and is open along X."""
    around, tube = np.meshgrid(*(np.arange(n + 1) % n * 2 * np.pi / n for n in (steps, 12)), indexing="ij")
    reach = radius + thickness * np.cos(tube)
    return sheet(np.stack([thickness * np.sin(tube), reach * np.cos(around), reach * np.sin(around)], axis=2))


def stairs(steps=12, rise=4, run=4):
    """One surface, up along X."""
    x, z = np.repeat(np.arange(steps + 1) * run, 2)[:-1], np.repeat(np.arange(steps + 1) * rise, 2)[1:]
    return sheet(np.stack(np.broadcast_arrays(x[:, None], np.array([0, 128]), z[:, None]), axis=2).astype(float))


def height_of_ground(x, y):
    return 90 * np.sin(x / 520) * np.cos(y / 380) + 20 * np.sin(x / 110 + y / 170) + 5 * np.sin(x / 37) * np.sin(y / 43)


def ground(cells, step=16):
    """Hills with bumps, and a unit of noise."""
    x, y = (np.indices((cells + 1, cells + 1)) - cells / 2) * step
    return sheet(np.stack([x, y, height_of_ground(x, y) + np.random.default_rng(0).uniform(-1, 1, x.shape)], axis=2))


def landscape(cells=316, rocks=150, shapes=5):
    """Ground strewn with rocks of a few shapes, each turned and stretched in its own way."""
    random = np.random.default_rng(0)
    meshes = [thing(rock(seed=seed)).objects for seed in range(shapes)]
    nodes = [thing(ground(cells)), start((0, 0, 200))]
    for number in range(rocks):
        x, y = random.uniform(-7, 7, 2) * cells
        position = tuple(level_to_scene_axes((x, y, height_of_ground(x, y))).tolist())
        turn, scale = about_axis((0, 1, 0), random.uniform(0, 6)), tuple(random.uniform(0.6, 1.4, 3).tolist())
        nodes.append(Node(position=position, rotation=turn, scale=scale, objects=list(meshes[number % shapes])))
    return scene_of(*nodes)


def l_shape():
    """A closed surface with one dent: a cube of 200 without the quarter where X and Y are above 100."""
    cells = [box((x, y, 0), (x + 100, y + 100, 200)) for x, y in ((0, 0), (100, 0), (0, 100))]
    corners = np.concatenate(cells)
    x, y, _ = corners.transpose(2, 0, 1)
    is_inner = ((x == 100).all(axis=1) & (y <= 100).all(axis=1)) | ((y == 100).all(axis=1) & (x <= 100).all(axis=1))
    return corners[~is_inner]
