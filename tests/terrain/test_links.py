import random
import re

import pytest

from ogretool import Pager
from ogretool.model.terrain.compass import DIRECTIONS
from sweeps.terrain import mistakes, outcome
from tests.terrain.worlds import WORLDS, changed, faults_of, grid, read, table

PLAIN = grid(4, 4)
each_form = pytest.mark.parametrize(
    "form", [{"diagonals": each, "positions": other} for each in (True, False) for other in (True, False)], ids=str
)


def only_fault(rows, rule, block, **form):
    (fault,) = faults_of(table(rows, **form))
    assert (fault.rule.name, list(rows)[fault.block]) == (f"terrain/{rule}", block)
    return fault


@each_form
@pytest.mark.parametrize("world", WORLDS)
def test_a_sound_world_is_quiet_and_a_single_mistake_is_undone(world, form):
    rows = WORLDS[world]
    assert faults_of(table(rows, **form)) == []
    every = list(mistakes(rows, DIRECTIONS if form["diagonals"] else DIRECTIONS[::2]))
    for kind, name, cells in random.Random(0).sample(every, 20):
        allowed = ("restored",) if kind in ("missing", "misspelt") else ("restored", "ambiguous")
        assert outcome(rows, name, cells, **form) in allowed, (name, cells)


@each_form
@pytest.mark.parametrize(
    ("cells", "rule", "words"),
    [
        ({"east": "b2_I"}, "unknown-neighbour", "the other links imply 'b2_1'"),
        ({"east": "b1_1"}, "self-link", "names the block itself"),
        ({"east": ""}, "one-way-link", "'b2_1' has this block to its west"),
        ({"east": "b3_3"}, "conflicting-link", "names 'b3_3', but 'b2_1'"),
        ({"east": "b0_1", "west": "b2_1"}, "conflicting-link", "east and west are swapped"),
    ],
)
def test_each_mistake_has_its_rule(cells, rule, words, form):
    assert words in only_fault(changed(PLAIN, "b1_1", **cells), rule, "b1_1", **form).message


def test_the_walk_in_a_message_shows_the_fault():
    rows = changed(PLAIN, "b1_1", east="")
    message = only_fault(rows, "one-way-link", "b1_1").message
    assert "'b2_1' never loads" in message
    absent_walk, stuck_walk = (walk.split(",") for walk in re.findall(r"\(walk (.*?)\)", message))
    pager = Pager(read(table(rows)), strategy="directional")
    for name in absent_walk:
        pager.move_to(name)
    assert pager.centre == "b1_1"
    assert "b2_1" not in pager.move_to("b1_1").on
    pager = Pager(read(table(rows)), strategy="directional")
    orphans = [pager.move_to(name) for name in stuck_walk][-1].orphans
    assert orphans
    assert all(f"'{name}'" in message for name in orphans)


def test_a_slip_that_nothing_settles_gets_the_nearest_name_and_no_repair():
    rows = grid(30, 20, prefix="field")
    fault = only_fault(changed(rows, "field0_0", west="feild17_12"), "unknown-neighbour", "field0_0")
    assert "did you mean 'field17_12'?" in fault.message
    assert not fault.edits


def test_a_deleted_block_is_one_mistake_even_if_it_was_a_bridge():
    rows = {name: row for name, row in grid(5, 1).items() if name != "b2_0"}
    assert not only_fault(rows, "unknown-neighbour", "b1_0").edits


def test_a_renamed_block_is_one_mistake():
    fault = only_fault(changed(PLAIN, "b1_1", name="b1_l"), "unknown-neighbour", "b1_1")
    assert fault.edits == ((5, "name", "b1_1"),)


@pytest.mark.parametrize("taken", ["b0_0", "b3_3", "b1_2"])
def test_a_block_under_anothers_name_is_one_mistake(taken):
    fault = only_fault(changed(PLAIN, "b1_1", name=taken), "duplicate-block", "b1_1")
    assert fault.edits == ((5, "name", "b1_1"),)


def test_a_copied_row_is_one_mistake():
    assert only_fault(PLAIN | {"copy": PLAIN["b1_1"]}, "duplicate-block", "copy").edits == ((16, "name", None),)
    assert not only_fault(PLAIN | {"copy": PLAIN["b1_1"] | {"x": 900}}, "duplicate-block", "copy").edits


def test_a_link_through_a_wall_is_not_repaired():
    assert not only_fault(changed(PLAIN, "b1_1", east="-"), "one-way-link", "b1_1").edits


@each_form
def test_blocks_that_touch_need_a_link_or_a_wall(form):
    def parted(first, second):
        return changed(changed(PLAIN, "b1_0", east=first), "b2_0", west=second)

    assert not only_fault(parted("", ""), "missing-link", "b2_0", **form).edits
    assert faults_of(table(parted("-", "-"), **form)) == faults_of(table(parted("-", ""), **form)) == []


