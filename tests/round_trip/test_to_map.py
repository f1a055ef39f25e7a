import numpy as np
import pytest

import ogretool
from ogretool.core.findings import Report
from ogretool.formats.quake_map.parser import parse_map
from ogretool.model.level.queries import LevelQueries
from ogretool.model.level.records import Contents, Surface
from ogretool.model.scene import Entity, Light, Node
from tests.level_to_scene.game import CRATE, crate, install
from tests.levels.building import START, Box, arch, room
from tests.outside import EXAMPLES
from tests.round_trip.trips import floor_under

QUICK = {"light": "none", "vis": "none"}
IMAGE_SIZE = 4
TURNED = np.array([[0.03, 0.04, 0, 0.25], [0.08, -0.06, 0, 0.5]])
SKEWED = np.array([[0.03, 0.04, 0, 0.25], [0, -0.06, 0, 0.5]])


def written(folder, level, **options):
    result = ogretool.convert(install(folder, level), folder / "a.map", **options)
    return parse_map(result.output.read_bytes(), Report()), " | ".join(each.message for each in result.findings)


def projected(projection, points):
    return points @ projection[:, :3].T + projection[:, 3]


def crate_with(projection):
    level = room(crate())
    level.vertices["uv"] = projected(projection, level.vertices["position"])
    return level


@pytest.mark.parametrize(("form", "projection"), [("classic", TURNED), ("valve", SKEWED), ("primitives", SKEWED)])
def test_a_texture_lies_where_it_did(tmp_path, form, projection):
    (world, _), _ = written(tmp_path, crate_with(projection), map_form=form)
    brushwork = world.brushwork
    is_top = (brushwork.planes()[0][:, 2] == 1) & (brushwork.sides["shader"] == brushwork.shaders.index(CRATE))
    (top,) = brushwork.sides[is_top]
    uvs = projected(top["projection"], top["points"]) / (IMAGE_SIZE if top["in_pixels"] else 1)
    slip = uvs - projected(projection, top["points"])
    assert np.abs(slip - np.rint(slip[0])).max() < 0.02


def test_a_skew_that_the_classic_form_loses_is_said(tmp_path):
    assert "cannot skew" in written(tmp_path, crate_with(SKEWED))[1]


def test_a_door_stands_in_the_world_with_an_origin_brush(tmp_path):
    door = {"classname": "func_door", "model": "*1", "origin": "100 0 50"}
    entities, _ = written(tmp_path, room(entities=[START, door], models=[[Box((-8, -40, 0), (8, 40, 96))]]))
    keys, brushwork, _ = entities[2]
    assert keys.pairs == [("classname", "func_door")]
    assert brushwork.polygons().points.min(axis=0).tolist() == [92, -40, 42]
    assert "textures/common/origin" in brushwork.shaders


def test_a_patch_keeps_its_control_points(tmp_path):
    (patch,) = written(tmp_path, room(arch()))[0][0].brushwork.patches
    assert np.array_equal(patch.points[..., :3], arch().points)


def test_the_clip_of_a_model_gets_a_shader_that_a_map_can_name(tmp_path):
    level = room(crate("models/barrel", contents=Contents.PLAYERCLIP))
    assert "textures/common/clip" in written(tmp_path, level)[0][0].brushwork.shaders


def test_a_map_is_written_again_as_it_was(tmp_path):
    written(tmp_path, room(crate(), arch()), map_form="primitives")
    ogretool.convert(tmp_path / "a.map", tmp_path / "b.map")
    assert (tmp_path / "b.map").read_text() == (tmp_path / "a.map").read_text()


def compiled_again(folder):
    result = ogretool.convert(folder / "a.map", folder / "back" / "a.bsp", resources=folder, **QUICK)
    return ogretool.load(result.output).root, [each.message for each in result.findings if each.severity != "note"]


def corners_of(level, shader):
    """Of each triangle its corners and their UVs, starting from the lowest, so that the way it faces counts."""
    indices = level.face_triangles(np.flatnonzero(level.faces["shader"] == level.shader_names.index(shader)))[0]
    rows = np.hstack([level.vertices["position"], level.vertices["uv"] % 1]).round(3)[indices].tolist()
    return sorted(min(row[turn:] + row[:turn] for turn in range(3)) for row in rows)


def without_last_brush(level):
    level.brushes["side_count"][-1] = 0
    return level


def test_faces_without_a_brush_come_back_as_a_model(tmp_path):
    level = without_last_brush(crate_with(SKEWED / 100))
    entities, _ = written(tmp_path, level)
    assert [each.keys.get("model") for each in entities[2:]] == ["maps/a_models_lightmapped.ase"]
    result = ogretool.convert(tmp_path / "a.map", tmp_path / "b.bsp", resources=tmp_path / "game", **QUICK)
    again = ogretool.load(result.output).root
    assert corners_of(again, CRATE) == corners_of(level, CRATE)


