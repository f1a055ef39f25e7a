"""Level to scene to level, with and without edits in between."""

import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ogretool
from ogretool.formats.images import read_image, write_image
from ogretool.formats.level_data import read_level_data
from ogretool.geometry.transform import about_axis
from ogretool.model.level.queries import LevelQueries
from ogretool.model.level.records import Contents, FaceType, Surface
from ogretool.model.scene import Entity, Light, Node
from tests.level_to_scene.game import CRATE, convert, crate
from tests.levels.building import WALL, room
from tests.outside import EXAMPLES
from tests.round_trip.trips import MIST, floor_under, original


def test_an_unedited_scene_gives_the_same_game(trip):
    before, (after, stale) = original(), trip.compile()
    assert stale == ""
    assert [sorted(entity.pairs) for entity in after.entities] == [sorted(entity.pairs) for entity in before.entities]
    assert after.entities[1].get("note") == "second"
    for level in (before, after):
        assert [floor_under(level, x, y) for x, y in ((0, -150), (64, 64), (174, 0))] == [0, 64, 96]
        assert LevelQueries(level).contents_at((-150, -150, 16)) == Contents.WATER
        slick = level.shaders["surface_flags"][level.brush_sides["shader"]] & Surface.SLICK
        assert np.count_nonzero(slick) == 6
    assert {WALL, CRATE} <= set(after.shader_names)
    assert {page.tobytes() for page in before.lightmaps} <= {page.tobytes() for page in after.lightmaps}
    assert after.light_grid.tobytes() == before.light_grid.tobytes()
    (fog,) = after.fogs
    assert after.shaders["contents"][after.brushes["shader"][fog["brush"]]] == Contents.FOG
    assert (fog["visible_side"], np.count_nonzero(after.faces["fog"] == 0)) == (5, 1)


def test_a_drawn_patch_is_drawn_once(trip):
    level, _ = trip.compile()
    (patch,) = level.faces[level.faces["type"] == FaceType.PATCH]
    assert level.shaders["surface_flags"][patch["shader"]] & Surface.NODRAW


def test_a_moved_start_and_door_show_in_the_level(trip):
    start = trip.node("info_player_deathmatch_1")
    start.position, start.rotation = (-100, 40, 50), (1, 0, 0, 0)
    trip.node("func_door_2").position = (30, 0, 0)
    level, stale = trip.compile()
    assert (level.entities[1].get("origin"), level.entities[1].get("angle")) == ("-100 -50 40", "90")
    hit = LevelQueries(level).trace((100, 0, 50), (0, 0, 50), model=1)
    assert hit["point"][0] == pytest.approx(38, abs=0.2)
    assert "func_door_2: moved" in stale


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1)])
def test_a_turned_or_mirrored_door_is_solid_and_faces_outwards(trip, scale):
    door = trip.node("func_door_2")
    door.rotation, door.scale = about_axis((0, 1, 0), math.pi / 4), scale
    level, _ = trip.compile()
    hit = LevelQueries(level).trace((100, 100, 50), (0, 0, 50), model=1)
    assert np.hypot(*hit["point"][:2]) == pytest.approx(8, abs=0.2)
    faces = level.faces[level.models[1]["first_face"] :]
    assert ((faces["origin"] - (0, 0, 48)) * faces["vectors"][:, 2]).sum(axis=1).min() > 0


def test_a_deleted_door_is_gone(trip):
    trip.scene.root.root.children.remove(trip.node("func_door_2"))
    level, stale = trip.compile()
    assert (len(level.models), len(level.entities)) == (1, 2)
    assert "func_door_2: no longer in the scene" in stale


def test_an_added_crate_is_solid_and_lit_from_the_grid(trip):
    box = ogretool.load(EXAMPLES / "courtyard" / "courtyard_crate.mesh").root
    box.submeshes[0].material = "BaseWhite"
    trip.scene.root.root.children.append(Node("crate", (0, 0, 150), objects=[Entity("crate", box)]))
    level, stale = trip.compile()
    assert (floor_under(level, 0, -150), stale) == (56, "")
    top = next(face for face in level.faces if level.vertices["position"][face["first_vertex"], 2] == 56)
    u, v = (level.vertices["lightmap_uv"][top["first_vertex"] :][: top["vertex_count"]].mean(axis=0) * 128).astype(int)
    assert level.lightmaps[top["lightmap"]][v, u].tolist() == pytest.approx([60, 20, 10], abs=2)


def test_the_collision_mesh_decides_which_brushes_there_are(trip):
    def lower_the_crate_and_drain_the_pool(mesh):
        points = mesh.shared_vertices.elements[0]
        points.data = points.data.copy()
        points.data[np.unique(mesh.submeshes[8].indices), 1] /= 2
        mesh.submeshes.append(replace(mesh.submeshes.pop(6), name="step"))

    trip.edit_mesh("test_world_collision.mesh", lower_the_crate_and_drain_the_pool)
    level, stale = trip.compile()
    assert (floor_under(level, 64, 64), floor_under(level, -150, -150)) == (32, 32)
    assert LevelQueries(level).contents_at((-150, -150, 16)) == Contents.SOLID
    assert "collision mesh has changed" in stale


