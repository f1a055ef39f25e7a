import zipfile

import numpy as np
import pytest

from ogretool.core.errors import LimitError
from ogretool.core.limits import Limits, use_limits
from ogretool.model.level import PLAYER_BOX
from ogretool.model.level.figures import clusters_seen, drawn_triangles
from ogretool.model.level.queries import PLAYER_SOLID, LevelQueries, facets
from ogretool.model.level.records import Contents
from tests.levels.building import Box, Patch, arch, level_bytes, read_level, room
from tests.levels.reference import Reference

RAY = ((0, 0, 0), (0, 0, 0))
RAMP = Box((-200, 100, 0), (-100, 200, 100), cuts=[((-(0.5**0.5), 0, 0.5**0.5), 200 * 0.5**0.5)])
POOL = Box((100, 100, 0), (200, 200, 50), "textures/test/water", Contents.WATER)
CLIP = Box((100, -200, 0), (200, -100, 50), "textures/test/clip", Contents.PLAYERCLIP, drawn=False)
SEES = [[1, 1, 0], [1, 1, 1], [0, 1, 1]]


@pytest.fixture(scope="module")
def queries():
    return LevelQueries(room(RAMP, POOL, CLIP, arch(), splits=(-50, 50), sees=SEES, models=[[Box((0,) * 3, (8,) * 3)]]))


@pytest.fixture(params=["made", "oa_dm1"])
def brush_level(request):
    if request.param == "made":
        return level_bytes(room(RAMP, POOL, CLIP, splits=(-50, 50), sees=SEES))
    return zipfile.ZipFile(request.getfixturevalue("openarena") / "pak1-maps.pk3").read("maps/oa_dm1.bsp")


def test_answers_agree_with_the_reference(brush_level):
    level, reference = read_level(brush_level), Reference(brush_level)
    queries, random = LevelQueries(level), np.random.default_rng(1)
    points = random.choice(level.vertices["position"], 2000) + random.normal(0, 60, (2000, 3))
    leaves = queries.leaf_at(points).tolist()
    assert leaves == [reference.leaf_at(point) for point in points.tolist()]
    assert queries.sees(leaves, leaves[::-1]).tolist() == list(map(reference.sees, leaves, leaves[::-1]))
    assert queries.contents_at(points[:200]).tolist() == [reference.contents_at(each) for each in points[:200].tolist()]
    for box in (RAY, PLAYER_BOX):
        hits = queries.trace(points[:100], points[-100:], box)
        expected = [
            reference.trace(*ends, box) for ends in zip(points[:100].tolist(), points[-100:].tolist(), strict=True)
        ]
        assert hits["fraction"] == pytest.approx([fraction for fraction, _ in expected])
        assert hits["start_solid"].tolist() == [inside for _, inside in expected]


def test_answers_take_the_shape_of_the_points(queries):
    assert queries.leaf_at((0, 0, 9)).shape == ()
    for shape in ((0,), (2, 5)):
        points = np.ones((*shape, 3))
        assert queries.leaf_at(points).shape == queries.contents_at(points).shape == shape
        assert queries.trace(points, (0, 0, -9)).shape == shape
    with pytest.raises(ValueError, match="shaped"):
        queries.leaf_at((1, 2))


def test_a_point_on_a_plane_is_in_front(queries):
    assert queries.leaf_at([(50, 0, 9), (49.99, 0, 9)]).tolist() == [2, 1]


def test_a_ray_stops_an_eighth_short(queries):
    hit = queries.trace((0, 0, 100), (0, 0, -100))
    assert (hit["point"].tolist(), hit["normal"].tolist(), hit["distance"]) == ([0, 0, 0.125], [0, 0, 1], 0)
    assert (hit["brush"], hit["patch"], hit["contents"]) == (0, -1, Contents.SOLID)


def test_the_mask_chooses_what_blocks(queries):
    drop = (150, -150, 200), (150, -150, -100), PLAYER_BOX
    assert queries.trace(*drop)["point"][2] == pytest.approx(24.125)
    assert queries.trace(*drop, mask=PLAYER_SOLID)["point"][2] == pytest.approx(74.125)


