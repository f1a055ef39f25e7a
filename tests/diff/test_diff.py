import copy
import json
import shutil
from dataclasses import dataclass, fields, replace

import numpy as np
import pytest

import ogretool
from ogretool import (
    Animation,
    Billboard,
    BillboardSet,
    Camera,
    Entity,
    Fog,
    Keyframe,
    LevelEntity,
    Light,
    Node,
    Plane,
    Scene,
    SkyDome,
)
from ogretool.inspection.differences import compare
from ogretool.inspection.dump import dump_lines
from ogretool.model.mesh import Operation
from ogretool.model.scene.element import Element
from ogretool.resources.bundle import Bundle
from sweeps import diff as sweep
from tests.gltf.building import Foreign
from tests.outside import EXAMPLES

COURTYARD = EXAMPLES / "courtyard/courtyard.scene"


def scene(*nodes, **settings):
    return Bundle(Scene(Node(children=list(nodes)), **settings), "scene")


def told(a, b, **settings):
    return [(each.change, each.where, [one.field for one in each.fields]) for each in compare(a, b, **settings)]


def quad(material="Stone", height=1.0):
    shape = ogretool.ManualObject()
    shape.begin(material)
    for x, y in ((0, 0), (1, 0), (0, height), (1, height)):
        shape.position(x, y, 0)
        shape.normal(0, 0, 1)
    shape.index(0, 1, 2, 2, 1, 3)
    shape.end()
    return shape.convert_to_mesh()


def test_nodes_added_removed_moved_and_changed():
    a = scene(Node("a", children=[Node("b")]), Node("c", objects=[Light("l")]), Node("d"), Node("gone"))
    b = scene(
        Node("d", (0, 1, 0)),
        Node("new"),
        Node("c", objects=[Light("l", "spot"), Camera("e")], children=[Node("b")]),
        Node("a"),
    )
    assert told(a, b) == [
        ("moved", "node 'b'", ["parent"]),
        ("changed", "node 'c': light 'l'", ["type"]),
        ("added", "node 'c': camera 'e'", []),
        ("moved", "node 'd'", ["position"]),
        ("removed", "node 'gone'", []),
        ("added", "node 'new'", []),
    ]


def test_noise_and_the_sign_of_a_rotation_mean_nothing():
    a = scene(Node("a", (1000.0, 0.0, 0.0), (0.6, 0.0, 0.8, 0.0)))
    b = scene(Node("a", (1000.001, 1e-5, 0.0), (-0.6, 0.0, -0.8, 0.0)))
    assert told(a, b) == []
    assert told(a, b, tolerance=0) == [("moved", "node 'a'", ["position"])]
    assert told(a, scene(Node("a", (1000.0, 0.0, 0.0), (0.6, 0.0, -0.8, 0.0))))
    assert told(*(scene(Node("a", objects=[Light("l", quadratic=each)])) for each in (1e-6, 2e-6)))


@pytest.mark.parametrize(("a", "b"), [(1, True), (1, 1.0), (1, "1"), (10**9, 10**9 + 1)])
def test_user_data_has_types(a, b):
    first, second = (scene(Node("n", user_data={"key": each})) for each in (a, b))
    assert told(first, second) == [("changed", "node 'n'", ["user_data.key"])]
    assert list(dump_lines(first)) != list(dump_lines(second))


def test_removing_one_unnamed_node_shifts_no_other():
    nodes = [Node(position=(float(x), 0.0, 0.0)) for x in range(5)]
    assert told(scene(*nodes), scene(*nodes[1:])) == [("removed", "unnamed node under the root", [])]


def other_value(value):
    if isinstance(value, tuple):
        return (value[0] + 1, *(each + 0.5 for each in value[1:]))
    return {bool: lambda: not value, str: lambda: value + "x", type(None): lambda: "x"}.get(
        type(value), lambda: 2 * value + 1
    )()


@dataclass
class Trigger(ogretool.SceneObject):
    radius: float = 1.0


