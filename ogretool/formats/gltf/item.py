"""Checked access to a stranger's JSON. A value of the wrong type is an error with its JSON pointer."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from ogretool.core.errors import AssetError
from ogretool.formats.gltf.vocabulary import Json
from ogretool.model.transform import float32

Numbers = TypeVar("Numbers", bound=tuple[float, ...])
Choice = TypeVar("Choice", int, str)

# JSON can spell half a surrogate pair. Those that stand for undecodable bytes are kept; no file could hold the rest.
_STRAY_SURROGATE = re.compile("[\ud800-\udc7f\udd00-\udfff]")
_LONGEST_NAME = 1024
_TYPE_NAMES = {dict: "an object", list: "an array", str: "a string", bool: "true or false"}


def clean_text(text: str) -> str:
    return text if text.isascii() else _STRAY_SURROGATE.sub("\ufffd", text)


def finite_number(value: object) -> float | None:
    """A JSON number as a float32, or None if it is none or does not fit."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e39:
        return None
    single = float32(value)
    return single if math.isfinite(single) else None


@dataclass(frozen=True, slots=True)
class Item:
    """A JSON object and its place. An absent one is empty, and so false; `null` counts as absent."""

    members: Json
    pointer: str = ""

    def __bool__(self) -> bool:
        return bool(self.members)

    def __contains__(self, key: str) -> bool:
        return self.members.get(key) is not None

    def error(self, message: str, key: str | None = None) -> AssetError:
        return AssetError(message, where=f"{self.pointer}/{key}" if key else self.pointer or "/")

    def child(self, key: str) -> "Item":
        return Item(self._typed(key, dict, {}), f"{self.pointer}/{key}")

    def extension(self, name: str) -> "Item":
        return self.child("extensions").child(name)

    def array(self, key: str) -> "Item":
        """An array, as an object whose keys are its indices."""
        return Item(
            {str(index): each for index, each in enumerate(self._typed(key, list, []))}, f"{self.pointer}/{key}"
        )

    def children(self, key: str) -> list["Item"]:
        array = self.array(key)
        return [array.child(index) for index in array.members]

    def texts(self, key: str) -> list[str]:
        array = self.array(key)
        return [array.text(index) for index in array.members]

    def text(self, key: str, default: str = "") -> str:
        return clean_text(self._typed(key, str, default))

    def name(self, default: str = "") -> str:
        """The name of something that many nodes may share, and so cut to a length that they can all afford."""
        return self.text("name", default)[:_LONGEST_NAME]

    def flag(self, key: str, default: bool = False) -> bool:
        return bool(self._typed(key, bool, default))

    def integer(self, key: str, default: int | None = None) -> int:
        """A count, size or index. Without a default it must be there."""
        value = self.members.get(key)
        if value is None:
            if default is None:
                raise self.error(f"'{key}' is missing")
            return default
        if finite_number(value) is None or value < 0 or value != int(value):
            raise self._wrong(key, "a whole number from 0 up")
        return int(value)

    def index(self, key: str, things: Sequence[object]) -> int:
        index = self.integer(key)
        if index >= len(things):
            raise self.error(f"index {index:,} is out of range: there are {len(things):,}", key)
        return index

    def indices(self, key: str, things: Sequence[object]) -> list[int]:
        array = self.array(key)
        return [array.index(place, things) for place in array.members]

    def choice(self, key: str, allowed: Collection[Choice], default: Choice | None = None) -> Choice:
        value = self.members.get(key, default)
        for option in allowed:
            if option == value:
                return option
        raise self._wrong(key, f"one of {', '.join(map(str, allowed))}")

    def number(self, key: str, default: float) -> float:
        if key not in self:
            return default
        value = finite_number(self.members[key])
        if value is None:
            raise self._wrong(key, "a finite number")
        return value

    def numbers(self, key: str, default: Numbers) -> Numbers:
        """As many numbers as the default has."""
        if key not in self:
            return default
        values = tuple(map(finite_number, self._typed(key, list, [])))
        if len(values) != len(default) or None in values:
            raise self.error(f"{len(default)} finite numbers are expected", key)
        return cast(Numbers, values)

    def _typed(self, key: str, kind: type, default: Any) -> Any:
        value = self.members.get(key)
        if value is None:
            return default
        if not isinstance(value, kind):
            raise self._wrong(key, _TYPE_NAMES[kind])
        return value

    def _wrong(self, key: str, expected: str) -> AssetError:
        value = self.members.get(key)
        found = _TYPE_NAMES[type(value)] if isinstance(value, dict | list) else repr(value)[:40]
        return self.error(f"{expected} is expected, not {'nothing' if value is None else found}", key)
