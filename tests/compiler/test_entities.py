import numpy as np
import pytest

from ogretool.core.errors import AssetError
from ogretool.model.level import PLAYER_BOX
from ogretool.model.level.queries import LevelQueries
from ogretool.model.level.records import Contents
from tests.compiler.building import box, compiled, floor, marker, quad, room, start, terrain, thing
from tests.compiler.judges import drawn_faces, own_brushes


def keys(bundle, classname):
    return next(dict(entity.pairs) for entity in bundle.root.entities if entity.classname == classname)


def said(bundle, rule):
    return " ".join(finding.message for finding in bundle.report.findings if finding.rule == rule)


def test_a_node_becomes_an_entity_at_its_place_and_facing():
    node = marker((10, 20, 30), (-1, 0, 0), wait=0.1, count=3, notfree=True, classname="item_quad", origin="1 1 1")
    expected = {"classname": "item_quad", "wait": "0.1", "count": "3", "notfree": "1", "origin": "10 20 30"}
    bundle = compiled(thing(floor()), start(), node)
    assert keys(bundle, "item_quad") == expected | {"angle": "180"}
    assert "1 entity" in said(bundle, "convert/node-decides")


def test_a_stated_angle_holds_while_the_node_is_unturned():
    bundle = compiled(thing(floor()), marker((0, 0, 40), classname="info_player_start", angle=45))
    assert keys(bundle, "info_player_start")["angle"] == "45"
    assert len(bundle.root.player_starts) == 1


def test_worldspawn_takes_keys_and_text_stays_text():
    bundle = compiled(thing(floor(), classname="worldspawn", message='a "b"\n}{'), start())
    assert bundle.root.entities[0].pairs == [("classname", "worldspawn"), ("message", "a 'b' }{")]
    assert "1 entity" in said(bundle, "convert/loss")


def test_a_door_is_a_brush_model_around_its_node():
    door = thing(box((-8, -40, 0), (8, 40, 100)), at=(200, 0, 0), classname="func_door", angle=-1)
    door.children.append(thing(box((8, 0, 40), (12, 4, 44))))
    bundle = compiled(thing(floor()), door, start())
    assert keys(bundle, "func_door") == {"classname": "func_door", "angle": "-1", "origin": "200 0 0", "model": "*1"}
    world, model, _pit = bundle.root.models
    assert (model["min"].tolist(), model["max"].tolist()) == ([-8, -40, 0], [12, 40, 100])
    assert (model["face_count"], model["brush_count"], world["brush_count"]) == (12, 2, 7)
    assert model["first_face"] == world["face_count"] > bundle.root.leaf_faces.max()


def test_a_trigger_is_felt_but_not_drawn():
    level = compiled(thing(floor()), thing(box((0, 0, 0), (9, 9, 9)), classname="trigger_hurt"), start()).root
    assert level.models[1]["face_count"] == 0
    assert level.shaders["contents"][level.brushes["shader"][-1]] == Contents.TRIGGER


@pytest.mark.parametrize("gridsize", ["64 0 64", "1 1 1"])
def test_a_grid_that_the_engine_could_not_hold_is_refused(gridsize):
    with pytest.raises(AssetError, match="gridsize"):
        compiled(thing(floor(), classname="worldspawn", gridsize=gridsize), start())


def test_a_door_without_a_mesh_is_left_out():
    bundle = compiled(thing(floor()), marker((0, 0, 0), classname="func_door"), start())
    assert "func_door" not in [entity.classname for entity in bundle.root.entities]
    assert "needs a mesh" in said(bundle, "convert/loss")


def test_a_markers_mesh_is_not_part_of_the_level():
    node = thing(box((-9, -9, -9), (9, 9, 9)), at=(0, 0, 40))
    node.objects[0].user_data["classname"] = "info_player_deathmatch"
    level = compiled(thing(floor()), node).root
    assert (len(drawn_faces(level)), len(own_brushes(level)), level.player_starts[0].get("origin")) == (1, 1, "0 0 40")


