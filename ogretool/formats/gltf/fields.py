"""Model fields that glTF has no place for. They travel in our own extension, under the model's names.

Only what a reader would otherwise get wrong is written, so an edit to the standard part of a file still counts.
"""

import math
from collections.abc import Iterable
from functools import cache
from typing import Any, Literal, get_args, get_origin, get_type_hints

from ogretool.core.errors import AssetError
from ogretool.formats.gltf.item import Item
from ogretool.formats.gltf.vocabulary import Json
from ogretool.formats.numbers import short_float

ENTITY_FIELDS = ("cast_shadows", "visible")
LIGHT_FIELDS = (
    "type", "diffuse", "specular", "power", "range", "constant", "linear", "quadratic",
    "inner_angle", "outer_angle", "falloff", "cast_shadows", "visible",
)  # fmt: skip
CAMERA_FIELDS = ("fov_y", "aspect", "near", "far", "ortho_height")
PLANE_FIELDS = (
    "name", "material", "normal", "up", "distance", "width", "height",
    "x_segments", "y_segments", "uv_sets", "u_tile", "v_tile", "has_normals",
)  # fmt: skip
ANIMATION_FIELDS = ("length", "interpolation", "rotation_interpolation", "enabled", "loop")
FOG_FIELDS = ("mode", "colour", "density", "start", "end")


def json_number(value: float) -> float:
    """A float32 in its shortest spelling."""
    short = short_float(value)
    if not math.isfinite(short):
        raise AssetError(f"glTF holds only finite 32-bit numbers, and the scene has {value}")
    return short


def json_numbers(values: Iterable[float]) -> list[float]:
    return [json_number(value) for value in values]


def differing_fields(actual: object, assumed: object, names: Iterable[str]) -> Json:
    """The fields in which `actual` is not what a reader would assume."""
    values = ((name, getattr(actual, name)) for name in names)
    return {name: _as_json(value) for name, value in values if value != getattr(assumed, name)}


def _as_json(value: object) -> object:
    if isinstance(value, tuple | list):
        return json_numbers(value)
    return json_number(value) if isinstance(value, float) else value


def restore_fields(target: object, item: Item, names: Iterable[str]) -> None:
    """Set the fields that `differing_fields` wrote."""
    kind: type = type(target)
    for name in names:
        if name in item:
            setattr(target, name, _from_json(item, name, _field_types(kind)[name]))


def _from_json(item: Item, name: str, hint: Any) -> object:
    if get_origin(hint) is Literal:
        return item.choice(name, get_args(hint))
    if get_origin(hint) is tuple:
        return item.numbers(name, (0.0,) * len(get_args(hint)))
    if hint is bool:
        return item.flag(name)
    if hint is int:
        return item.integer(name)
    return item.text(name) if hint is str else item.number(name, 0.0)


@cache
def _field_types(kind: type) -> dict[str, Any]:
    # The scene's annotations name the mesh class without importing it.
    return get_type_hints(kind, localns={"Mesh": object})