@pytest.mark.parametrize(
    ("thing", "place"),
    [
        *(
            (each, lambda it: scene(Node("n", objects=[it])))
            for each in (Light(), Camera(), Plane(), Entity(), Trigger())
        ),
        (Billboard(), lambda it: scene(Node("n", objects=[BillboardSet(billboards=[it])]))),
        (Keyframe(), lambda it: scene(Node("n", animations=[Animation(keyframes=[it])]))),
        (Fog(), lambda it: scene(fog=it)),
        (SkyDome(), lambda it: scene(skies=[it])),
    ],
)
def test_every_field_is_a_fact(thing, place):
    for each in fields(thing):
        value = getattr(thing, each.name)
        if each.compare and not isinstance(value, dict | list):
            changed = place(replace(thing, **{each.name: other_value(value)}))
            assert told(place(thing), changed), each.name
            assert list(dump_lines(place(thing))) != list(dump_lines(changed)), each.name


def test_a_games_own_elements_count_and_an_exporters_stamp_does_not():
    def stamped(time, mass):
        return scene(extension=Element("scene", {"export_time": time}, [Element("physics", {"mass": mass})]))

    assert told(stamped("1", "5"), stamped("2", "5")) == []
    assert told(stamped("1", "5"), stamped("1", "6")) == [("changed", "scene", ["extension<physics>.mass"])]


@pytest.mark.parametrize("name", ["b.bscene", "b.glb", "b.gltf"])
def test_a_scene_comes_back_the_same(cli, tmp_path, name):
    ogretool.save(quad(), tmp_path / "my quad.mesh")
    (tmp_path / "a.material").write_text("material Stone { technique { pass { diffuse 1 0 0 } } }")
    nodes = Node("n", (1, 2, 3), objects=[Entity("e", "my quad.mesh"), Light("l", "spot")], user_data={"hp": 3})
    ogretool.save(scene(nodes).root, tmp_path / "a.scene")
    ogretool.convert(tmp_path / "a.scene", tmp_path / name)
    ogretool.convert(tmp_path / name, tmp_path / "c.scene")
    for other in (name, "c.scene"):
        result = cli("diff", tmp_path / "a.scene", tmp_path / other)
        assert (result.exit_code, result.stdout) == (0, "")


def test_what_a_file_embeds_is_compared(tmp_path):
    def packed(name, height, colour):
        (tmp_path / "a.material").write_text(f"material Stone {{ technique {{ pass {{ diffuse {colour} }} }} }}")
        ogretool.save(quad(height=height), tmp_path / "quad.mesh")
        ogretool.save(scene(Node("n", objects=[Entity("e", "quad.mesh")])).root, tmp_path / "s.scene")
        return ogretool.load(ogretool.convert(tmp_path / "s.scene", tmp_path / name).output)

    first = packed("a.glb", 1, "1 0 0")
    assert told(first, packed("b.glb", 2, "1 0 0")) == [("changed", "node 'n': entity 'e'", ["mesh"])]
    assert told(first, packed("b.glb", 1, "0 1 0"))[0][1].startswith("embedded material")
    assert list(dump_lines(first)) == list(dump_lines(ogretool.load(shutil.copy(first.path, tmp_path / "Xy12_a.glb"))))


def test_meshes_are_compared_as_they_are_drawn(tmp_path):
    strip = quad()
    strip.submeshes[0].operation, strip.submeshes[0].indices = Operation.TRIANGLE_STRIP, np.arange(4)
    assert told(Bundle(quad(), "mesh"), Bundle(strip, "mesh")) == []
    (difference,) = compare(Bundle(quad(), "mesh"), Bundle(quad("Iron", 3), "mesh"))
    assert [each.text for each in difference.fields] == [
        '"Stone" -> "Iron"',
        "3 of 6 differ, by up to 2; the first is number 2",
    ]
    first = ogretool.load(ogretool.save(quad(), tmp_path / "a.mesh").output)
    for name in ("b.mesh.xml", "b.obj", "b.glb"):
        assert told(first, ogretool.load(ogretool.save(first, tmp_path / name).output)) == [], name


def test_levels(openarena):
    a = ogretool.load(openarena / "pak1-maps.pk3", map="oa_dm1")
    level = copy.deepcopy(a.root)
    start = level.player_starts[0]
    start.pairs = [(key, "1 2 3" if key == "origin" else value) for key, value in start.pairs]
    level.entities = [LevelEntity([("classname", "new")]), *reversed(level.entities)]
    level.vertices["position"][7] += 1
    level.lightmaps[0][0, 0, 0] ^= 1
    assert sorted(
        (change, where.split(" at ")[0], names) for change, where, names in told(a, a.with_root(level, "level"))
    ) == [
        ("added", "entity new", []),
        ("changed", "lightmaps", ["page 0"]),
        ("changed", "vertices", ["position"]),
        ("moved", "entity info_player_deathmatch", ["origin"]),
    ]
    assert any(line.startswith("entity worldspawn: ") for line in dump_lines(a))


