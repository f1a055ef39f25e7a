"""Files that ask for as much work as their size allows. Each function writes one of size `count` and returns it."""

import numpy as np

from ogretool.model.level.records import FaceType
from tests.levels.building import arch, build_level, level_bytes, walls


def _written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def _scene(nodes):
    return f'<scene formatVersion="1.1"><nodes>{nodes}</nodes></scene>'


def namesakes(folder, count):
    """Nodes and entities that all have one name, so that each must be given another."""
    return _written(folder / "a.scene", _scene('<node name="n"><entity name="e" meshFile="a.mesh"/></node>\n' * count))


def nested_nodes(folder, count):
    return _written(folder / "a.scene", _scene("<node>" * count + "</node>" * count))


def inherited_materials(folder, count):
    """Chains of ten, each link adding a pass."""
    lines = (
        f"material m{n} {f': m{n - 1}' if n % 10 else ''} {{ technique {{ pass p{n} {{ lighting off\n}} }} }}\n"
        for n in range(count)
    )
    return _written(folder / "a.material", "".join(lines))


def import_cycle(folder, count):
    """Rings of ten scripts that import one another, all imported by one more."""
    for n in range(count):
        following = n - n % 10 + (n + 1) % 10
        _written(
            folder / f"s{n}.material", f'import * from "s{following}.material"\nmaterial m{n} : m{following} {{ }}\n'
        )
    return _written(
        folder / "a.material", "".join(f'import * from "s{n}.material"\n' for n in range(count)) + "material a : m0 { }"
    )


def _repeated_face(level, face, count):
    level.faces = np.repeat(level.faces[face : face + 1], count)
    level.leaf_faces[:] = 0
    level.models["face_count"] = count
    return level_bytes(level)


def patches(folder, count):
    """Tall patches that share their control points."""
    return _written(folder / "a.bsp", _repeated_face(build_level([arch(height=4000)]), 0, count))


def shared_indices(folder, count):
    """Faces that all use one range of 1,000 triangles."""
    level = build_level(walls())
    level.indices = np.tile(level.indices[:3], 1000)
    level.faces["type"], level.faces["index_count"] = FaceType.MESH, 3000
    return _written(folder / "a.bsp", _repeated_face(level, 0, count))