def test_starting_in_solid(queries):
    hits = queries.trace((0, 0, -8), [(0, 0, 100), (5, 0, -8), (0, 0, -8)])
    assert hits[["fraction", "start_solid", "all_solid"]].tolist() == [(1, 1, 0), (0, 1, 1), (0, 1, 1)]
    assert not queries.trace((0, 0, 24.1), (0, 0, 24.1), PLAYER_BOX)["start_solid"]


def test_a_brush_model_blocks_only_when_named(queries):
    drop = (4, 4, 100), (4, 4, 4)
    assert queries.trace(*drop)["fraction"] == 1
    assert queries.trace(*drop, model=1)["point"][2] == pytest.approx(8.125)


@pytest.mark.parametrize(("box", "height"), [(RAY, 96), (PLAYER_BOX, 120)])
def test_a_patch_blocks_from_its_front_only(queries, box, height):
    hit = queries.trace((128, 0, 200), (128, 0, 30), box)
    assert hit["point"][2] == pytest.approx(height, abs=0.2)
    assert (hit["brush"], queries.level.faces["type"][hit["patch"]]) == (-1, 2)
    flat = LevelQueries(room(Patch([[(x, y, 100) for x in (-64, 0, 64)] for y in (-64, 0, 64)])))
    assert flat.trace((0, 0, 200), (0, 0, 50), box)["fraction"] < 1
    assert flat.trace((0, 0, 50), (0, 0, 200), box)["fraction"] == 1


def test_a_box_at_rest_in_a_patch_is_stuck(queries):
    assert queries.trace((128, 0, 96), (128, 0, 96), PLAYER_BOX)["all_solid"]


def test_limited_queries_stop_at_the_limit(queries):
    points = np.zeros((100, 3))
    with use_limits(Limits(triangles=10)):
        assert len(queries.trace(points, (9, 9, 9))) == 100
        with pytest.raises(LimitError):
            LevelQueries(queries.level, limited=True).trace(points, (9, 9, 9))


def test_the_quick_bound_on_facets_holds():
    random = np.random.default_rng(2)
    level = room(*(Patch(random.normal(0, size, (3, 5, 3))) for size in (1, 10, 30, 100, 300)))
    patches = np.arange(36, 41)
    counts = [len(facets.facets_of(facets.control_points(level, face))) for face in patches]
    assert (facets.most_facets(level, patches) >= counts).all()


def test_visible_leaves_pass_the_pvs_and_the_frustum(queries):
    assert queries.visible_leaves((-100, 0, 50)).tolist() == [0, 1]
    assert queries.visible_leaves((-100, 0, 50), (-200, 0, 50), fov=40).tolist() == [0]
    assert queries.visible_leaves((0, 0, 50), (0, 0, 99), fov=10).tolist() == [1]
    assert queries.visible_leaves((9999, 0, 0)).tolist() == [0, 1, 2, 3]
    with pytest.raises(ValueError, match="look at"):
        queries.visible_leaves((0, 0, 9), (0, 0, 9))


def test_leaves_touched(queries):
    assert queries.leaves_in_sphere((0, 0, 100), 49).tolist() == [1]
    assert queries.leaves_in_sphere((0, 0, 100), 51).tolist() == [0, 1, 2]
    assert queries.leaves_in_box((40, 0, 9), (60, 1, 10)).tolist() == [1, 2]


def test_triangles_seen_from_each_of_many_clusters():
    sees = np.random.default_rng(3).random((70, 70)) < 0.05
    level = room(RAMP, POOL, arch(), splits=range(-240, 240, 7), sees=sees)
    queries, triangles = LevelQueries(level), drawn_triangles(level)
    expected = [triangles[queries.faces_in(np.flatnonzero(row))].sum() for row in sees]
    assert queries.triangles_seen(triangles).tolist() == expected
    assert clusters_seen(level).tolist() == sees.sum(axis=1).tolist()
