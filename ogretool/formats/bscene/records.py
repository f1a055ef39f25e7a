"""Each model class with its record type and codec, and the optional parts of a record, such as its user data."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from ogretool.core.errors import raise_if_out_of_memory
from ogretool.core.limits import check_limit
from ogretool.formats.bscene.container import Block, Input, Output, block
from ogretool.formats.common.xml.repair import is_name
from ogretool.model import scene as model
from ogretool.model.scene import Animation, Keyframe, Target, UserData, UserValue
from ogretool.model.scene.element import Element

USER_DATA, EXTENSION = 1, 2
LOOK_TARGET, TRACK_TARGET, ANIMATIONS = 4, 8, 16
SUBMESH_MATERIALS = 4

_BOOL, _INT, _FLOAT, _STRING = range(4)

TARGET = block(Target, node="string", position="vector", local_direction="vector", relative_to="word")
_ANIMATION = block(
    Animation,
    name="string",
    length="float",
    interpolation="word",
    rotation_interpolation="word",
    enabled="bool",
    loop="bool",
)
_KEYFRAME = block(Keyframe, time="float", position="vector", rotation="quaternion", scale="vector")

Custom = TypeVar("Custom", bound=model.SceneObject)

NODE = 0x0001
ENTITY = 0x0011
AMBIENT, BACKGROUND, SCENE_EXTENSION = 0x0100, 0x0101, 0x0106
CUSTOM_IDENTIFIERS = range(0x8000, 0x10000)

NODE_RECORD = struct.Struct("<HHI10fII")
ENTITY_RECORD = struct.Struct("<HHIIII??")
"""A whole entity that has no optional part. Most objects are such, so they are read and written in one step."""
ENTITY_LENGTH = ENTITY_RECORD.size - 8


def read_user_data(source: Input) -> UserData:
    return {source.string("a key"): _read_value(source) for _ in source.count(6, "user data values")}


def _read_value(source: Input) -> UserValue:
    what = "a user data value"
    (kind,) = source.unpack("B", what)
    if kind == _STRING:
        return source.string(what)
    if kind == _FLOAT:
        return float(source.floats(1, what)[0])
    if kind == _INT:
        return int(source.unpack("q", what)[0])
    if kind == _BOOL:
        return bool(source.unpack("B", what)[0])
    raise source.error(f"{what} has the unknown type {kind}", source.offset - 1)


def write_user_data(values: UserData, output: Output) -> None:
    output.pack("I", len(values))
    for key, value in values.items():
        output.string(key)
        if isinstance(value, bool):
            output.pack("B?", _BOOL, value)
        elif isinstance(value, int) and -(2**63) <= value < 2**63:
            output.pack("Bq", _INT, value)
        elif isinstance(value, float):
            output.pack("B", _FLOAT)
            output.floats([value])
        else:
            output.pack("BI", _STRING, output.index_of(str(value)))


def read_extension(source: Input) -> Element:
    root, children = _read_element(source)
    pending = [(root, iter(children))]
    while pending:
        parent, left = pending[-1]
        if next(left, None) is None:
            pending.pop()
            continue
        child, children = _read_element(source)
        parent.children.append(child)
        pending.append((child, iter(children)))
        check_limit("nesting", len(pending), "levels of extension data", offset=source.offset)
    return root


def _read_element(source: Input) -> tuple[Element, range]:
    element = Element(_read_name(source), text=source.string("an element"), tail=source.string("an element"))
    element.attributes = {_read_name(source): source.string("an attribute") for _ in source.count(8, "attributes")}
    return element, source.count(20, "elements")


def _read_name(source: Input) -> str:
    name = source.string("an element")
    if not is_name(name):
        raise source.error(f"'{name[:40]}' in the extension data is not an XML name", source.offset - 4)
    return name


def write_extension(root: Element, output: Output) -> None:
    for element in root.walk():
        output.pack("4I", *map(output.index_of, (element.tag, element.text, element.tail)), len(element.attributes))
        for name, value in element.attributes.items():
            output.pack("II", output.index_of(name), output.index_of(value))
        output.pack("I", len(element.children))


def read_optional_extension(source: Input) -> Element | None:
    return read_extension(source) if source.unpack("?", "a flag")[0] else None


def write_optional_extension(extension: Element | None, output: Output) -> None:
    output.pack("?", extension is not None)
    if extension:
        write_extension(extension, output)


def read_animations(source: Input) -> list[Animation]:
    animations = []
    for _ in source.count(17, "animations"):
        animation = _ANIMATION.read(source)
        for _ in source.count(45, "keyframes"):
            animation.keyframes.append(_KEYFRAME.read(source))
            animation.keyframes[-1].extension = read_optional_extension(source)
        animation.extension = read_optional_extension(source)
        animations.append(animation)
    return animations


def write_animations(animations: list[Animation], output: Output) -> None:
    output.pack("I", len(animations))
    for animation in animations:
        _ANIMATION.write(animation, output)
        output.pack("I", len(animation.keyframes))
        for keyframe in animation.keyframes:
            _KEYFRAME.write(keyframe, output)
            write_optional_extension(keyframe.extension, output)
        write_optional_extension(animation.extension, output)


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
            raise_if_out_of_memory(error)
            raise source.error(f"a {cls.__name__} cannot be decoded: {error}", start) from error

    record_type = RecordType(identifier, cls, read, lambda thing, output: write_payload(encode(thing), output))
    OBJECTS_BY_IDENTIFIER[identifier] = _OBJECTS_BY_MODEL[cls] = record_type
