import numpy as np
from PIL import Image

from ogretool.core.limits import Limits, use_limits
from ogretool.formats.images import read_image, write_image


def test_the_pixel_limit_of_the_host_program_is_left_as_it_is(monkeypatch):
    pixels = np.arange(8 * 8 * 4, dtype=np.uint8).reshape(8, 8, 4)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    with use_limits(Limits(image_pixels=64)):
        assert np.array_equal(read_image(write_image(pixels)), pixels)
    assert Image.MAX_IMAGE_PIXELS == 10
