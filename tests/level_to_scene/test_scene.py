import math
import zipfile

import numpy as np
import pytest

import ogretool
from ogretool.formats.images import read_image
from ogretool.geometry.arrays import area_normals
from ogretool.geometry.transform import FORWARD, rotate
from ogretool.model.level.records import VERTEX_LIT, Contents, FaceType, Surface
from tests.level_to_scene.game import CRATE, convert, crate, install, mesh_on, node_named, picture
from tests.levels.building import START, WALL, Box, arch, level_bytes, room
from tests.meshes.samples import triangle_corners


def test_geometry_is_y_up_and_wound_towards_its_normals(tmp_path):
    _, bundle = convert(tmp_path, room(crate()))
    mesh = mesh_on(bundle, "worldspawn")
    assert [each.material for each in mesh.submeshes] == [f"test/{WALL}", f"test/{CRATE}"]
    box = mesh.submeshes[1]
    assert box.vertices.positions.min(axis=0).tolist() == [32, 0, -96]
    assert box.vertices.positions.max(axis=0).tolist() == [96, 64, -32]
    corners = mesh.triangles_of(box)
    fronts = area_normals(box.vertices.positions[corners])
    assert ((fronts * box.vertices.normals[corners[:, 0]]).sum(axis=1) > 0).all()


def test_each_face_finds_its_own_page_in_the_atlas_at_four_times_the_brightness(tmp_path):
    level = room()
    level.lightmaps[1][:] = (128, 64, 32)
    _, bundle = convert(tmp_path, level)
    atlas = read_image(bundle.file("test_lightmap.png"))
    texels = (mesh_on(bundle, "worldspawn").submeshes[0].vertices.uvs[1][::4] * atlas.shape[1::-1]).astype(int)
    seen = atlas[texels[:, 1], texels[:, 0], :3].tolist()
    assert seen == [[192, 192, 192], [255, 127, 63]] * 18


def test_a_mesh_face_is_lit_by_vertex_even_if_it_names_a_page(tmp_path):
    level = room(crate())
    level.faces["type"][-1], level.faces["lightmap"][-2] = FaceType.MESH, VERTEX_LIT
    level.vertices["colour"][-8:] = (10, 20, 30, 40)
    _, bundle = convert(tmp_path, level)
    lit = next(each for each in mesh_on(bundle, "worldspawn").submeshes if each.material.endswith("#vertex"))
    assert np.rint(lit.vertices.colours * 255).tolist() == [[40, 80, 120, 40]] * 8
    (unit,) = bundle.material(lit.material).passes[0].units
    assert unit.colour.operation == "modulate"


def test_garbage_uvs_and_zero_normals_are_cleaned(tmp_path):
    level = room()
    level.vertices["lightmap_uv"][:4], level.vertices["uv"][:4] = np.nan, np.inf
    level.vertices["normal"][:4] = 0
    vertices = mesh_on(convert(tmp_path, level)[1], "worldspawn").submeshes[0].vertices
    assert np.isfinite(vertices.uvs).all()
    assert vertices.normals[:4].tolist() == [[-1, 0, 0]] * 4


def test_a_nodraw_patch_collides_and_is_not_drawn(tmp_path):
    hump = arch()
    hump.surface_flags = Surface.NODRAW
    _, bundle = convert(tmp_path, room(hump))
    assert len(triangle_corners(mesh_on(bundle, "worldspawn"))) == 72
    curves = bundle.mesh(node_named(bundle, "worldspawn").user_data["level.curves_mesh"])
    assert triangle_corners(curves)[..., 1].max() == 96


def test_a_smaller_patch_error_gives_more_triangles(tmp_path):
    counts = [convert(tmp_path, room(arch()), patch_error=error)[0].figures["triangles"] for error in (8, 0.1)]
    assert 72 < counts[0] < counts[1]


