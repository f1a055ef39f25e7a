"""Checked access to a stranger's JSON. A value of the wrong type is an error with its JSON pointer."""

import json
import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar, cast

from ogretool.core.errors import AssetError
from ogretool.formats.common.text import decode_text
from ogretool.geometry.transform import float32

Json = dict[str, Any]
Numbers = TypeVar("Numbers", bound=tuple[float, ...])
Choice = TypeVar("Choice", int, str)

# JSON can spell half a surrogate pair. Those that stand for undecodable bytes are kept; no file could hold the rest.
_STRAY_SURROGATE = re.compile("[\ud800-\udc7f\udd00-\udfff]")
_TYPE_NAMES = {dict: "an object", list: "an array", str: "a string", bool: "true or false"}


def parse_json(text: bytes, chunk_offset: int | None = None) -> Json:
    """`chunk_offset` is where the text lies in a binary file, whose errors have offsets and not lines."""
    try:
        document = json.loads(decode_text(text))
    except json.JSONDecodeError as error:
        message = f"the JSON is malformed: {error.msg.removesuffix(' at').removesuffix(' starting')}"
        if chunk_offset is None:
            raise AssetError(message, line=error.lineno, column=error.colno) from None
        raise AssetError(message, offset=chunk_offset + error.pos) from None
    except (RecursionError, ValueError):
        raise AssetError("the JSON nests too deeply or has too long a number", offset=chunk_offset or 0) from None
    if not isinstance(document, dict):
        raise AssetError("the JSON is not an object", offset=chunk_offset or 0)
    return document


def clean_text(text: str) -> str:
    return text if text.isascii() else _STRAY_SURROGATE.sub("\ufffd", text)


def finite_number(value: object) -> float | None:
    """A JSON number as a float32, or None if it is none or does not fit."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e39:
        return None
    single = float32(value)
    return single if math.isfinite(single) else None


@dataclass(frozen=True, slots=True)
class JsonItem:
    """A JSON object and its place. An absent one is empty, and so false; `null` counts as absent.

    It remembers which keys were asked for, so that a reader can account for the others. `in` does not count as asking.
    """

    members: Json
    pointer: str = ""
    taken: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """Each key that was asked for. An object or array that was opened has its item, and a dismissed one a blank."""

    def __bool__(self) -> bool:
        return bool(self.members)

    def __contains__(self, key: str) -> bool:
        return self.members.get(key) is not None

    def error(self, message: str, key: str | None = None) -> AssetError:
        return AssetError(message, where=f"{self.pointer}/{key}" if key else self.pointer or "/")

    def require(self, *keys: str) -> None:
        for key in keys:
            if key not in self:
                raise self.error(f"'{key}' is missing")

    def value(self, key: str) -> Any:
        """A member as it is, with all that it holds."""
        self.taken.setdefault(key)
        return self.members.get(key)

    def dismiss(self, *keys: str) -> None:
        """Count members as read, with all that they hold, because they add nothing to what was read."""
        self.taken.update(dict.fromkeys(keys, type(self)({})))

    def child(self, key: str) -> Self:
        return self._opened(key, self._typed(key, dict, {}))

    def array(self, key: str, length: int | None = None) -> Self:
        """An array, as an object whose keys are its indices."""
        values = self._typed(key, list, [])
        if length is not None and len(values) != length:
            raise self.error(f"{length} values are expected, not {len(values):,}", key)
        return self._opened(key, {str(index): each for index, each in enumerate(values)})

    def children(self, key: str) -> list[Self]:
        array = self.array(key)
        return [array.child(index) for index in array.members]

    def named_children(self, key: str) -> dict[str, Self]:
        holder = self.child(key)
        return {name: holder.child(name) for name in holder.members}

    def texts(self, key: str) -> list[str]:
        array = self.array(key)
        return [array.text(index) for index in array.members]

    def text(self, key: str, default: str = "") -> str:
        return clean_text(self._typed(key, str, default))

    def flag(self, key: str, default: bool = False) -> bool:
        return bool(self._typed(key, bool, default))

    def integer(self, key: str, default: int | None = None) -> int:
        """A count, size or index. Without a default it must be there."""
        value = self.value(key)
        if value is None and default is not None:
            return default
        self.require(key)
        if finite_number(value) is None or value < 0 or value != int(value):
            raise self._wrong(key, "a whole number from 0 up")
        return int(value)

    def within(self, key: str, low: int, end: int) -> int:
        """A whole number that must be there, and may be negative."""
        value = self.value(key)
        if type(value) is not int or not low <= value < end:
            raise self._wrong(key, f"a whole number from {low} to {end - 1}")
        return value

    def index(self, key: str, things: Sequence[object]) -> int:
        index = self.integer(key)
        if index >= len(things):
            raise self.error(f"index {index:,} is out of range: there are {len(things):,}", key)
        return index

    def indices(self, key: str, things: Sequence[object]) -> list[int]:
        array = self.array(key)
        return [array.index(place, things) for place in array.members]

    def choice(self, key: str, allowed: Collection[Choice], default: Choice | None = None) -> Choice:
        value = self.value(key) if key in self.members else default
        for option in allowed:
            if option == value:
                return option
        raise self._wrong(key, f"one of {', '.join(map(str, allowed))}")

    def number(self, key: str, default: float) -> float:
        if key not in self:
            return default
        value = finite_number(self.value(key))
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

    def _opened(self, key: str, members: Json) -> Self:
        item: Self = self.taken[key] or type(self)(members, f"{self.pointer}/{key}")
        if members and self.taken[key] is None:
            self.taken[key] = item
        return item

    def _typed(self, key: str, kind: type, default: Any) -> Any:
        value = self.value(key)
        if value is None:
            return default
        if not isinstance(value, kind):
            raise self._wrong(key, _TYPE_NAMES[kind])
        return value

    def _wrong(self, key: str, expected: str) -> AssetError:
        value = self.members.get(key)
        found = _TYPE_NAMES[type(value)] if isinstance(value, dict | list) else repr(value)[:40]
        return self.error(f"{expected} is expected, not {'nothing' if value is None else found}", key)
