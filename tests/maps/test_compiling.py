import json
import re

import numpy as np
import pytest
from PIL import Image

import ogretool
from ogretool.geometry.arrays import area_normals
from ogretool.model.level.queries import LevelQueries
from ogretool.model.level.records import Contents, FaceType
from tests.compiler.judges import light_at
from tests.maps.sources import ARCH, START, box, compiled, entity, room, save_game, walls
from tests.round_trip.trips import floor_under

CRATE = (-32, -32, 0), (32, 32, 32)
DOORWAY = (-8, -32, 0), (8, 32, 128)
PARTITION = [box((-8, -128, 0), (8, -32, 128)), box((-8, 32, 0), (8, 128, 128))]


def vertices_of(level, shader):
    faces = np.flatnonzero(level.is_drawn & (np.array(level.shader_names)[level.faces["shader"]] == shader))
    return level.vertices[level.face_triangles(faces)[0]]


def test_only_faces_that_can_be_seen_are_made_and_all_brushes_collide(tmp_path):
    buried = box((-8, -8, 8), (8, 8, 16))
    level, findings = compiled(tmp_path, room(box(*CRATE), box(*CRATE), buried, ARCH))
    assert findings == []
    assert level.is_drawn.sum() == 6 + 5 + 1
    assert (len(level.brushes), (level.faces["type"] == FaceType.PATCH).sum()) == (9, 1)
    assert [floor_under_the_ceiling(level, x) for x in (-100, 0, 132)] == [0, 32, 32]


def floor_under_the_ceiling(level, x):
    return round(float(LevelQueries(level).trace((x, 0, 100), (x, 0, -50))["point"][2]))


def test_a_texture_lies_as_the_editor_showed_it(tmp_path):
    level, _ = compiled(tmp_path, room(box(*CRATE, texture="16 0 0 0.5 2")))
    vertices = vertices_of(level, "textures/t/wall").ravel()
    top = vertices[(vertices["position"][:, 2] == 32) & (vertices["normal"][:, 2] == 1)]
    expected = (top["position"][:, :2] / (0.5, -2) + (16, 0)) / (64, 32)
    assert len(top) == 6
    assert np.allclose((top["uv"] - expected + 0.5) % 1, 0.5)


def test_a_corner_on_an_edge_is_shared(tmp_path):
    level, _ = compiled(tmp_path, room(box(*CRATE), box((32, -32, 0), (64, 0, 32))))
    corners = vertices_of(level, "textures/t/wall")["position"]
    on_the_crate = corners[(corners[..., 2] == 32).all(axis=1) & (corners[..., 0] <= 32).all(axis=1)]
    assert [32, 0, 32] in on_the_crate.reshape(-1, 3).tolist()
    assert area_normals(on_the_crate)[:, 2].sum() == -2 * 64 * 64


def test_shaders_give_contents_and_fog(tmp_path):
    pool, mist = box((0, 0, 0), (64, 64, 32), "t/water"), box((-256, -128, 0), (-64, 128, 16), "t/mist")
    level, _ = compiled(tmp_path, room(pool, mist, box((100, 0, 0), (132, 32, 32), "common/clip")))
    contents = LevelQueries(level).contents_at([(8, 8, 8), (-100, 0, 8), (110, 8, 8)]) & ~np.uint32(
        Contents.TRANSLUCENT
    )
    assert contents.tolist() == [Contents.WATER, Contents.FOG, Contents.PLAYERCLIP]
    assert level.fogs.tolist() == [(b"textures/t/mist", 7, 5)]
    assert (level.faces["fog"] == 0).any()


def test_an_origin_brush_is_the_pivot_and_groups_join_the_world(tmp_path):
    fan = entity("func_rotating", box((64, 0, 64), (96, 8, 72)), box((60, 0, 64), (68, 8, 72), "common/origin"))
    omitted = entity("func_group", box(*DOORWAY), _tb_type="_tb_layer", _tb_id=1, _tb_layer_omit_from_export=1)
    others = entity("func_group", box(*CRATE)) + omitted + entity("item_quad", origin="0 64 32", _tb_layer=1)
    level, findings = compiled(tmp_path, room(entities=fan + others))
    assert [each.classname for each in level.entities] == ["worldspawn", "func_rotating", "info_player_deathmatch"]
    assert level.entities[1].vector("origin") == (64, 4, 68)
    assert level.models["min"][1].tolist() == [0, -4, -4]
    assert level.models["brush_count"].tolist() == [7, 1]
    assert [each.rule for each in findings] == ["map/omitted-layer"]


def test_scale_moves_brushes_and_entities_alike(tmp_path):
    level, _ = compiled(tmp_path, room(box(*CRATE)), scale=2)
    assert (floor_under(level, 60, 0), level.player_starts[0].vector("origin")) == (64, (-400, 0, 50))


