"""The library as programs really call it."""

import shutil

import numpy as np
import pytest

import ogretool
from ogretool.model.scene import Camera, Entity, Fog, Light, Node, Scene
from tests.gltf.building import square
from tests.outside import EXAMPLES

SCENE_FORMATS = ["scene", "bscene", "glb"]


def test_one_resource_path_needs_no_list(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ogretool.save(square("BaseWhite"), "media/a.mesh")
    ogretool.save(Scene(Node(children=[Node("a", objects=[Entity("a", "a.mesh")])])), "level/a.scene")
    assert ogretool.load("level/a.scene", resources="media").mesh("a.mesh")
    assert ogretool.convert("level/a.scene", "a.glb", resources=tmp_path / "media").findings == ()
    assert ogretool.validate("level/a.scene", resources="media").passed


@pytest.mark.parametrize("suffix", SCENE_FORMATS)
def test_numpy_scalars_are_numbers(tmp_path, suffix):
    given = {"hp": np.int64(3), "speed": np.float32(0.5), "mass": np.float64(2.5), "on": np.True_, "s": np.str_("a")}
    node = Node("a", user_data=dict(given), objects=[Light("lamp", user_data=dict(given))])
    output = ogretool.save(Scene(Node(children=[node])), tmp_path / f"a.{suffix}").output
    (again,) = ogretool.load(output).root.root.children
    for data in (again.user_data, again.objects[0].user_data):
        assert (data, [type(each) for each in data.values()]) == (given, [int, float, float, bool, str])
    assert type(node.user_data["hp"]) is np.int64


@pytest.mark.parametrize("is_zipped", [False, True])
def test_the_working_directory_may_change_between_load_and_save(tmp_path, monkeypatch, is_zipped):
    shutil.copytree(EXAMPLES / "courtyard", tmp_path / "in")
    monkeypatch.chdir(tmp_path)
    shutil.make_archive("in", "zip", "in")
    source = "in.zip" if is_zipped else "in/courtyard.scene"
    stayed = ogretool.save(ogretool.load(source), "stayed/a.obj")
    bundle = ogretool.load(source)
    monkeypatch.chdir(tmp_path / "stayed")
    moved = ogretool.save(bundle, "moved/a.obj")
    assert (moved.findings, moved.files_read) == (stayed.findings, stayed.files_read)
    assert [each.read_bytes() for each in moved.files] == [(tmp_path / each).read_bytes() for each in stayed.files]


def test_a_cycle_of_nodes_is_refused_and_a_shared_node_is_not(tmp_path):
    shared = Node("shared", children=[Node("leaf")])
    scene = Scene(Node(children=[Node("a", children=[shared]), Node("b", children=[shared])]))
    assert len(list(ogretool.load(ogretool.save(scene, tmp_path / "a.bscene").output).root.nodes())) == 7
    shared.children[0].children.append(shared)
    with pytest.raises(ogretool.AssetError, match=r"node 'shared'.*cycle"):
        ogretool.save(scene, tmp_path / "b.bscene")


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        (Scene(Node("a", objects=[Light(type="spotlight")])), "node 'a'.*light's type is 'spotlight'.*point, spot"),
        (Scene(Node(objects=[Camera(projection="Perspective")])), "did you mean 'perspective'"),
        (Scene(fog=Fog("thick")), "fog's mode"),
    ],
)
def test_a_wrong_word_is_named(tmp_path, scene, words):
    with pytest.raises(ogretool.AssetError, match=words):
        ogretool.save(scene, tmp_path / "a.scene")
    assert not list(tmp_path.iterdir())
