import numpy as np
import pytest

import ogretool
from ogretool.formats.images import read_image
from ogretool.geometry.transform import about_axis
from ogretool.model.level.records import Contents, Surface
from ogretool.model.scene import Camera, Node, Target
from tests.gltf.building import messages, picture
from tests.level_to_scene.game import CRATE, crate, install
from tests.levels.building import Box, arch, build_level, room
from tests.outside import EXAMPLES, compare_pictures
from tests.render.looking import FACING, MIDDLE, SIZE, centre, draw, layers, unlit

START = {"classname": "info_player_start", "origin": "64 -100 6", "angle": "90"}


def white_square(*nodes):
    bundle = layers([unlit()])
    bundle.root.root.children += nodes
    return bundle


def covered(bundle, **choices):
    return (draw(bundle, **choices) == 255).all(axis=2)


def level(tmp_path, *things, entities=(START,), **options):
    return ogretool.load(install(tmp_path, room(*things, entities=entities, **options)))


@pytest.mark.parametrize("turn", [0, 3.0])
def test_the_default_view_frames_the_front(turn):
    bundle = white_square()
    bundle.root.root.rotation = about_axis((0, 1, 0), turn)
    rows, columns = np.nonzero(covered(bundle, size=(80, 40)))
    assert 0 < rows.min() < 5 and 34 < rows.max() < 39 and abs(columns.mean() - 40) < 4


def test_a_camera_is_used_unless_it_faces_nothing():
    lens = Camera(fov_y=2 * np.arctan(0.5))
    away = Node("away", (0, 0, -5), objects=[lens])
    assert covered(white_square(away, Node("eye", (0.5, 0.5, 2), objects=[lens]))).mean() == 0.25
    assert (covered(white_square(away)) == covered(white_square())).all()
    top = Node("eye", (0.5, 0.5, 9), objects=[Camera(projection="orthographic", ortho_height=2)])
    assert covered(white_square(top)).mean() == 0.25
    follower = Node("eye", (5, 0.5, 3), objects=[lens], track_target=Target("0", (0.5, 0.5, 0)))
    seen = covered(white_square(follower))
    assert seen[MIDDLE, MIDDLE] and seen.mean() < 0.05


def test_eye_and_look_each_work_alone():
    assert covered(white_square(), eye=(0.5, 0.5, 1)).mean() == 0.25
    assert covered(white_square(), look=(0.1, 0.1, 0))[MIDDLE, MIDDLE]
    bundle = white_square()
    assert not covered(bundle, eye=(0, 0, 5), look=(0, 0, 9)).any() and "no triangle lies" in messages(bundle.report)


def test_a_level_is_seen_from_its_first_start_in_its_own_axes(tmp_path):
    bundle = level(tmp_path, crate())
    from_start = draw(bundle)
    red, green, _ = from_start[MIDDLE, MIDDLE]
    assert green > 5 * red and from_start[1, 1, 0] > from_start[1, 1, 1]
    assert (draw(bundle, eye=(64, -100, 32), look=(64, 0, 32), fov=90) == from_start).all()
    assert not bundle.generated.meshes


def test_a_wireframe_has_lines_on_edges_only():
    brightness = draw(white_square(), **FACING, mode="wireframe")[..., 0]
    on_diagonal = np.fliplr(brightness).diagonal()
    assert on_diagonal.min() > 160 and brightness[10, 10] == brightness[30, 30] < 110


def test_collision_shows_what_is_not_drawn(tmp_path):
    clip = Box((32, 32, 0), (96, 96, 64), "textures/common/clip", Contents.PLAYERCLIP, Surface.NODRAW)
    view = {"eye": (64, -100, 32), "look": (64, 0, 32), "mode": "collision"}
    bare, clipped = (centre(level(tmp_path, *things), **view) for things in ([arch(-200)], [clip]))
    assert max(bare) - min(bare) < 20 and clipped[0] - clipped[1] > 25
    door = level(tmp_path, entities=[START, {"classname": "func_door", "model": "*1"}], models=[[crate()]])
    assert np.argmax(centre(door, **view)) == 1


def test_a_scene_collides_as_it_would_once_compiled():
    bundle = white_square()
    (grey,) = np.unique(draw(bundle, **FACING, mode="collision")[2:-2, 2:-2, 0])  # a flat square has no diagonal
    bundle.root.root.children[0].user_data["solid"] = False
    assert centre(bundle, mode="collision")[0] < 50 < grey


