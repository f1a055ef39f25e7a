"""What makes a level a game: triggers, movers, liquids, fog, the sealed sky and the files of a match."""

import os
import sys
import zipfile

import numpy as np
import pytest

import ogretool
from ogretool.core.errors import AssetError, JobError
from ogretool.geometry.arrays import area_normals
from ogretool.model.level.queries import LevelQueries
from ogretool.model.level.records import Contents, Surface
from ogretool.model.material import Material, Pass
from tests.compiler.building import box, compiled, floor, marker, room, scene_of, start, thing
from tests.outside import EXAMPLES

ROOM = room((-512, -512, 0), (512, 512, 256))
POOL = box((100, 100, 0), (300, 300, 64))
SHADERS = """textures/liquids/goo { surfaceparm slime\n surfaceparm nonsolid\n { map $whiteimage\n } }
textures/skies/dusk { surfaceparm sky\n skyparms - 512 -\n { map $whiteimage\n } }"""


def indoors(*nodes, **options):
    return compiled(thing(ROOM), start(), *nodes, **options)


def of_class(level, classname):
    return next(entity for entity in level.entities if entity.classname == classname)


def messages(bundle, rule):
    return [finding.message for finding in bundle.report.findings if finding.rule == rule]


def test_a_trigger_is_in_world_space_and_needs_no_mesh():
    empty = marker((200, 0, 50), classname="trigger_hurt")
    empty.scale = (10, 20, 30)
    level = indoors(empty, thing(POOL, at=(5, 0, 0), classname="trigger_multiple")).root
    boxes = {each.classname: level.models[each.model][["min", "max"]].tolist() for each in level.entities if each.model}
    assert np.allclose(boxes["trigger_hurt"], [(190, -30, 30), (210, 30, 70)])
    assert np.allclose(boxes["trigger_multiple"], [(105, 100, 0), (305, 300, 64)])
    assert not any(each.get("origin") for each in level.entities if each.model)


def test_a_turned_door_slides_along_itself():
    door = marker((0, 200, 0), towards=(-1, 0, 0), classname="func_door")
    door.children.append(thing(POOL))
    assert of_class(indoors(door).root, "func_door").vector("angles") == (0, 90, 0)


def test_detail_is_world_and_the_scene_has_the_worlds_keys(tmp_path):
    scene = scene_of(thing(ROOM), start(), thing(POOL, classname="func_detail"))
    scene.root.user_data["message"] = "Mine"
    assert ogretool.save(scene, tmp_path / "a.bsp", vis="none", strict=True)
    level = ogretool.load(tmp_path / "a.bsp").root
    assert (len(level.models), level.entities[0].get("message")) == (1, "Mine")


def test_slips_are_reported():
    bundle = indoors(
        marker((0, 99, 40), classname="weapon_railgunn"),
        thing(POOL, classname="trigger_push", target="nowhere"),
        thing(POOL, contents="watre"),
        marker((0, 0, 99), classname="light", colour="red", light=200),
    )
    assert "did you mean 'weapon_railgun'" in messages(bundle, "convert/unknown-class")[0]
    assert "'nowhere'" in messages(bundle, "convert/dangling-target")[0]
    of_the_light, of_the_pool = messages(bundle, "convert/unusable-value")
    assert "cannot use colour = red;" in of_the_light
    assert "'water'" in of_the_pool


def test_places_are_given_as_the_input_has_them(tmp_path):
    item = marker((3, -2, 0), classname="item_quad")
    item.name = "prize"
    scene = scene_of(thing(box((-9, -9, -9), (9, 9, 9))), item)
    done = ogretool.save(scene, tmp_path / "a.bsp", vis="none", scale=32, rotate=(0, 90, 0), translate=(50, 0, 0))
    assert any("'prize' at (3, 0, 2)" in finding.message for finding in done.findings)


