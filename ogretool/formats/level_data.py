"""`NAME.level.json`, the side file of a converted level. docs/round-trip.md specifies it."""

import base64
import binascii
import json
import zlib
from dataclasses import asdict
from typing import Any, TypeVar

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.limits import check_limit
from ogretool.model.arrays import Array, expand_ranges
from ogretool.model.level_data import (
    CARRIED_BRUSH,
    CARRIED_SIDE,
    CARRIED_VERTEX,
    CarriedAtlas,
    CarriedFog,
    CarriedGrid,
    CarriedMaterial,
    CarriedNode,
    CarriedShader,
    LevelData,
)
from ogretool.model.level_records import FACE, GRID_POINT, VERTEX, FaceType
from ogretool.model.transform import Vector

_FORMAT = "ogretool level data"
_VERSION = 1
_RGB = np.dtype(("u1", 3))
_NODE_ARRAYS = {
    "mesh_vertices": CARRIED_VERTEX,
    "brushes": CARRIED_BRUSH,
    "sides": CARRIED_SIDE,
    "faces": FACE,
    "vertices": VERTEX,
    "indices": np.dtype("<i4"),
}

Value = TypeVar("Value")


def write_level_data(data: LevelData) -> bytes:
    grid = data.light_grid
    document = {
        "format": _FORMAT,
        "version": _VERSION,
        "shaders": [asdict(shader) for shader in data.shaders],
        "materials": {name: asdict(material) for name, material in data.materials.items()},
        "atlases": [
            {
                "image": atlas.image,
                "size": atlas.clipped.shape[1::-1],
                "page_size": atlas.page_size,
                "clipped": _packed(atlas.clipped),
            }
            for atlas in data.atlases
        ],
        "light_grid": {"minimum": grid.minimum, "maximum": grid.maximum, "points": _packed(grid.points)},
        "nodes": {name: _node_document(node) for name, node in data.nodes.items()},
    }
    return json.dumps(document, indent=1, allow_nan=False).encode() + b"\n"


def _node_document(node: CarriedNode) -> dict[str, Any]:
    document = {
        "kind": node.kind,
        "shadowed_keys": node.shadowed_keys,
        "mesh_digest": node.mesh_digest,
        "collision_digest": node.collision_digest,
        "fogs": [asdict(fog) for fog in node.fogs],
    }
    arrays = {name: _packed(getattr(node, name)) for name in _NODE_ARRAYS if len(getattr(node, name))}
    return {key: value for key, value in document.items() if value} | arrays


def _packed(array: Array) -> str:
    return base64.b64encode(zlib.compress(array.tobytes(), 1)).decode()


class _Field:
    """A value of the document that knows where it stands, for errors."""

    def __init__(self, value: Any, where: str = "") -> None:
        self.value = value
        self.where = where

    def fault(self, message: str) -> AssetError:
        return AssetError(message, where=self.where or None)

    def of(self, kind: type[Value]) -> Value:
        if type(self.value) is not kind:
            raise self.fault(f"a value of type {kind.__name__} is expected here")
        return self.value

    def get(self, key: str, default: Any = None) -> "_Field":
        return _Field(self.of(dict).get(key, default), f"{self.where}.{key}".lstrip("."))

    def items(self, count: int | None = None) -> list["_Field"]:
        if count is not None and len(self.of(list)) != count:
            raise self.fault(f"{count} values are expected here")
        return [_Field(item, f"{self.where}[{number}]") for number, item in enumerate(self.of(list))]

    def members(self) -> dict[str, "_Field"]:
        return {key: self.get(key) for key in self.of(dict)}

    def within(self, low: int, end: int) -> int:
        if not low <= self.of(int) < end:
            raise self.fault(f"{self.value} is not from {low} to {end - 1}")
        return self.of(int)

    def point(self) -> Vector:
        x, y, z = (item.value for item in self.items(3))
        if not all(type(value) in (int, float) and abs(value) < 1e38 for value in (x, y, z)):
            raise self.fault("three finite numbers are expected here")
        return (float(x), float(y), float(z))

    def array(self, dtype: np.dtype[Any]) -> Array:
        stream = zlib.decompressobj()
        pieces, size = [], 0
        try:
            pending = base64.b64decode(self.of(str), validate=True)
            while pending:
                pieces.append(stream.decompress(pending, 1 << 24))
                pending, size = stream.unconsumed_tail, size + len(pieces[-1])
                check_limit("file_bytes", size, "bytes when expanded", where=self.where)
            raw = b"".join([*pieces, stream.flush()])
        except (binascii.Error, zlib.error, ValueError) as error:
            raise self.fault(f"the packed array is damaged: {error}") from None
        if len(raw) % dtype.itemsize or (self.value and not stream.eof):
            raise self.fault("the packed array is cut off")
        return np.frombuffer(raw, dtype)


def read_level_data(raw: bytes, path: str) -> LevelData:
    try:
        return _read(_Field(json.loads(raw)))
    except json.JSONDecodeError as error:
        raise AssetError(f"not valid JSON: {error.msg}", path=path, line=error.lineno) from None
    except (ValueError, RecursionError):
        raise AssetError("not valid JSON", path=path, line=1) from None
    except AssetError as error:
        error.path = path
        raise


