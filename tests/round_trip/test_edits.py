"""Edits by hand to a scene that was made from a level: each takes effect, or is said not to."""

import pytest

import ogretool
from ogretool.model.level import LevelEntity
from ogretool.model.scene import Entity, Node, SkyBox
from tests.level_to_scene.game import crate
from tests.levels.building import room
from tests.outside import EXAMPLES
from tests.round_trip.trips import Trip, floor_under, original

START = "info_player_deathmatch_1"


def add(trip, position=(0, 0, 0), objects=(), **user_data):
    trip.scene.root.root.children.append(Node("new", position, objects=list(objects), user_data=user_data))


def box():
    mesh = ogretool.load(EXAMPLES / "courtyard" / "courtyard_crate.mesh").root
    mesh.submeshes[0].material = "BaseWhite"
    return Entity("crate", mesh)


def test_a_new_start_keeps_its_angle_and_is_lifted_as_in_any_scene(trip):
    add(trip, (0, 0, 150), classname="info_player_deathmatch", angle="180")
    start = trip.compile()[0].entities[-1]
    assert (start.get("angle"), start.get("origin")) == ("180", "0 -150 25")


def test_a_new_door_without_a_mesh_is_left_out(trip):
    add(trip, classname="func_door")
    assert len(trip.compile()[0].entities) == 3
    assert "needs a mesh" in trip.said


def test_a_start_that_is_moved_into_the_floor_stays_there_with_a_warning(trip):
    trip.node(START).position = (0, 0, 150)
    assert trip.compile()[0].entities[1].get("origin") == "0 -150 0"
    assert "no room for 1 entity" in trip.said


@pytest.mark.parametrize(
    ("node", "key", "value", "message"),
    [
        (START, "origin", "1 2 3", "replace the origin or angle key of 1 entity"),
        (START, "angle", "33", "replace the origin or angle key of 1 entity"),
        ("worldspawn", "message", 'a "b"', "wrote ' for"),
        ("worldspawn", "gridsize", "32 32 32", "does not fit the world's gridsize"),
        ("func_door_2", "solid", False, "edit the collision mesh"),
        ("func_door_2", "classname", "", "not in the game"),
    ],
)
def test_a_key_that_does_not_do_what_it_says_is_reported(trip, node, key, value, message):
    trip.node(node).user_data[key] = value
    trip.compile()
    assert message in trip.said


def test_a_gridsize_on_a_second_world_node_is_noticed_too(trip):
    add(trip, classname="worldspawn", gridsize="16 16 16")
    assert "gridsize" in trip.compile()[1]


@pytest.mark.parametrize(
    ("node", "field", "value", "cause"),
    [
        (START, "position", (1e9, 0, 0), "a level ends at"),
        ("func_door_2", "position", (1e30, 0, 0), "a level ends at"),
        ("worldspawn", "scale", (1e4, 1, 1), "a level ends at"),
        (START, "user_data", {"classname": "x", "origin": "0 0 0"} | {f"k{n}": n for n in range(64)}, "takes 64"),
    ],
)
def test_the_engines_limits_hold_for_carried_nodes(trip, node, field, value, cause):
    setattr(trip.node(node), field, value)
    with pytest.raises(ogretool.AssetError, match=cause):
        trip.compile()


def test_a_spot_light_keeps_its_keys_and_moving_it_is_reported(tmp_path):
    level = original()
    level.entities += [
        LevelEntity([("classname", "light"), ("origin", "0 0 99"), ("target", "aim")]),
        LevelEntity([("classname", "info_null"), ("origin", "9 9 0"), ("targetname", "aim")]),
    ]
    trip = Trip(tmp_path, level)
    assert (trip.compile()[0].entities[3].pairs, trip.said) == (level.entities[3].pairs, "")
    trip.node("light_3").position = (5, 99, 0)
    assert "light_3: a moved light changes nothing" in trip.compile()[1]


def test_a_crate_in_the_fog_is_fogged(trip):
    add(trip, (0, 0, -180), [box()])
    level, _ = trip.compile()
    assert (level.faces["fog"] == 0).sum() == 1 + 6


def test_a_door_that_is_scaled_with_the_level_has_not_moved(trip):
    level, stale = trip.compile(scale=2)
    assert (floor_under(level, 128, 128), "func_door" in stale) == (128, False)


def test_the_summary_says_that_carried_light_outlasts_light_none(trip):
    trip.compile(light="none")
    assert trip.figures["light"].startswith("from the earlier level")


def test_only_a_new_sky_is_reported(tmp_path):
    script = "textures/test/sky\n{\nskyParms - 512 -\n{\nmap textures/test/crate.tga\n}\n}\n"
    trip = Trip(tmp_path, room(crate("textures/test/sky")), script)
    assert (len(trip.scene.root.skies), trip.compile()[1]) == (1, "")
    trip.scene.root.skies = [SkyBox("Night")]
    assert "Night: a new sky" in trip.compile()[1]


def test_a_surface_with_a_new_image_collides_as_before(trip):
    before = len(trip.compile()[0].brushes)
    script = trip.folder / "test.material"
    script.write_text(script.read_text().replace("test_crate.tga", "test_wall.tga"))
    assert len(trip.compile()[0].brushes) == before


@pytest.mark.parametrize(("solid", "height"), [(True, 56), (False, 0)])
def test_a_mesh_added_to_the_worlds_own_node_keeps_its_user_data(trip, solid, height):
    entity = box()
    entity.user_data["solid"] = solid
    trip.node("worldspawn").objects.append(entity)
    assert floor_under(trip.compile()[0], -20, -20) == height
