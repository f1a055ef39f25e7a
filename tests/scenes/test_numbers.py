import struct

import numpy as np
import pytest
from hypothesis import given, strategies as st

from ogretool.formats.common.numbers import format_float, parse_float, short_float, short_floats

singles = st.floats(width=32, allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize(
    ("value", "text"), [(0.1, "0.1"), (-0.0, "-0"), (3, "3"), (16777216, "16777216"), (1e-7, "1e-07")]
)
def test_the_shortest_text(value, text):
    assert format_float(value) == text


@given(singles)
def test_every_bit_survives_text(value):
    assert struct.pack("f", parse_float(format_float(value))) == struct.pack("f", value)


def test_arrays_agree_with_single_numbers():
    values = np.random.default_rng(1).integers(0, 2**32, (1000, 2), np.uint32).view(np.float32)
    shortened = short_floats(values)
    assert shortened.shape == values.shape
    for value, short in zip(values[np.isfinite(values)].tolist(), shortened[np.isfinite(values)], strict=True):
        assert float(f"{short:.9g}") == short_float(value)


@pytest.mark.parametrize(("text", "value"), [("1,5", 1.5), (" 2.5f ", 2.5), ("+.5", 0.5), ("5e-001", 0.5), ("1.", 1)])
def test_numbers_as_people_write_them(text, value):
    assert parse_float(text) == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [("1.#QNAN", "finite"), ("-1.#IND", "finite"), ("nan", "finite"), ("2x", "not a number"), ("1e39", "too large")],
)
def test_what_is_no_number(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_float(text)


def test_large_floats_on_a_tie_read_back_in_bulk():
    values = np.random.default_rng(0).uniform(-1e13, 1e13, 50_000).astype(np.float32)
    values[0] = -405145616384
    assert (np.array([f"{value:.9g}" for value in short_floats(values)], float).astype(np.float32) == values).all()
