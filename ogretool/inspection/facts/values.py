"""The value of a fact: how it is written, and when two count as the same."""

import math
from typing import TYPE_CHECKING, Any

from ogretool.formats.common.numbers import format_float
from ogretool.geometry.transform import normalised

if TYPE_CHECKING:
    from ogretool.geometry.arrays import Array

DEFAULT_TOLERANCE = 1e-4

# These are tiny by nature, so only their ratio says anything.
_RATES = ("linear", "quadratic", "fog.density")


def is_bulk(value: object) -> bool:
    return isinstance(value, bytes) or bool(getattr(value, "ndim", 0))


def _is_rotation(key: str, value: object) -> bool:
    return key.endswith("rotation") and isinstance(value, tuple) and len(value) == 4


def spelt(key: str, value: Any) -> str:
    """One spelling for one meaning. Floats read back exactly, and bulk data is a size and a hash."""
    if isinstance(value, str):
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, tuple):
        sign = -1 if _is_rotation(key, value) and next(filter(None, value), 0) < 0 else 1
        return " ".join(format_float(sign * each + 0.0) for each in value)
    if isinstance(value, float):
        text = format_float(value + 0.0)
        return text + ".0" if "user_data" in key and text.lstrip("-").isdecimal() else text
    return _digest(value) if is_bulk(value) else str(value)


def _digest(value: "Array | bytes") -> str:
    import hashlib

    if isinstance(value, bytes):
        return f"{len(value)} bytes, hash {hashlib.sha256(value).hexdigest()[:16]}"
    digest = hashlib.sha256()
    for column in _columns(value):
        digest.update(_canonical(column).tobytes())
    return f"{' x '.join(map(str, value.shape))} values, hash {digest.hexdigest()[:16]}"


def _columns(array: "Array") -> list["Array"]:
    return [array[name] for name in array.dtype.names] if array.dtype.names else [array]


def _canonical(array: "Array") -> "Array":
    """The same bytes for the same numbers, whatever their width, their byte order or the sign of a zero."""
    import numpy as np

    if array.dtype.kind != "f":
        return array if array.itemsize == 1 else array.astype("<i8")
    with np.errstate(all="ignore"):
        return np.where(np.isnan(array), np.nan, array + 0).astype("<f4")


def is_same(key: str, first: Any, second: Any, tolerance: float) -> bool:
    """Floats may differ by `tolerance`, and by a tenth of it for each unit of their size."""
    if is_bulk(first) or is_bulk(second):
        return bulk_change(first, second, tolerance) is None
    if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
        if _is_rotation(key, first):
            first, second = normalised(first), normalised(second)
            return _are_near(first, second, tolerance) or _are_near(first, tuple(-each for each in second), tolerance)
        # A scale multiplies, so 0.0001 is far from 0.0002.
        return _are_near(
            first, second, tolerance * min(_size(first + second), 1) if key.endswith("scale") else tolerance
        )
    if type(first) is not type(second) and "user_data" in key:
        return False
    if float in (type(first), type(second)) and {type(first), type(second)} <= {float, int}:
        size = max(abs(first), abs(second))
        return _is_near(first, second, tolerance * (size if key in _RATES else 1 + size / 10))
    return bool(first == second)


def _size(numbers: tuple[float, ...]) -> float:
    return max((abs(each) for each in numbers if math.isfinite(each)), default=0.0)


def _are_near(first: tuple[float, ...], second: tuple[float, ...], tolerance: float) -> bool:
    """Turning a vector leaves a little of the rounding of its largest part in the others."""
    spill = _size(first + second) / 10
    return all(
        _is_near(a, b, tolerance * (1 + max(abs(a), abs(b), spill) / 10)) for a, b in zip(first, second, strict=True)
    )


def _is_near(first: float, second: float, slack: float) -> bool:
    return first == second or abs(first - second) <= slack < math.inf or (math.isnan(first) and math.isnan(second))


def bulk_change(first: Any, second: Any, tolerance: float) -> str | None:
    """How two arrays differ, if they do."""
    if not (hasattr(first, "shape") and hasattr(second, "shape")):
        return None if isinstance(first, bytes) and isinstance(second, bytes) and first == second else ""
    if first.shape != second.shape:
        return f"{' x '.join(map(str, first.shape))} values -> {' x '.join(map(str, second.shape))}"
    import numpy as np

    differs, largest = np.zeros(len(first), bool), 0.0
    for old, new in zip(_columns(first), _columns(second), strict=True):
        if np.array_equal(old, new):
            continue
        with np.errstate(all="ignore"):
            gaps = np.abs(np.subtract(old, new, dtype=np.result_type(old, new, np.float32)))
            slack = tolerance * (1 + np.minimum(np.abs(old), np.abs(new)) / 10) if old.dtype.kind == "f" else 0
            changed = (old != new) & ~((gaps <= slack) & np.isfinite(gaps)) & ~(np.isnan(old) & np.isnan(new))
        differs |= changed.reshape(len(old), -1).any(axis=1)
        largest = max(largest, float(np.nan_to_num(gaps[changed]).max(initial=0)))
    if not differs.any():
        return None
    count = f"{int(differs.sum()):,} of {len(first):,}"
    return f"{count} differ, by up to {largest:.6g}; the first is number {differs.argmax()}"
