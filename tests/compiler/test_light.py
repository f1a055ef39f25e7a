import math
import sys

import numpy as np
import pytest

from ogretool.compiler.light import direct, lamp_table
from ogretool.compiler.light.grid import Lattice
from ogretool.compiler.light.lightmaps import EVEN_BRIGHTNESS
from ogretool.core.errors import AssetError
from ogretool.geometry.arrays import unit_vectors
from ogretool.model.material import ALPHA_BLEND, Material, Pass, TextureUnit
from tests.compiler.building import (
    ball,
    box,
    compiled,
    floor,
    image_bytes,
    lamp,
    quad,
    room,
    sheet,
    start,
    terrain,
    thing,
)
from tests.compiler.judges import drawn_faces, light_at, seam_gaps

STEP = 4 / 255
DOWN = (0, 0, -1)
GROUND = np.pad(np.random.default_rng(0).uniform(-500, 500, (400, 2)), ((0, 0), (0, 1)))
AMBIENT = {"ambient": (0.1, 0.2, 0.3, 1)}


def rules(bundle):
    return [finding.rule for finding in bundle.report.findings]


def towards(position):
    offsets = position - GROUND
    return unit_vectors(offsets), np.linalg.norm(offsets, axis=1)


def test_directional_and_ambient_light():
    sun = lamp(towards=(3, 0, -4), type="directional", diffuse=(1, 0.5, 0.25, 1))
    level = compiled(thing(floor()), sun, start(), environment=AMBIENT).root
    assert np.abs(light_at(level, GROUND) - (0.9, 0.6, 0.5)).max() < STEP


def test_point_light():
    point = lamp((50, 0, 200), power=2, constant=0.5, linear=0.002, quadratic=2e-5)
    directions, distances = towards((50, 0, 200))
    expected = 2 * directions[:, 2] / (0.5 + 0.002 * distances + 2e-5 * distances**2)
    assert np.abs(light_at(compiled(thing(floor()), point, start()).root, GROUND)[:, 0] - expected).max() < STEP


def test_point_light_ends_at_its_range_and_is_blinding_without_attenuation():
    level = compiled(thing(floor()), lamp((0, 0, 200), range=300, constant=0), start()).root
    assert light_at(level, [(0, 0, 0), (300, 0, 0)])[:, 0] == pytest.approx([4, 0], abs=STEP)


def test_spot_light():
    spot = lamp((0, 0, 500), DOWN, type="spot", inner_angle=0.6, outer_angle=1.4, falloff=2)
    cosines = towards((0, 0, 500))[0][:, 2]
    expected = cosines * ((cosines - math.cos(0.7)) / (math.cos(0.3) - math.cos(0.7))).clip(0, 1) ** 2
    assert np.abs(light_at(compiled(thing(floor()), spot, start()).root, GROUND)[:, 0] - expected).max() < 1.5 * STEP


WALLS = {
    "sheet": quad((0, -900, 0), (0, 900, 0), (0, 900, 900), (0, -900, 900)),
    "sheet facing away": quad((0, -900, 0), (0, 900, 0), (0, 900, 900), (0, -900, 900))[:, ::-1],
    "thin": box((0, -900, 0), (2, 900, 900)),
    "a texel thick": box((0, -900, 0), (16, 900, 900)),
}


@pytest.mark.parametrize("name", WALLS)
@pytest.mark.parametrize("turn", [0, 0.5])
def test_no_light_leaks_under_a_wall(name, turn):
    rotation = np.array([[math.cos(turn), math.sin(turn), 0], [-math.sin(turn), math.cos(turn), 0], [0, 0, 1]])
    level = compiled(thing(floor()), thing(WALLS[name] @ rotation), lamp((200, 100, 200)), start((200, 0, 32))).root
    behind = np.array([(x, y, 0) for x in (-0.5, -4, -12, -100) for y in range(-300, 300, 7)])
    assert light_at(level, behind @ rotation).max() == 0
    assert light_at(level, (200, 100, 0)).min() > 0.95


def test_no_light_leaks_where_the_floors_of_two_rooms_meet():
    rooms = thing(room((-256, -256, 0), (0, 256, 200))), thing(room((0, -256, 0), (256, 256, 200)))
    level = compiled(*rooms, lamp((128, 0, 100)), start((128, 0, 32))).root
    assert light_at(level, [(-0.5, y, 0) for y in range(-250, 250, 9)]).max() == 0
    assert light_at(level, [(0.5, y, 0) for y in range(-100, 100, 9)]).min() > 0.4


