"""Physical light against what can be worked out on paper."""

import math

import numpy as np
import pytest

import ogretool
from ogretool.compiler.light import bounces
from ogretool.core import parallel
from ogretool.core.errors import JobError
from ogretool.formats.images import read_image
from ogretool.formats.quake_shader.reader import parse_shader, split_script
from ogretool.model.material.pbr import Map
from ogretool.model.material.srgb import linear, shown
from tests.compiler.building import (
    ball,
    box,
    bundle_of,
    compiled,
    floor,
    image_bytes,
    lamp,
    marker,
    quad,
    room,
    scene_of,
    start,
    thing,
)
from tests.compiler.judges import light_at
from tests.compiler.rooms import METRE, bulb, coloured_box, ground, material
from tests.compiler.test_light import DOWN, STEP, WALLS, grid_at, rules

GREY = material("grey")
SPOTS = [(x, y, 0) for x in range(-200, 201, 23) for y in range(-200, 201, 23)]


def baked(*nodes, materials=(), **options):
    defaults = {"light": "full", "light_quality": "draft", "sky": 0}
    return compiled(*nodes, materials=[GREY, *materials], **defaults | options)


def shader_of(bundle, label):
    shaders = map(parse_shader, split_script(bundle.generated.files["scripts/asset.shader"]))
    return next(shader for shader in shaders if shader.name.endswith(label))


def linear_light(bundle, points, normals=(0, 0, 1), albedo=0.5):
    """From what the screen shows of a plain surface."""
    return linear(light_at(bundle.root, points, normals) * shown(albedo)) / albedo


def sun(power=0.5, towards=DOWN):
    return lamp(towards=towards, type="directional", power=power)


@pytest.mark.parametrize("albedo", [0.5, 0.8])
def test_a_closed_room_multiplies_the_direct_light(albedo):
    corners, normals = ball((0, 0, 0), 128, rings=16)
    corners, normals, direct = corners[:, ::-1], -normals[:, ::-1], 0.7 * (1 - albedo)
    nodes = thing(corners, normals, material="wall"), bulb((0, 0, 0), direct * (128 / METRE) ** 2), start((0, 0, 0))
    points, inwards = corners[100:-100].mean(axis=1), normals[100:-100].mean(axis=1)
    for count, expected in ((None, direct / (1 - albedo)), (1, direct * (1 + albedo))):
        bundle = baked(*nodes, materials=[material("wall", (albedo,) * 3)], bounces=count)
        assert linear_light(bundle, points, inwards, albedo).mean() == pytest.approx(expected, rel=0.03)


def test_an_even_sky_gives_a_floor_all_of_its_light_and_a_wall_half():
    assert linear_light(baked(ground(), start(), sky=(0.3, 0.5, 0.8)), SPOTS) == pytest.approx(
        np.tile((0.3, 0.5, 0.8), (len(SPOTS), 1)), rel=0.03
    )
    wall = thing(quad((0, -64, 0), (0, 64, 0), (0, 64, 64), (0, -64, 64)), material="grey")
    bundle = baked(ground(4000), wall, start((99, 0, 32)), sky=0.8, bounces=0, texel_size=64)
    assert linear_light(bundle, (0, 0, 32), (1, 0, 0)).mean() == pytest.approx(0.4, rel=0.05)


@pytest.mark.parametrize(("half", "height", "strength"), [(8, 200, 300), (100, 100, 1.2), (400, 60, 0.8)])
def test_under_a_glowing_square(half, height, strength):
    panel = material("panel", (0, 0, 0), (strength,) * 3)
    bundle = baked(
        ground(256),
        thing(floor(half, height)[:, ::-1], material="panel"),
        start((0, 0, 24)),
        materials=[panel],
        texel_size=8,
    )
    slope = half / math.hypot(half, height)
    assert linear_light(bundle, (0, 0, 0)).mean() == pytest.approx(
        strength * 4 / math.pi * slope * math.atan(slope), rel=0.03
    )
    assert shader_of(bundle, "panel").stages[-1].blend == ("one", "one")