def test_a_model_on_its_own_clip_brushes_is_kept(tmp_path):
    written(tmp_path, room(crate("models/barrel")))
    mesh = ogretool.load(tmp_path / "a_models_lightmapped.ase").root
    assert [(each.material, len(each.indices)) for each in mesh.submeshes] == [("models/barrel", 36)]


def test_the_back_of_a_two_sided_face_is_no_model(tmp_path):
    level = room(crate())
    face = level.faces[-1]
    indices = level.indices[face["first_index"] :][: face["index_count"]]
    level.faces["first_index"][-1], level.indices = len(level.indices), np.append(level.indices, indices[::-1])
    assert len(written(tmp_path, level)[0]) == 2


def test_a_face_on_a_side_of_another_shader_is_said_to_be_left_out(tmp_path):
    level = room(crate())
    level.faces["shader"][-1] = 0
    entities, said = written(tmp_path, level)
    assert (len(entities), "left out 2 triangles on brush sides" in said) == (2, True)


@pytest.mark.parametrize("keys", [{"targetname": "fan"}, {}])
def test_the_model_of_a_mover_targets_it_or_is_said_to_be_left_out(tmp_path, keys):
    fan = {"classname": "func_rotating", "model": "*1", "origin": "100 0 50"} | keys
    entities, said = written(tmp_path, room(entities=[START, fan], models=[[crate("models/fan")]]))
    assert [(each.keys.get("target"), each.keys.get("origin")) for each in entities[3:]] == [("fan", "100 0 50")] * len(
        keys
    )
    assert ("without a targetname" in said) == (not keys)


@pytest.mark.parametrize("is_found", [True, False])
def test_a_misc_model_that_the_level_kept_is_not_drawn_twice(tmp_path, is_found):
    level = room(crate("models/barrel"), entities=[START, {"classname": "misc_model", "model": "models/a.md3"}])
    source = install(tmp_path, level, "", {"models/a.md3": b"IDP3"} if is_found else {})
    entities = parse_map(ogretool.convert(source, tmp_path / "a.map").output.read_bytes(), Report())
    assert [each.keys.get("model") == "models/a.md3" for each in entities[2:]] == [is_found]


def block(name, position, scale, **user_data):
    return Node(name, position, scale=scale, objects=[Entity(name, "Prefab_Cube")], user_data=user_data)


def scene_as_map(folder, *nodes):
    scene = ogretool.Scene()
    scene.root.children = [Node("start", (0, 40, 0), user_data={"classname": "info_player_deathmatch"}), *nodes]
    return " | ".join(each.message for each in ogretool.save(scene, folder / "a.map").findings)


def test_a_scene_keeps_its_water_ice_and_sky(tmp_path):
    ice = block("ice", (0, -5, 0), (6, 0.1, 6), surface="slick")
    pool = block("pool", (200, 20, 0), (1, 0.4, 1), contents="water")
    said = scene_as_map(tmp_path, ice, pool, Node("lamp", objects=[Light("sun")]))
    level, faults = compiled_again(tmp_path)
    assert ("leaves out 1 light (sun)" in said, faults) == (True, [])
    assert (floor_under(level, 0, 0), bool(LevelQueries(level).contents_at((200, 0, 20)) & Contents.WATER)) == (0, True)
    assert (level.shaders["surface_flags"][level.brush_sides["shader"]] & Surface.SLICK).any()
    assert (level.shaders["surface_flags"][level.faces["shader"]] & Surface.SKY).any()


def test_a_closed_scene_does_not_leak(tmp_path):
    for_axes = [(200 * sign * row, 4 - 3.9 * row) for row in np.eye(3) for sign in (-1, 1)]
    scene_as_map(tmp_path, *(block("wall", tuple(place.tolist()), tuple(size.tolist())) for place, size in for_axes))
    assert compiled_again(tmp_path)[1] == []


def test_the_example_collides_as_its_level_does(tmp_path):
    source = EXAMPLES / "courtyard" / "courtyard.scene"
    ogretool.convert(source, tmp_path / "a.map")
    direct = ogretool.load(ogretool.convert(source, tmp_path / "direct" / "a.bsp", **QUICK).output).root
    again, _ = compiled_again(tmp_path)
    places = np.random.default_rng(0).uniform(-450, 450, (50, 2))
    assert [floor_under(again, *each) for each in places] == [floor_under(direct, *each) for each in places]


def test_a_liquids_shader_on_the_side_of_a_wall_becomes_caulk(tmp_path):
    lava = "textures/test/lava"
    level = room(Box((-200, -200, 0), (-100, -100, 32), lava, Contents.LAVA))
    level.brush_sides["shader"][0] = level.shader_names.index(lava)
    (world, *_), _ = written(tmp_path, level)
    names = np.array(world.brushwork.shaders)[world.brushwork.sides["shader"]].tolist()
    assert (names.count(lava), names.count("textures/common/caulk")) == (6, 1)
