"""What a compiled level's PVS hides, and that it hides nothing that can be seen."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import ogretool
from ogretool.compiler import visibility
from ogretool.compiler.visibility import add_tree, culling, pvs, splitting
from ogretool.converters.level_to_scene.nodes import structural_brushes
from ogretool.core import parallel
from ogretool.core.findings import Report
from ogretool.model.level import LevelEntity
from ogretool.model.level.queries import LevelQueries
from tests.compiler.building import ball, box, compiled, quad, room, start, terrain, thing
from tests.levels.building import level_bytes, read_level
from tests.outside import maps_in_effect
from tests.visibility import holes
from tests.visibility.mazes import FIRST_START, maze, maze_origins, room_centres

SIDE = 6
TURN = np.linalg.qr(np.array([[3.0, 1, 1], [-1, 3, 1], [-1, -1, 4]]))[0]
TURN *= np.linalg.det(TURN)


def bundle_from(triangles, at=FIRST_START, vis="full"):
    return compiled(thing(triangles), start(at), light="none", vis=vis)


@cache
def maze_level(damaged=False, vis="full"):
    return read_level(level_bytes(bundle_from(maze(SIDE, damaged), vis=vis).root))


def holes_in(level, origins):
    return holes.find_holes(level, np.ones(len(level.faces), bool), origins, rays=30_000)


def rooms_seen(level, centres):
    return holes.triangle_shares(level, centres).mean() * len(centres)


def points_in(low, high):
    return np.random.default_rng(0).uniform(low, high, (500, 3))


def rooms_apart():
    """Two closed rooms. The second is large, and the first's wall towards it is the third and fourth triangle."""
    return np.concatenate([room((0, 0, 0), (384, 384, 192)), room((600, -500, -400), (900, 900, 600))])


def sees(level, eye, point):
    queries = LevelQueries(level)
    return queries.sees(queries.leaf_at(eye), queries.leaf_at(point))


def leak_notes(bundle):
    return [finding.message for finding in bundle.report.findings if finding.rule == "convert/leak"]


@pytest.mark.parametrize(
    ("damaged", "vis", "most_rooms"), [(False, "full", 5), (True, "full", 10), (False, "fast", 7), (True, "fast", 12)]
)
def test_a_maze_is_culled_without_holes(damaged, vis, most_rooms):
    level = maze_level(damaged, vis)
    assert not holes_in(level, maze_origins(SIDE))
    assert rooms_seen(level, room_centres(SIDE)) <= most_rooms
    assert not holes.Views(level, maze_origins(SIDE)).sees_everything.any()


def test_a_maze_turned_off_all_axes_and_far_away_is_culled_as_well():
    def moved(points):
        return points @ TURN + (30_000, -20_000, 5_000)

    level = bundle_from(moved(maze(SIDE)), moved(np.array(FIRST_START))).root
    assert not holes_in(level, moved(maze_origins(SIDE)))
    assert rooms_seen(level, moved(room_centres(SIDE))) <= 7


def test_the_hole_test_notices_a_pvs_that_hides_too_much():
    level = maze_level()
    only_itself = np.packbits(np.eye(len(level.visibility), dtype=bool), axis=1, bitorder="little")
    blinkered = replace(level, visibility=only_itself)
    assert len(holes.find_holes(blinkered, np.ones(len(level.faces), bool), maze_origins(SIDE), rays=500)) > 50


def test_a_sealed_room_hides_its_neighbour_and_does_not_leak():
    bundle = bundle_from(rooms_apart())
    assert not sees(bundle.root, FIRST_START, (700, 0, 0))
    assert not leak_notes(bundle)
    assert bundle.report.figures["percent_seen_from_start"] == 50


def test_a_smooth_closed_shell_does_not_leak():
    assert not leak_notes(bundle_from(ball((20_000, 0, 0), 300, 20)[0][:, ::-1], (20_000, 0, 0)))


def test_a_large_tree_that_hides_nothing_gives_way_to_a_plain_one(monkeypatch):
    monkeypatch.setattr(culling, "_MOST_IDLE_NODES", 100)
    assert has_no_pvs_and_says_so(bundle_from(terrain(32)[0], (0, 0, 200)))
    assert len(bundle_from(maze(3)).root.visibility) > 9