def test_a_100_watt_lamp_shows_as_in_cycles(tmp_path):
    source = bundle_of(scene_of(ground(), bulb((0, 0, 2 * METRE), 100 / (4 * math.pi**2)), start()), [GREY])
    ogretool.save(source, tmp_path / "lamp.glb")
    ogretool.convert(tmp_path / "lamp.glb", tmp_path / "lamp.bsp", vis="none", texel_size=8, light_quality="draft")
    image = read_image((tmp_path / "textures/lamp/lamp_grey.tga").read_bytes())[0, 0, 0]
    light = light_at(ogretool.load(tmp_path / "lamp.bsp").root, [(x * METRE, 0, 0) for x in (0, 1, 2, 4, 6)])
    assert light[:, 0] * image == pytest.approx([153, 130, 94, 48, 29], abs=4)


def test_bounces_take_the_colour_of_an_image():
    wall = thing(WALLS["sheet"], material="wall", uvs=[WALLS["sheet"][..., 1:] / 64])
    files = {"red.png": image_bytes([[(255, 0, 0), (255, 0, 255)]])}
    painted = material("wall", (1, 1, 1), base_colour_map=Map("red.png"))
    bundle = baked(
        ground(),
        wall,
        sun(0.8, (-1, 0, 0)),
        start((99, 0, 32)),
        materials=[painted],
        files=files,
        bounces=1,
        texel_size=32,
    )
    assert linear_light(bundle, [(60, y, 0) for y in range(-200, 200, 20)]).mean(axis=0) == pytest.approx(
        (0.36, 0, 0.18), abs=0.03
    )


def test_sunlight_brighter_than_the_image_is_not_flattened():
    bundle = baked(ground(), sun(1.8), start())
    lightmap = shader_of(bundle, "grey").stages[1]
    assert lightmap.blend == ("dest_colour", "src_colour")
    assert light_at(bundle.root, SPOTS).max() <= 1.01
    assert light_at(bundle.root, SPOTS) * 2 * lightmap.colour.numbers[0] * shown(0.5) == pytest.approx(
        shown(0.9), abs=STEP
    )


def test_light_passes_glass_in_its_colour_and_the_glass_is_see_through():
    glass = material("glass", (1, 0.25, 0), transmission=1)
    bundle = baked(
        ground(),
        thing(box((-99, -99, 90), (99, 99, 92)), material="glass"),
        sun(0.8),
        start(),
        materials=[glass],
        bounces=0,
    )
    assert linear_light(bundle, (0, 0, 0))[0] == pytest.approx(np.array((1, 0.25, 0)) * 0.8 * 0.91**2, abs=0.02)
    assert shader_of(bundle, "glass").stages[0].blend == ("dest_colour", "zero")


def test_an_emissive_map_lights_and_glows():
    screen = material("screen", (0, 0, 0), (1, 1, 1), emissive_map=Map("screen.png"))
    ceiling = thing(floor(400, 40)[:, ::-1], material="screen", uvs=[floor(400)[:, ::-1, :2] / 801 + 0.5])
    bundle = baked(
        ground(),
        ceiling,
        start((0, 0, 9)),
        materials=[screen],
        files={"screen.png": image_bytes([[(255, 0, 0), (0, 0, 0)]])},
        bounces=0,
    )
    assert linear_light(bundle, [(-200, 0, 0), (200, 0, 0)]) == pytest.approx(
        np.array([(0.97, 0, 0), (0, 0, 0)]), abs=0.04
    )
    glow = read_image(bundle.generated.files[shader_of(bundle, "screen").stages[-1].images[0]])
    assert glow[0, :, 0].tolist() == [255, 0]


@pytest.mark.parametrize("light", ["bake", "full"])
def test_a_two_sided_crate_leaves_no_halo(light):
    crate = thing(box((-21, -21, 0), (21, 21, 60)), material="grey")
    level = baked(ground(), crate, sun(), start((200, 0, 32)), light=light).root
    assert light_at(level, [(22, y, 0) for y in range(-30, 30, 3)]).min() > light_at(level, (300, 0, 0)).max() - STEP


