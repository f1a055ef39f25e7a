"""Mazes of square rooms, with a doorway wherever the way goes on. Triangles are in level axes."""

from itertools import product

import numpy as np

from tests.compiler.building import box, scene_of, start, thing

PITCH, HEIGHT, WALL = 384, 192, 16
DOOR_WIDTH, DOOR_HEIGHT = 96, 128
FIRST_START = (PITCH / 2, PITCH / 2, 32)


def room_centres(side):
    return np.array([((x + 0.5) * PITCH, (y + 0.5) * PITCH, 50) for x, y in product(range(side), repeat=2)])


def doorways(side, random):
    """The walls to open, each as the room after it and its axis: a random tree that joins all the rooms."""
    opened, path, visited = set(), [(0, 0)], {(0, 0)}
    while path:
        x, y = path[-1]
        nearby = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
        onward = [room for room in nearby if room not in visited and min(room) >= 0 and max(room) < side]
        if not onward:
            path.pop()
            continue
        room = onward[random.integers(len(onward))]
        opened.add((*max(room, (x, y)), int(room[0] == x)))
        visited.add(room)
        path.append(room)
    return opened


def maze_boxes(side, random):
    opened = doorways(side, random)
    for x, y in product(range(side), repeat=2):
        corner = np.array([x, y, 0]) * PITCH
        for bottom in (-WALL, HEIGHT):
            yield corner + np.array([(0, 0, bottom), (PITCH, PITCH, bottom + WALL)])
        yield corner + np.array([(64, 64, 0), (112, 112, 48)])
    for line, row, axis in product(range(side + 1), range(side), (0, 1)):
        spans = [(0, PITCH, 0)]
        if ((row, line) if axis else (line, row)) + (axis,) in opened:
            left = random.integers(32, PITCH - DOOR_WIDTH - 32)
            spans = [(0, left, 0), (left, left + DOOR_WIDTH, DOOR_HEIGHT), (left + DOOR_WIDTH, PITCH, 0)]
        for first, last, bottom in spans:
            wall = np.array([(-WALL / 2, first, bottom), (WALL / 2, last, HEIGHT)]) + np.array([line, row, 0]) * PITCH
            yield wall[:, [axis, 1 - axis, 2]]


def maze(side=10, damaged=False):
    """Damage is 2-unit gaps between walls, and sides that are missing, which leaves those opposite single-sided.

    There are T-junctions wherever boxes meet.
    """
    random = np.random.default_rng(side)
    boxes = np.array(list(maze_boxes(side, random)), float)
    if damaged:
        walls = np.flatnonzero((boxes[:, 1, 2] == HEIGHT) & (random.random(len(boxes)) < 0.2))
        boxes[walls, 1, (boxes[walls, 1] - boxes[walls, 0])[:, :2].argmax(axis=1)] -= 2
    sides = np.concatenate([box(*each) for each in boxes]).reshape(-1, 2, 3, 3)
    return sides[random.random(len(sides)) >= 0.03 * damaged].reshape(-1, 3, 3)


def maze_scene(side=10, damaged=False):
    return scene_of(thing(maze(side, damaged)), start(FIRST_START))


def maze_origins(side, count=5000):
    """Points all over the rooms, clear of the walls."""
    random = np.random.default_rng(0)
    reach = PITCH / 2 - 2 * WALL
    return random.choice(room_centres(side), count) + random.uniform(
        (-reach, -reach, 0), (reach, reach, 120), (count, 3)
    )