def test_each_brush_is_a_closed_hull_with_its_flags_and_no_entity(tmp_path):
    wedge = crate(contents=Contents.PLAYERCLIP, surface_flags=Surface.SLICK, drawn=False)
    wedge.cuts = (((math.sqrt(0.5), 0, math.sqrt(0.5)), 96 * math.sqrt(0.5)),)
    _, bundle = convert(tmp_path, room(wedge))
    world = node_named(bundle, "worldspawn")
    assert [each.mesh for each in world.objects] == ["test_world.mesh"]
    hulls = bundle.mesh(world.user_data["level.collision_mesh"])
    assert len(hulls.submeshes) == 7
    assert hulls.submeshes[6].name == "brush 6 contents=0x10000 surface=0x2"
    corners = hulls.shared_vertices.positions[hulls.triangles_of(hulls.submeshes[6])].astype(float)
    assert np.linalg.det(corners).sum() / 6 == pytest.approx(64**3 / 2, rel=1e-4)
    assert len(np.unique(hulls.submeshes[6].indices)) == 6


def test_entities_keep_their_keys_place_and_facing(tmp_path):
    start = START | {"angle": "90", "note": "a\\b é"}
    lamp = {"classname": "light", "origin": "0 0 200", "light": "100", "_color": "1 0.5 0", "target": "spot"}
    aim = {"classname": "info_null", "targetname": "spot", "origin": "0 0 0"}
    _, bundle = convert(tmp_path, room(entities=[start, lamp, aim]))
    node = node_named(bundle, "info_player_deathmatch_1")
    assert node.user_data == start
    assert node.position == (-128, 32, 0)
    assert rotate(node.rotation, FORWARD) == pytest.approx((0, 0, -1), abs=1e-6)
    lit = node_named(bundle, "light_2")
    assert (lit.objects[0].type, lit.objects[0].diffuse) == ("spot", (1, 0.5, 0, 1))
    assert rotate(lit.rotation, FORWARD) == pytest.approx((0, -1, 0), abs=1e-6)


def test_a_door_is_placed_by_its_origin_and_not_turned_by_its_angle(tmp_path):
    door = {"classname": "func_door", "model": "*1", "origin": "10 20 30", "angle": "90"}
    _, bundle = convert(tmp_path, room(entities=[door], models=[[Box((-8, -8, 0), (8, 8, 64))], [crate()]]))
    node = node_named(bundle, "func_door_1")
    assert (node.position, node.rotation) == ((10, 30, -20), (1, 0, 0, 0))
    assert len(triangle_corners(mesh_on(bundle, "func_door_1"))) == 12
    assert len(triangle_corners(mesh_on(bundle, "model_2"))) == 12


def test_images_are_copied_as_they_are_under_the_suffix_of_their_content(tmp_path):
    png = picture(kind="PNG")
    _, bundle = convert(tmp_path, room(crate()), files={f"{CRATE}.tga": png})
    assert bundle.file("test_wall.tga") == picture()
    assert bundle.file("test_crate.png") == png


def test_a_tga_is_shown_the_way_up_that_quake_shows_it(tmp_path):
    top_down = bytearray(picture())
    top_down[17] |= 0x20
    assert convert(tmp_path, room(), files={f"{WALL}.tga": bytes(top_down)})[1].file("test_wall.tga") == picture()


@pytest.mark.parametrize(("files", "cause"), [({}, "missing"), ({"textures/gone.tga": b"\0\0\2"}, "damaged")])
def test_an_unusable_image_gets_a_placeholder_and_a_warning(tmp_path, files, cause):
    result, bundle = convert(tmp_path, room(crate("textures/gone")), files=files)
    (finding,) = result.findings
    assert f"'textures/gone' is {cause}" in finding.message
    (image,) = bundle.material("test/textures/gone").passes[0].units[0].images
    assert read_image(bundle.file(image)).shape == (16, 16, 4)


