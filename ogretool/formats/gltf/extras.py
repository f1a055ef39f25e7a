"""User data, to and from `extras`."""

import json
import math

from ogretool.formats.common.json_items import Json, clean_text, finite_number
from ogretool.formats.common.numbers import format_float, short_float
from ogretool.formats.gltf.item import Item
from ogretool.model.scene import UserData, UserValue

_LARGEST_INTEGER = 2**31 - 1
_LONGEST_PREFIX = 128


def write_extras(user_data: UserData) -> Json:
    return {key: _json_value(value) for key, value in user_data.items()}


def _json_value(value: UserValue) -> UserValue:
    if not isinstance(value, float):
        return value
    short = short_float(value)
    return short if math.isfinite(short) else str(short)


def read_extras(item: Item, key: str = "extras") -> UserData:
    """User data is flat: `{"terrain": {"north": "a"}}` becomes `terrain.north`, and `[1, 0, 0]` becomes `1 0 0`."""
    extras = item.members.get(key)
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
