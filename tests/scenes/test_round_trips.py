import math
from dataclasses import dataclass

import pytest
from hypothesis import example, given, settings, strategies as st
from lxml import etree

from ogretool.core.errors import AssetError
from ogretool.core.names import decode_name
from ogretool.geometry.transform import float32, normalised
from ogretool.jobs.convert import convert, load, save
from ogretool.model import scene as model
from ogretool.model.scene import Light, Node, Scene, SceneObject
from ogretool.model.scene.element import Element
from ogretool.model.scene.names import SceneNames, name_clashes
from tests.scenes.helpers import DATA, document, from_binary, meaning, objects, read, to_binary, write

numbers = st.floats(width=32, allow_nan=False, allow_infinity=False)
positive = st.floats(0.125, 1024, width=32)
texts = st.text(max_size=6) | st.binary(max_size=6).map(decode_name)
names = texts.filter(bool)
vectors, colours = st.tuples(numbers, numbers, numbers), st.tuples(numbers, numbers, numbers, numbers)
rotations = colours.map(lambda parts: tuple(map(float32, normalised(parts))))
flags = st.booleans()
user_data = st.dictionaries(texts, flags | st.integers(-(2**63), 2**63 - 1) | numbers | texts, max_size=3)


def few(strategy):
    return st.lists(strategy, max_size=2)


def words(owner, field):
    return st.sampled_from(model.words_of(owner, field))


def extensions(tag):
    own = st.builds(Element, st.just("physics"), st.dictionaries(st.just("p:mass"), texts))
    return st.none() | st.builds(Element, st.just(tag), st.fixed_dictionaries({"id": texts}), few(own))


def object_of(cls, tag, **fields):
    return st.builds(cls, name=names, user_data=user_data, extension=extensions(tag), **fields)


# fmt: off
billboards = st.builds(model.Billboard, vectors, numbers, st.none() | st.tuples(numbers, numbers), colours)
things = st.one_of(
    object_of(
        model.Entity, "entity", mesh=texts, material=st.none() | names, cast_shadows=flags, visible=flags,
        submesh_materials=st.dictionaries(st.integers(0, 9), names, max_size=2),
    ),
    object_of(
        Light, "light", type=words(Light, "type"), diffuse=colours, specular=colours, power=numbers, range=numbers,
        quadratic=numbers, inner_angle=positive, outer_angle=positive, falloff=numbers, visible=flags,
    ),
    object_of(
        model.Camera, "camera", projection=words(model.Camera, "projection"), fov_y=numbers, aspect=positive,
        near=numbers, far=numbers, ortho_height=st.none() | positive,
    ),
    object_of(
        model.BillboardSet, "billboardSet", material=texts, width=numbers, billboards=few(billboards),
        origin=words(model.BillboardSet, "origin"),
    ),
    object_of(model.Plane, "plane", material=names, normal=vectors, up=vectors, x_segments=st.integers(0, 999)),
    object_of(model.ParticleSystem, "particleSystem", template=texts),
    object_of(model.Unknown, "unknown", type=texts),
)
keyframes = few(st.builds(model.Keyframe, numbers, vectors, rotations, vectors, extensions("keyframe")))
animations = st.builds(
    model.Animation, names, numbers, keyframes.map(lambda keys: sorted(keys, key=lambda key: key.time)),
    words(model.Animation, "interpolation"), words(model.Animation, "rotation_interpolation"), flags, flags,
)
# fmt: on


def nodes(children):
    parts = (texts, vectors, rotations, vectors, few(things), children, user_data, few(animations))
    tracks = st.none() | st.builds(model.Target, names, vectors, vectors)
    return st.builds(Node, *parts, track_target=tracks, extension=extensions("node"))


@st.composite
def scenes(draw):
    top = draw(few(nodes(few(nodes(st.builds(list))))))
    scene = Scene(Node(position=draw(vectors), children=top, user_data=draw(user_data)), draw(st.none() | colours))
    scene.fog = draw(st.none() | st.builds(model.Fog, words(model.Fog, "mode"), colours, numbers, numbers, numbers))
    scene.skies = [
        draw(st.builds(kind, names, distance=numbers, active=flags)) for kind in (model.SkyBox, model.SkyPlane)
    ]
    taken = SceneNames(scene)
    for clash in name_clashes(scene):
        taken.settle(clash)
    return scene