def test_a_plan_has_north_up_and_marks_entities(tmp_path):
    entities = [
        START,
        {"classname": "weapon_railgun", "origin": "-200 200 0"},
        {"classname": "func_door", "model": "*1"},
    ]
    pixels = draw(level(tmp_path, entities=entities, models=[[crate()]]), plan=True, size=(400, 400))
    rows, columns = np.nonzero((pixels[:360] == (255, 85, 70)).all(axis=2))
    scale = 400 * 0.87 / 544
    assert [columns.mean(), rows.mean()] == pytest.approx([200 - 200 * scale, 186 - 200 * scale], abs=1.5)


def test_a_plan_shades_what_a_point_sees(tmp_path):
    west, east = (Box((x, -32, 0), (x + 64, 32, 8)) for x in (-200, 136))
    built = build_level([west, east], sees=[[True, False], [False, True]])
    bundle = ogretool.load(install(tmp_path, built))
    red, _, blue = draw(bundle, at=(-150, 0, 4), size=(200, 100))[46].T
    assert red[15] > blue[15] and red[185] < blue[185]
    draw(bundle, at=(9999, 0, 0))
    assert "outside the level" in messages(bundle.report)


@pytest.mark.parametrize("source", ["courtyard/courtyard.scene", "courtyard/courtyard_crate.mesh", "ramp/ramp.scene"])
def test_the_command_writes_the_same_png_each_time(cli, tmp_path, source):
    outputs = [tmp_path / folder / "a.png" for folder in "ab"]
    for output in outputs:
        result = cli("render", EXAMPLES / source, output, "--size", "320x240")
        assert result.exit_code == 0 and str(output) in result.stdout
    pixels = read_image(outputs[0].read_bytes())
    assert pixels.shape == (240, 320, 4) and pixels[..., :3].std() > 10
    assert outputs[0].read_bytes() == outputs[1].read_bytes()


def test_a_terrain_graph_gets_its_map_as_a_table_and_as_a_scene(cli, tmp_path):
    table, scene = tmp_path / "world.terrain.csv", tmp_path / "world.scene"
    table.write_text("name,north,east,south,west\nmeadow,,forest,,\nforest,,,,meadow\n")
    ogretool.convert(table, scene)
    for source in (table, scene):
        assert cli("render", source, tmp_path / "map.png").exit_code == 0
        assert cli("render", source, tmp_path / "map.svg").exit_code == 0
        assert "meadow" in (tmp_path / "map.svg").read_text()


@pytest.mark.parametrize(
    ("output", "flags", "words"),
    [
        ("a.jpg", [], "a picture is a .png"),
        ("a.svg", [], "only the map of a terrain graph"),
        ("a.png", ["--size", "big"], "not of the form WxH"),
        ("a.png", ["--size", "0x9"], "each side of --size"),
        ("a.png", ["--fov", "180"], "--fov must be"),
        ("a.png", ["--eye", "1,2,3", "--look", "1,2,3"], "another point"),
        ("a.png", ["--eye", "1e30,0,0"], "must lie within"),
        ("a.png", ["--plan", "--fov", "9"], "own view"),
        ("a.png", ["--plan"], "for a compiled level"),
    ],
)
def test_a_wrong_request_is_refused(cli, tmp_path, output, flags, words):
    result = cli("render", EXAMPLES / "ramp" / "ramp.scene", tmp_path / output, *flags)
    assert result.exit_code == 2 and words in result.stderr and not list(tmp_path.iterdir())


def test_a_texture_that_was_read_is_not_replaced(cli, tmp_path):
    path = install(tmp_path, room(crate(), entities=[START]), files={"textures/test/own.png": picture()})
    (path.parent.parent / "scripts" / "test.shader").write_text(f"{CRATE}\n{{\n{{\nmap textures/test/own.png\n}}\n}}\n")
    texture = path.parent.parent / "textures" / "test" / "own.png"
    assert cli("render", path, texture, "--size", SIZE).exit_code == 2 and texture.read_bytes() == picture()


def test_a_level_looks_as_it_does_in_the_game(cli, tmp_path, probe, openarena):
    archive, ours, theirs = openarena / "pak1-maps.pk3", tmp_path / "a.png", tmp_path / "b.png"
    assert cli("render", archive, ours, "--map", "oa_dm1", "--size", "400x300").exit_code == 0
    probe("q3-shot", archive, "oa_dm1", "--spawn", 0, "--size", "400x300", "-o", theirs)
    likeness = compare_pictures(ours, theirs)
    assert likeness["gap"] <= 8 and likeness["edges"] >= 0.7