def test_terrains(cli, tmp_path):
    table = EXAMPLES / "terrain/broken/world.terrain.csv"
    assert cli("diff", table, ogretool.convert(table, tmp_path / "w.scene").output).exit_code == 0
    assert 'east: "hall" -> "hal"' in cli("diff", EXAMPLES / "terrain/world.terrain.csv", table).stdout


def test_the_command(cli, tmp_path):
    moved = ogretool.load(COURTYARD)
    moved.root.root.children[0].position = (0.1, 0.0, 0.0)
    result = cli("diff", COURTYARD, ogretool.save(moved, tmp_path / "m.bscene").output, "--json")
    (difference,) = json.loads(result.stdout)["differences"]
    assert (result.exit_code, difference["change"], difference["fields"][0]["b"]) == (1, "moved", [0.1, 0, 0])
    assert "scene -> terrain" in cli("diff", COURTYARD, EXAMPLES / "terrain/world.terrain.csv").stdout
    (tmp_path / "cut.bscene").write_bytes((tmp_path / "m.bscene").read_bytes()[:99])
    for name in ("cut.bscene", "absent.scene"):
        result = cli("diff", COURTYARD, tmp_path / name)
        assert (result.exit_code, name in result.stderr) == (2, True)
    result = cli("inspect", tmp_path / "cut.bscene", "--dump")
    assert (result.exit_code, result.stdout.startswith("unreadable: "), "cut" + ".bscene" in result.stdout) == (
        0,
        True,
        False,
    )


def test_a_dump_is_the_same_in_any_format_and_order(cli, tmp_path):
    bundle = ogretool.load(COURTYARD)
    for node in bundle.root.nodes():
        node.children.reverse()
        node.rotation = tuple(-each for each in node.rotation)
    dumped = cli("inspect", ogretool.save(bundle, tmp_path / "other.bscene").output, "--dump").stdout
    assert dumped == cli("inspect", COURTYARD, "--dump").stdout
    assert "node 'colonnade': position = 0 0 -384\n" in dumped


def test_a_dump_has_one_line_for_each_fact():
    lines = list(dump_lines(scene(Node("a\nb", user_data={"say": 'x\n"\x1b'}))))
    assert lines[-1] == r"""node 'a\nb': user_data.say = "x\n\"\x1b" """.rstrip()


def test_real_files_come_back_the_same(corpus, capsys):
    assert sweep.main(["forklift", "door", "sky-menu", "terrain-grass", "char_reference-1.100"]) == 0
    assert "6 of 6" in capsys.readouterr().out


def test_a_manual_object_is_the_entity_that_it_becomes(tmp_path):
    ramp = ogretool.load(EXAMPLES / "ramp/ramp.scene")
    assert told(ramp, ogretool.load(ogretool.save(ramp, tmp_path / "b.bscene").output)) == []
    assert not ramp.generated.meshes


def test_a_small_step_far_from_the_origin_and_a_change_to_a_tiny_scale_are_seen():
    a = scene(Node("far", (8000.0, 0.0, 0.0)), Node("tiny", scale=(1e-4, 1e-4, 1e-4)))
    b = scene(Node("far", (8000.0, 0.05, 0.0)), Node("tiny", scale=(1.5e-4, 1.5e-4, 1.5e-4)))
    assert told(a, b) == [("moved", "node 'far'", ["position"]), ("changed", "node 'tiny'", ["scale"])]


@pytest.mark.parametrize("name", ["out.scene", "out.bscene"])
def test_a_gltf_whose_names_repeat_or_are_absent_equals_its_conversion(tmp_path, name):
    file = Foreign()
    file.node["children"] = [file.add("nodes", {"name": "thing", "mesh": 0}), file.add("nodes", {"mesh": 0})]
    output = ogretool.convert(file.save(tmp_path), tmp_path / name).output
    assert told(file.load(tmp_path), ogretool.load(output)) == []
