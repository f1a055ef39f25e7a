import io

import numpy as np
import pytest
from PIL import Image

from ogretool.formats.images import write_image


@pytest.mark.parametrize("shape", [(1, 1, 3), (5, 7), (7, 5, 3), (3, 9, 4)])
def test_pillow_reads_back_the_pixels_of_a_png(shape):
    pixels = np.random.default_rng(1).integers(0, 256, shape, np.uint8)[::-1]
    data = write_image(pixels)
    Image.open(io.BytesIO(data)).verify()
    assert np.array_equal(np.asarray(Image.open(io.BytesIO(data))), pixels)
