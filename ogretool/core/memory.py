"""Refuses up front what would not fit in memory. The costs are rounded up from whole runs: see benchmarks/memory.py."""

import math

from ogretool.core.errors import LimitError
from ogretool.core.limits import Limits, current_limits

_USUAL = Limits()
_LIBRARIES = 250 << 20
_SCENE_OBJECT = 1_500
_BONE_WEIGHT = 200

# Bytes for each byte of a file, by its format.
_READING = {"dotscene": 13, "stl": 14, "off": 12, "obj": 10, "ply": 8, "gltf": 8, "glb": 8, "bsp": 7}
_READING |= {"map": 20, "ase": 15}
_READING_ANY_OTHER = 3

# Bytes for each triangle and each vertex, by the job or by the format that is written.
_GEOMETRY = {
    "compile": (3_300, 500),
    "render": (380, 280),
    "stl": (300, 300),
    "off": (280, 300),
    "obj": (130, 300),
    "mesh-xml": (60, 440),
    "--weld": (60, 380),
    "--normals": (1_150, 60),
    "--tangents": (1_050, 130),
    "--simplify": (270, 420),
    "--lod": (270, 420),
    "--optimize": (210, 170),
    "--edge-lists": (550, 70),
}
_GEOMETRY_IN_ANY_OTHER = (60, 330)


def check_reading(format_name: str, size: int, path: str) -> None:
    _check(size * _READING.get(format_name, _READING_ANY_OTHER), f"{size:,} bytes of this format", path)


def check_geometry(job: str, triangles: int, vertices: int, path: str | None = None, *, weights: int = 0) -> None:
    each_triangle, each_vertex = _GEOMETRY.get(job, _GEOMETRY_IN_ANY_OTHER)
    _check(
        triangles * each_triangle + vertices * each_vertex + weights * _BONE_WEIGHT, f"{triangles:,} triangles", path
    )


def check_scene_objects(count: int, path: str) -> None:
    _check(count * _SCENE_OBJECT, f"{count:,} nodes and objects", path)


def _check(cost: int, what: str, path: str | None) -> None:
    limits = current_limits()
    # Whoever lets larger assets in means them to have the memory too.
    growth = max(1, *(getattr(limits, name) / getattr(_USUAL, name) for name in ("file_bytes", "objects", "triangles")))
    needed, allowed = (cost + _LIBRARIES) / (1 << 30), limits.memory * growth / (1 << 30)
    if needed > allowed:
        message = f"{what} would take about {needed:.1f} GB of memory, which is past the limit of {allowed:.2g} GB"
        raise LimitError(f"{message}; --max memory={math.ceil(needed)}G raises it", path=path)
