"""The real engines read our XML as we mean it."""

import pytest
from pytest import approx

from ogretool.jobs.convert import convert, load, save
from tests.outside import EXAMPLES
from tests.scenes.helpers import DATA, triangles

COURTYARD = EXAMPLES / "courtyard"


def test_the_example_is_the_same_scene_after_a_trip(probe, tmp_path):
    convert(COURTYARD / "courtyard.scene", tmp_path / "a.bscene")
    convert(tmp_path / "a.bscene", tmp_path / "a.scene")
    before, after = probe("scene", COURTYARD / "courtyard.scene"), probe("scene", tmp_path / "a.scene", "-r", COURTYARD)
    assert after["ok"]
    for key in ("nodes", "animations", "ambient", "background", "fog", "skies", "geometry"):
        assert before[key] == after[key]


@pytest.mark.parametrize("release", ["14", "1.12"])
def test_each_release_sees_what_was_meant(probe, tmp_path, release):
    save(triangles("Wood", "Wood"), tmp_path / "crate.mesh")
    (tmp_path / "all.material").write_text(
        "".join(f"material {name} {{ technique {{ pass {{ }} }} }}\n" for name in ("Wood", "Iron"))
    )
    (tmp_path / "all.particle").write_text("particle_system Sparks { }\n")
    convert(DATA / "everything.scene", tmp_path / "a.scene", resources=[tmp_path], ogre=release)
    seen = probe("scene", tmp_path / "a.scene", "--engine", release)
    assert (seen["exception"], seen["errors"]) == (None, [])

    scene = load(DATA / "everything.scene").root
    for (_, world), node in zip(scene.placed_nodes(), seen["nodes"], strict=True):
        assert (*node["world"]["position"], *node["world"]["orientation"]) == approx(
            (*world.position, *world.rotation), abs=1e-5
        )
    things = {each["name"]: each for node in seen["nodes"] for each in node["objects"]}
    assert things["crate"]["materials"] == ["Wood", "Iron"]
    assert things["lamp"]["spot"] == approx({"inner": 0.4, "outer": 0.9, "falloff": 1.5})
    assert (things["floor"]["triangles"], things["sparks"]["type"], things["eye"]["near"]) == (
        12,
        "ParticleSystem",
        0.5,
    )
    assert seen["nodes"][0]["user_data"]["title"] == {"str": scene.root.user_data["title"]}
    assert (seen["fog"]["mode"], [sky["type"] for sky in seen["skies"]]) == ("exp2", ["plane"])