def _read(document: _Field) -> LevelData:
    if document.get("format").value != _FORMAT:
        raise document.fault(f"its `format` is not '{_FORMAT}'")
    if document.get("version").value != _VERSION:
        raise document.fault(f"version {document.get('version').value!r} needs another release of ogretool")
    shaders = [_read_shader(each) for each in document.get("shaders").items()]
    atlases = [_read_atlas(each) for each in document.get("atlases").items()]
    materials = {
        name: CarriedMaterial(
            each.get("shader").within(0, len(shaders)),
            each.get("lightmap").within(-3, len(atlases)),
            tuple(image.of(str) for image in each.get("images").items()),
        )
        for name, each in document.get("materials").members().items()
    }
    grid = document.get("light_grid")
    light_grid = CarriedGrid(
        grid.get("minimum").point(), grid.get("maximum").point(), grid.get("points").array(GRID_POINT)
    )
    nodes = {name: _read_node(each, len(shaders)) for name, each in document.get("nodes").members().items()}
    return LevelData(shaders, materials, atlases, light_grid, nodes)


def _read_shader(shader: _Field) -> CarriedShader:
    surface_flags, contents = (shader.get(key).within(0, 1 << 32) for key in ("surface_flags", "contents"))
    return CarriedShader(shader.get("name").of(str), surface_flags, contents, shader.get("blocks_sight").of(bool))


def _read_atlas(atlas: _Field) -> CarriedAtlas:
    width, height = (side.within(1, 1 << 16) for side in atlas.get("size").items(2))
    page_width, page_height = (side.within(1, 1 << 16) for side in atlas.get("page_size").items(2))
    clipped = atlas.get("clipped").array(_RGB)
    if len(clipped) != width * height or width % page_width or height % page_height:
        raise atlas.fault("its sizes do not fit one another")
    return CarriedAtlas(atlas.get("image").of(str), (page_width, page_height), clipped.reshape(height, width, 3))


def _read_node(field: _Field, shader_count: int) -> CarriedNode:
    node = CarriedNode(field.get("kind").value)
    if node.kind not in ("world", "model", "entity"):
        raise field.get("kind").fault("world, model or entity is expected here")
    for name, dtype in _NODE_ARRAYS.items():
        setattr(node, name, field.get(name, "").array(dtype))
    node.mesh_digest = field.get("mesh_digest", "").of(str) or None
    node.collision_digest = field.get("collision_digest", "").of(str) or None
    for pair in field.get("shadowed_keys", []).items():
        key, value = pair.items(2)
        node.shadowed_keys.append((key.of(str), value.of(str)))
    for fog in field.get("fogs", []).items():
        brush = fog.get("brush").within(-1, len(node.brushes))
        sides = int(node.brushes["side_count"][brush]) if brush >= 0 else 0
        number, shader = fog.get("number").of(int), fog.get("shader").of(str)
        node.fogs.append(CarriedFog(number, shader, brush, fog.get("visible_side").within(-1, sides)))
    if fault := _fault_in_brushes(node, shader_count) or _fault_in_faces(node, shader_count):
        raise field.fault(fault)
    return node


def _outside(numbers: Array, end: Array | int) -> bool:
    return bool(((numbers < 0) | (numbers >= end)).any())


def _fault_in_brushes(node: CarriedNode, shader_count: int) -> str | None:
    counts = node.brushes["side_count"]
    if (counts < 0).any() or counts.sum(dtype=np.int64) != len(node.sides):
        return "the brushes' side counts do not add up to the sides"
    if _outside(node.brushes["shader"], shader_count) or _outside(node.sides["shader"], shader_count):
        return "a brush names a shader that does not exist"
    if not (np.isfinite(node.sides["normal"]).all() and np.isfinite(node.sides["distance"]).all()):
        return "a brush side is not finite"
    return None


def _fault_in_faces(node: CarriedNode, shader_count: int) -> str | None:
    faces = node.faces
    if _outside(faces["shader"], shader_count) or _outside(faces["type"] - 1, FaceType.FLARE):
        return "a face has a shader or type that does not exist"
    # Each face takes the next vertices and indices, so that none can be used twice.
    for first, count, items in (
        ("first_vertex", "vertex_count", node.vertices),
        ("first_index", "index_count", node.indices),
    ):
        ends = np.cumsum(faces[count], dtype=np.int64)
        if (faces[count] < 0).any() or (faces[first] != ends - faces[count]).any() or ends[-1:].sum() != len(items):
            return f"the faces' {count}s do not add up"
    used = node.indices[expand_ranges(faces["first_index"], faces["index_count"])]
    if _outside(used, np.repeat(faces["vertex_count"], faces["index_count"])) or (faces["index_count"] % 3).any():
        return "a face's index is out of range"
    patches = faces[faces["type"] == FaceType.PATCH]
    sizes = patches["patch_size"].astype(np.int64)
    if ((sizes < 3) | (sizes % 2 == 0)).any() or (sizes.prod(axis=1) != patches["vertex_count"]).any():
        return "a patch's size does not fit its control points"
    return None if np.isfinite(node.vertices["position"]).all() else "a vertex is not finite"
