"""Compiled levels, played in ioquake3. `setviewpos` also pushes the player forwards by about 180 units."""

from dataclasses import replace

import numpy as np
import pytest

import ogretool
from ogretool.model.level.hunk import hunk_megabytes
from tests.compiler.building import box, compiled, floor, marker, scene_of, start, thing
from tests.compiler.outdoors import ground
from tests.outside import EXAMPLES

EYES = 50
"""Above the floor."""


def play(probe, path, *acts):
    """The track of each act, and what the console said. An act is a place to start from, and then some commands."""
    steps = [f"setviewpos {place}; {commands}" for place, commands in acts]
    seen = probe(
        "q3-shot", path, "-o", path.with_suffix(".png"), "--size", "64x48", *(f"--do={each}" for each in steps)
    )
    assert seen["ok"], seen
    ends = np.cumsum([commands.count("viewpos") for _, commands in acts])
    return np.split(np.array(seen["track"]), ends[:-1]), "\n".join(seen["console"])


def watch(times, wait=4):
    return f"wait {wait}; viewpos; " * times


def test_the_yard_throws_teleports_floats_and_burns(probe, tmp_path):
    ogretool.convert(EXAMPLES / "yard.glb", tmp_path / "yard.pk3", scale=32, light="none", vis="none")
    (thrown, teleported, swimming, _), said = play(
        probe,
        tmp_path / "yard.pk3",
        ("0 -40 25 90", watch(12)),
        ("240 64 25 0", watch(3)),
        ("-350 -288 -70 180", f"{watch(1, 20)} +moveup; {watch(1, 30)} -moveup"),
        ("336 -288 -6 0", watch(1, 100)),
    )
    assert thrown[:, 2].max() > 5 * 32
    assert thrown[-1, 2] == pytest.approx(3 * 32 + EYES, abs=2)
    assert teleported[-1, 1] == pytest.approx(10 * 32, abs=2)
    assert swimming[0, 2] < -40 < -8 < swimming[1, 2]
    assert "lava" in said


def mover(x, classname, **keys):
    """A slab that was moved, and turned by 30 degrees."""
    node = marker((x, 1000, 100), towards=(-0.5, 0.75**0.5, 0), classname=classname, **keys)
    node.children.append(thing(box((-300, -300, -16), (300, 300, 0))))
    return node


def test_movers_carry_the_player_and_a_fall_ends(probe, tmp_path):
    scene = scene_of(
        thing(floor(6000, z=-200)),
        start(),
        mover(-5000, "func_plat", height=64, speed=100),
        mover(-4000, "func_bobbing", height=40, speed=2),
        mover(-3000, "func_rotating", speed=30),
        mover(-2000, "func_door", lip=700, wait=60),
        mover(0, "func_button", angle=-2, lip=-20, wait=60),
        mover(2000, "func_train", target="a", speed=10),
        marker((2000, 1000, 100), classname="path_corner", targetname="a", target="b"),
        marker((2000, 1000, 900), classname="path_corner", targetname="b", target="a"),
    )
    ogretool.save(scene, tmp_path / "movers.pk3", light="none", vis="none")
    (lift, bobbing, turning, door, button, train, _), said = play(
        probe,
        tmp_path / "movers.pk3",
        ("-5100 1000 62 0", f"wait 4; {watch(8)}"),
        ("-4100 1000 170 0", f"wait 30; {watch(12)}"),
        ("-3000 1000 126 0", f"wait 20; {watch(2, 20)}"),
        ("-2180 1000 126 0", f"{watch(2, 20)}"),
        ("-100 1000 126 0", watch(1, 40)),
        ("1900 1000 500 0", f"wait 30; {watch(2, 20)}"),
        ("6100 0 0 0", watch(1, 60)),
    )
    assert 50 < lift[0, 2] < 100 + EYES - 20
    assert lift[-1, 2] == pytest.approx(100 + EYES, abs=2)
    assert np.ptp(bobbing[:, 2]) == pytest.approx(80, abs=10)
    radii = np.linalg.norm(turning[:, :2] - (-3000, 1000), axis=1)
    assert np.ptp(radii) < 5 < 30 < np.linalg.norm(turning[1] - turning[0])
    slid = door[-1, 1] - 1000
    assert door[-1, 2] == pytest.approx(100 + EYES, abs=2)
    assert slid == pytest.approx((1.366 * 822 - 700) / 2, abs=10), (
        "its box along its own X, less the lip, at 30 degrees"
    )
    assert button[0, 2] == pytest.approx(100 + EYES - 16 - 20, abs=4)
    assert train[1, 2] > train[0, 2] > 100
    assert "wrong place" in said


def test_the_engine_needs_the_memory_that_we_say(probe, tmp_path):
    bundle = compiled(thing(ground(8)), start((0, 0, 200)))
    # The engine takes no setting below 56 MB, so the level has to be larger than that.
    level = replace(bundle.root, planes=np.resize(bundle.root.planes, 800_000))
    ogretool.save(bundle.with_root(level, "level"), tmp_path / "a.bsp")
    shot = "q3-shot", tmp_path / "a.bsp", "-o", tmp_path / "a.png", "--size", "64x48", "--renderer", "opengl2"
    assert probe(*shot, "--hunk", hunk_megabytes(level))["loaded"]
    assert "Hunk_Alloc" in str(probe(*shot, "--hunk", hunk_megabytes(level) - 5)["errors"])
