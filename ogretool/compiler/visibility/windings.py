"""Planes and convex polygons inside kernels. A polygon is an array of corners; a plane is a tuple of four floats."""

import math

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.geometry.jit import helper

Plane = tuple[float, float, float, float]

MOST_CORNERS = 32
# The outward directions of an octagon's sides in a plane's two axes, going round.
OCTAGON = np.array([[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]], np.float64)
OCTAGON_STEPS = np.linalg.norm(OCTAGON, axis=1)
"""What moving each side out by one unit adds to its extent."""

_SAME_CORNER = 1e-6


def blank_polygons(count: int) -> Array:
    return np.zeros((count, MOST_CORNERS, 3))


def plane_frames(planes: Array) -> Array:
    """For each plane, three rows: two axes along it, of which a wall's first is level, and a point on it."""
    normals = planes[:, :3]
    guides = np.where(np.abs(normals[:, 2:]) < 0.9, [0.0, 0.0, 1.0], [0.0, 1.0, 0.0])
    squares = np.maximum((normals**2).sum(axis=1, keepdims=True), 0.5)  # leaves have no plane
    across = np.cross(guides, normals)
    across /= np.maximum(np.linalg.norm(across, axis=1, keepdims=True), 0.1)
    return np.stack([across, np.cross(normals, across) / np.sqrt(squares), normals * planes[:, 3:] / squares], axis=1)


@helper
def plane_at(planes: Array, row: int) -> Plane:
    return planes[row, 0], planes[row, 1], planes[row, 2], planes[row, 3]


@helper
def scaled(plane: Plane, factor: float) -> Plane:
    return plane[0] * factor, plane[1] * factor, plane[2] * factor, plane[3] * factor


@helper
def alignment(first: Plane, second: Plane) -> float:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


@helper
def height(points: Array, row: int, plane: Plane) -> float:
    result: float = points[row, 0] * plane[0] + points[row, 1] * plane[1] + points[row, 2] * plane[2] - plane[3]
    return result


@helper
def height_range(points: Array, plane: Plane) -> tuple[float, float]:
    low, high = math.inf, -math.inf
    for row in range(len(points)):
        here = height(points, row, plane)
        low = here if here < low else low
        high = here if here > high else high
    return low, high


@helper
def copy_corners(polygon: Array, target: Array) -> int:
    for corner in range(len(polygon)):
        for axis in range(3):
            target[corner, axis] = polygon[corner, axis]
    return len(polygon)


@helper
def keep_front(polygon: Array, plane: Plane, target: Array) -> int:
    """Write the part in front of the plane to `target`, and return its number of corners.

    If there would be too many, the polygon is left whole. For every caller, too large a polygon is the safe error.
    """
    if len(polygon) == 0:
        return 0
    count = 0
    last = len(polygon) - 1
    before = height(polygon, last, plane)
    for corner in range(len(polygon)):
        if count + 2 > MOST_CORNERS:
            return copy_corners(polygon, target)
        here = height(polygon, corner, plane)
        if here * before < 0:
            share = before / (before - here)
            for axis in range(3):
                target[count, axis] = polygon[last, axis] + share * (polygon[corner, axis] - polygon[last, axis])
            count += 1
        if here >= 0:
            for axis in range(3):
                target[count, axis] = polygon[corner, axis]
            count += 1
        last, before = corner, here
    return count


@helper
def area_and_perimeter(polygon: Array) -> tuple[float, float]:
    x = y = z = perimeter = 0.0
    for corner in range(len(polygon)):
        dx, dy, dz = step(polygon, corner - 1, corner)
        rx, ry, rz = step(polygon, 0, corner)
        x, y, z = x + ry * dz - rz * dy, y + rz * dx - rx * dz, z + rx * dy - ry * dx
        perimeter += math.sqrt(dx * dx + dy * dy + dz * dz)
    return math.sqrt(x * x + y * y + z * z) / 2, perimeter


@helper
def step(points: Array, start: int, end: int) -> tuple[float, float, float]:
    return points[end, 0] - points[start, 0], points[end, 1] - points[start, 1], points[end, 2] - points[start, 2]


@helper
def widen_box(box: Array, points: Array) -> None:
    for row in range(len(points)):
        for axis in range(3):
            here = points[row, axis]
            box[0, axis] = here if here < box[0, axis] else box[0, axis]
            box[1, axis] = here if here > box[1, axis] else box[1, axis]


@helper
def fit_box(box: Array, points: Array) -> None:
    for axis in range(3):
        box[0, axis], box[1, axis] = math.inf, -math.inf
    widen_box(box, points)


@helper
def widen_octagon(extents: Array, frame: Array, polygon: Array) -> None:
    """An octagon is how far it reaches in each of the `OCTAGON` directions of a plane's frame."""
    for corner in range(len(polygon)):
        u = height(polygon, corner, (frame[0, 0], frame[0, 1], frame[0, 2], 0.0))
        v = height(polygon, corner, (frame[1, 0], frame[1, 1], frame[1, 2], 0.0))
        for side in range(8):
            reach = u * OCTAGON[side, 0] + v * OCTAGON[side, 1]
            extents[side] = reach if reach > extents[side] else extents[side]


@helper
def side_length(extents: Array, side: int) -> float:
    """In proportion to the length of an octagon's side."""
    result: float = extents[side - 1] + extents[(side + 1) & 7] - extents[side] * (2 - (side & 1))
    return result


@helper
def octagon_corners(extents: Array, frame: Array, target: Array) -> int:
    count = 0
    for side in range(8):
        if abs(side_length(extents, side)) > _SAME_CORNER:
            after = (side + 1) & 7
            u = extents[side] * OCTAGON[after, 1] - extents[after] * OCTAGON[side, 1]
            v = extents[after] * OCTAGON[side, 0] - extents[side] * OCTAGON[after, 0]
            for axis in range(3):
                target[count, axis] = u * frame[0, axis] + v * frame[1, axis] + frame[2, axis]
            count += 1
    return count
