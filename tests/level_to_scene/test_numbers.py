import numpy as np
import pytest

from tests.level_to_scene.game import convert
from tests.levels.building import room


@pytest.mark.parametrize(("column", "words"), [("lightmap_uv", "lightmap"), ("uv", "texture"), ("normal", "normal")])
@pytest.mark.parametrize("number", [np.nan, 1e20])
def test_a_number_that_becomes_zero_is_noted(tmp_path, column, words, number):
    level = room()
    level.vertices[column][:2, 0] = number
    (note,) = (each for each in convert(tmp_path, level)[0].findings if each.rule == "convert/not-finite")
    assert words in note.message and note.message.endswith("2 vertices")
