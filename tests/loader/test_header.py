import random
import struct
import zlib
from functools import partial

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
    Light,
    Node,
    ParticleSystem,
    Plane,
    Scene,
    SkyBox,
    SkyDome,
    SkyPlane,
    Target,
    Unknown,
)
from ogretool.geometry.transform import FORWARD, rotate
from ogretool.inspection.differences import compare
from ogretool.model.scene.element import Element
from tests.loader import engine

RED, GREY = (1.0, 0.0, 0.0, 1.0), (0.25, 0.25, 0.25, 1.0)
QUARTER_TURN = (0.5**0.5, 0.0, 0.5**0.5, 0.0)
USER_DATA = {"flag": True, "count": -3, "big": 1 << 40, "weight": 0.5, "label": "é"}
EXTENSION = Element("node", {"id": "7"}, [Element("physics", children=[Element("box", {"x": "1"})])])


def saveable_scene():
    """All that the header both loads and saves, with nothing at its default."""
    keys = [Keyframe(0.0), Keyframe(2.0, (0.0, 8.0, 0.0), QUARTER_TURN, (2.0, 2.0, 2.0))]
    billboards = [Billboard((1.0, 2.0, 3.0), 0.5, (4.0, 5.0), RED), Billboard()]
    objects = [
        Entity("whole", "two.mesh", "Red", cast_shadows=False, visible=False, user_data=USER_DATA),
        Entity("part", "two.mesh", submesh_materials={1: "Red"}),
        Entity("plain", "two.mesh"),
        Light("spot", "spot", RED, GREY, 2.0, 50.0, 0.5, 0.25, 0.125, 0.25, 0.75, 3.0, False, False),
        Light("sun", "directional"),
        Light("bulb"),
        Camera("eye", "perspective", 1.0, 2.0, 0.5, 0.0),
        Camera("plan", "orthographic", ortho_height=30.0),
        BillboardSet("sparks", "Red", 2.0, 3.0, billboards, "orientedSelf", "bottomLeft"),
        Unknown("trigger", record=(0x8001, b"radius 5"), user_data={"count": 1}),
    ]
    lift = Node("lift", (1.0, 0.0, 0.0), animations=[Animation("up", 2.0, keys, "linear", "spherical", True, True)])
    watcher = Node("watcher", track_target=Target("lift", (0.0, 1.0, 0.0)), children=[Node()])
    stand = Node("stand", (10.0, 20.0, 30.0), QUARTER_TURN, (2.0, 2.0, 2.0), objects, [lift], USER_DATA)
    return Scene(Node(children=[watcher, stand]), GREY, fog=Fog("linear", RED, 0.5, 10.0, 90.0))


def full_scene():
    scene = saveable_scene()
    scene.background, scene.extension = RED, Element("scene", {"author": "x"})
    scene.skies = [SkyBox("Sky", 700.0), SkyDome("Red", 7.0), SkyPlane("Red", scale=70.0, bow=1.0)]
    stand = scene.root.children[1]
    stand.extension = stand.objects[0].extension = stand.children[0].animations[0].keyframes[0].extension = EXTENSION
    stand.children[0].look_target = Target("watcher")
    stand.objects += [
        Unknown("gone", "ManualObject"),
        Unknown("foreign", record=(0x9000, b"?")),
        ParticleSystem("smoke", "Smoke"),
        Plane("floor", "Red", width=100.0, height=50.0, x_segments=2),
    ]
    return scene


@pytest.fixture(scope="module")
def driver():
    if reason := engine.what_is_missing():
        pytest.skip(reason)
    return engine.build_driver()


@pytest.fixture
def run(driver, tmp_path):
    shape = ogretool.ManualObject()
    for _ in range(2):
        shape.begin("Blue")
        shape.position([(0, 0, 0), (1, 0, 0), (0, 1, 0)])
        shape.end()
    ogretool.save(shape.convert_to_mesh(), tmp_path / "two.mesh")
    materials = [f"material {name} {{ technique {{ pass {{ }} }} }}" for name in ("Red", "Blue", "Sky")]
    (tmp_path / "all.material").write_text("\n".join(materials))
    (tmp_path / "all.particle").write_text("particle_system Smoke\n{\nquota 77\n}\n")
    return partial(engine.run_driver, driver, tmp_path)


def numbers(text):
    return pytest.approx([float(word) for word in text.split()], abs=1e-3)


def test_every_record_reaches_the_engine(run, tmp_path):
    ogretool.save(full_scene(), tmp_path / "full.bscene")
    seen = run("show", "full.bscene")
    expected = {
        "ambient": "0.25 0.25 0.25 1", "background": "1 0 0 1", "fog": "3 10 90",
        "sky box": "700", "sky dome": "7", "sky plane": "70",
        "stand.flag": "bool 1", "stand.count": "int -3", "stand.big": f"int64 {1 << 40}", "whole.weight": "real 0.5",
        "whole.label": "string é", "watcher.tracks": "lift",
        "whole.material0": "Red", "whole.material1": "Red", "part.material0": "Blue", "part.material1": "Red",
        "sparks": "BillboardSet stand", "smoke.quota": "77", "floor.material0": "Red",
        "trigger.bytes": "radius 5", "trigger.count": "int 1",
    }  # fmt: skip
    assert {key: seen.get(key) for key in expected} == expected
    assert not {"gone", "foreign"} & seen.keys()
    assert numbers(seen["floor.size"]) == [102, 0, 51]  # OGRE pads bounds by 1% on each side
    assert numbers(seen["lift.world"]) == [10, 28, 28]  # half way through its animation
    assert all(numbers(seen[f"{name}.direction"]) == [-1, 0, 0] for name in ("spot", "sun", "eye"))


def test_a_loaded_scene_is_saved_as_it_came(run, tmp_path):
    ogretool.save(saveable_scene(), tmp_path / "first.bscene")
    run("resave", "first.bscene", tmp_path / "second.bscene")
    assert compare(ogretool.load(tmp_path / "first.bscene"), ogretool.load(tmp_path / "second.bscene")) == []


def test_a_scene_that_was_made_in_code(run, tmp_path):
    run("build", tmp_path / "live.bscene")
    bundle = ogretool.load(tmp_path / "live.bscene")
    (first,) = bundle.root.root.children
    shape, made, cube = first.objects
    assert (first.position, shape, cube.mesh) == ((1, 2, 3), Unknown("shape", "ManualObject"), "Prefab_Cube")
    assert (tmp_path / made.mesh).parent == tmp_path
    assert bundle.mesh(made.mesh).measure_bounds().maximum == (3, 4, 0)
    ((holder, _),) = bundle.root.objects(Light)
    assert rotate(holder.rotation, FORWARD) == pytest.approx((0, -1, 0), abs=1e-6)
    assert [each.keyframes[0].position[1] for node in bundle.root.nodes() for each in node.animations] == [1, 2]
    assert run("show", "live.bscene")["made.material0"] == "BaseWhite"


def resealed(data):
    body = struct.pack("<I", len(data)) + data[20:]
    return data[:12] + struct.pack("<I", zlib.crc32(body)) + body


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
    refusals = [outcomes[name] for name in names[len(damaged) :] if "refused" in outcomes[name]]
    assert len(refusals) > 100
    assert all(each.startswith("0 ") for each in refusals)


def test_it_compiles_against_ogre_14():
    if engine.what_is_missing() or not engine.OGRE_14.exists():
        pytest.skip("needs g++ and OGRE 14's headers, which `ogre-probe setup` installs")
    assert engine.compile_for_ogre_14().stat().st_size