def test_water_is_seen_from_both_sides_but_not_where_it_lies_on_the_floor():
    level = indoors(thing(POOL, contents="water")).root
    assert LevelQueries(level).contents_at((200, 200, 30)) == Contents.WATER
    faces = np.flatnonzero(level.shaders["contents"][level.faces["shader"]] == Contents.WATER)
    corners = level.vertices["position"][level.face_triangles(faces)[0]]
    assert len(corners) == 20
    assert np.allclose(area_normals(corners).sum(axis=0), 0)


def water_area(*nodes):
    """Of its outside."""
    level = indoors(*nodes).root
    faces = np.flatnonzero(level.shaders["contents"][level.faces["shader"]] == Contents.WATER)
    return np.linalg.norm(area_normals(level.vertices["position"][level.face_triangles(faces)[0]]), axis=1).sum() / 4


def test_water_is_not_drawn_on_a_wall_that_covers_only_a_part_of_it():
    kerb, jetty = box((90, 120, 0), (100, 200, 30)), box((250, 150, 50), (400, 190, 64))
    open_area = 200 * 200 + 4 * 200 * 64 - 80 * 30 - 50 * 40
    assert water_area(thing(POOL, contents="water"), thing(kerb), thing(jetty)) == pytest.approx(open_area)


def test_two_pools_that_touch_have_no_wall_between_them():
    pools = [thing(each, contents="water") for each in (POOL, box((300, 100, 0), (400, 200, 64)))]
    assert water_area(*pools) == pytest.approx(200 * 200 + 100 * 100 + 1000 * 64)


def test_a_mere_surface_of_lava_reaches_the_floor():
    queries = LevelQueries(indoors(thing(floor(100, z=200), at=(300, 0, 0), contents="lava")).root)
    assert queries.contents_at([(300, 0, 5), (300, 0, 205)]).tolist() == [Contents.LAVA, 0]


def test_a_material_makes_one_side_slick():
    ice = Material("ice", [Pass()], user_data={"surface": "slick, nosteps"})
    block = thing(POOL[:10])
    block.objects[0].mesh.submeshes += thing(POOL[10:], material="ice").objects[0].mesh.submeshes
    level = indoors(block, materials=[ice]).root
    brush = level.brushes[0]
    sides = level.brush_sides[brush["first_side"] :][: brush["side_count"]]
    flags = level.shaders["surface_flags"][sides["shader"]] & (Surface.SLICK | Surface.NOSTEPS)
    assert flags.tolist() == [0] * 5 + [Surface.SLICK | Surface.NOSTEPS]


def test_a_fog_holds_just_the_faces_inside_it():
    bundle = indoors(thing(POOL, contents="fog", fog_distance=300))
    level = bundle.root
    fogged = level.vertices["position"][level.face_triangles(np.flatnonzero(level.faces["fog"] == 0))[0]]
    assert np.linalg.norm(area_normals(fogged), axis=1).sum() / 2 == pytest.approx(200 * 200)
    assert any(b"fogParms ( 1 1 1 ) 300" in data for data in bundle.generated.files.values())


@pytest.mark.parametrize(
    ("name", "contents"), [("common/clip", Contents.PLAYERCLIP), ("a/textures/common/caulk.001", 1)]
)
def test_common_shaders_need_no_game(name, contents):
    level = indoors(thing(POOL, material=name), materials=[Material(name, [Pass()])]).root
    assert (LevelQueries(level).contents_at((200, 200, 30)), len(level.faces)) == (contents, 6)


def test_materials_and_the_sky_may_be_the_games(tmp_path):
    (tmp_path / "game/scripts").mkdir(parents=True)
    (tmp_path / "game/scripts/a.shader").write_text(SHADERS)
    scene = scene_of(thing(floor()), start(), thing(POOL, material="a/textures/liquids/goo"))
    scene.root.user_data["sky"] = "dusk"
    ogretool.save(scene, tmp_path / "a.bscene")
    ogretool.convert(tmp_path / "a.bscene", tmp_path / "a.bsp", resources=tmp_path / "game", vis="none")
    level = ogretool.load(tmp_path / "a.bsp").root
    assert LevelQueries(level).contents_at((200, 200, 30)) == Contents.SLIME
    assert {"textures/liquids/goo", "textures/skies/dusk"} <= set(level.shader_names)


