import math

import numpy as np
import pytest

import ogretool
from ogretool.formats.images import read_image, write_image
from ogretool.geometry.transform import about_axis
from ogretool.model.material import (
    ADD,
    ALPHA_BLEND,
    MODULATE,
    REPLACE,
    Combine,
    Material,
    Pass,
    TextureUnit,
    WaveTransform,
)
from ogretool.model.mesh import Operation
from ogretool.model.scene import Billboard, BillboardSet, Fog, Light, Node, SkyBox, SkyDome, SkyPlane
from tests.gltf.building import CORNERS, bundle_of, messages, picture, square
from tests.outside import EXAMPLES, compare_pictures
from tests.render.looking import FACING, MIDDLE, SIZE, centre, draw, image, layers, unlit

RED, GREEN, BLUE, WHITE, BLACK = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255] * 3, [0] * 3
FILES = {
    "grey": picture((100, 100, 100)),
    "tan": picture((200, 100, 50, 128)),
    "quarters": write_image(np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8).repeat(8, 0).repeat(8, 1)),
}


def unit(name, **fields):
    return TextureUnit([name], **fields)


def near(*channels):
    return pytest.approx(list(channels), abs=1.5)


@pytest.mark.parametrize(
    ("fields", "top_left"),
    [
        ({}, BLUE),
        ({"scroll": (0.5, 0)}, WHITE),
        ({"scroll": (0.5, 0), "scale": (-1, 1)}, BLUE),
        ({"rotate": 90}, RED),
        ({"scroll": (1, 0), "address_mode": "mirror"}, WHITE),
        ({"scroll": (0, -3), "address_mode": "clamp"}, RED),
        ({"waves": [WaveTransform("scroll_y", "sine", 0, 1, 0, 1)]}, RED),
    ],
)
def test_uvs_and_their_transforms(fields, top_left):
    assert draw(layers([unlit(unit("quarters", **fields))], files=FILES), **FACING)[10, 10].tolist() == top_left


@pytest.mark.parametrize(
    ("combine", "expected"),
    [
        (Combine(), (78, 39, 20)),
        (REPLACE, (200, 100, 50)),
        (Combine("source2"), (100, 100, 100)),
        (Combine("modulate_x2"), (157, 78, 39)),
        (Combine("add"), (255, 200, 150)),
        (Combine("subtract"), (100, 0, 0)),
        (Combine("blend_texture_alpha"), (150, 100, 75)),
        (Combine("blend_current_alpha"), (200, 100, 50)),
        (Combine("blend_manual", manual=(0.25,)), (125, 100, 88)),
        (Combine("modulate", "src_texture", "src_manual", (0.5, 1, 0)), (100, 100, 0)),
        (Combine("add", "src_manual", "src_manual", (0.2, 0, 0, 0, 0, 1)), (51, 0, 255)),
        (Combine("source1", "src_specular"), (0, 0, 0)),
    ],
)
def test_texture_units_combine(combine, expected):
    assert centre(layers([unlit(unit("grey"), unit("tan", colour=combine))], files=FILES)) == near(*expected)


def test_vertex_colours_and_the_second_uv_set():
    mesh = square(colours=np.tile([1, 0.5, 1, 1], (4, 1)), uvs=[CORNERS[:, :2], np.full((4, 2), 0.75)])
    lightmap = unit("quarters", uv_set=1)
    assert centre(layers([unlit(unit("grey"), lightmap)], files=FILES, mesh=mesh)) == near(100, 50, 100)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"blend": ADD}, (255, 200, 150)),
        ({"blend": MODULATE}, (78, 39, 20)),
        ({"blend": ALPHA_BLEND}, (150, 100, 75)),
        ({"alpha_test": ("greater_equal", 128)}, (200, 100, 50)),
        ({"alpha_test": ("greater", 128)}, (100, 100, 100)),
        ({"depth_bias": 1}, (200, 100, 50)),
    ],
)
def test_blending_is_the_same_for_a_pass_a_decal_and_a_surface_in_front(fields, expected):
    back, front = unlit(unit("grey")), unlit(unit("tan"), **fields)
    for bundle in (layers([back, front]), layers([back], [front]), layers([back], [front], spacing=0)):
        bundle.generated.files |= FILES
        assert centre(bundle) == near(*expected)


def test_clear_surfaces_are_drawn_back_to_front_and_never_through_a_wall():
    glass, wall = [unlit(unit("tan"), blend=ALPHA_BLEND)], [unlit(unit("grey"))]
    tint = [unlit(unit("grey"), blend=MODULATE)]
    assert centre(layers(glass, wall, glass, tint, files=FILES)) == near(59, 39, 29)


def test_a_pass_at_equal_depth_spares_the_holes_of_the_first():
    holed = [unlit(unit("tan"), alpha_test=("less", 9)), unlit(unit("tan"), blend=ADD, depth_function="equal")]
    assert centre(layers([unlit(unit("grey"))], holed, files=FILES)) == [100] * 3


@pytest.mark.parametrize(("cull", "sides"), [("clockwise", [1, 0]), ("anticlockwise", [0, 1]), ("none", [1, 1])])
def test_culling(cull, sides):
    assert [centre(layers([unlit(cull=cull)]), eye=(0.5, 0.5, z)) == WHITE for z in (1, -1)] == sides


