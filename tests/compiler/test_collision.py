"""Collision for detailed meshes: few brushes, within the tolerance."""

import numpy as np
import pytest

from ogretool.geometry.decomposition import Solid
from ogretool.model.level import PLAYER_BOX
from ogretool.model.level.queries import PLAYER_SOLID, LevelQueries
from ogretool.model.level.records import Contents
from tests.compiler.building import ball, box, compiled, start, thing
from tests.compiler.judges import own_brushes, sweep_boxes
from tests.compiler.outdoors import ground, l_shape, ring, rock, rough_rock, stairs
from tests.compiler.test_brushes import ABOVE, turned


def level_of(*nodes, **options):
    return compiled(*nodes, start(ABOVE), light="none", **options).root


@pytest.mark.parametrize(("corners", "most"), [(rock(), 12), (rough_rock(), 150), (ring(), 16), (ground(24), 300)])
def test_a_detailed_mesh_gets_few_brushes_within_the_tolerance(corners, most):
    level = level_of(thing(corners))
    found = sweep_boxes(level, corners, 100, tolerance=4)
    assert len(own_brushes(level)) <= most
    assert found.stopped > 30
    assert (found.passed_through, found.stopped_early) == (0, 0)


def test_a_ring_stays_open():
    queries = LevelQueries(level_of(thing(ring())))
    assert queries.trace((-100, 0, 0), (100, 0, 0), PLAYER_BOX, mask=PLAYER_SOLID)["fraction"] == 1
    assert queries.contents_at((0, 64, 0)) == Contents.SOLID


def test_small_steps_stay_exact():
    corners = turned(stairs())
    found = sweep_boxes(level_of(thing(corners)), corners, 60)
    assert (found.passed_through, found.stopped_early) == (0, 0)


def test_copies_share_their_hulls(monkeypatch):
    calls, decompose = [], Solid.convex_parts
    monkeypatch.setattr(Solid, "convex_parts", lambda *given: calls.append(given) or decompose(*given))
    copies = [turned(ring() * (1, 1 - seed / 10, 1), seed) + 300 * seed for seed in range(3)]
    found = sweep_boxes(level_of(*map(thing, copies)), np.concatenate(copies), 60, tolerance=4)
    assert (len(calls), found.passed_through, found.stopped_early) == (1, 0, 0)


def test_a_larger_error_gives_fewer_brushes():
    fine, coarse = (len(level_of(thing(ring()), collision_error=error).brushes) for error in (4, 12))
    assert coarse < fine


def test_user_data_picks_the_fit():
    exact, hull, crate = (level_of(thing(turned(ring(steps=12)), collision=fit)) for fit in ("exact", "Hull", "box"))
    assert len(own_brushes(exact)) > 100
    assert len(own_brushes(hull)) == len(own_brushes(crate)) == 1
    assert LevelQueries(hull).contents_at((0, 0, 0)) == Contents.SOLID
    corner, beside = turned(np.array([(0, 50, 50), (20, 0, 0)]))
    assert LevelQueries(crate).contents_at([corner, beside]).tolist() == [Contents.SOLID, 0]


def test_a_detailed_room_stays_hollow():
    for corners in (ball((0, 0, 0), 200)[0][:, ::-1], rock(120)):
        assert LevelQueries(compiled(thing(corners), start(), light="none").root).contents_at((0, 0, 0)) == 0


def test_a_volume_with_a_dent_is_filled():
    queries = LevelQueries(level_of(thing(box((0, 0, -9), (9, 9, -8))), thing(l_shape(), contents="slime")))
    inside, dent = [(50, 50, 100), (150, 50, 100), (50, 150, 100)], (120, 120, 100)
    assert queries.contents_at([*inside, dent]).tolist() == [Contents.SLIME] * 3 + [0]
