"""One clip that moves several nodes."""

import pytest

import ogretool
from ogretool import Animation, Node, Scene
from tests.gltf.building import Foreign, messages
from tests.rigs.judges import Player


@pytest.fixture
def door(tmp_path):
    file = Foreign()
    file.json["scenes"][0]["nodes"].append(file.add("nodes", {"name": "other", "mesh": 0}))
    for node, x in enumerate((-1, 1)):
        file.animate("translation", [0, 1 + node], [[0, 0, 0], [x, 0, 0]], node=node)
    return file.save(tmp_path)


def clips(path):
    return [(each.name, each.length) for node in ogretool.load(path).root.nodes() for each in node.animations]


def test_a_bscene_keeps_it_whole(door, tmp_path):
    result = ogretool.convert(door, tmp_path / "out" / "door.bscene", strict=True)
    assert clips(result.output) == [("act", 2)] * 2 and not result.findings
    assert not [each for each in ogretool.validate(result.output).findings if each.rule.startswith("scene/")]


def test_dotscene_has_an_animation_for_each_node_and_remembers_the_clip(door, tmp_path):
    result = ogretool.convert(door, tmp_path / "out" / "door.scene")
    assert "enable act, act_2 together" in messages(result)
    assert 'name="act_2"' in result.output.read_text() and clips(result.output) == [("act", 2)] * 2
    again = ogretool.convert(result.output, tmp_path / "out" / "again.scene", strict=True).output
    assert again.read_bytes() == result.output.read_bytes()
    assert list(Player(ogretool.convert(again, tmp_path / "back.glb", strict=True).output).clips) == ["act"]


def test_the_dotscene_plugin_loads_it(door, tmp_path, probe):
    assert probe("scene", ogretool.convert(door, tmp_path / "out" / "door.scene").output, "--strict")["ok"]


def test_animations_that_differ_or_share_a_node_are_no_clip(tmp_path):
    nodes = [Node("a", animations=[Animation("go", 1)]), Node("b", animations=[Animation("go", n) for n in (2, 1, 1)])]
    path = ogretool.save(Scene(Node(children=nodes)), tmp_path / "a.bscene").output
    assert clips(path) == [("go", 1), ("go_2", 2), ("go", 1), ("go_3", 1)]
