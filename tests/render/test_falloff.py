"""A scene and its compiled level fade a light by one formula, OGRE's."""

import math

import numpy as np
import pytest

import ogretool
from ogretool.model.scene import Light
from ogretool.model.scene.falloff import falloff
from tests.render.looking import MIDDLE, draw

LIT_FLOOR = """<scene formatVersion="1.1"><nodes>
<node name="floor"><plane name="floor" width="800" height="800" distance="0" xSegments="1" ySegments="1"
  material="BaseWhite" hasNormals="true"><normal x="0" y="1" z="0"/><upVector x="0" y="0" z="1"/></plane></node>
<node name="lamp"><position x="0" y="100" z="0"/><light name="lamp" type="point">
  <colourDiffuse r="0.3" g="0.3" b="0.3"/><lightAttenuation range="5000" {}/></light></node>
</nodes><environment><colourAmbient r="0" g="0" b="0"/></environment></scene>"""


@pytest.mark.parametrize(("terms", "brightness"), [("", 255), ('constant="1"', 76), ('linear="0.02"', 38)])
def test_a_scene_and_its_level_are_equally_bright(tmp_path, terms, brightness):
    (tmp_path / "a.scene").write_text(LIT_FLOOR.format(terms))
    ogretool.convert(tmp_path / "a.scene", tmp_path / "a.pk3", vis="none", texel_size=8)
    for name in ("a.scene", "a.pk3"):
        level_axes = name.endswith("pk3")
        picture = draw(ogretool.load(tmp_path / name), eye=(0, 1, 50) if level_axes else (0, 50, 1), look=(0, 0, 0))
        assert picture[MIDDLE, MIDDLE, 0] == pytest.approx(brightness, abs=4), name


def test_range_and_cone():
    spot = Light(type="spot", range=10, inner_angle=0, outer_angle=2 * math.pi / 3, falloff=2)
    assert falloff(spot, np.array([1.0, 1, 1, 11]), np.array([1, 0.75, 0.4, 1])) == pytest.approx([1, 0.25, 0, 0])
