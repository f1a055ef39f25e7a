import random
from functools import partial

import pytest
from PIL import Image

import ogretool
from ogretool import Entity, Light, Node, ParticleSystem, Plane, SkyBox, Target, Unknown
from ogretool.geometry.transform import FORWARD, rotate
from ogretool.model.scene.element import Element
from tests.hostile.damage import resealed
from tests.loader.engine import HEADER, OGRE_1_12, OGRE_14
from tests.loader.scenes import RED, bare_scene, differences, full_scene, saveable_scene, write_resources
from tests.outside import EXAMPLES


@pytest.fixture(params=[OGRE_1_12, OGRE_14], ids=lambda each: each.version)
def engine(request, engines):
    if request.param.missing:
        pytest.skip(request.param.missing)
    return request.param


@pytest.fixture
def run(engine, tmp_path):
    write_resources(tmp_path)
    return partial(engine.drive, tmp_path)


def numbers(text):
    return pytest.approx([float(word) for word in text.split()], abs=1e-3)


def test_every_record_reaches_the_engine(run, engine, tmp_path):
    ogretool.save(full_scene(), tmp_path / "full.bscene")
    seen = run("show", "full.bscene")
    expected = {
        "ambient": "0.25 0.25 0.25 1", "background": "1 0 0 1", "fog": "3 10 90",
        "sky plane": "70", "author": "x", "stand.extension": "7 box", "whole.extension": "7 box",
        "stand.has big": "yes",
        "stand.flag": "bool 1", "stand.count": "int -3", "stand.big": f"int64 {1 << 40}", "whole.weight": "real 0.5",
        "whole.label": "string é", "watcher.tracks": "lift",
        "whole.material0": "Red", "whole.material1": "Red", "part.material0": "Blue", "part.material1": "Red",
        "sparks": "BillboardSet stand", "smoke.quota": "77", "floor.material0": "Red",
        "trigger.bytes": "radius 5", "trigger.count": "int 1",
    }  # fmt: skip
    if engine is OGRE_1_12:  # which shows several skies at once
        expected |= {"sky box": "700", "sky dome": "7"}
    assert {key: seen.get(key) for key in expected} == expected
    assert not {"gone", "foreign"} & seen.keys()
    assert numbers(seen["floor.size"]) == [102, 0, 51]  # OGRE pads bounds by 1% on each side
    assert numbers(seen["lift.world"]) == [10, 28, 28]  # half way through its animation
    assert seen["L.world"] == seen["R.world"] == "0 1 0"  # one clip moves both
    assert all(numbers(seen[f"{name}.direction"]) == [-1, 0, 0] for name in ("spot", "sun", "eye"))


@pytest.mark.parametrize(
    ("command", "make"), [("resave", full_scene), ("resave", bare_scene), ("custom", saveable_scene)]
)
def test_a_loaded_scene_is_saved_as_it_came(run, tmp_path, command, make):
    ogretool.save(make(), tmp_path / "first.bscene")
    seen = run(command, "first.bscene", tmp_path / "second.bscene")
    assert differences(tmp_path / "first.bscene", tmp_path / "second.bscene") == []
    assert not any(key.startswith("unknown") for key in seen)


def test_the_example_scene_is_saved_as_it_came(engine, tmp_path):
    ogretool.convert(EXAMPLES / "courtyard/courtyard.scene", tmp_path / "first.bscene", bundle=True)
    engine.drive(tmp_path, "resave", "first.bscene", tmp_path / "second.bscene")
    assert differences(tmp_path / "first.bscene", tmp_path / "second.bscene") == []


def test_the_codec(run, engine, tmp_path):
    ogretool.save(full_scene(), tmp_path / "first.bscene")
    assert run("codec", "first.bscene", tmp_path / "second.bscene") == {"registered": str(int(engine is OGRE_14))}
    if engine is OGRE_14:
        assert differences(tmp_path / "first.bscene", tmp_path / "second.bscene") == []


def test_a_prefix_lets_a_scene_load_twice(run, tmp_path):
    ogretool.save(saveable_scene(), tmp_path / "once.bscene")
    run("twice", "once.bscene", tmp_path / "twice.bscene")
    expected = []
    for prefix in ("a_", "b_"):
        ogretool.convert(tmp_path / "once.bscene", tmp_path / f"{prefix}.bscene", prefix=prefix)
        expected += ogretool.load(tmp_path / f"{prefix}.bscene").root.root.children
    both = saveable_scene()
    both.root.children = expected
    ogretool.save(both, tmp_path / "expected.bscene")
    assert differences(tmp_path / "expected.bscene", tmp_path / "twice.bscene") == []


def test_what_an_editor_changes_outweighs_what_was_loaded(run, tmp_path):
    ogretool.save(full_scene(), tmp_path / "first.bscene")
    assert run("change", "first.bscene", tmp_path / "second.bscene") == {"unknown sky": "yes"}
    scene = ogretool.load(tmp_path / "second.bscene").root
    nodes = {node.name: node for node in scene.nodes()}
    objects = {each.name: each for each in nodes["stand"].objects}
    assert (nodes["stand"].user_data["count"], "label" in nodes["stand"].user_data) == (4, False)
    assert (nodes["looker"].look_target, objects["same"].material) == (None, "Red")
    assert objects["motes"].billboards[0].colour == (0, 0, 1, 1)
    assert not objects["floor"].visible and (tmp_path / objects["floor"].mesh).exists()
    assert [sky.active for sky in scene.skies] == [False] * 3


