"""Tests that run inside OGRE 14.6, in the Python that has its bindings. `test_live.py` starts them."""

import struct
from dataclasses import dataclass

import Ogre
import pytest

import ogretool
from ogretool import Entity, JobError, Node, ParticleSystem, Scene, SkyBox, SkyDome, Unknown, live
from ogretool.live.assets import resource_groups
from ogretool.live.objects import OWN_TYPES
from tests.hostile.damage import resealed
from tests.live.driver import PROBE, empty_engine
from tests.loader.scenes import QUARTER_TURN, RED, bare_scene, differences, full_scene, saveable_scene, write_resources
from tests.outside import EXAMPLES

COURTYARD = EXAMPLES / "courtyard/courtyard.scene"


@pytest.fixture
def top():
    with empty_engine() as node:
        yield node


@pytest.fixture
def manager(top):
    return top.getCreator()


@pytest.fixture
def saved(tmp_path):
    """Saves a scene beside its resources, which the engine is not told of."""
    write_resources(tmp_path)
    return lambda scene, name="first.bscene": ogretool.save(scene, tmp_path / name).output


def warnings_of(result):
    return [each.message for each in result.findings if each.severity == "warning"]


def triangle(manager, name):
    shape = manager.createManualObject(name)
    shape.begin("BaseWhite")
    for corner in ((0, 0, 0), (3, 0, 0), (0, 4, 0)):
        shape.position(corner)
    shape.end()
    return shape


def test_every_record_reaches_the_engine(top, manager, saved):
    loaded = live.load(saved(full_scene()), top)
    assert set(loaded) == {"watcher", "stand", "lift", "L", "R", "looker"}
    assert (loaded.user_data["stand"]["count"], live.user_data(manager.getEntity("whole"))["label"]) == (-3, "é")
    assert [each.getMaterialName() for each in manager.getEntity("part").getSubEntities()] == ["Blue", "Red"]
    assert (loaded.background, loaded.extension.attributes) == (RED, {"author": "x"})
    assert live.extension(loaded["stand"]).find("physics").children[0].tag == "box"
    assert loaded["watcher"].getAutoTrackTarget().getName() == "lift"
    assert manager.getLight("spot").getType() == Ogre.Light.LT_SPOTLIGHT
    assert manager.getLight("sun").getType() == Ogre.Light.LT_DIRECTIONAL
    assert manager.getBillboardSet("sparks").getBillboardOrigin() == Ogre.BBO_BOTTOM_LEFT
    assert manager.getParticleSystem("smoke").getParticleQuota() == 77
    assert manager.getAnimation("open").getNumNodeTracks() == 2
    assert (manager.getFogMode(), manager.isSkyRenderingEnabled()) == (Ogre.FOG_LINEAR, True)
    manager.getAnimationState("up").setTimePosition(1)
    manager._applySceneAnimations()
    assert list(loaded["lift"]._getDerivedPosition()) == pytest.approx([10, 28, 28], abs=1e-3)


@pytest.mark.parametrize("make", [full_scene, bare_scene])
@pytest.mark.parametrize("engine_has_files", [False, True])
def test_a_loaded_scene_is_saved_as_it_came(top, manager, saved, tmp_path, make, engine_has_files):
    first = saved(make())
    PROBE.add_resources([tmp_path] * engine_has_files)
    loaded = live.load(first, top)
    for state in manager.getAnimationStates().values():
        state.setTimePosition(1)
    manager._applySceneAnimations()
    assert warnings_of(live.save(top, tmp_path / "second.bscene")) == []
    assert differences(first, tmp_path / "second.bscene") == []
    assert not (engine_has_files and loaded.group)


def test_what_is_missing_is_reported_and_kept(top, saved, tmp_path):
    things = [Entity("ghost", "absent.mesh"), ParticleSystem("fire", "Absent")]
    first = saved(Scene(Node(children=[Node("a", objects=things)]), skies=[SkyBox("Absent")]))
    text = "\n".join(warnings_of(live.load(first, top)))
    assert all(name in text for name in ("absent.mesh", "ghost", "fire", "sky"))
    live.save(top, tmp_path / "second.bscene")
    assert differences(first, tmp_path / "second.bscene") == []


def test_names_that_the_bindings_or_ogre_cannot_take(top, manager, saved, tmp_path):
    things = [Entity("caf\udce9", "caf\udce9.mesh"), Entity("old", "two.meshxml")]
    first = saved(Scene(Node(children=[Node("\udce9t\udce9", objects=things)])))
    for thing in things:
        (tmp_path / thing.mesh).write_bytes((tmp_path / "two.mesh").read_bytes())
    assert live.load(first, top)["\udce9t\udce9"].getName() == "été"
    assert [manager.getEntity(name).getSubEntity(0).getMaterialName() for name in ("café", "old")] == ["Blue"] * 2
    live.save(top, tmp_path / "second.bscene")
    assert differences(first, tmp_path / "second.bscene") == []


