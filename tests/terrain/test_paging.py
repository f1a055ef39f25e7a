import json
import random

import pytest

import ogretool
from ogretool import Pager
from tests.outside import EXAMPLES
from tests.terrain.worlds import WORLDS, grid, read, table

WORLD = EXAMPLES / "terrain/world.terrain.csv"


def pager_of(diagonals=True, **settings):
    return Pager(read(table(grid(9, 9), diagonals=diagonals)), **settings)


def square(x, z, reach):
    return {f"b{x + east}_{z + south}" for east in range(-reach, reach + 1) for south in range(-reach, reach + 1)}


@pytest.mark.parametrize("diagonals", [True, False])
@pytest.mark.parametrize("strategy", ["exact", "directional"])
@pytest.mark.parametrize("window", [3, 5, 7])
def test_a_straight_step_trades_one_row_for_another(window, strategy, diagonals):
    pager, reach = pager_of(diagonals, window=window, strategy=strategy), window // 2
    assert set(pager.move_to("b4_4").on) == square(4, 4, reach)
    step = pager.move_to("b4_3")
    assert (step.move, step.orphans) == ("north", ())
    assert set(step.on) == square(4, 3, reach) - square(4, 4, reach)
    assert set(step.off) == square(4, 4, reach) - square(4, 3, reach)


def test_each_ring_has_its_level():
    for levels, expected in ((None, [0, 0, 1, 2, None]), ([1, 1, 4], [0, 1, 1, 4, None])):
        pager = pager_of(window=7, levels=levels)
        pager.move_to("b4_4")
        assert [pager.level(f"b{x}_4") for x in range(4, 9)] == expected
    assert pager.is_active("b7_4")
    assert not pager.is_active("b8_4")
    assert "b7_4" in pager.move_to("b5_4").changed


def test_the_classic_strategy_leaves_orphans_and_its_chains_clear_some():
    pager = pager_of(strategy="directional")
    pager.move_to("b4_4")
    assert pager.move_to("b5_3").orphans == ("b3_3", "b5_5")
    assert pager.move_to("b6_3").orphans == ("b5_5",)
    step = pager.move_to("b1_7")
    assert (step.move, step.off) == ("teleport", ())
    assert set(step.orphans) == square(6, 3, 1) | {"b5_5"}


@pytest.mark.parametrize("world", WORLDS)
def test_the_exact_strategy_forgets_the_way_it_came(world):
    terrain = read(table(WORLDS[world]))
    pager = Pager(terrain, window=5)
    for name in random.Random(2).choices(terrain.names, k=20):
        assert pager.move_to(name).orphans == ()
        assert tuple(pager.active) == Pager(terrain, window=5).move_to(name).on


def test_the_centre_follows_touches():
    pager = pager_of()
    assert pager.touch("b1_1").move == "start"
    assert pager.touch("b2_1") is pager.touch("b1_2") is pager.touch("b2_1") is None
    assert pager.leave("b1_1").centre == "b2_1"
    assert pager.leave("b1_2") is pager.leave("b2_1") is None
    assert pager.centre == "b2_1"
    assert pager.touch("b4_1").move == "teleport"


@pytest.mark.parametrize("settings", [{"window": 4}, {"strategy": "lazy"}, {"levels": [0, 1]}, {"levels": [-1]}])
def test_bad_settings(settings):
    with pytest.raises(ogretool.JobError):
        pager_of(**settings)


def test_the_command_counts_triangles(cli):
    data = json.loads(cli("simulate", WORLD, "--path", "lake,c3", "--window", "5", "--json").stdout)
    assert [step["triangles"] for step in data["steps"]] == [5 * 128, 9 * 128 + 9 * 8 + 128]
    shown = cli("simulate", WORLD, "--path", "lake,a4", "--strategy", "directional").stdout
    assert "orphans at the end: grotto, vault, hall, lake" in shown


def test_the_command_reads_events(cli, write):
    events = write("time,event,block\n0,5;Enter;a3\n\n# a jump\n-a3\n2.0 touch b3\n", "run.csv")
    data = json.loads(cli("simulate", WORLD, "--events", events, "--json").stdout)
    assert [step["centre"] for step in data["steps"]] == ["a3", "b3"]
    for text, status, words in (("jump a3", 1, "run.csv:2: an event is"), ("touch lak", 2, "did you mean 'lake'")):
        result = cli("simulate", WORLD, "--events", write(f"touch a3\n{text}", "run.csv"))
        assert (result.exit_code, words in result.stderr) == (status, True)
    assert cli("simulate", WORLD).exit_code == 2
