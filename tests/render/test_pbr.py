import numpy as np
import pytest

from ogretool.geometry.transform import BLACK
from ogretool.model.material import Material
from ogretool.model.material.derivation import passes_from_pbr
from ogretool.model.material.pbr import Map, Pbr
from ogretool.model.scene import Light, Node
from tests.gltf.building import CORNERS, bundle_of, shown, square
from tests.render.looking import centre, image

FROM_ABOVE = (0.75**0.5, -0.5, 0, 0)  # 60 degrees off the square's normal
IMAGES = {"up.png": image([(128, 218, 218)]), "clear.png": image([(9, 9, 9, 0)]), "red.png": image([(255, 0, 0)])}


def lit(pbr, rotation=FROM_ABOVE, uv_scale=(1, -1)):
    sun = Node("sun", rotation=rotation, objects=[Light("sun", "directional")])
    mesh = square(uvs=[CORNERS[:, :2] * np.float32(uv_scale)])
    materials = [Material("Stone", passes_from_pbr(pbr), pbr=pbr)]
    return centre(bundle_of(shown(), sun, mesh=mesh, materials=materials, files=IMAGES, ambient=BLACK))


@pytest.mark.parametrize(
    ("scale", "uv_scale", "degrees"), [(1, (1, -1), 15), (0, (1, -1), 60), (1, (-1, -1), 15), (0.364, (1, 1), 80)]
)
def test_green_in_a_normal_map_points_up_the_image(scale, uv_scale, degrees):
    colour = lit(Pbr(normal_map=Map("up.png"), normal_scale=scale), uv_scale=uv_scale)
    assert colour == pytest.approx([255 * np.cos(np.radians(degrees))] * 3, abs=3)


def test_metal_mirrors_a_light_in_its_own_colour():
    gold = Pbr((0.5, 0.2, 0, 1), metallic=1, roughness=0.3)
    facing, aslant = lit(gold, rotation=(1, 0, 0, 0)), lit(gold)
    assert facing[0] > 250 > facing[1] > facing[2] == 0 and aslant[0] < 70


@pytest.mark.parametrize("coverage", [{"alpha_cutoff": 0.5}, {"blending": "alpha"}])
def test_a_glow_shows_only_where_its_surface_does(coverage):
    glow = {"emissive": (1, 1, 1), "emissive_map": Map("red.png"), **coverage}
    assert lit(Pbr(**glow))[0] == 255
    assert lit(Pbr(base_colour_map=Map("clear.png"), **glow)) == [41, 43, 51]