def test_darkness_does_not_creep_out_from_under_a_crate():
    sun = lamp(towards=(-1, 0, -1), type="directional")
    level = compiled(thing(floor()), thing(box((-50, -50, 0), (50, 50, 60))), sun, start((200, 0, 32))).root
    assert light_at(level, [(50.5, y, 0) for y in range(-40, 40, 5)]).min() > math.sqrt(0.5) - STEP
    assert light_at(level, (-80, 0, 0)).max() == 0


@pytest.mark.parametrize(
    "nodes",
    [[thing(floor(3000))], [thing(*ball((0, 0, 0), 200))], [thing(*ball((0, 0, 0), 30))], [thing(*terrain(40))]],
    ids=["plane over several pages", "ball", "small ball", "terrain"],
)
def test_light_is_continuous_across_chart_borders(nodes):
    gaps = seam_gaps(compiled(*nodes, lamp((300, 200, 500)), start((0, 0, 600))).root)
    assert len(gaps) > 3
    assert gaps.max() < 2 * STEP


def test_a_ball_is_shaded_by_its_smooth_normals():
    corners, normals = ball((0, 0, 0), 200, rings=8)
    level = compiled(thing(corners, normals), lamp(towards=DOWN, type="directional"), start((0, 0, 600))).root
    middles = unit_vectors(normals.mean(axis=1))
    near_edges = unit_vectors(normals[:, 0] * 0.8 + normals.mean(axis=1) * 0.2)
    points = corners[:, 0] * 0.8 + corners.mean(axis=1) * 0.2
    real = np.linalg.norm(np.cross(*(corners[:, 1:] - corners[:, :1]).transpose(1, 0, 2)), axis=1) > 1
    errors = light_at(level, points[real], middles[real])[:, 0] - near_edges[real, 2].clip(min=0)
    assert np.abs(errors).max() < 0.08
    vertices = level.vertices[level.face_triangles(drawn_faces(level))[0]]
    assert np.allclose(vertices["normal"], vertices["position"] / 200, atol=1e-4)


def test_the_turns_of_a_spiral_ramp_do_not_share_texels():
    radii, angles = np.meshgrid([100, 300], np.linspace(0, 4 * np.pi, 49), indexing="ij")
    corners = sheet(np.stack([radii * np.cos(angles), radii * np.sin(angles), angles * 20], axis=2))
    ramp = thing(corners, np.broadcast_to((0.0, 0, 1), corners.shape))
    level = compiled(ramp, lamp(towards=DOWN, type="directional"), start((0, 0, 600))).root
    lower, upper = (light_at(level, corners[rows].mean(axis=1)) for rows in (slice(6, 42), slice(54, 90)))
    assert (lower.max(), upper.min()) == pytest.approx((0, 1), abs=STEP)


def roofed(material=None, files=None, casts=True, sun_casts=True):
    roof = thing(floor(256, 100), material="roof", uvs=[floor(256)[..., :2] / 512 + 0.5])
    roof.objects[0].cast_shadows = casts
    sun = lamp(towards=DOWN, type="directional", cast_shadows=sun_casts)
    materials = [Material("roof", [material or Pass()])]
    level = compiled(thing(floor()), roof, sun, start(), materials=materials, files=files).root
    return light_at(level, [(-128, 0, 0), (128, 0, 0)])[:, 0].round(1).tolist()


def test_what_casts_a_shadow():
    half_there = {"half.png": image_bytes([[(0, 90, 0, 255), (0, 90, 0, 0)]])}
    assert roofed() == [0, 0]
    assert roofed(casts=False) == roofed(sun_casts=False) == roofed(Pass(blend=ALPHA_BLEND)) == [1, 1]
    assert roofed(Pass([TextureUnit(["half.png"])], alpha_test=("greater", 100)), half_there) == [0, 1]


def test_a_lamp_shines_out_of_its_bulb():
    bundle = compiled(thing(floor()), thing(*ball((0, 0, 200), 10, rings=4)), lamp((0, 0, 200)), start())
    assert light_at(bundle.root, (0, 0, 0)).min() > 0.95
    assert "convert/light-fixture" in rules(bundle)


def test_a_level_that_no_light_reaches_is_reported():
    assert "convert/dark-level" in rules(compiled(thing(floor()), lamp((0, 0, 200), range=10), start()))
    assert "convert/dark-level" not in rules(compiled(thing(floor()), lamp((0, 0, 200)), start()))


@pytest.mark.parametrize(
    ("lamps", "light"), [([], "bake"), ([lamp((0, 0, 99))], "none"), ([lamp(power=math.nan)], "bake")]
)
def test_without_lights_the_level_is_evenly_lit(lamps, light):
    level = compiled(thing(floor()), *lamps, start(), light=light).root
    assert np.abs(light_at(level, GROUND) - EVEN_BRIGHTNESS).max() < STEP
    assert level.light_grid["ambient"].min() > 20


