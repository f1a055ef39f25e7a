"""`NAME.level.json`, the side file of a converted level. docs/round-trip.md specifies it."""

import base64
import binascii
import json
import zlib
from typing import Any

import numpy as np

from ogretool.core.deflate import compress
from ogretool.core.errors import AssetError
from ogretool.core.limits import check_limit
from ogretool.formats.common.json_items import JsonItem, parse_json
from ogretool.geometry.arrays import Array, expand_ranges
from ogretool.geometry.transform import ZERO
from ogretool.model.level.data import (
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
from ogretool.model.level.records import FACE, GRID_POINT, VERTEX, FaceType

_FORMAT = "ogretool level data"
_VERSION = 1
_BYTE = np.dtype("u1")
_RGB = np.dtype(("u1", 3))
_NODE_ARRAYS = {
    "mesh_vertices": CARRIED_VERTEX,
    "brushes": CARRIED_BRUSH,
    "sides": CARRIED_SIDE,
    "faces": FACE,
    "vertices": VERTEX,
    "indices": np.dtype("<i4"),
}


def write_level_data(data: LevelData) -> bytes:
    grid = data.light_grid
    document = {
        "format": _FORMAT,
        "version": _VERSION,
        "shaders": [shader._asdict() for shader in data.shaders],
        "materials": {name: material._asdict() for name, material in data.materials.items()},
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
    if data.files:
        document["files"] = {name: _packed(np.frombuffer(raw, _BYTE)) for name, raw in data.files.items()}
    return json.dumps(document, indent=1, allow_nan=False).encode() + b"\n"


def _node_document(node: CarriedNode) -> dict[str, Any]:
    document = {
        "kind": node.kind,
        "shadowed_keys": node.shadowed_keys,
        "mesh_digest": node.mesh_digest,
        "collision_digest": node.collision_digest,
        "fogs": [fog._asdict() for fog in node.fogs],
    }
    arrays = {name: _packed(getattr(node, name)) for name in _NODE_ARRAYS if len(getattr(node, name))}
    return {key: value for key, value in document.items() if value} | arrays


def _packed(array: Array) -> str:
    return base64.b64encode(compress(array.tobytes(), 1)).decode()


def _unpacked(item: JsonItem, key: str, dtype: np.dtype[Any]) -> Array:
    text, stream = item.text(key), zlib.decompressobj()
    pieces, size = [], 0
    try:
        pending = base64.b64decode(text, validate=True)
        while pending:
            pieces.append(stream.decompress(pending, 1 << 24))
            pending, size = stream.unconsumed_tail, size + len(pieces[-1])
            check_limit("file_bytes", size, "bytes when expanded", where=f"{item.pointer}/{key}")
        raw = b"".join([*pieces, stream.flush()])
    except (binascii.Error, zlib.error, ValueError) as error:
        raise item.error(f"the packed array is damaged: {error}", key) from None
    if len(raw) % dtype.itemsize or (text and not stream.eof):
        raise item.error("the packed array is cut off", key)
    return np.frombuffer(raw, dtype)


def read_level_data(raw: bytes, path: str) -> LevelData:
    try:
        return _read(JsonItem(parse_json(raw)))
    except AssetError as error:
        error.path = path
        raise


def _read(document: JsonItem) -> LevelData:
    if document.members.get("format") != _FORMAT:
        raise document.error(f"its `format` is not '{_FORMAT}'")
    if (version := document.integer("version")) != _VERSION:
        raise document.error(f"version {version} needs another release of ogretool")
    document.require("shaders", "atlases", "materials", "light_grid", "nodes")
    shaders = [_read_shader(each) for each in document.children("shaders")]
    atlases = [_read_atlas(each) for each in document.children("atlases")]
    materials = {
        name: CarriedMaterial(
            each.index("shader", shaders), each.within("lightmap", -3, len(atlases)), tuple(each.texts("images"))
        )
        for name, each in document.named_children("materials").items()
    }
    nodes = {name: _read_node(each, len(shaders)) for name, each in document.named_children("nodes").items()}
    grid = _read_grid(document.child("light_grid"))
    return LevelData(shaders, materials, atlases, grid, nodes, _read_files(document.child("files")))


def _read_files(packed: JsonItem) -> dict[str, bytes]:
    files, size = {}, 0
    for name in packed.members:
        files[name] = _unpacked(packed, name, _BYTE).tobytes()
        size += len(files[name])
        check_limit("file_bytes", size, "bytes when expanded", where=packed.pointer)
    return files


def _read_shader(shader: JsonItem) -> CarriedShader:
    shader.require("name", "blocks_sight")
    surface_flags, contents = (shader.within(key, 0, 1 << 32) for key in ("surface_flags", "contents"))
    return CarriedShader(shader.text("name"), surface_flags, contents, shader.flag("blocks_sight"))


def _read_atlas(atlas: JsonItem) -> CarriedAtlas:
    atlas.require("image")
    width, height, page_width, page_height = (
        atlas.array(key, 2).within(side, 1, 1 << 16) for key in ("size", "page_size") for side in "01"
    )
    clipped = _unpacked(atlas, "clipped", _RGB)
    if len(clipped) != width * height or width % page_width or height % page_height:
        raise atlas.error("its sizes do not fit one another")
    return CarriedAtlas(atlas.text("image"), (page_width, page_height), clipped.reshape(height, width, 3))


def _read_grid(grid: JsonItem) -> CarriedGrid:
    grid.require("minimum", "maximum", "points")
    return CarriedGrid(
        grid.numbers("minimum", ZERO), grid.numbers("maximum", ZERO), _unpacked(grid, "points", GRID_POINT)
    )


def _read_node(item: JsonItem, shader_count: int) -> CarriedNode:
    node = CarriedNode(item.choice("kind", ("world", "model", "entity")))  # type: ignore[arg-type]
    for name, dtype in _NODE_ARRAYS.items():
        setattr(node, name, _unpacked(item, name, dtype))
    node.mesh_digest = item.text("mesh_digest") or None
    node.collision_digest = item.text("collision_digest") or None
    shadowed = item.array("shadowed_keys")
    pairs = (shadowed.array(place, 2) for place in shadowed.members)
    node.shadowed_keys = [(pair.text("0"), pair.text("1")) for pair in pairs]
    node.fogs = [_read_fog(each, node.brushes) for each in item.children("fogs")]
    if fault := _fault_in_brushes(node, shader_count) or _fault_in_faces(node, shader_count):
        raise item.error(fault)
    return node


def _read_fog(fog: JsonItem, brushes: Array) -> CarriedFog:
    fog.require("shader")
    brush = fog.within("brush", -1, len(brushes))
    sides = int(brushes["side_count"][brush]) if brush >= 0 else 0
    return CarriedFog(fog.integer("number"), fog.text("shader"), brush, fog.within("visible_side", -1, sides))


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
