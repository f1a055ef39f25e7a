"""The registry of record types: each model class with its identifier and codec."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from ogretool.formats.bscene.container import Block, Input, Output, block
from ogretool.formats.bscene.parts import read_optional_extension, write_optional_extension
from ogretool.model import scene as model

Custom = TypeVar("Custom", bound=model.SceneObject)

NODE = 0x0001
ENTITY = 0x0011
AMBIENT, BACKGROUND, SCENE_EXTENSION = 0x0100, 0x0101, 0x0106
CUSTOM_IDENTIFIERS = range(0x8000, 0x10000)

NODE_RECORD = struct.Struct("<HHI10fII")
ENTITY_RECORD = struct.Struct("<HHIIII??")
"""A whole entity that has no optional part. Most objects are such, so they are read and written in one step."""
ENTITY_LENGTH = ENTITY_RECORD.size - 8


@dataclass(frozen=True, slots=True)
class RecordType:
    identifier: int
    model: type
    read: Callable[[Input], Any]
    write: Callable[[Any, Output], None]


def _fixed(identifier: int, layout: Block[Any]) -> RecordType:
    return RecordType(identifier, layout.model, layout.read, layout.write)


_BILLBOARD_SET = block(model.BillboardSet, material="string", width="float", height="float", type="word", origin="word")
_BILLBOARD = block(model.Billboard, position="vector", rotation="float", colour="colour")


def _read_billboard_set(source: Input) -> model.BillboardSet:
    billboards = _BILLBOARD_SET.read(source)
    for _ in source.count(34, "billboards"):
        billboard = _BILLBOARD.read(source)
        if source.unpack("?", "a billboard")[0]:
            billboard.size = source.floats(2, "a billboard's size")
        billboard.extension = read_optional_extension(source)
        billboards.billboards.append(billboard)
    return billboards


def _write_billboard_set(billboards: model.BillboardSet, output: Output) -> None:
    _BILLBOARD_SET.write(billboards, output)
    output.pack("I", len(billboards.billboards))
    for billboard in billboards.billboards:
        _BILLBOARD.write(billboard, output)
        output.pack("?", billboard.size is not None)
        output.floats(billboard.size or ())
        write_optional_extension(billboard.extension, output)


# fmt: off
_OBJECT_TYPES = (
    _fixed(0x0010, block(model.Unknown, type="string")),
    _fixed(ENTITY, block(model.Entity, mesh="string", material="string?", cast_shadows="bool", visible="bool")),
    _fixed(0x0012, block(
        model.Light, type="word", cast_shadows="bool", visible="bool", diffuse="colour", specular="colour",
        power="float", range="float", constant="float", linear="float", quadratic="float",
        inner_angle="float", outer_angle="float", falloff="float", source_size="pair",
    )),
    _fixed(0x0013, block(
        model.Camera, projection="word", fov_y="float", aspect="float", near="float", far="float",
        ortho_height="float?",
    )),
    RecordType(0x0014, model.BillboardSet, _read_billboard_set, _write_billboard_set),
    _fixed(0x0015, block(model.ParticleSystem, template="string")),
    _fixed(0x0016, block(
        model.Plane, material="string", normal="vector", up="vector", distance="float", width="float", height="float",
        x_segments="u32", y_segments="u32", uv_sets="u32", u_tile="float", v_tile="float", has_normals="bool",
    )),
)

_SKY = {"material": "string", "active": "bool", "draw_first": "bool", "distance": "float"}
PROPERTY_TYPES = (
    _fixed(0x0102, block(model.Fog, mode="word", colour="colour", density="float", start="float", end="float")),
    _fixed(0x0103, block(model.SkyBox, **_SKY, rotation="quaternion")),
    _fixed(0x0104, block(model.SkyDome, **_SKY, rotation="quaternion", curvature="float", tiling="float")),
    _fixed(0x0105, block(model.SkyPlane, **_SKY, normal="vector", scale="float", tiling="float", bow="float")),
)
# fmt: on

OBJECTS_BY_IDENTIFIER = {each.identifier: each for each in _OBJECT_TYPES}
_OBJECTS_BY_MODEL = {each.model: each for each in _OBJECT_TYPES}


def record_type_of(thing: model.SceneObject) -> RecordType | None:
    return next((_OBJECTS_BY_MODEL[base] for base in type(thing).__mro__ if base in _OBJECTS_BY_MODEL), None)


def read_payload(source: Input) -> bytes:
    (size,) = source.unpack("I", "a record")
    return source.take(size, "a record")


def write_payload(payload: bytes, output: Output) -> None:
    output.pack("I", len(payload))
    output.body += payload


def register_object_type(
    cls: type[Custom], identifier: int, encode: Callable[[Custom], bytes], decode: Callable[[bytes], Custom]
) -> None:
    """Let `.bscene` files hold a program's own subclass of `SceneObject`, under an identifier from 0x8000 to 0xFFFF.

    `encode` and `decode` deal with the class's own fields. Its name, user data and extension are saved for it.
    """
    if identifier not in CUSTOM_IDENTIFIERS:
        raise ValueError(f"a program's own identifiers run from 0x8000 to 0xFFFF, and {identifier:#x} is not one")
    holder = OBJECTS_BY_IDENTIFIER.get(identifier)
    if holder and holder.model is not cls:
        raise ValueError(f"the identifier {identifier:#x} already stands for {holder.model.__name__}")
    if cls in _OBJECTS_BY_MODEL and not holder:
        raise ValueError(f"{cls.__name__} already has the identifier {_OBJECTS_BY_MODEL[cls].identifier:#x}")

    def read(source: Input) -> Custom:
        start, payload = source.offset, read_payload(source)
        try:
            return decode(payload)
        except Exception as error:  # whatever a program's decoder raises, the file is at fault
            raise source.error(f"a {cls.__name__} cannot be decoded: {error}", start) from error

    record_type = RecordType(identifier, cls, read, lambda thing, output: write_payload(encode(thing), output))
    OBJECTS_BY_IDENTIFIER[identifier] = _OBJECTS_BY_MODEL[cls] = record_type
