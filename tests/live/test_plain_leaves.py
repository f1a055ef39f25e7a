import random

import ogretool
from ogretool import AssetError, Entity, Light, Node, Scene
from ogretool.formats import bscene
from ogretool.formats.bscene import plain_leaves
from ogretool.formats.context import ReadContext
from tests.hostile.damage import damaged


def unpacked(scene):
    for node in scene.nodes():
        node.children = [each for child in node.children for each in nodes_of(child)]
    return scene


def nodes_of(child):
    if not isinstance(child, plain_leaves.PlainLeaves):
        return [child]
    return [
        Node(names[0], row[1:4], row[4:8], row[8:11], [Entity(names[1], child.meshes[row[12]])])
        for row, names in zip(child.rows(), child.names(), strict=True)
    ]


def test_runs_hold_what_the_reader_reads_even_in_a_damaged_file(tmp_path):
    leaves = [Node(name, (1.0, 2.0, 3.0), objects=[Entity(name, f"{name}.mesh")]) for name in "abcdef"]
    scene = Scene(
        Node(children=[Node("group", children=leaves[:2]), *leaves[2:4], Node(objects=[Light()]), *leaves[4:]])
    )
    sound = ogretool.save(scene, tmp_path / "a.bscene").output.read_bytes()
    runs = [
        each for each in plain_leaves.read(sound, ReadContext()).nodes() if isinstance(each, plain_leaves.PlainLeaves)
    ]
    assert [each.count for each in runs] == [2, 2, 2]

    def outcome(read, data):
        try:
            return unpacked(read(data, ReadContext()))
        except AssetError:
            return None
        except IndexError:  # of a name, on which live.load turns to the reader
            assert read is plain_leaves.read
            return None

    chance = random.Random(1)
    for data in (sound, *(damaged(sound, chance) for _ in range(1000))):
        assert outcome(plain_leaves.read, data) == outcome(bscene.read, data)