def test_a_load_that_fails_leaves_nothing(top, manager, saved):
    top.createChildSceneNode("looker")
    with pytest.raises(JobError, match=r"first\.bscene: OGRE refuses it: .*looker"):
        live.load(saved(full_scene()), top)
    assert [each.getName() for each in top.getChildren()] == ["looker"]
    assert (manager.getNumAnimations(), manager.hasSceneNode("lift"), resource_groups()) == (0, False, ["General"])
    manager.destroySceneNode("looker")
    assert "lift" in live.load(saved(full_scene()), top)  # so no name is still in use


def leaves(*names, mesh="two.mesh"):
    return [
        Node(name, (1.0, 2.0, x), QUARTER_TURN, (2.0, 3.0, 4.0), [Entity(f"{name}{x}", mesh)])
        for x, name in enumerate(names)
    ]


@pytest.mark.parametrize("odd", [[], leaves("lost", mesh="absent.mesh"), leaves("caf\udce9")])
def test_plain_leaves(top, saved, tmp_path, odd):
    """A run ends where its parent's children do."""
    first = saved(Scene(Node(children=[Node("group", children=leaves("a", "")), *leaves("b", "c"), *odd])))
    loaded = live.load(first, top)
    assert loaded.user_data == {name: {} for name in ("group", "a", "b", "c", *(each.name for each in odd))}
    assert [loaded[name].getParent().getName() for name in "ab"] == ["group", top.getName()]
    live.save(top, tmp_path / "second.bscene")
    assert differences(first, tmp_path / "second.bscene") == []


def test_a_name_that_plain_leaves_repeat_is_mended(top, saved):
    path = saved(Scene(Node(children=leaves("twin", "twim"))))
    path.write_bytes(resealed(path.read_bytes().replace(b"twim", b"twin")))
    assert list(live.load(path, top)) == ["twin", "twin_2"]


def test_a_prefix_lets_a_scene_load_twice(top, saved):
    first = saved(saveable_scene())
    for prefix in ("a_", "b_"):
        loaded = live.load(first, top, prefix=prefix)
        assert loaded[f"{prefix}watcher"].getAutoTrackTarget().getName() == f"{prefix}lift"


def test_a_name_that_two_scenes_use_for_other_content_is_reported(top, saved, tmp_path):
    scene = Scene(Node(children=[Node("a", objects=[Entity("a", "two.mesh")])]))
    live.load(saved(scene), top)
    (tmp_path / "all.material").write_text("material Blue { }")
    (warning,) = warnings_of(live.load(saved(scene), top, prefix="b"))
    assert "file (all.material)" in warning
    (tmp_path / "all.material").rename(tmp_path / "other.material")
    (warning,) = warnings_of(live.load(saved(scene), top, prefix="c"))
    assert "material (Blue)" in warning


def test_what_a_program_changes_outweighs_what_was_loaded(top, manager, saved, tmp_path):
    loaded = live.load(saved(full_scene()), top)
    loaded.user_data["stand"]["count"] = 4
    loaded["looker"].yaw(1.0)
    manager.getEntity("same").setMaterialName("Red")
    manager.getEntity("floor").setVisible(False)
    manager.getBillboardSet("motes").getBillboard(0).setColour((0, 0, 1))
    manager.setSkyDome(True, "Blue")
    (warning,) = warnings_of(live.save(top, tmp_path / "second.bscene"))
    scene = ogretool.load(tmp_path / "second.bscene").root
    nodes = {node.name: node for node in scene.nodes()}
    objects = {each.name: each for each in nodes["stand"].objects}
    assert (nodes["stand"].user_data["count"], nodes["looker"].look_target, objects["same"].material) == (
        4,
        None,
        "Red",
    )
    assert objects["motes"].billboards[0].colour == (0, 0, 1, 1)
    assert (tmp_path / objects["floor"].mesh).exists()
    assert "sky" in warning and not any(sky.active for sky in scene.skies)


def test_a_cleared_scene_is_forgotten(top, manager, saved, tmp_path):
    live.load(saved(full_scene()), top)
    manager.clearScene()
    top.createChildSceneNode("stand")
    live.save(top, tmp_path / "new.bscene")
    scene = ogretool.load(tmp_path / "new.bscene").root
    assert (scene.root, scene.extension, scene.skies) == (Node(children=[Node("stand")]), None, [])