@settings(max_examples=20)
@example(Scene(Node(position=(0.0, 0.0, -0.0))), "14")
@given(scenes(), st.sampled_from(["14", "1.12"]))
def test_generated_scenes_survive_both_forms(scene, release):
    xml, binary = write(scene, ogre=release), to_binary(scene)
    assert read(xml) == scene
    assert from_binary(binary) == scene
    assert write(from_binary(to_binary(read(xml))), ogre=release) == xml
    assert to_binary(read(write(from_binary(binary), ogre=release))) == binary


def test_extension_data_keeps_its_place(tmp_path):
    convert(DATA / "everything.scene", tmp_path / "a.bscene")
    convert(tmp_path / "a.bscene", tmp_path / "a.scene")
    convert(tmp_path / "a.scene", tmp_path / "b.scene")
    assert (tmp_path / "a.scene").read_bytes() == (tmp_path / "b.scene").read_bytes()
    written = etree.parse(tmp_path / "a.scene")
    for path, value in {
        "/scene/@author": "Ünïcode & co",
        "/scene/environment/weather/@rain": "0.3",
        "/scene/externals/item/file/@name": "all.material",
        "//node[@name='crate']/@id": "7",
        "//node[@id]/position/@snapped": "yes",
        "//node[@id]/physics/shape": "half way up",
        "//property[@name='tint']/@type": "Vector3",
        "//animation/@layer": "1",
        "//keyframe[2]/@event": "land",
        "//entity/@lod": "2",
        "//subentity[@materialName='Iron']/@renderQueue": "main",
        "//billboard[1]/@id": "first",
        "//unknown/@type": "RibbonTrail",
    }.items():
        assert written.xpath(f"string({path})") == value


def test_extension_data_does_not_switch_a_sky_on_or_flatten_the_root():
    root = '<scale x="1" y="1" z="1" locked="true"/>'
    scene = read(document(root, '<environment><skyBox material="B" enable="false" id="3"/></environment>'))
    assert (scene.skies, read(write(scene))) == ([model.SkyBox("B", active=False)], scene)


def test_every_corpus_scene_survives(corpus):
    paths = sorted(corpus.glob("dotscene/*/*.scene"))
    assert len(paths) == 60
    for path in paths:
        scene = read(path.read_bytes())
        xml = write(from_binary(to_binary(scene)))
        assert (read(xml), write(read(xml))) == (scene, xml), path


def test_a_deep_tree_needs_no_recursion(tmp_path):
    scene = Scene()
    node = scene.root
    for number in range(1900):
        node.children = [Node(str(number), position=(1, 0, 0))]
        node = node.children[0]
    save(scene, tmp_path / "a.scene", scale=2)
    convert(tmp_path / "a.scene", tmp_path / "a.bscene")
    *_, (last, world) = load(tmp_path / "a.bscene").root.placed_nodes()
    assert (last.name, world.position) == ("1899", (3800, 0, 0))


@pytest.mark.parametrize("name", ["a.scene", "a.bscene"])
@pytest.mark.parametrize("node", [Node("n", (math.nan, 0, 0)), Node("n", objects=[Light("l", range=1e39)])])
def test_a_number_that_is_not_finite_is_not_written(tmp_path, name, node):
    with pytest.raises(AssetError, match=r"node 'n': .*finite"):
        save(Scene(Node(children=[node])), tmp_path / name)
    assert not list(tmp_path.iterdir())


@dataclass
class Rope(SceneObject):
    pass


@pytest.mark.parametrize("name", ["a.scene", "a.bscene"])
def test_an_unsupported_object_keeps_its_place(tmp_path, name):
    scene = Scene(Node(children=[Node("n", objects=[Rope("r", user_data={"k": 1}), Light("l")])]))
    (loss,) = save(scene, tmp_path / name).findings
    assert "1 Rope object" in loss.message
    assert objects(load(tmp_path / name).root) == [model.Unknown("r", "Rope", user_data={"k": 1}), Light("l")]


def test_only_one_sky_of_a_kind_fits_in_xml(tmp_path):
    (loss,) = save(Scene(skies=[model.SkyBox("a"), model.SkyBox("b")]), tmp_path / "a.scene").findings
    assert loss.rule == "convert/loss"
    assert meaning(load(tmp_path / "a.scene").root).skies == [model.SkyBox("b")]
