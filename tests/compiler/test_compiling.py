import json
import zipfile

import numpy as np
from PIL import Image

import ogretool
from ogretool.model.level.records import Surface
from ogretool.model.material import Material, Pass
from tests.compiler.building import box, bundle_of, floor, lamp, marker, room, scene_of, start, thing
from tests.compiler.judges import light_at
from tests.outside import EXAMPLES

COURTYARD = EXAMPLES / "courtyard" / "courtyard.scene"


def test_the_example_compiles_to_the_same_valid_bytes(cli, tmp_path):
    for folder in "ab":
        result = cli("convert", COURTYARD, tmp_path / folder / "yard.pk3", "--vis", "none", "--json")
        assert result.exit_code == 0, result.stderr
    assert list(json.loads(result.stdout)["figures"])[:3] == ["triangles", "faces", "brushes"]
    assert (tmp_path / "a/yard.pk3").read_bytes() == (tmp_path / "b/yard.pk3").read_bytes()
    assert {"maps/yard.bsp", "scripts/yard.shader"} <= set(zipfile.ZipFile(tmp_path / "a/yard.pk3").namelist())
    assert cli("validate", "--strict", tmp_path / "a/yard.pk3").exit_code == 0


def test_an_obj_compiles_and_an_empty_scene_writes_nothing(cli, tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 0 0 20\nv 20 0 20\nv 20 0 0\nf 1 2 3 4\n")
    result = cli("convert", tmp_path / "a.obj", tmp_path / "a.bsp", "--vis", "none")
    assert (result.exit_code, "--scale 32" in result.stderr) == (0, True)
    assert "--scale" not in cli("convert", tmp_path / "a.obj", tmp_path / "a.bsp", "--vis=none", "--scale=32").stderr

    (tmp_path / "b.scene").write_text('<scene formatVersion="1.1"><nodes/></scene>')
    result = cli("convert", tmp_path / "b.scene", tmp_path / "out/b.bsp")
    assert (result.exit_code, "nothing to build" in result.stderr, (tmp_path / "out").exists()) == (1, True, False)


def test_a_crate_added_to_a_converted_level_is_lit_from_its_grid(tmp_path):
    sun = lamp(towards=(0, 0, -1), type="directional", diffuse=(0.8, 0.4, 0, 1))
    ogretool.save(scene_of(thing(floor()), sun, start(), ambient=(0.1, 0.1, 0.1, 1)), tmp_path / "a.bsp", vis="none")
    ogretool.convert(tmp_path / "a.bsp", tmp_path / "edit/a.scene")
    bundle = ogretool.load(tmp_path / "edit/a.scene")
    bundle.root.root.children += [thing(box((99, 0, 0), (163, 64, 64))), thing(box((2000, 0, 0), (2064, 64, 64)))]
    ogretool.save(bundle, tmp_path / "b.bsp", vis="none")
    before, after = (ogretool.load(tmp_path / name).root for name in ("a.bsp", "b.bsp"))
    assert np.abs(light_at(after, [(130, 30, 64), (2030, 30, 64)]) - (0.9, 0.5, 0.1)).max() < 0.03
    assert np.abs(light_at(after, (99, 30, 30), (-1, 0, 0)) - 0.1).max() < 0.03
    assert len(after.light_grid) > len(before.light_grid)


def test_a_converted_level_takes_a_handle_on_its_door_and_a_new_start(tmp_path):
    door = thing(box((-8, -40, 0), (8, 40, 100)), at=(99, 0, 0), classname="func_door")
    walls = thing(room((-300, -300, 0), (300, 300, 200)))
    ogretool.save(scene_of(walls, door, start()), tmp_path / "a.bsp", vis="none")
    ogretool.convert(tmp_path / "a.bsp", tmp_path / "edit/a.scene")
    bundle = ogretool.load(tmp_path / "edit/a.scene")
    nodes = {node.user_data.get("classname"): node for node in bundle.root.nodes()}
    nodes["func_door"].children.append(thing(box((8, 0, 40), (12, 4, 44))))
    nodes["info_player_deathmatch"].user_data.clear()
    ogretool.save(bundle, tmp_path / "b.bsp", vis="none")
    level = ogretool.load(tmp_path / "b.bsp").root
    assert (level.models["brush_count"][1], level.models["max"][1].tolist()) == (2, [12, 40, 100])
    assert level.player_starts[0].vector("origin")[2] == 25


def test_materials_may_name_the_games_own_shaders(openarena, tmp_path):
    names = "textures/base_floor/clang_floor", "textures/skies/hellsky"
    ogretool.save(
        scene_of(*(thing(floor(z=99 * n), material=name) for n, name in enumerate(names))), tmp_path / "a.scene"
    )
    ogretool.convert(tmp_path / "a.scene", tmp_path / "a.bsp", resources=[openarena], vis="none")
    level = ogretool.load(tmp_path / "a.bsp").root
    flags = dict(zip(level.shader_names, level.shaders["surface_flags"].tolist(), strict=True))
    assert [flags[name] & Surface.SKY for name in names] == [0, Surface.SKY]


def test_both_engines_play_it(probe, tmp_path):
    nodes = [
        thing(floor(), material="red"),
        thing(box((-512, 0, 300), (512, 512, 316))),
        thing(box((-8, -40, 0), (8, 40, 100)), at=(-300, 0, 0), classname="func_door"),
        marker((-100, 0, 0), classname="weapon_railgun"),
        marker((0, 0, 0), (1, 0, 0), classname="info_player_deathmatch"),
        lamp(towards=(0, 0, -1), type="directional"),
    ]
    red = Material("red", [Pass(diffuse=(0.8, 0, 0, 1))])
    path = tmp_path / "a.bsp"
    ogretool.save(bundle_of(scene_of(*nodes, background=(0, 0, 1, 1)), [red]), path, vis="none")

    assert probe("bsp", path, "-R", tmp_path)["ok"]
    assert probe("q3", path, "-r", tmp_path)["entities"].keys() >= {"func_door", "weapon_railgun"}
    seen = probe("q3-shot", path, "-r", tmp_path, "-o", tmp_path / "a.png")
    assert (seen["errors"], seen["warnings"]) == ([], [])
    assert abs(seen["picture"]["eye"][2] - 50) <= 1
    picture = Image.open(tmp_path / "a.png").convert("RGB").resize((8, 6), Image.Resampling.NEAREST)
    shadow, sunlit, sky = (picture.getpixel(place) for place in ((1, 4), (6, 4), (6, 1)))
    assert np.abs(np.subtract([shadow, sunlit, sky], [(0, 0, 0), (204, 0, 0), (0, 0, 255)])).max() < 12