def test_positions_show_a_missing_link_that_no_route_does():
    rows = changed(changed(grid(4, 1), "b1_0", east=""), "b2_0", west="")
    only_fault(rows, "missing-link", "b2_0")
    only_fault(rows, "unreachable", "b2_0", positions=False)


def test_a_block_that_nobody_links_is_one_mistake():
    rows = {
        name: {key: "" if cell == "b1_1" and key != "name" else cell for key, cell in row.items()}
        for name, row in PLAIN.items()
    }
    only_fault(changed(rows, "b1_1", **dict.fromkeys(DIRECTIONS, "")), "missing-link", "b1_1")


def test_a_diagonal_must_agree_with_its_steps():
    rows = changed(changed(PLAIN, "b0_0", southeast="b3_3"), "b3_3", northwest="b0_0")
    rows = changed(changed(rows, "b1_1", northwest="-"), "b2_2", southeast="-")
    assert "the steps north and west lead to 'b2_2'" in only_fault(rows, "conflicting-link", "b3_3").message


@each_form
def test_a_wrap_of_two_blocks_is_one_mistake(form):
    assert "three blocks" in only_fault(grid(2, 3, wrap=(True, False)), "conflicting-link", "b0_0", **form).message


def test_islands_and_the_start():
    rows = grid(3, 3) | grid(2, 1, prefix="i", y=500)
    assert only_fault(rows, "unreachable", "i0_0").also == (10,)
    (fault,) = faults_of(table(rows), start="i1_0")
    assert fault.block == 0
    assert "from the start, 'i1_0', to 9 blocks" in fault.message


def test_a_start_that_is_no_block_is_a_usage_error(cli, write):
    result = cli("validate", write(table(PLAIN)), "--start", "b1_l")
    assert result.exit_code == 2
    assert "did you mean 'b1_" in result.output


@pytest.mark.parametrize("world", ["plain", "torus", "cavern"])
@pytest.mark.parametrize("place", [{"x": 150}, {"x": -400}, {"z": 3e37}])
def test_a_moved_block_is_one_mistake(world, place):
    fault = only_fault(changed(WORLDS[world], "b1_1", **place), "misplaced-block", "b1_1")
    assert "belongs at (100, 0, 100)" in fault.message


def test_positions_need_not_be_square_exact_or_given():
    chance = random.Random(3)
    oblong = {
        name: row | {"x": row["x"] * 3 + chance.uniform(-9, 9), "y": chance.randrange(60)}
        for name, row in PLAIN.items()
    }
    heaped = {name: row | {"x": 0, "z": 0} for name, row in PLAIN.items()}
    for rows in (oblong, heaped, changed(PLAIN, "b1_1", x="", y="", z="")):
        assert faults_of(table(rows)) == []


@pytest.mark.parametrize(
    ("north", "place"),
    [
        ("+z", lambda x, z: (x, 0, -z)),
        ("+z", lambda x, z: (-x, 0, -z)),
        ("+x", lambda x, z: (-z, 0, x)),
        ("+y", lambda x, z: (x, -z, 0)),
    ],
)
def test_a_world_that_lies_another_way_names_the_flag(north, place):
    rows = {name: row | dict(zip("xyz", place(row["x"], row["z"]), strict=True)) for name, row in PLAIN.items()}
    assert f"--north {north}" in only_fault(rows, "misplaced-block", "b0_0").message
    assert faults_of(table(rows), north=north) == []


def test_a_mirrored_world_is_one_mistake():
    rows = {name: row | {"x": -row["x"]} for name, row in PLAIN.items()}
    assert "east at -X" in only_fault(rows, "misplaced-block", "b0_0").message


def test_a_tunnel_between_far_places_is_legal_without_positions():
    rows = changed(changed(grid(6, 4), "b5_0", east="b0_3"), "b0_3", west="b5_0")
    for name, way in (("b5_1", "east"), ("b0_2", "west")):
        rows = changed(rows, name, **{way: "-"})
    assert faults_of(table(rows, positions=False)) == []
    only_fault(changed(rows, "b2_2", east=""), "one-way-link", "b2_2", positions=False)


def test_many_mistakes_are_found_one_by_one():
    rows, chance = grid(30, 30), random.Random(5)
    spoilt = [f"b{x}_{z}" for x in range(1, 29, 3) for z in range(1, 29, 3)]
    for name in spoilt:
        rows = changed(rows, name, **{chance.choice(DIRECTIONS): chance.choice(["", "b0_0", name + "?"])})
    assert sorted(list(rows)[fault.block] for fault in faults_of(table(rows))) == sorted(spoilt)