def test_a_scene_that_was_made_in_code(top, manager, saved, tmp_path):
    PROBE.add_resources([tmp_path])
    node = top.createChildSceneNode("first", (1, 2, 3))
    shape, altered = triangle(manager, "shape"), manager.createParticleSystem("altered", "Smoke")
    altered.setParticleQuota(5)
    made = manager.createEntity("made", shape.convertToMesh("../run time"))
    Ogre.MaterialManager.getSingleton().create("Painted", "General")
    made.setMaterialName("Painted")
    others = [manager.createParticleSystem("smoke", "Smoke"), altered, manager.createRibbonTrail("trail")]
    for thing in (shape, made, manager.createEntity("cube", "Prefab_Cube"), *others):
        node.attachObject(thing)
    live.user_data(node)["team"] = "red"
    manager.createAnimation("rise", 2).createNodeTrack(900, node).createNodeKeyFrame(1).setTranslate((0, 5, 0))

    warnings = warnings_of(live.save(top, tmp_path / "out/a.bscene", sky=SkyDome("Sky"), background=RED))
    bundle = ogretool.load(tmp_path / "out/a.bscene")
    (first,) = bundle.root.root.children
    assert (first.position, first.user_data) == ((1, 2, 3), {"team": "red"})
    assert (bundle.root.skies, bundle.root.background) == ([SkyDome("Sky")], RED)
    assert first.animations[0].keyframes[0].position == (0, 5, 0)
    assert [bundle.mesh(each.mesh).measure_bounds().maximum for each in first.objects[:2]] == [(3, 4, 0)] * 2
    assert first.objects[2:] == [
        Entity("cube", "Prefab_Cube"), ParticleSystem("smoke", "Smoke"),
        Unknown("altered", "ParticleSystem"), Unknown("trail", "RibbonTrail"),
    ]  # fmt: skip
    assert all(name in each for name, each in zip(("altered", "trail", "Painted"), warnings, strict=True))

    live.save(top, tmp_path / "out/b.bscene", manual_objects="placeholder")
    assert ogretool.load(tmp_path / "out/b.bscene").root.root.children[0].objects[0] == Unknown("shape", "ManualObject")


def test_a_mesh_too_old_for_this_release_is_loaded(top, manager, tmp_path):
    ogretool.convert(min(COURTYARD.parent.glob("*.mesh")), tmp_path / "old.mesh", mesh_version="1.41")
    ogretool.save(Scene(Node(objects=[Entity("old", mesh="old.mesh")])), tmp_path / "old.bscene")
    loaded = live.load(tmp_path / "old.bscene", top)
    assert manager.getEntity("old").getNumSubEntities()
    assert not any("can do nothing" in each.message for each in loaded.findings)


def test_gltf_both_ways(top, manager, tmp_path):
    glb = ogretool.convert(COURTYARD, tmp_path / "yard.glb").output
    for prefix in ("a_", "b_"):
        live.load(glb, top.createChildSceneNode(prefix), prefix=prefix)
    entities = [each.castEntity() for each in manager.getMovableObjects("Entity").values()]
    assert {each.getSubEntity(0).getMaterialName().partition("/")[0] for each in entities} == {"yard", "yard-2"}
    for name in ("whole.scene", "whole.glb"):
        output = live.save(manager.getSceneNode("b_"), tmp_path / name.replace(".", "_") / name).output
        assert [each for each in ogretool.validate(output).findings if each.severity == "error"] == []
        bundle = ogretool.load(output)
        meshes = [bundle.mesh(each.mesh) for _, each in bundle.root.objects(Entity)]
        assert len(meshes) > 20 and all(bundle.material(each.submeshes[0].material) for each in meshes)


@pytest.mark.parametrize("suffix", [".scene", ".glb"])
def test_an_editor_can_open_what_it_has_just_saved(top, manager, tmp_path, suffix):
    live.load(ogretool.convert(COURTYARD, tmp_path / f"a/yard{suffix}", bundle=True).output, top)
    first = live.save(top, tmp_path / "b/saved.bscene").output
    manager.clearScene()
    manager.destroyAllCameras()
    assert warnings_of(live.load(first, top)) == []
    assert manager.getEntity("fountain").getSubEntity(0).getMaterialName().endswith("Courtyard/Marble")
    assert differences(first, live.save(top, tmp_path / "b/again.bscene").output) == []


def test_a_programs_own_type(top, manager, tmp_path):
    @dataclass
    class Trigger(ogretool.SceneObject):
        radius: float = 1.0

    def create(trigger, _node):
        made = manager.createManualObject(trigger.name)
        made.setRenderingDistance(trigger.radius)
        return made

    def describe(thing):
        return Trigger(radius=thing.getRenderingDistance()) if thing.getMovableType() == "ManualObject" else None

    ogretool.register_object_type(
        Trigger,
        0x8123,
        lambda each: struct.pack("<f", each.radius),
        lambda data: Trigger("", *struct.unpack("<f", data)),
    )
    ogretool.save(Scene(Node(objects=[Trigger("trap", 5.0, user_data={"a": 1})])), tmp_path / "a.bscene")
    live.register_type(Trigger, create=create, describe=describe)
    try:
        live.load(tmp_path / "a.bscene", top)
        manager.getManualObject("trap").setRenderingDistance(7)
        live.save(top, tmp_path / "b.bscene")
    finally:
        OWN_TYPES.clear()
    assert ogretool.load(tmp_path / "b.bscene").root.root.objects == [Trigger("trap", 7.0, user_data={"a": 1})]
