"""The tree as the engines use it: what each leaf lists, and the records' conventions."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from ogretool.compiler.visibility import add_tree
from ogretool.converters.level_to_scene.nodes import structural_brushes
from ogretool.core.findings import Report
from ogretool.geometry.arrays import area_normals, unit_vectors
from ogretool.model.level import PLAYER_BOX, LevelEntity
from ogretool.model.level.patches import level_triangles
from ogretool.model.level.queries import LevelQueries
from ogretool.model.level.records import FACE, Contents, FaceType, Surface
from tests.levels.building import Box, arch, build_level, level_bytes, read_level, room

MODES = ("none", "fast", "full")
FLARE_AT = (10, 20, 200)


@cache
def furnished_room():
    """It has one leaf a side, crates, a wedge, a speck, a drawn and a collision-only patch, a flare and a door."""
    random = np.random.default_rng(0)
    crates = [Box(tuple(low), tuple(low + random.uniform(4, 60, 3))) for low in random.uniform(-60, 180, (40, 3))]
    wedge = Box((-200, 100, 0), (-100, 200, 100), cuts=[((0.6, 0, 0.8), -50)], drawn=False)
    speck = Box((-50, -150, 50), (-49.95, -149.95, 50.05), drawn=False)
    hidden = replace(arch(-250, 100), surface_flags=Surface.NODRAW)
    level = room(*crates, wedge, speck, arch(), hidden, models=[[Box((-30, -200, 0), (30, -190, 90))]])
    flare = np.zeros(1, FACE)
    flare["type"], flare["origin"], flare["fog"], flare["lightmap"] = FaceType.FLARE, FLARE_AT, -1, -1
    models = level.models.copy()
    models["face_count"][0] += 1
    models["first_face"][1] += 1
    return replace(level, faces=np.concatenate([flare, level.faces]), models=models, leaf_faces=level.leaf_faces + 1)


def with_tree(level, mode, report=None):
    structural = np.arange(len(level.brushes)) < 6
    return read_level(
        level_bytes(add_tree(level, np.ones(len(level.faces), bool), structural, mode, report or Report()))
    )


@pytest.fixture(scope="module", params=MODES)
def level(request):
    return with_tree(furnished_room(), request.param)


def test_every_face_is_listed_and_boxed_wherever_it_is(level):
    queries = LevelQueries(level)
    triangles = level_triangles(level, np.arange(level.models[0]["face_count"]), max_error=1)
    corners = np.repeat(triangles.corners.astype(float), 5, axis=0)
    weights = np.random.default_rng(0).dirichlet((1, 1, 1), len(corners))
    points = (weights[..., None] * corners).sum(axis=1) - 0.01 * unit_vectors(area_normals(corners))
    points, faces = np.append(points, [FLARE_AT], axis=0), np.append(np.repeat(triangles.faces, 5), 0)
    leaves = queries.leaf_at(points)
    assert all(face in queries.faces_in(leaf) for face, leaf in zip(faces, leaves, strict=True))
    assert (level.leaves["min"][leaves] <= points).all()
    assert (level.leaves["max"][leaves] >= points).all()


def test_collision_is_what_it_was_with_everything_in_two_leaves(level):
    starts, ends = np.random.default_rng(0).uniform((-270, -270, -15), 270, (2, 2000, 3))
    before, after = LevelQueries(furnished_room()), LevelQueries(level)
    assert (before.contents_at(starts) == after.contents_at(starts)).all()
    for box in (PLAYER_BOX, ((0, 0, 0), (0, 0, 0))):
        old, new = (queries.trace(starts, ends, box) for queries in (before, after))
        assert (old["start_solid"] == new["start_solid"]).all()
        assert old["fraction"][~old["start_solid"]] == pytest.approx(new["fraction"][~old["start_solid"]])


def test_only_the_world_is_listed_and_all_of_it(level):
    assert np.unique(level.leaf_faces).tolist() == list(range(level.models[0]["face_count"]))
    assert np.unique(level.leaf_brushes).tolist() == list(range(level.models[0]["brush_count"]))


def test_it_is_a_real_partition(level):
    assert level.leaves["face_count"].max() < len(level.faces) / 6


def test_every_open_place_has_a_cluster_that_sees_itself_and_an_area(level):
    queries = LevelQueries(level)
    points = np.random.default_rng(0).normal(0, 400, (5000, 3))
    leaves = queries.leaf_at(points[queries.contents_at(points) == 0])
    assert level.leaves["cluster"][leaves].min() >= 0
    assert level.leaves["area"][leaves].min() == 0
    assert queries.sees(leaves, leaves).all()


def test_planes_come_in_pairs_and_boxes_nest(level):
    assert (level.planes["normal"][::2] == -level.planes["normal"][1::2]).all()
    assert (level.planes["distance"][::2] == -level.planes["distance"][1::2]).all()
    for children in level.nodes["children"].T:
        for field, within in (("min", np.greater_equal), ("max", np.less_equal)):
            # A leaf's number counts back from the end.
            assert within(
                np.concatenate([level.nodes[field], level.leaves[field][::-1]])[children], level.nodes[field]
            ).all()


def test_a_nearly_axial_plane_is_not_one_that_the_engine_takes_for_axial():
    level = room(Box((-100, -100, 0), (100, 100, 50)))
    vertices = level.vertices.copy()
    vertices["position"][:, 2] += 1e-4 * vertices["position"][:, 0]
    tilted = with_tree(replace(level, vertices=vertices), "full")
    normals = tilted.planes["normal"][tilted.nodes["plane"]]
    is_slanted = np.count_nonzero(normals, axis=1) > 1
    assert is_slanted.any()
    assert normals[is_slanted].max() < 1


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("origin", [None, "0 0 0", "1e30 -1e30 5"])
def test_a_level_with_one_unseen_brush_gets_a_tree_wherever_its_start_is(mode, origin):
    level = build_level([Box((0, 0, 0), (8, 8, 8), drawn=False)], entities=())
    starts = [LevelEntity([("classname", "info_player_start"), ("origin", origin)])] if origin else []
    result = with_tree(replace(level, entities=level.entities + starts), mode)
    assert LevelQueries(result).contents_at((4, 4, 4)) == Contents.SOLID
    assert len(result.visibility)


def test_progress_only_goes_forward():
    steps = []
    with_tree(furnished_room(), "full", Report(on_progress=lambda _stage, done: steps.append(done)))
    assert steps == sorted(steps)
    assert steps[0] < steps[-1] <= 1


def test_the_walls_are_structural_and_the_furniture_is_not():
    assert np.flatnonzero(structural_brushes(with_tree(furnished_room(), "full"))).tolist() == list(range(6))
