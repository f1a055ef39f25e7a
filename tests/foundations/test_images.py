import io

import numpy as np
import pytest
from PIL import Image

from ogretool.core.limits import Limits, use_limits
from ogretool.formats.images import read_image, write_image


def test_the_pixel_limit_of_the_host_program_is_left_as_it_is(monkeypatch):
    pixels = np.arange(8 * 8 * 4, dtype=np.uint8).reshape(8, 8, 4)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    with use_limits(Limits(image_pixels=64)):
        assert np.array_equal(read_image(write_image(pixels)), pixels)
    assert Image.MAX_IMAGE_PIXELS == 10


@pytest.mark.parametrize("shape", [(1, 1), (3, 5, 3), (200, 300, 4), (255, 256, 1)])
def test_a_png_is_written_without_deflate_where_that_would_abort(monkeypatch, shape):
    for module in ("core.deflate", "formats.images"):
        monkeypatch.setattr(f"ogretool.{module}.can_deflate", lambda: False)
    pixels = np.random.default_rng(1).integers(0, 256, shape, np.uint8)
    assert Image.open(io.BytesIO(write_image(pixels))).tobytes() == pixels.tobytes()


@pytest.mark.parametrize("shape", [(1, 1, 3), (5, 7), (7, 5, 3), (3, 9, 4)])
def test_pillow_reads_back_the_pixels_of_a_png(shape):
    pixels = np.random.default_rng(1).integers(0, 256, shape, np.uint8)[::-1]
    data = write_image(pixels)
    Image.open(io.BytesIO(data)).verify()
    assert np.array_equal(np.asarray(Image.open(io.BytesIO(data))), pixels)