def test_edges_and_distant_images_are_smooth():
    bundle = layers(
        [unlit(unit("checks", scale=(0.01, 0.01)))], files={"checks": image([WHITE, BLACK], [BLACK, WHITE])}
    )
    assert np.abs(draw(bundle, **FACING) - 128).max() <= 1
    bundle = layers([unlit()])
    bundle.root.root.rotation = about_axis((0, 0, 1), 0.2)
    assert len(np.unique(draw(bundle)[..., 0])) == 5  # from none to all of a pixel's four samples


@pytest.mark.parametrize(
    ("light", "brightness"),
    [
        (Light(type="directional", power=0.5), 0.5),
        (Light(linear=1, quadratic=0.25), 0.25),
        (Light(range=1), 0),
        (Light(type="spot", diffuse=(0.5, 0.5, 0.5, 1)), 0.5),
        (Light(type="spot", inner_angle=0.001, outer_angle=0.002), 0),
        (Light(diffuse=(0, 0, 0, 1), specular=(0.25, 0.25, 0.25, 1)), 0.25),
    ],
)
def test_lights(light, brightness):
    bundle = layers([Pass(specular=(1, 1, 1, 1), shininess=10)], ambient=(0.2, 0.2, 0.2, 1))
    bundle.root.root.children.append(Node("lamp", (0.5, 0.5, 2), objects=[light]))
    assert centre(bundle) == near(*[255 * (0.2 + brightness)] * 3)


@pytest.mark.parametrize(
    ("fog", "clearness"),
    [(Fog("linear", end=2), 0.75), (Fog("exp", density=1), math.exp(-0.5)), (Fog("exp2", density=1), math.exp(-0.25))],
)
def test_fog(fog, clearness):
    assert centre(layers([unlit(unit("grey"))], files=FILES, fog=fog))[0] == pytest.approx(255 - 155 * clearness, abs=1)


def test_lines_points_and_billboards_show():
    for operation, least, most in ((Operation.POINT_LIST, 20, 64), (Operation.LINE_STRIP, 150, 600)):
        mesh = square("BaseWhiteNoLighting")
        mesh.submeshes[0].operation = operation
        assert least < (draw(bundle_of(mesh=mesh))[..., 0] > 100).sum() < most
    boards = BillboardSet("b", "BaseWhiteNoLighting", 0.5, 0.5, [Billboard(colour=(1, 0, 0, 1))], origin="topLeft")
    pixels = draw(bundle_of(Node("n", (0.5, 0.5, 0), objects=[boards])), **FACING)
    assert ((pixels == RED).all(axis=2) == (np.indices((SIZE, SIZE)) >= MIDDLE).all(axis=0)).all()


def test_skies():
    sides = {"rt": (1, 0, 0), "lf": (-1, 0, 0), "up": (0, 1, 0), "dn": (0, -1, 0), "fr": (0, 0, -1), "bk": (0, 0, 1)}
    files = {f"sky_{side}.png": picture((number, 0, 0)) for number, side in enumerate(sides)} | FILES
    materials = [Material("box", [unlit(unit("sky.png", cubic=True))]), Material("flat", [unlit(unit("grey"))])]

    def seen(sky, look):
        return centre(bundle_of(Node(), materials=materials, files=files, skies=[sky]), eye=(0, 0, 0), look=look)[0]

    assert [seen(SkyBox("box"), look) for look in sides.values()] == list(range(6))
    for sky in (SkyDome("flat"), SkyPlane("flat")):
        assert seen(sky, sides["up"]) == 100 != seen(sky, sides["dn"])


def test_what_is_missing_is_white_and_named():
    bundle = layers([unlit(unit("gone.png"), unit("bad.png"))], files={"bad.png": b"?"})
    assert centre(bundle) == WHITE
    assert "'gone.png' was not found" in messages(bundle.report) and "'bad.png' is drawn white" in messages(
        bundle.report
    )
    bundle = bundle_of()
    draw(bundle)
    assert "the material 'Stone' was not found" in messages(bundle.report)


def test_numbers_that_are_not_finite_harm_nothing_else():
    mesh = square(uvs=[np.full((4, 2), math.nan)], normals=np.full((4, 3), math.inf))
    bundle = layers(
        [Pass([unit("grey"), unit("grey", environment_map="spherical")])], [unlit()], files=FILES, mesh=mesh
    )
    bundle.root.root.children[1].scale = (math.inf, 1, 1)
    assert 10 < centre(bundle)[0] <= 40


def test_the_example_looks_as_it_does_in_ogre(tmp_path, probe):
    scene, ours, theirs = EXAMPLES / "courtyard" / "courtyard.scene", tmp_path / "a.png", tmp_path / "b.png"
    ours.write_bytes(
        write_image(draw(ogretool.load(scene), eye=(200, 90, 300), look=(0, 60, 0), size=(320, 240)).astype("u1"))
    )
    probe("render", scene, "-o", theirs, "--eye", "200,90,300", "--look", "0,60,0", "--size", "320x240")
    likeness = compare_pictures(ours, theirs)
    assert read_image(theirs.read_bytes())[..., :3].mean() > 50
    assert likeness["gap"] < 12 and likeness["edges"] > 0.8