def test_an_open_level_is_sealed_and_a_fall_is_fatal():
    level = compiled(thing(floor()), start(), marker((0, 0, 3000), classname="target_position")).root
    traces = LevelQueries(level).trace((700, 0, 100), np.vstack([np.eye(3), -np.eye(3)]) * 9000)
    assert (traces["contents"] == Contents.SOLID).all()
    assert traces["point"][2, 2] > 3000
    assert level.models[of_class(level, "trigger_hurt").model]["min"][2] == pytest.approx(traces["point"][5, 2], abs=1)


def test_a_pk3_is_in_the_menu(tmp_path):
    ogretool.convert(EXAMPLES / "yard.glb", tmp_path / "yard.pk3", scale=32, light="none", vis="none", strict=True)
    with zipfile.ZipFile(tmp_path / "yard.pk3") as archive:
        assert b'map "yard"\nlongname "The Yard"' in archive.read("scripts/yard.arena")
        assert archive.read("levelshots/yard.jpg").startswith(b"\xff\xd8")


def test_the_user_data_of_materials_stays_in_gltf_and_is_missed_elsewhere(tmp_path):
    ogretool.convert(EXAMPLES / "yard.glb", tmp_path / "a.glb")
    assert {"contents": "lava"} in [
        each.user_data for each in ogretool.load(tmp_path / "a.glb").generated.materials.values()
    ]
    findings = ogretool.convert(EXAMPLES / "yard.glb", tmp_path / "a.scene").findings
    assert any("user data of materials" in finding.message for finding in findings)


def test_aas_needs_bspc(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(JobError, match="not on the PATH"):
        ogretool.save(scene_of(thing(ROOM)), tmp_path / "a.pk3", aas=True)


@pytest.fixture
def bspc(tmp_path, monkeypatch):
    """Puts some lines of Python on the PATH under bspc's name."""

    def install(code):
        script = tmp_path / "bspc"
        script.write_text(f"#!{sys.executable}\nimport pathlib, sys\nlevel = pathlib.Path(sys.argv[-1])\n{code}")
        script.chmod(0o755)
        script.with_suffix(".bat").write_text(f'@"{sys.executable}" "{script}" %*')
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    return install


def test_the_aas_is_made_from_the_very_map_that_is_written(tmp_path, bspc):
    bspc("assert sys.argv[-2] == '-bsp2aas'\nlevel.with_suffix('.aas').write_bytes(level.read_bytes())")
    ogretool.save(scene_of(thing(ROOM), start()), tmp_path / "a.pk3", vis="none", aas=True)
    ogretool.convert(tmp_path / "a.pk3", tmp_path / "b.bsp", aas=True)
    ogretool.convert(tmp_path / "a.pk3", tmp_path / "c.pk3", aas=True, strict=True)
    assert (tmp_path / "b.aas").read_bytes() == (tmp_path / "b.bsp").read_bytes()
    for stem in "ac":
        with zipfile.ZipFile(tmp_path / f"{stem}.pk3") as archive:
            assert archive.read(f"maps/{stem}.aas") == archive.read(f"maps/{stem}.bsp")


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("print('**** leaked ****')", "the level leaks"),
        ("print('ERROR: MAX_MAPFILE_PLANES'); sys.exit(1)", "MAX_MAPFILE_PLANES"),
        ("level.with_suffix('.aas').write_text('half'); sys.exit(3)", "status 3"),
    ],
)
def test_nothing_is_written_if_bspc_fails(tmp_path, bspc, code, said):
    bspc(code)
    with pytest.raises(AssetError, match=said):
        ogretool.save(scene_of(thing(ROOM), start()), tmp_path / "a.pk3", vis="none", aas=True)
    assert not (tmp_path / "a.pk3").exists()
