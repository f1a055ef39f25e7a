"""New light on a scene that was made from a level."""

import numpy as np
import pytest

import ogretool
from tests.compiler.building import box, bundle_of, marker, room, scene_of, start, thing
from tests.compiler.judges import light_at
from tests.compiler.rooms import bulb, material
from tests.compiler.test_light import STEP, grid_at

QUICK = {"vis": "none", "light_quality": "draft"}
HERE, NEXT_DOOR = (128, 128, 0), (640, 128, 0)


def level_and_scene(folder, light):
    rooms = [thing(room((x, 0, 0), (x + 256, 256, 200)), material="grey") for x in (0, 512)]
    door = thing(box((-8, -32, 0), (8, 32, 99)), material="grey", at=(220, 128, 0), classname="func_door")
    lamps = [bulb((x, 128, 150), 2) for x in (128, 640)]
    source = bundle_of(scene_of(*rooms, door, *lamps, start((64, 64, 32))), [material("grey", two_sided=False)])
    ogretool.save(source, folder / "old.pk3", light=light, **QUICK)
    ogretool.convert(folder / "old.pk3", folder / "scene/old.scene")
    return ogretool.load(folder / "old.pk3").root, folder / "scene/old.scene"


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    return level_and_scene(tmp_path_factory.mktemp("earlier"), "full")


def relit(scene, folder, *nodes, **options):
    bundle = ogretool.load(scene)
    bundle.root.root.children += nodes
    findings = ogretool.save(bundle, folder / "new.bsp", **QUICK, **options).findings
    return ogretool.load(folder / "new.bsp").root, [each.message for each in findings if each.severity == "warning"]


def test_adding_no_lamp_changes_nothing(earlier, tmp_path):
    level, _ = relit(earlier[1], tmp_path, light="add")
    assert np.array_equal(level.lightmaps[0], earlier[0].lightmaps[0])
    assert np.array_equal(level.light_grid, earlier[0].light_grid)


@pytest.mark.parametrize(
    "new",
    [
        bulb((128, 128, 100), 2, diffuse=(1, 0, 0, 1)),
        marker((128, 128, 100), classname="light", light=50, _color="1 0 0"),
    ],
)
def test_a_new_lamp_adds_to_its_own_room_only(earlier, tmp_path, new):
    old, (level, warnings) = earlier[0], relit(earlier[1], tmp_path, new, light="add")
    assert (light_at(level, HERE) - light_at(old, HERE))[0, 0] > 0.2
    assert np.array_equal(light_at(level, HERE)[0, 1:], light_at(old, HERE)[0, 1:])
    assert np.array_equal(light_at(level, NEXT_DOOR), light_at(old, NEXT_DOOR))
    assert grid_at(level, (128, 128, 128))["ambient"][0] > grid_at(old, (128, 128, 128))["ambient"][0]
    assert grid_at(level, (640, 128, 128)) == grid_at(old, (640, 128, 128))
    assert not any("changes nothing" in each for each in warnings)


def test_faces_that_shared_one_texel_get_their_own(tmp_path):
    old, scene = level_and_scene(tmp_path, "none")
    level, _ = relit(scene, tmp_path, bulb((60, 60, 30), 0.25), light="add", bounces=0)
    near, far, other = light_at(level, [(60, 60, 0), (200, 200, 0), NEXT_DOOR])[:, 0]
    assert near > far + 0.08
    assert (far, other) == pytest.approx((light_at(old, HERE)[0, 0],) * 2, abs=STEP)


def test_baking_anew_keeps_the_brushes_and_none_of_the_light(earlier, tmp_path):
    old, (level, _) = earlier[0], relit(earlier[1], tmp_path, bulb((128, 128, 150), 2), light="full")
    assert len(level.brushes) == len(old.brushes)
    assert level.models["face_count"][1] > 0
    assert light_at(level, HERE) == pytest.approx(light_at(old, HERE), abs=2 * STEP)
    assert light_at(level, NEXT_DOOR).max() == 0
