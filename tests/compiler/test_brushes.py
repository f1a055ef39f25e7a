from itertools import product

import numpy as np
import pytest

from ogretool.model.level import PLAYER_BOX
from ogretool.model.level.queries import PLAYER_SOLID, LevelQueries
from ogretool.model.level.records import Contents
from tests.compiler.building import ball, box, compiled, floor, quad, room, sheet, start, terrain, thing
from tests.compiler.judges import drawn_faces, own_brushes, sweep_boxes

ABOVE = (0, 0, 2000)


def turned(corners, seed=3):
    rotation, _ = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))
    return corners @ (rotation * np.sign(np.linalg.det(rotation)))


def tiles(cells, keep=lambda x, y: True):
    squares = (floor(16) + np.array([32 * x, 32 * y, 0]) for x, y in product(range(cells), repeat=2) if keep(x, y))
    return np.concatenate(list(squares))


RING = [(0, 0), (300, 0), (300, 100), (100, 100), (100, 300), (0, 300)]
L_TOP = np.concatenate([quad(*[(*RING[corner], 90) for corner in half]) for half in ((0, 1, 2, 3), (0, 3, 4, 5))])
L_SIDES = [quad((*a, 0), (*b, 0), (*b, 90), (*a, 90)) for a, b in zip(RING, RING[1:] + RING[:1], strict=True)]
L_PRISM = np.concatenate([*L_SIDES, L_TOP, L_TOP[:, ::-1] * (1, 1, 0)])
SHAPES = {
    "turned box": turned(box((0, 0, 0), (300, 40, 120))),
    "turned room": turned(room((0, 0, 0), (400, 400, 300))),
    "ball": ball((0, 0, 0), 150, rings=6)[0],
    "terrain": terrain(10)[0],
    "closed but concave": turned(L_PRISM),
    "sheet with two sides": np.concatenate([L_TOP, L_TOP[:, ::-1]]),
    "floor with holes": turned(tiles(12, lambda x, y: x % 6 < 3 or y % 6 < 3)),
    "almost level floor": floor(4000) @ np.array([[1, 0, 0.0002], [0, 1, 0], [0, 0, 1]]),
    "slivers": turned(np.array([[(0, 0, 0), (900, 0, 0), (450, 0.3, 0)], [(0, 99, 0), (900, 99, 9), (900, 99.2, 9)]])),
    "loose triangles": np.random.default_rng(5).uniform(-300, 300, (30, 3, 3)),
    "far from the origin": turned(L_PRISM) + 60000,
}


@pytest.mark.parametrize("name", SHAPES)
def test_boxes_stop_at_the_triangles(name):
    level = compiled(thing(SHAPES[name], collision="exact"), start(ABOVE)).root
    found = sweep_boxes(level, SHAPES[name], 150)
    assert found.stopped > 50
    assert (found.passed_through, found.stopped_early) == (0, 0)


def test_the_judge_notices_missing_bevels_and_missing_brushes():
    corners = SHAPES["turned box"]
    level = compiled(thing(corners), start(ABOVE)).root
    level.brushes["side_count"][0] = 12
    assert sweep_boxes(level, corners, 150).stopped_early
    assert sweep_boxes(level, corners + 50, 150).passed_through


def test_axial_sides_come_first_and_planes_in_pairs():
    level = compiled(thing(SHAPES["terrain"]), thing(SHAPES["ball"]), start(ABOVE)).root
    sides = level.brush_sides["plane"][level.brushes["first_side"][:, None] + np.arange(6)]
    assert (level.planes["normal"][sides] == np.repeat(np.eye(3), 2, axis=0) * [[-1], [1], [-1], [1], [-1], [1]]).all()
    assert np.array_equal(level.planes["normal"][0::2], -level.planes["normal"][1::2])


CUBES = [box(64 * np.array(cell), 64 * np.array(cell) + 64) for cell in product(range(3), range(2), range(2))]
CORNER = [box((0, 0, 0), (300, 20, 90)), box((0, 0, 0), (20, 300, 90)), box((0, 0, 0), (20, 20, 200))]


@pytest.mark.parametrize("boxes", [CUBES, CORNER, [turned(each) for each in CUBES]])
@pytest.mark.parametrize("in_one_mesh", [False, True])
def test_touching_boxes_are_one_brush_each(boxes, in_one_mesh):
    nodes = [thing(np.concatenate(boxes))] if in_one_mesh else map(thing, boxes)
    assert len(own_brushes(compiled(*nodes, start(ABOVE)).root)) <= len(boxes)


def test_an_upright_box_has_six_sides():
    assert own_brushes(compiled(thing(CUBES[0]), start(ABOVE)).root)["side_count"].tolist() == [6]


def test_a_ball_is_one_brush():
    assert len(own_brushes(compiled(thing(*ball((0, 0, 0), 100)), start(ABOVE)).root)) == 1


def test_coplanar_triangles_merge():
    level = compiled(thing(tiles(6)), start()).root
    assert (len(own_brushes(level)), len(drawn_faces(level))) == (1, 1)
    assert len(own_brushes(compiled(thing(tiles(8, lambda x, y: x < 4 or y < 4)), start()).root)) <= 6


def test_a_gentle_hill_is_not_taken_for_a_plane():
    x, y = np.indices((100, 2)) * 16.0
    corners = sheet(np.stack([x, y * 8, x * x * 2e-5], axis=2))
    found = sweep_boxes(compiled(thing(corners), start(ABOVE)).root, corners, 100)
    assert (found.passed_through, found.stopped_early) == (0, 0)


def test_a_box_around_the_start_is_a_room():
    level = compiled(thing(box((-200, -200, 0), (200, 200, 200))), start()).root
    assert LevelQueries(level).contents_at((0, 0, 100)) == 0
    assert len(own_brushes(level)) == 6


@pytest.mark.parametrize(
    ("user_data", "contents", "faces"),
    [({}, Contents.SOLID, 7), ({"solid": "False"}, 0, 7), ({"clip": True}, Contents.PLAYERCLIP, 1)],
)
def test_user_data_decides_what_is_solid_and_is_inherited(user_data, contents, faces):
    parent = thing(np.empty((0, 3, 3)), **user_data)
    parent.children.append(thing(box((100, -50, 0), (200, 50, 100))))
    level = compiled(thing(floor()), parent, start()).root
    assert LevelQueries(level).trace((0, 0, 40), (300, 0, 40), PLAYER_BOX, mask=PLAYER_SOLID)["contents"] == contents
    assert len(drawn_faces(level)) == faces


def test_hidden_entities_count_only_as_clips():
    hidden, clip = thing(CUBES[0]), thing(CUBES[-1], clip=1)
    hidden.objects[0].visible = clip.objects[0].visible = False
    queries = LevelQueries(compiled(thing(floor()), hidden, clip, start(ABOVE)).root)
    assert queries.contents_at([(32, 32, 32), (160, 96, 96)]).tolist() == [0, Contents.PLAYERCLIP]
