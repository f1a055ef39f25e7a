"""Vectors as tuples, which kernels keep in registers."""

import math

from ogretool.geometry.jit import helper, inlined
from ogretool.geometry.transform import Vector


@inlined
def plus(a: Vector, b: Vector) -> Vector:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


@inlined
def minus(a: Vector, b: Vector) -> Vector:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


@inlined
def scaled(a: Vector, factor: float) -> Vector:
    return (a[0] * factor, a[1] * factor, a[2] * factor)


@inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


@inlined
def unit(a: Vector) -> Vector:
    length = math.sqrt(dot(a, a))
    return scaled(a, 1 / length) if length > 0 else a


@helper
def distance_to_triangle(place: Vector, a: Vector, b: Vector, c: Vector) -> float:
    normal = cross(minus(b, a), minus(c, a))
    squared = math.inf
    for start, end in ((a, b), (b, c), (c, a)):
        edge, offset = minus(end, start), minus(place, start)
        if dot(cross(edge, offset), normal) <= 0:
            beyond = minus(offset, scaled(edge, min(max(dot(offset, edge) / dot(edge, edge), 0.0), 1.0)))
            squared = min(squared, dot(beyond, beyond))
    return math.sqrt(squared if squared < math.inf else dot(minus(place, a), normal) ** 2 / dot(normal, normal))