@pytest.mark.parametrize("name", ["a.md3", "a.ase"])
def test_a_misc_model_is_drawn_where_it_stands(tmp_path, name):
    model = entity("misc_model", model=f"models/t/{name}", origin="0 0 40", angle=90, modelscale=2)
    level, _ = compiled(tmp_path, room(entities=model))
    points = vertices_of(level, "models/t/skin")["position"].reshape(-1, 3).round()
    assert sorted(points.tolist()) == [[-16, 0, 40], [0, 64, 40], [16, 0, 40]]
    assert (len(level.brushes), len(level.entities)) == (6, 2)


def test_a_scene_node_can_be_a_misc_model(tmp_path):
    save_game(tmp_path, room())
    keys = {"classname": "misc_model", "model": "models/t/a.md3", "modelscale": "8", "spawnflags": "2"}
    scene = ogretool.Scene()
    scene.root.children.append(ogretool.Node("prop", user_data=keys))
    ogretool.save(scene, tmp_path / "a.scene")
    ogretool.convert(tmp_path / "a.scene", tmp_path / "a.bsp", resources=[tmp_path], vis="none")
    level = ogretool.load(tmp_path / "a.bsp").root
    assert vertices_of(level, "models/t/skin")["position"][..., 1].max() == pytest.approx(256)
    assert floor_under(level, 0, 50) == 0


def test_a_door_with_an_area_portal_parts_two_areas(tmp_path):
    portal, door = box((-2, -32, 0), (2, 32, 128), "common/areaportal"), entity("func_door", box(*DOORWAY))
    item = entity("item_quad", origin="200 0 32")

    def areas(text):
        level, findings = compiled(tmp_path, text, vis="fast")
        queries = LevelQueries(level)
        here, there = queries.leaf_at([(-100, 0, 64), (100, 0, 64)])
        assert queries.sees(here, there)
        return sorted(level.leaves["area"][[here, there]].tolist()), [each.rule for each in findings]

    assert areas(room(*PARTITION, portal, entities=door + item)) == ([0, 1], [])
    assert areas(room(*PARTITION, portal, entities=item)) == ([0, 0], ["convert/area-portal"])
    assert areas(room(PARTITION[0], portal, entities=door + item)) == ([0, 0], ["convert/area-portal"])


def test_a_scene_has_meshes_hulls_and_entities_and_compiles_back(tmp_path):
    source = save_game(tmp_path, room(box(*CRATE), entities=entity("light", origin="0 0 100", light=100)))
    ogretool.convert(source, tmp_path / "out" / "a.scene", light="full", light_quality="draft", texel_size=32)
    bundle = ogretool.load(tmp_path / "out" / "a.scene")
    world, start, light = bundle.root.root.children
    (submesh,) = bundle.mesh(world.objects[0].mesh).submeshes
    assert len(submesh.indices) >= 6 * 11
    assert any(unit.is_lightmap for each in bundle.material(submesh.material).passes for unit in each.units)
    assert len(bundle.mesh(world.user_data["level.collision_mesh"]).submeshes) == 7
    assert (start.position, len(light.objects)) == ((-200, 25, 0), 1)
    ogretool.convert(tmp_path / "out" / "a.scene", tmp_path / "back.bsp", vis="none")
    level = ogretool.load(tmp_path / "back.bsp").root
    assert floor_under_the_ceiling(level, 0) == 32
    assert len(np.unique(level.lightmaps[0])) > 10


def test_validate_gives_lines_and_the_way_out(tmp_path, cli):
    def findings(text):
        report = json.loads(cli("validate", save_game(tmp_path, text), "--format", "json").stdout)
        return {each["rule"]: (each["line"], each["message"]) for each in report["findings"]}

    assert findings(room()) == {}
    open_box = box(*CRATE).rsplit("\n", 3)[0] + "\n}\n"
    found = findings(room(open_box, box(*DOORWAY, "t/gone"), entities=entity("misc_model", model="no.md3")))
    lines = {rule: line for rule, (line, _) in found.items()}
    assert lines == {"map/broken-brush": 52, "map/missing-shader": 60, "map/missing-model": 72}

    ceiling = [box((-272, -144, 128), (96, 144, 144)), box((128, -144, 128), (272, 144, 144))]
    line, message = findings(entity("worldspawn", *walls()[:5], *ceiling) + START)["map/leak"]
    assert (line, "(-200 0 26) > " in message, "(112 0 1" in message) == (60, True, True)


def test_other_programs_map_files_are_left_alone(tmp_path, cli):
    save_game(tmp_path, room())
    (tmp_path / "app.js.map").write_text('{"version":3,"sources":[]}')
    assert cli("validate", tmp_path).exit_code == 0
    (tmp_path / "cut.map").write_text(room()[:500])
    assert cli("validate", tmp_path).exit_code == 1


def test_a_misc_model_moves_with_the_door_that_it_targets(tmp_path):
    door = entity("func_door", box(*DOORWAY), box((0, 24, 0), (8, 32, 8), "common/origin"), targetname="gate")
    model = entity("misc_model", model="models/t/a.md3", origin="50 0 40", angle=90, target="gate")
    level, findings = compiled(tmp_path, room(entities=door + model))
    face = np.flatnonzero(np.array(level.shader_names)[level.faces["shader"]] == "models/t/skin").item()
    points = vertices_of(level, "models/t/skin")["position"].reshape(-1, 3) + level.entities[1].vector("origin")
    assert (findings, len(level.models)) == ([], 2)
    assert face >= level.models["first_face"][1]
    assert sorted(points.round().tolist()) == [[42, 0, 40], [50, 32, 40], [58, 0, 40]]