def test_an_editor_can_set_what_ogre_cannot_be_asked_for(run, tmp_path):
    assert run("edit", tmp_path / "made.bscene") == {"unknown plain smoke": "ParticleSystem"}
    scene = ogretool.load(tmp_path / "made.bscene").root
    yard, looker = scene.root.children
    assert (scene.skies, scene.background) == ([SkyBox("Sky", 700.0)], RED)
    assert scene.extension == Element("scene", children=[Element("zone", {"size": "3"})])
    assert yard.extension == Element("node", {"id": "7"})
    assert yard.user_data == {"team": "red", "speed": 1.5, "lives": 3, "open": True}
    assert yard.objects[:2] == [ParticleSystem("smoke", "Smoke"), Plane("floor", width=100.0, height=50.0)]
    assert looker.look_target == Target("yard", relative_to="world")
    assert rotate(looker.rotation, FORWARD) == pytest.approx((1, 0, 0), abs=1e-6)


def test_a_load_that_fails_leaves_nothing(run, tmp_path):
    faults = {
        "mesh": lambda scene: scene.root.children.append(Node("last", objects=[Entity("lost", "absent.mesh")])),
        "name": lambda scene: scene.root.children.append(Node("earlier")),
        "sky": lambda scene: scene.skies.append(SkyBox("Missing")),
    }
    for name, spoil in faults.items():
        scene = full_scene()
        scene.root.position = (1.0, 0.0, 0.0)
        spoil(scene)
        ogretool.save(scene, tmp_path / f"{name}.bscene")
    outcomes = run("try", *(f"{name}.bscene" for name in faults))
    assert [outcomes[f"{name}.bscene"] for name in faults] == ["0 thrown"] * 3


def test_a_scene_that_was_made_in_code(run, engine, tmp_path):
    assert run("build", tmp_path / "live.bscene") == {"unknown shape": "ManualObject"}
    bundle = ogretool.load(tmp_path / "live.bscene")
    (first,) = bundle.root.root.children
    shape, made, cube = first.objects[:3]
    assert (first.position, shape, cube.mesh) == ((1, 2, 3), Unknown("shape", "ManualObject"), "Prefab_Cube")
    assert (tmp_path / made.mesh).parent == tmp_path
    assert bundle.mesh(made.mesh).measure_bounds().maximum == (3, 4, 0)
    ((holder, _),) = bundle.root.objects(Light)
    if engine is OGRE_1_12:  # where a light has a direction of its own
        assert rotate(holder.rotation, FORWARD) == pytest.approx((0, -1, 0), abs=1e-6)
    assert [each.keyframes[0].position[1] for node in bundle.root.nodes() for each in node.animations] == [1, 2]
    assert run("show", "live.bscene")["made.material0"] == "BaseWhite"


def test_a_damaged_file_is_refused_before_anything_is_made(run, tmp_path):
    sound = ogretool.save(full_scene(), tmp_path / "full.bscene").output.read_bytes()
    chance = random.Random(1)

    def altered():
        place = chance.randrange(len(sound))
        return sound[:place] + bytes([sound[place] ^ chance.randrange(1, 256)]) + sound[place + 1 :]

    cut = [sound[:length] for length in range(1, len(sound), 13)]
    damaged = [*cut, *map(resealed, cut[2:]), *(altered() for _ in range(100)), resealed(sound + b"\0")]
    disguised = [resealed(altered()) for _ in range(400)]
    names = [f"{number}.bscene" for number in range(len(damaged) + len(disguised))]
    for name, data in zip(names, damaged + disguised, strict=True):
        (tmp_path / name).write_bytes(data)
    outcomes = run("try", *names)
    assert all(outcomes[name].startswith(f"0 refused {name}: byte ") for name in names[: len(damaged)])
    failures = [outcomes[name] for name in names[len(damaged) :] if "loaded" not in outcomes[name]]
    assert len(failures) > 100
    assert all(each.startswith("0 ") for each in failures)


def test_a_small_file_cannot_ask_for_any_amount_of_memory(run, tmp_path):
    scene = bare_scene()
    scene.root.user_data = dict.fromkeys(map(str, range(2000)), "x" * 1_000_000)
    ogretool.save(scene, tmp_path / "repeats.bscene")
    assert run("try", "repeats.bscene")["repeats.bscene"].endswith("the strings are repeated too often")


def test_the_example_program(engines, tmp_path):
    if OGRE_1_12.missing:
        pytest.skip(OGRE_1_12.missing)
    program = OGRE_1_12.build(HEADER.with_name("example.cpp"))
    for step in ("save", "show"):
        OGRE_1_12.run(program, step, OGRE_1_12.plugins, EXAMPLES / "courtyard", tmp_path)
    assert len(ogretool.load(tmp_path / "yard.bscene").root.skies) == 1
    assert len(Image.open(tmp_path / "yard.png").getcolors(1 << 24)) > 1000