@pytest.mark.parametrize(("light", "finish"), [("bake", "BaseWhite"), ("full", "grey")])
def test_a_pilaster_that_is_sunk_in_a_wall_leaves_no_halo(light, finish):
    parts = [((-60, -200, 0), (0, 200, 300)), ((-30, -100, 0), (21, 100, 290)), ((-30, -150, 60), (19, 150, 70))]
    nodes = [thing(box(*each), material=finish) for each in parts]
    level = baked(ground(), *nodes, sun(), start((200, 0, 32)), light=light).root
    beside, farther = (light_at(level, [(x, y, 0) for y in range(-80, 80, 7)]) for x in (22, 60))
    assert beside.min() > 0.85 * farther.max()


def test_no_light_gets_into_a_shut_room_on_a_sunny_floor():
    walls = [((-101, -101, 0), (101, -99, 99)), ((-101, 99, 0), (101, 101, 99)), ((-101, -101, 99), (101, 101, 101))]
    walls += [((x, -101, 0), (x + 2, 101, 99)) for x in (-101, 99)]
    nodes = [thing(box(*each), material="grey") for each in walls]
    level = baked(ground(), *nodes, sun(1, (1, 1, -1)), start(), sky=1).root
    assert light_at(level, [(x, y, 0) for x in range(-98, 99, 7) for y in range(-98, 99, 7)]).max() == 0


def test_a_room_that_faces_outwards_is_lit_inside_and_alike_on_any_number_of_cores(monkeypatch):
    source, levels = coloured_box(), []
    monkeypatch.setattr(bounces, "_RAYS_A_BATCH", 2048)
    for cores in (1, 3):
        monkeypatch.setattr(parallel, "core_count", lambda cores=cores: cores)
        levels.append(baked(*source.root.root.children, materials=source.generated.materials.values()).root)
    assert np.array_equal(levels[0].lightmaps, levels[1].lightmaps)
    assert np.array_equal(levels[0].light_grid, levels[1].light_grid)
    assert sum(name.endswith("_side") for name in levels[0].shader_names) == 3
    assert grid_at(levels[0], (0, 0, 128))["ambient"].min() > 15


def test_light_bounces_off_a_back_as_it_does_off_a_front():
    sides, spots = box((-96, -96, 0), (96, 96, 160)), [(x, y, 0) for x in (-80, 0, 80) for y in (-80, 0, 80)]
    outwards, inwards = (
        light_at(baked(thing(each, material="grey"), bulb((70, 70, 30), 1), start(), bounces=1).root, spots)
        for each in (sides, sides[:, ::-1])
    )
    assert outwards == pytest.approx(inwards, abs=1.5 * STEP)


def test_players_and_a_sunken_lift_are_lit_as_their_surroundings():
    slab, lift = box((-512, -512, -99), (512, 512, 0)), box((200, 200, -80), (300, 300, 8))
    nodes = thing(slab, material="grey"), thing(lift, material="grey", classname="func_plat"), start()
    level = baked(*nodes, sky=0.5, bounces=None).root
    assert light_at(level, (200, 250, -50), (-1, 0, 0)).min() > 0.55
    point = grid_at(level, (0, 0, 128))
    assert (point["ambient"] + point["directed"]) * STEP == pytest.approx(light_at(level, (0, 0, 0))[0], abs=0.06)


def test_the_default_sky_is_day_under_a_sun_and_night_without():
    day, night = (baked(ground(), each, start(), sky=None) for each in (sun(towards=(0, 0, 1)), bulb((0, 0, -99), 1)))
    assert linear_light(day, (0, 0, 0))[0] == pytest.approx((0.17, 0.32, 0.6), abs=0.015)
    assert "a sky of 0.17,0.32,0.6" in day.report.figures["light"]
    assert light_at(night.root, (0, 0, 0)).max() == 0
    dusk = baked(ground(), start(), sky=None, environment={"background": (0.8, 0.5, 0.3, 1)})
    assert linear_light(dusk, (0, 0, 0))[0] == pytest.approx(linear(np.array((0.8, 0.5, 0.3))), rel=0.04)