def test_worldspawns_lightmap_scale_multiplies_the_texel_size(tmp_path):
    text = room(entities=entity("light", origin="0 0 100"))
    scaled = text.replace('"worldspawn"\n', '"worldspawn"\n"_lightmapscale" "2"\n')
    options = {"light": "full", "bounces": 0}
    level, findings = compiled(tmp_path, scaled, **options)
    assert findings == []
    assert np.array_equal(level.lightmaps, compiled(tmp_path, text, texel_size=32, **options)[0].lightmaps)


def test_a_shader_may_state_its_size_and_keep_whole_repeats(tmp_path):
    level, findings = compiled(tmp_path, room(box((128, 0, 0), (160, 32, 32), "t/sized", "0 0 0 1 1")))
    vertices = vertices_of(level, "textures/t/sized").ravel()
    top = vertices[vertices["normal"][:, 2] == 1]
    assert findings == []
    assert np.allclose(top["uv"], top["position"][:, :2] / (16, -8))


@pytest.mark.parametrize(
    ("asking", "rule", "words"),
    [
        (entity("_decal", ARCH), "map/not-followed", "the class _decal"),
        (entity("_skybox", origin="0 0 64"), "map/not-followed", "the class _skybox"),
        (entity("func_group", box(*CRATE), _lightmapscale=2), "map/not-followed", "the key _lightmapscale"),
        (entity("func_group", box(*CRATE), _castShadows=0), "map/not-followed", "the key _castshadows"),
        (entity("misc_model", model="models/t/a.md3", origin="0 0 9", target="x"), "map/not-followed", "targets 'x'"),
        (entity("func_group", box(*CRATE, "t/rock")), "map/not-followed", "q3map_shadeangle, tesssize"),
        (entity("func_group", box(*CRATE, "common/hint")), "map/hint-unused", "6 sides"),
    ],
)
def test_what_only_q3map2_does_is_reported(tmp_path, asking, rule, words):
    level, (finding,) = compiled(tmp_path, room(entities=asking))
    assert (finding.rule, words in finding.message) == (rule, True)
    assert finding.line > room().count("\n")
    assert [each.classname for each in level.entities] == ["worldspawn", "info_player_deathmatch"]


def test_in_ioquake3_a_shut_door_hides_the_next_room_and_an_open_one_shows_it(probe, tmp_path):
    """The door itself is not drawn, so only the area portal can hide the red block."""
    portal, block = box((-2, -32, 0), (2, 32, 128), "common/areaportal"), box((200, -64, 0), (232, 64, 128), "t/red")
    door = entity("func_door", box(*DOORWAY, "common/caulk"), angle=-1, wait=60)
    text = room(*PARTITION, portal, block, entities=door + entity("info_notnull", origin="100 0 32"))
    source, level, picture = save_game(tmp_path, text), tmp_path / "out" / "a.pk3", tmp_path / "a.png"
    ogretool.convert(source, level, light="none")

    def shows_red(commands):
        # r_fastsky clears the screen, which would else keep the first frames where nothing is drawn.
        assert probe("q3-shot", level, "-o", picture, "--size", "64x48", f"--do=r_fastsky 1; {commands}")["ok"]
        red, green, _ = Image.open(picture).convert("RGB").getpixel((32, 24))
        return red > green + 50

    assert not shows_red("wait 10")
    assert shows_red("+forward; wait 8; -forward; wait 20")


def test_the_middle_of_a_patch_or_side_lies_in_the_first_repeat(tmp_path):
    """A shader that clamps or turns its image shows it rightly only there."""
    far = re.sub(r"(\S+) \)(?= [()])", lambda match: f"{float(match[1]) - 5} )", ARCH)
    level, _ = compiled(tmp_path, room(box(*CRATE, texture="-96.001 -48.001 0 1 2"), far))
    vertices = vertices_of(level, "textures/t/wall").ravel()
    x, _, z = vertices["position"].T
    for part in (vertices[(x >= 100) & (x <= 164)], vertices[(z == 32) & (x < 50) & (vertices["normal"][:, 2] == 1)]):
        assert np.allclose([part["uv"].min(axis=0), part["uv"].max(axis=0)], [(0, 0), (1, 1)], atol=0.01)


def test_a_ledge_whose_other_faces_are_hidden_leaves_no_halo(tmp_path):
    ledge = box((-256, 90, 0), (256, 128, 128), contents=Contents.DETAIL.value)
    text = room(ledge, entities=entity("light", origin="0 0 100", light=100))
    level, _ = compiled(tmp_path, text, light="full", light_quality="draft")
    beside, farther = (light_at(level, [(x, y, 0) for x in range(-40, 40, 7)]) for y in (89, 60))
    assert beside.min() > 0.5 * farther.max() > 0