def test_what_stands_on_the_floor_is_lifted_and_what_is_walled_in_is_reported():
    nodes = (
        start((0, 0, 0)),
        marker((99, 0, 0), classname="weapon_railgun"),
        marker((300, 0, 50), classname="item_quad"),
    )
    bundle = compiled(thing(floor()), thing(box((250, -50, 0), (350, 50, 200))), *nodes)
    assert [entity.vector("origin")[2] for entity in bundle.root.entities[1:-1]] == [25, 16, 50]
    assert "item_quad" in said(bundle, "convert/stuck-entity")


SHELL = [box((-300, -300, -16), (300, 300, 0)), box((-300, -300, 100), (300, 300, 116))] + [
    box(low, np.add(low, size))
    for low, size in [((x, -300, 0), (16, 600, 100)) for x in (-300, 284)]
    + [((-300, y, 0), (600, 16, 100)) for y in (-300, 284)]
]


@pytest.mark.parametrize(
    ("shapes", "highest"),
    [
        ([floor(), box((-99, -99, 0), (99, 99, 99))], 26),
        (SHELL, 26),
        ([room((0, 0, 0), (200, 200, 60))], 26),
        ([terrain(8)[0]], 200),
    ],
    ids=["beside a crate", "indoors", "under a low ceiling", "on a hill"],
)
def test_a_start_is_found_on_a_floor(shapes, highest):
    bundle = compiled(*map(thing, shapes))
    origin = np.array(bundle.root.player_starts[0].vector("origin"))
    drop = LevelQueries(bundle.root).trace(origin, np.subtract(origin, (0, 0, 4)), PLAYER_BOX)
    assert not drop["start_solid"]
    assert drop["normal"][2] >= 0.7
    assert origin[2] <= highest
    assert "on a floor" in said(bundle, "convert/no-player-start")


def test_a_scene_without_a_floor_still_gets_a_start():
    bundle = compiled(thing(quad((0, 0, 0), (2000, 0, 0), (2000, 0, 200), (0, 0, 200))))
    assert bundle.root.player_starts[0].vector("origin")[2] > 224
    assert "no floor" in said(bundle, "convert/no-player-start")


def test_a_scene_on_its_side_is_told_of_the_up_axis_and_not_of_the_scale():
    bundle = compiled(thing(quad((0, 0, 0), (1000, 0, 0), (1000, 0, 1000), (0, 0, 1000))))
    assert "--up-axis z" in said(bundle, "convert/no-player-start")
    assert not said(bundle, "convert/small-scene")


def test_user_data_keys_may_be_in_any_letter_case():
    bush = thing(box((0, 0, 0), (9, 9, 9)), Solid=False)
    level = compiled(thing(floor()), bush, marker((99, 0, 40), ClassName="info_player_start")).root
    assert ([entity.pairs[0] for entity in level.entities[1:-1]], len(own_brushes(level))) == (
        [("classname", "info_player_start")],
        1,
    )


@pytest.mark.parametrize(
    ("corners", "advice"),
    [
        (room((0, 0, 0), (20, 12, 3)), "--scale 32"),
        (terrain(40)[0] / 12, "--scale 32"),
        (room((0, 0, 0), (0.2, 0.1, 0.03)), "--scale 3000 "),
        (room((0, 0, 0), (256, 256, 128)), None),
        (floor(100), None),
    ],
)
def test_a_small_scene_is_noticed(corners, advice):
    message = said(compiled(thing(corners)), "convert/small-scene")
    assert advice in message if advice else not message


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ([thing(floor(9), classname="func_door") for _ in range(254)], "254 brush models, and the engine holds 253"),
        ([marker((0, 0, 99), classname="item_quad") for _ in range(960)], "entities, and the engine holds"),
        ([marker((0, 0, 99), classname="x", text="a" * 1024)], "1,024 bytes in one key or value"),
        ([marker((0, 0, 99), classname="x", **{f"k{n}": n for n in range(64)})], "keys, and the game takes 64"),
        ([marker((2e5, 0, 0), classname="x")], "a level ends at 131,072"),
        ([thing(floor(1e6))], r"multiply --scale by 0\.01"),
    ],
)
def test_limits_say_which_and_what_to_do(nodes, message):
    with pytest.raises(AssetError, match=message):
        compiled(thing(floor()), *nodes)
