"""What glTF has no place for: user data in `extras`, and other model fields in our own extension, by their names.

Only what a reader would otherwise get wrong is written, so an edit to the standard part of a file still counts.
"""

import json
import math
from collections.abc import Iterable
from functools import cache
from types import UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.formats.common.json_items import Json, clean_text, finite_number
from ogretool.formats.common.numbers import format_float, short_float
from ogretool.formats.gltf.vocabulary import Item
from ogretool.geometry.transform import NO_ROTATION, UNIT_SCALE, ZERO, Transform
from ogretool.model.scene import Animation, Camera, Entity, Fog, Light, Node, Plane, Scene, Target, UserData, UserValue
from ogretool.model.scene.element import Element

_KEPT_FIELDS: dict[type, list[str]] = {
    kind: names.split()
    for kind, names in {
        Scene: "ambient background fog extension",
        Fog: "mode colour density start end",
        Node: "look_target track_target extension",
        Target: "node position local_direction relative_to",
        Entity: "name cast_shadows visible extension",
        Light: """type diffuse specular power range constant linear quadratic inner_angle outer_angle falloff
            source_size cast_shadows visible extension""",
        Camera: "fov_y aspect near far ortho_height extension",
        Plane: """name material normal up distance width height x_segments y_segments uv_sets u_tile v_tile
            has_normals extension""",
        Animation: "length interpolation rotation_interpolation enabled loop extension",
    }.items()
}

_LARGEST_INTEGER = 2**31 - 1
_LONGEST_PREFIX = 128


def json_number(value: float) -> float:
    """A float32 in its shortest spelling."""
    short = short_float(value)
    if not math.isfinite(short):
        raise AssetError(f"glTF holds only finite 32-bit numbers, and the scene has {value}")
    return short


def json_numbers(values: Iterable[float]) -> list[float]:
    return [json_number(value) for value in values]


def node_item(name: str, local: Transform) -> Json:
    item: Json = {"name": name} if name else {}
    if local.position != ZERO:
        item["translation"] = json_numbers(local.position)
    if local.rotation != NO_ROTATION:
        item["rotation"] = json_numbers((*local.rotation[1:], local.rotation[0]))
    if local.scale != UNIT_SCALE:
        item["scale"] = json_numbers(local.scale)
    return item


def differing_fields(actual: object, assumed: object) -> Json:
    """The fields in which `actual` is not what a reader would assume."""
    values = ((name, getattr(actual, name)) for name in _KEPT_FIELDS[type(assumed)])
    return {name: _as_json(value) for name, value in values if value is not None and value != getattr(assumed, name)}


def _as_json(value: object) -> object:
    if isinstance(value, Element):
        from ogretool.formats.common.xml.writing import element_text

        return element_text(value)
    if type(value) in _KEPT_FIELDS:
        return differing_fields(value, type(value)())
    if isinstance(value, tuple | list):
        return json_numbers(value)
    return json_number(value) if isinstance(value, float) else value


def restore_fields(target: object, item: Item) -> None:
    """Set the fields that `differing_fields` wrote."""
    kind: type = type(target)
    for name in _KEPT_FIELDS[kind] if item else ():
        if name in item:
            setattr(target, name, _from_json(item, name, _field_types(kind)[name]))


def _from_json(item: Item, name: str, hint: Any) -> object:
    if hint is Element:
        return _element(item, name)
    if get_origin(hint) is Literal:
        return item.choice(name, get_args(hint))
    if get_origin(hint) is tuple:
        return item.numbers(name, (0.0,) * len(get_args(hint)))
    if hint in _KEPT_FIELDS:
        part = hint()
        restore_fields(part, item.child(name))
        return part
    if hint is float:
        return item.number(name, 0.0)
    return item.flag(name) if hint is bool else item.integer(name) if hint is int else item.text(name)


def _element(item: Item, name: str) -> Element:
    from ogretool.formats.common.xml.reading import parse_xml
    from ogretool.formats.common.xml.writing import encode_document

    document = encode_document(item.text(name))
    try:
        root = parse_xml(document, Report())
    except AssetError as error:
        raise item.error(error.message, name) from None
    for element in root.walk():
        element.line = None  # it would be a line of no file
    return root


@cache
def _field_types(kind: type) -> dict[str, Any]:
    """Less any `| None`. The scene's annotations name the mesh class without importing it."""
    hints = get_type_hints(kind, localns={"Mesh": object})
    return {name: get_args(hint)[0] if isinstance(hint, UnionType) else hint for name, hint in hints.items()}


def write_extras(user_data: UserData) -> Json:
    return {key: _json_value(value) for key, value in user_data.items()}


def _json_value(value: UserValue) -> UserValue:
    if not isinstance(value, float):
        return value
    short = short_float(value)
    return short if math.isfinite(short) else str(short)


def read_extras(item: Item, key: str = "extras") -> UserData:
    """User data is flat: `{"terrain": {"north": "a"}}` becomes `terrain.north`, and `[1, 0, 0]` becomes `1 0 0`."""
    extras = item.value(key)
    if extras is None:
        return {}
    found: UserData = {}
    pending = list(reversed(extras.items())) if isinstance(extras, dict) else [(key, extras)]
    while pending:
        name, value = pending.pop()
        if isinstance(value, dict) and len(name) < _LONGEST_PREFIX:
            pending += [(f"{name}.{inner}", each) for inner, each in reversed(value.items())]
        elif value is not None:
            found[clean_text(name)] = _user_value(value, item)
    return found


def _user_value(value: object, owner: Item) -> UserValue:
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, int):
        return value if -_LARGEST_INTEGER - 1 <= value <= _LARGEST_INTEGER else str(value)
    if isinstance(value, float):
        single = finite_number(value)
        return str(value) if single is None else single
    if isinstance(value, list) and None not in map(finite_number, value):
        return " ".join(str(each) if isinstance(each, int) else format_float(each) for each in value)
    try:
        return json.dumps(value)
    except RecursionError:
        raise owner.error("the extras nest too deeply") from None