@pytest.mark.parametrize(
    ("keys", "stored"),
    [
        ({}, [56.25, 19.9]),
        ({"light": 900}, [168.4, 59.7]),
        ({"light": 100, "scale": 2}, [37.5, 13.3]),
        ({"light": 250, "spawnflags": 1}, [34.4, 0]),
        ({"light": 200, "spawnflags": 2}, [37.5, 18.75]),
        ({"target": "aim"}, [56.25, 0]),
        ({"target": "aim", "_sun": 1, "light": 40}, [40, 40]),
    ],
)
def test_light_entities_store_what_q3map2_would(keys, stored):
    nodes = (
        marker((0, 0, 200), classname="light", _color="2 1 0", **keys),
        marker((0, 0, 0), classname="info_null", targetname="aim"),
    )
    level = baked(ground(), *nodes, start()).root
    assert light_at(level, [(0, 0, 0), (200, 0, 0)]) / STEP == pytest.approx(np.outer(stored, (1, 0.5, 0)), abs=1.1)


def test_worldspawns_ambient_and_least_light():
    def stored(**keys):
        nodes = marker((0, 0, 200), classname="light", light=100), marker((0, 0, 0), classname="worldspawn", **keys)
        return light_at(baked(ground(2000), *nodes, start(), texel_size=32).root, [(0, 0, 0), (1900, 0, 0)]) / STEP

    assert stored(_ambient=20, _color="1 0.5 0") == pytest.approx(np.array([(38.6, 28.6, 18.6), (20, 10, 0)]), abs=1)
    assert stored(_minlight=10)[:, 0] == pytest.approx([18.6, 10], abs=1)
    assert "convert/light-keys" in rules(baked(ground(), marker((0, 0, 9), classname="light"), start(), light="bake"))


def test_a_games_shaders_shine_as_for_q3map2(tmp_path):
    (tmp_path / "game/scripts").mkdir(parents=True)
    (tmp_path / "game/scripts/a.shader").write_text(
        "textures/a/lamp\n{\nq3map_surfacelight 100\nq3map_lightRGB 0.5 0 0\n"
        "surfaceparm nolightmap\n{\nmap $whiteimage\n}\n}\n"
        "textures/a/sky\n{\nq3map_sun 0 2 0 60 0 30\nq3map_skylight 50 3\nq3map_lightRGB 0 0 1\nskyParms - 512 -\n}\n"
    )
    nodes = thing(room((-512, -512, -9), (512, 512, 300)), material="textures/a/sky"), ground(), start()
    source = bundle_of(scene_of(*nodes, thing(floor(40, 40)[:, ::-1], material="textures/a/lamp")), [GREY])
    ogretool.save(source, tmp_path / "a.scene")
    options = {"light": "full", "bounces": 0, "light_quality": "draft", "vis": "none", "texel_size": 8}
    ogretool.convert(tmp_path / "a.scene", tmp_path / "a.bsp", resources=[tmp_path / "game"], **options)
    under, beside = light_at(ogretool.load(tmp_path / "a.bsp").root, [(0, 0, 0), (400, 400, 0)]) / STEP
    assert under[0] == pytest.approx(75 * 0.554, rel=0.06)
    assert beside == pytest.approx((0, 30, 50 * (8 * 0.259 + 8 * 0.707 + 1) / 17), abs=1.1)


def test_options_that_cannot_be_used(tmp_path):
    source = bundle_of(scene_of(ground(), start()), [GREY])
    with pytest.raises(JobError, match="made from a level"):
        ogretool.save(source, tmp_path / "a.bsp", light="add")
    with pytest.raises(JobError, match="--bounces must be a whole number"):
        ogretool.save(source, tmp_path / "a.bsp", bounces=1.5)
    findings = ogretool.save(source, tmp_path / "a.bsp", sky="1,1,1", vis="none").findings
    assert any(each.message.startswith("--sky can do nothing") for each in findings)
