"""float32 to the shortest text that reads back as the same float32, and from text as people write it."""

import math
import re
from typing import TYPE_CHECKING

from ogretool.geometry.transform import float32

if TYPE_CHECKING:
    from ogretool.geometry.arrays import Array

_DECIMAL = re.compile(r"\s*+([-+]?(?:[0-9]++(?:[.,][0-9]*+)?|[.,][0-9]++)(?:[eE][-+]?[0-9]++)?)[fF]?\s*+")
_NOT_FINITE = re.compile(r"#|nan|inf", re.IGNORECASE)
# Nine digits tell any two float32 apart. Fewer than six need no trial: %g drops trailing zeros.
_DIGITS = (6, 7, 8, 9)


def format_float(value: float) -> str:
    """`0.1`, `-0`, `3`, `1e-07`. The value is first rounded to float32."""
    single = float32(value)
    for digits in _DIGITS:
        text = f"{single:.{digits}g}"
        if float32(float(text)) == single:
            break
    return text


def short_float(value: float) -> float:
    """The double that prints as `format_float` does, for JSON."""
    return float(format_float(value))


def short_floats(values: "Array") -> "Array":
    """`short_float` over an array: doubles of the same shape, to be printed with `%.9g`."""
    import numpy as np

    with np.errstate(all="ignore"):
        singles = np.asarray(values, np.float32).ravel()
        doubles = singles.astype(np.float64)
        pending = np.flatnonzero(np.isfinite(doubles) & (doubles != 0))
        exponents = np.floor(np.log10(np.abs(doubles[pending])))
        for digits in _DIGITS:
            # A negative power of ten is not exact, and would tip a tie the other way than reading the text does.
            places = digits - 1 - exponents
            up, down = 10.0 ** np.maximum(places, 0), 10.0 ** np.maximum(-places, 0)
            rounded = np.rint(doubles[pending] * up / down) * down / up
            exact = rounded.astype(np.float32) == singles[pending]
            doubles[pending[exact]] = rounded[exact]
            pending, exponents = pending[~exact], exponents[~exact]
    return doubles.reshape(np.shape(values))


def parse_double(text: str) -> float:
    """A number within float32's range. `1,5` and `1.5f` are 1.5; anything else raises a `ValueError` that says why."""
    match = _DECIMAL.fullmatch(text)
    if match is None:
        raise ValueError("is not a finite number" if _NOT_FINITE.search(text) else "is not a number")
    value = float(match[1].replace(",", "."))
    if math.isinf(float32(value)):
        raise ValueError("is too large for a 32-bit float")
    return value


def parse_float(text: str) -> float:
    """`parse_double`, rounded to float32."""
    return float32(parse_double(text))