def test_strict_writes_nothing_when_an_image_is_missing(tmp_path, cli):
    result = cli("convert", install(tmp_path, room(crate("gone"))), tmp_path / "out" / "a.scene", "--strict")
    assert result.exit_code == 1
    assert "'gone'" in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_later_pk3_overrides_an_image_in_any_letter_case(tmp_path):
    members = {"maps": {"maps/test.bsp": level_bytes(room())}, "pak0": {f"{WALL}.tga": picture()}}
    members["pak1"] = {f"{WALL}.tga".upper(): picture((1, 2, 3))}
    for name, files in members.items():
        with zipfile.ZipFile(tmp_path / f"{name}.pk3", "w") as archive:
            for member, data in files.items():
                archive.writestr(member, data)
    result = ogretool.convert(tmp_path / "maps.pk3", tmp_path / "out" / "a.bscene")
    assert [path.read_bytes() for path in result.files if path.suffix == ".tga"] == [picture((1, 2, 3))]


def test_the_same_level_gives_the_same_bytes_under_its_stem(tmp_path):
    first, second = (convert(tmp_path / name, room(crate(), arch()))[0].files for name in "ab")
    assert [path.read_bytes() for path in first] == [path.read_bytes() for path in second]
    assert all(path.name.startswith("test") for path in first)


@pytest.mark.parametrize("engine", ["14", "1.12"])
def test_two_real_maps_in_one_folder_load_in_ogre(tmp_path, openarena, probe, engine):
    results = [ogretool.convert(openarena, tmp_path / f"{name}.scene", map=name) for name in ("oa_dm1", "oa_dm2")]
    seen = probe("scene", results[1].output, "--strict", "--engine", engine)
    assert seen["ok"], seen
    assert seen["geometry"]["triangles"] == results[1].figures["triangles"]
    passes = [each for material in seen["materials"].values() for each in material["passes"]]
    assert all(unit["loaded"] for each in passes for unit in each["texture_units"])


def test_a_real_map_looks_as_it_does_in_ioquake3(tmp_path, openarena, probe):
    from sweeps.level_pictures import check_map

    result = check_map("czest1dm", openarena / "pak6-patch088.pk3", tmp_path)
    assert result["gap"] < 2
    assert result["edges"] > 0.95


def test_the_world_is_known_in_any_letter_case(tmp_path):
    level = room()
    level.entities[0].pairs = [("ClassName", "WorldSpawn")]
    _, bundle = convert(tmp_path, level)
    assert [node.name for node in bundle.root.root.children] == ["worldspawn", "info_player_deathmatch_1"]


def test_triangle_meshes_keep_lightmaps_that_only_a_later_engine_can_load(tmp_path):
    level = room()
    level.lightmaps, level.faces["lightmap"], level.faces["type"] = [], 0, FaceType.MESH
    _, bundle = convert(tmp_path, level, files={"maps/test/lm_0000.tga": picture(size=256)})
    assert bundle.material(f"test/{WALL}").passes[0].units[1].images == ["test_lightmap.png"]


def test_a_level_far_from_its_game_gets_a_hint(tmp_path, cli):
    (tmp_path / "a.bsp").write_bytes(level_bytes(room()))
    assert "-r names its folder" in cli("convert", tmp_path / "a.bsp", tmp_path / "a.scene").stderr


def test_saying_that_a_level_is_z_up_does_not_turn_it_twice(tmp_path):
    assert node_named(convert(tmp_path, room(), up_axis="z")[1], "worldspawn").rotation == (1, 0, 0, 0)


@pytest.mark.parametrize(("column", "words"), [("lightmap_uv", "lightmap"), ("uv", "texture"), ("normal", "normal")])
@pytest.mark.parametrize("number", [np.nan, 1e20])
def test_a_number_that_becomes_zero_is_noted(tmp_path, column, words, number):
    level = room()
    level.vertices[column][:2, 0] = number
    (note,) = (each for each in convert(tmp_path, level)[0].findings if each.rule == "convert/not-finite")
    assert words in note.message and note.message.endswith("2 vertices")