def test_dense_open_ground_gets_no_tree(monkeypatch):
    monkeypatch.setattr(visibility, "_DENSE_GROUND", 100)
    assert has_no_pvs_and_says_so(bundle_from(terrain(8)[0], (0, 0, 200)))
    assert len(bundle_from(maze(3)).root.visibility) > 9


def has_no_pvs_and_says_so(bundle):
    return len(bundle.root.visibility) == 1 and "convert/no-pvs" in [each.rule for each in bundle.report.findings]


def test_a_room_with_no_entity_sees_only_what_it_should():
    level = bundle_from(np.concatenate([rooms_apart(), room((-900, 0, 0), (-600, 384, 192))])).root
    assert sees(level, (700, 0, 0), (800, 800, 500))
    assert not sees(level, (700, 0, 0), FIRST_START)


def test_under_an_opaque_water_surface_there_is_still_culling():
    pond = quad((0, 0, 64), (384, 0, 64), (384, 384, 64), (0, 384, 64))
    level = bundle_from(np.concatenate([rooms_apart(), pond]), (192, 192, 100)).root
    assert sees(level, (192, 192, 30), (192, 192, 150))
    assert not sees(level, (192, 192, 30), (700, 0, 0))


def leaking_rooms():
    """A slit in the first room's wall shows the second room, through the back of its wall."""
    wall = [quad((384, a, 0), (384, a, 192), (384, b, 192), (384, b, 0)) for a, b in ((0, 180), (200, 384))]
    return np.concatenate([np.delete(rooms_apart(), [2, 3], axis=0), *wall])


def test_what_shows_through_a_leak_is_drawn_and_the_leak_is_placed():
    bundle = bundle_from(leaking_rooms())
    assert not holes_in(bundle.root, points_in(16, (368, 368, 176)))
    (note,) = leak_notes(bundle)
    assert "1 place, near (384, 96, -190)" in note


def test_a_leak_in_a_building_of_closed_boxes_is_placed_at_the_gap():
    triangles = maze(3).reshape(-1, 12, 3, 3)
    (note,) = leak_notes(bundle_from(np.delete(triangles, 13, axis=0).reshape(-1, 3, 3)))  # the middle room's ceiling
    assert re.search(r"1 place, near \(576, (192|208), -576\)", note)


def test_open_ground_is_no_leak():
    assert not leak_notes(bundle_from(terrain(8)[0], (0, 0, 200)))


def test_a_yard_with_high_walls_is_no_leak():
    assert not leak_notes(bundle_from(room((0, 0, 0), (512, 512, 512))[:10]))


def test_the_slit_gives_holes_if_leaks_are_closed(monkeypatch):
    find_interior = culling.find_interior

    def with_leaks_closed(*arguments):
        interior = find_interior(*arguments)
        return interior._replace(passages=interior.passages.only(interior.is_inside[interior.passages.targets]))

    monkeypatch.setattr(culling, "find_interior", with_leaks_closed)
    assert holes_in(bundle_from(leaking_rooms()).root, points_in(16, (368, 368, 176)))


def test_a_single_sided_wall_hides_only_from_its_front():
    wall = quad((400, 0, 0), (400, 0, 192), (400, 384, 192), (400, 384, 0))
    level = bundle_from(np.concatenate([room((0, 0, 0), (800, 384, 192)), wall])).root
    assert not sees(level, FIRST_START, (600, 200, 50))
    assert sees(level, (600, 200, 50), FIRST_START)


@pytest.mark.parametrize(("width", "is_open"), [(0.1, False), (0.5, True)])
def test_only_hairline_cracks_are_closed(width, is_open):
    halves = [box((400, 0, 0), (416, 200, 192)), box((400, 200 + width, 0), (416, 384, 192))]
    level = bundle_from(np.concatenate([room((0, 0, 0), (800, 384, 192)), *halves])).root
    assert sees(level, FIRST_START, (600, 200, 50)) == is_open


def test_see_through_faces_hide_nothing():
    level = maze_level()
    clear = add_tree(level, np.zeros(len(level.faces), bool), np.zeros(len(level.brushes), bool), "full", Report())
    assert holes.triangle_shares(clear, room_centres(SIDE)).min() == 1