def test_without_the_ray_tracer_the_level_is_unlit_and_says_why(monkeypatch):
    monkeypatch.setitem(sys.modules, "embreex.rtcore_scene", None)
    bundle = compiled(thing(floor()), lamp((0, 0, 99)))
    assert any("embreex" in finding.message for finding in bundle.report.findings)
    assert np.ptp(bundle.root.lightmaps) == 0


def test_emissive_colour_is_added():
    glow = Material("glow", [Pass(diffuse=(0.5, 0.5, 0.5, 1), emissive=(1, 0, 0, 1))])
    level = compiled(thing(floor(), material="glow"), lamp((0, 0, -99)), start(), materials=[glow]).root
    assert light_at(level, (0, 0, 0))[0] == pytest.approx((1, 0, 0), abs=STEP)


def test_a_materials_own_lightmap_is_kept():
    units = [TextureUnit(), TextureUnit(["light.png"], uv_set=1)]
    uvs = floor()[..., :2] / 1024 + 0.5
    level = compiled(
        thing(floor(), material="m", uvs=[uvs, uvs]),
        start(),
        materials=[Material("m", [Pass(units, lighting=False)])],
        files={"light.png": image_bytes([[(255, 0, 0), (0, 0, 128)]])},
    ).root
    found = light_at(level, [(-400, 0, 0), (0, 0, 0), (400, 0, 0)])
    assert np.abs(found - [(1, 0, 0), (0.5, 0, 0.25), (0, 0, 0.5)]).max() < STEP


def test_texel_size_sets_the_number_of_pages_and_has_a_limit():
    nodes = thing(floor(1024)), lamp((0, 0, 200)), start()
    assert len(compiled(*nodes, texel_size=4).root.lightmaps) >= 16
    assert len(compiled(*nodes, texel_size=32).root.lightmaps) == 2
    with pytest.raises(AssetError, match=r"1,024; use --texel-size 1,"):
        compiled(*nodes, texel_size=0.1)


def grid_at(level, point):
    lattice = Lattice.of(level.entities[0], level.models[0]["min"], level.models[0]["max"])
    assert lattice.size == len(level.light_grid)
    return level.light_grid[lattice.rows((np.array([point]) // lattice.cell).astype(int))][0]


def test_the_grid_has_direction_shadow_and_solid():
    sun = lamp(towards=(0, -1, -1), type="directional")
    block = thing(box((-100, -100, 0), (100, 100, 400)))
    level = compiled(thing(floor()), block, sun, start((300, 0, 32)), environment=AMBIENT).root
    lit, shaded, buried = (grid_at(level, point) for point in ((256, 0, 128), (0, -192, 128), (0, 0, 128)))
    assert (lit["directed"].tolist(), lit["polar"], lit["azimuth"]) == ([64] * 3, 32, 64)
    assert (shaded["directed"].tolist(), shaded["ambient"].tolist()) == ([0] * 3, [6, 13, 19])
    assert not buried["ambient"].any()


def test_the_grid_fits_a_low_room_and_a_huge_plain():
    low = compiled(thing(room((-200, -200, 10), (200, 200, 110))), lamp((0, 0, 100)), start((0, 0, 40))).root
    assert grid_at(low, (0, 0, 64))["directed"].all()
    assert len(compiled(thing(floor(60000)), start()).root.light_grid) <= 1 << 17


def test_many_lamps_give_the_sum_of_what_each_gives(monkeypatch):
    places = np.random.default_rng(0).uniform((-500, -500, 60), (500, 500, 200), (60, 3))
    lamps = [lamp(tuple(place), power=0.4, quadratic=1e-4) for place in places.tolist()]
    nodes = thing(floor(512)), thing(box((-40, -300, 0), (40, 300, 100))), start((200, 0, 24))
    level = compiled(*nodes, *lamps).root
    monkeypatch.setattr(direct, "_STRONGEST", len(lamps))
    monkeypatch.setattr(lamp_table, "_WEAK", 1e-9)
    exact = compiled(*nodes, *lamps).root
    errors = np.abs(light_at(level, GROUND) - light_at(exact, GROUND)) / STEP
    assert light_at(exact, GROUND).mean() > 0.5
    assert 0 < errors.mean() < 0.7
    assert np.quantile(errors, 0.99) < 4
    assert np.abs(level.light_grid["directed"].astype(int) - exact.light_grid["directed"]).max() <= 2