def test_an_edited_mesh_is_drawn_as_it_now_is(trip):
    trip.edit_mesh("test_world.mesh", lambda mesh: mesh.submeshes.pop())
    level, stale = trip.compile()
    assert CRATE not in {level.shader_names[shader] for shader in level.faces["shader"]}
    assert "worldspawn: the mesh has changed" in stale


def test_a_repainted_lightmap_is_used(trip):
    atlas = trip.folder / "test_lightmap.png"
    atlas.write_bytes(write_image(np.full_like(read_image(atlas.read_bytes()), 40)))
    assert {int(page.max()) for page in trip.compile()[0].lightmaps} == {10}


def test_a_material_with_another_image_gets_a_new_shader(trip):
    script = trip.folder / "test.material"
    script.write_text(script.read_text().replace("test_crate.tga", "test_wall.tga"))
    level, stale = trip.compile()
    assert CRATE not in {level.shader_names[shader] for shader in level.faces["shader"]}
    assert "other images" in stale


@pytest.mark.parametrize("name", ["test.level.json", "test_lightmap.png", "test_world_collision.mesh"])
def test_a_missing_file_is_reported_and_the_floor_still_holds(trip, name):
    (trip.folder / name).unlink()
    level, stale = trip.compile()
    assert (floor_under(level, 0, -150), "missing" in stale) == (0, True)


def test_a_new_light_and_a_scaled_world_are_reported(trip):
    trip.scene.root.root.children.append(Node("lamp", objects=[Light("lamp")]))
    assert "lamp: a new light changes nothing" in trip.compile()[1]
    trip.scene.root.root.scale = (2, 2, 2)
    level, stale = trip.compile()
    assert (floor_under(level, 128, 128), "light grid" in stale) == (128, True)


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        (["format"], "other", "format"),
        (["version"], 2, "version 2"),
        (["shaders", 0, "contents"], -1, "/shaders/0/contents"),
        (["shaders"], [], "out of range"),
        (["light_grid", "minimum"], [0, 0], "3 finite"),
        (["light_grid", "maximum"], [0, 0, "x"], "finite"),
        (["light_grid", "points"], "AAAA", "damaged"),
        (["light_grid", "points"], "eJxjYGAAAAADAAE=", "cut off"),
        (["atlases", 0, "size"], [128, 128], "sizes"),
        (["nodes"], [], "an object is expected"),
        (["light_grid"], None, "'light_grid' is missing"),
        (["nodes", "worldspawn", "kind"], "moon", "kind"),
        (["nodes", "worldspawn", "sides"], "", "side counts"),
        (["nodes", "worldspawn", "vertices"], "", "vertex_count"),
    ],
)
def test_damaged_level_data_is_refused_with_its_place(trip, path, value, cause):
    file = trip.folder / "test.level.json"
    document = parent = json.loads(file.read_text())
    for step in path[:-1]:
        parent = parent[step]
    parent[path[-1]] = value
    file.write_text(json.dumps(document))
    with pytest.raises(ogretool.AssetError, match=cause) as caught:
        trip.compile()
    assert caught.value.path == "test.level.json"


def test_a_real_map_comes_back_as_the_same_game(tmp_path, openarena, probe):
    from sweeps.round_trip import check_map

    result = check_map("oa_dm1", openarena / "pak1-maps.pk3", tmp_path)
    assert result["plays"]
    assert result["gap"] < 2


def test_level_data_of_version_1_still_opens_whole():
    data = read_level_data((Path(__file__).parent / "data" / "version-1.level.json").read_bytes(), "frozen")
    world = data.nodes["worldspawn"]
    assert (len(world.brushes), len(world.sides), world.faces["type"].tolist()) == (9, 54, [FaceType.PATCH])
    assert (world.fogs[0].shader, world.mesh_vertices["fog"].max()) == (MIST, 0)
    assert data.nodes["info_player_deathmatch_1"].shadowed_keys == [("note", "first")]
    assert data.atlases[0].clipped[0, 128].tolist() == [200, 100, 7]
    assert data.light_grid.points["ambient"][0].tolist() == [60, 20, 10]
    assert data.materials[f"test/{CRATE}"].images == ("test_crate.tga", "test_lightmap.png")


def test_scenery_far_outside_the_world_leaves_the_light_grid_as_it_was(tmp_path):
    level = room(crate())
    level.vertices["position"][-24:] *= 400
    convert(tmp_path, level)
    ogretool.convert(tmp_path / "out" / "test.scene", tmp_path / "a.bsp", vis="none")
    assert ogretool.load(tmp_path / "a.bsp").root.light_grid.tobytes() == level.light_grid.tobytes()