def test_structural_brushes_seal_without_faces_and_are_found_again():
    level = maze_level()
    sealed = add_tree(level, np.zeros(len(level.faces), bool), np.ones(len(level.brushes), bool), "full", Report())
    assert rooms_seen(sealed, room_centres(SIDE)) <= 5
    assert not holes_in(sealed, maze_origins(SIDE))
    assert structural_brushes(sealed).all()
    assert not structural_brushes(level).any()


def test_an_entity_inside_a_structural_brush_makes_no_leak():
    level = maze_level()
    buried = LevelEntity([("classname", "item_health"), ("origin", "100 100 -8")])
    level, report = replace(level, entities=[*level.entities, buried]), Report()
    add_tree(level, np.ones(len(level.faces), bool), np.ones(len(level.brushes), bool), "full", report)
    assert "convert/leak" not in [finding.rule for finding in report.findings]


def test_from_the_void_and_from_far_away_everything_is_drawn():
    assert holes.triangle_shares(maze_level(), np.array([(-60, 50, 50), (0, 0, 9e4)])).tolist() == [1, 1]


def test_open_ground_has_no_holes_and_shows_players_high_above_it():
    level = bundle_from(np.concatenate([terrain(16)[0], ball((0, 0, 200), 90)[0]]), (300, 300, 200)).root
    assert not holes_in(level, points_in((-900, -900, -300), (900, 900, 500)))
    assert sees(level, (300, 300, 200), (0, 0, 700))
    sky = level.models[0]["max"][2]
    assert sees(level, (300, 300, 200), (0, 0, sky - 1)) and not sees(level, (300, 300, 200), (0, 0, sky + 1))


def test_the_sky_lies_above_where_a_jump_pad_throws_a_player():
    apex = start((0, 0, 9000))
    apex.user_data["classname"] = "target_position"
    level = compiled(thing(terrain(8)[0]), start((0, 0, 200)), apex, light="none").root
    assert sees(level, (0, 0, 200), (0, 0, 9100))


@pytest.mark.parametrize("seed", range(4))
def test_a_room_full_of_random_triangles_has_no_holes(seed):
    random = np.random.default_rng(seed)
    soup = random.uniform(0, 1000, (150, 1, 3)) + random.normal(0, 250, (150, 3, 3))
    level = bundle_from(np.concatenate([room((0, 0, 0), (1000, 1000, 1000)), soup])).root
    assert not holes_in(level, points_in(-100, 1100))


@pytest.mark.parametrize(
    ("module", "bound", "value"),
    [
        (splitting, "_MOST_OCCLUDERS", 500),
        (splitting, "_MOST_NODES", 300),
        (splitting, "_PIECES_PER_OCCLUDER", 1),
        (pvs, "_MOST_TIMES_ITS_SHARE", 0),
        (pvs, "_MOST_CLUSTERS", 10),
    ],
)
def test_running_into_a_bound_costs_only_culling(monkeypatch, module, bound, value):
    monkeypatch.setattr(module, bound, value)
    assert not holes_in(bundle_from(maze(SIDE)).root, maze_origins(SIDE))


def test_the_bytes_do_not_depend_on_the_number_of_cores(monkeypatch):
    written = set()
    for cores in (1, 5):
        monkeypatch.setattr(parallel, "core_count", lambda cores=cores: cores)
        written.add(level_bytes(bundle_from(maze(SIDE, damaged=True)).root))
    assert len(written) == 1


@pytest.mark.usefixtures("openarena")
def test_a_real_map_culls_like_its_original():
    original = ogretool.load(maps_in_effect()["aggressor"], map="aggressor")
    opaque, structural = holes.opaque_faces(original.root, original.resources.game), structural_brushes(original.root)
    level = add_tree(original.root, opaque, structural, "full", Report())
    origins = holes.walked_origins(original.root, walks=100)
    assert not holes.find_holes(level, opaque, origins, holes.sealing_triangles(original.root, structural))
    ours, theirs = (holes.triangle_shares(each, origins).mean() for each in (level, original.root))
    assert ours <= 1.15 * theirs
