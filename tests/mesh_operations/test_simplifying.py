"""`--lod`, `--simplify` and the simplifier under them."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh

import ogretool
from ogretool.geometry.arrays import area_normals, dot
from ogretool.geometry.simplifier import Simplifier
from ogretool.model.mesh import Mesh, Operation, Semantic, SubMesh, VertexElement
from ogretool.model.mesh.extras import LodLevel, Pose
from tests.mesh_operations.shapes import (
    at_corners,
    converted,
    cube,
    face_normals,
    messages,
    open_sides,
    sheet,
    skinned,
    torus,
    unindexed,
)


def farthest(points, corners):
    """By trimesh, from each point to each triangle."""
    pairs = np.repeat(points, len(corners), axis=0).astype(float)
    nearest = trimesh.triangles.closest_point(np.tile(corners, (len(points), 1, 1)), pairs)
    return np.linalg.norm(nearest - pairs, axis=1).reshape(len(points), -1).min(axis=1).max()


def test_levels_have_their_share_and_no_crack_flip_or_smear(tmp_path):
    mesh, done = converted(torus(), tmp_path, lod="50,25,10")
    assert messages(done) == []
    assert [len(at_corners(mesh, level)) for level in range(4)] == [2304, 1152, 576, 230]
    assert 0 < mesh.lods[0].value < mesh.lods[1].value < mesh.lods[2].value
    for level in (1, 2, 3):
        assert not open_sides(mesh, level)
        assert (
            dot(face_normals(mesh, level), at_corners(mesh, level, lambda each: each.normals).sum(axis=1)) > 0
        ).all()
        uvs = at_corners(mesh, level, lambda each: each.uvs[0])
        assert area_normals(np.pad(uvs, ((0, 0), (0, 0), (0, 1))))[:, 2].sum() / 2 == pytest.approx(1)
        assert np.ptp(uvs, axis=1).max() < 0.5


def test_the_error_that_is_reported_is_the_true_one(tmp_path):
    original = torus(24, 12)
    mesh, done = converted(original, tmp_path, simplify=25)
    true = farthest(original.submeshes[0].vertices.positions, at_corners(mesh))
    assert done.figures["largest_error"] == pytest.approx(true, rel=0.01)
    assert (done.figures["triangles_before"], done.figures["triangles_after"]) == (576, 144)
    assert done.figures["vertices_after"] == len(np.unique(mesh.submeshes[0].indices)) < 120


def test_bare_arrays_stay_within_an_error_bound():
    (submesh,) = sheet(20, lambda u, v: 0.2 * np.sin(5 * u) * v).submeshes
    positions, counts = submesh.vertices.positions, []
    for bound in (0.002, 0.02):
        simplifier = Simplifier(positions, submesh.indices.reshape(-1, 3), max_error=bound)
        simplifier.reduce()
        assert bound / 3 < farthest(positions, positions[simplifier.triangles()[1]]) <= bound
        counts.append(simplifier.count)
    assert 500 > counts[0] > 3 * counts[1]


def test_hard_edges_stay_and_the_message_names_them(tmp_path):
    mesh, done = converted(cube(6), tmp_path, simplify=1)
    assert len(at_corners(mesh)) == 12
    assert np.allclose(at_corners(mesh, 0, lambda each: each.normals), face_normals(mesh)[:, None])
    assert messages(done) == [
        "--simplify 1 cannot be reached: it stops at 12 triangles (2.78%), "
        "because submesh 0 ('M') is held at 12 by hard edges"
    ]
    (warning,) = messages(converted(cube(6), tmp_path, lod=(50, 2, 1))[1])
    assert warning.startswith("--lod 2,1 cannot be reached: it stops at 12 triangles")


def test_a_faceted_mesh_without_indices_is_simplified_as_a_whole(tmp_path):
    faceted = converted(unindexed(torus(bumps=0)), tmp_path, normals=0)[0]
    mesh, done = converted(faceted, tmp_path, simplify=25)
    assert (len(at_corners(mesh)), open_sides(mesh), messages(done)) == (576, set(), [])


@pytest.mark.parametrize("shares_vertices", [False, True])
def test_submeshes_keep_their_ground_and_their_common_border(tmp_path, shares_vertices):
    (whole,) = sheet().submeshes
    triangles = whole.indices.reshape(-1, 3)
    inside = np.linalg.norm(whole.vertices.positions[triangles].mean(axis=1) - (0.5, 0, -0.5), axis=1) < 0.3
    own = None if shares_vertices else whole.vertices
    parts = [SubMesh("M", own, triangles[mask].ravel(), name=name) for name, mask in (("in", inside), ("out", ~inside))]
    original = Mesh(parts, whole.vertices if shares_vertices else None)
    mesh, _ = converted(original, tmp_path, simplify=25)

    def areas(mesh):
        return [area_normals(at_corners(replace(mesh, submeshes=[each])))[:, 1].sum() for each in mesh.submeshes]

    assert areas(mesh) == pytest.approx(areas(original))
    assert [each.name for each in mesh.submeshes] == ["in", "out"]
    assert all(end[0] in (0, 1) or end[2] in (0, -1) for side in open_sides(mesh) for end in side)


@pytest.mark.parametrize("kind", ["weights", "pose", "colour"])
def test_what_varies_over_a_flat_sheet_keeps_its_vertices(tmp_path, kind):
    def ramp(positions):
        return np.clip((positions[:, 0] - 0.375) * 4, 0, 1)

    original = sheet()
    vertices = original.submeshes[0].vertices
    rows = ramp(vertices.positions)[:, None] * np.float32([0, 1, 0])
    if kind == "weights":
        skinned(original, ramp)
    elif kind == "pose":
        original.poses = [Pose("step", 0, np.arange(vertices.count), rows)]
    else:
        vertices.elements.append(VertexElement.of_floats(Semantic.DIFFUSE, rows))
    corners = at_corners(converted(original, tmp_path, simplify=5)[0])
    assert len(corners) <= 26
    assert ramp(corners.mean(axis=1)) == pytest.approx(
        ramp(corners.reshape(-1, 3)).reshape(-1, 3).mean(axis=1), abs=1e-6
    )


def test_simplifying_keeps_the_levels_in_proportion(tmp_path):
    with_levels, _ = converted(torus(), tmp_path, lod=[50, 25], lod_distances="10,30", edge_lists=True)
    mesh, _ = converted(with_levels, tmp_path, simplify=50)
    assert [len(at_corners(mesh, level)) for level in range(3)] == [1152, 576, 288]
    assert [len(each.triangles) for each in mesh.edge_lists] == [1152, 576, 288]
    assert [level.value for level in mesh.lods] == [10, 30]


def test_lines_stay_and_replaced_levels_are_named(tmp_path):
    original = torus(24, 12)
    original.submeshes.append(SubMesh("Wire", cube().submeshes[0].vertices, np.arange(4), Operation.LINE_STRIP))
    original.lods = [LodLevel(5.0, "far.mesh")]
    mesh, done = converted(original, tmp_path, lod=50)
    assert mesh.lods[0].submeshes[1].indices.tolist() == [0, 1, 2, 3]
    assert messages(done) == [
        "--lod works only on plain triangles: submesh 1 ('Wire') is a line_strip",
        "the new levels of detail replace those that named other meshes: far.mesh",
    ]


def test_a_level_that_would_save_nothing_is_not_added(tmp_path):
    mesh, done = converted(cube(), tmp_path, lod=50)
    assert (mesh.lods, [finding.rule for finding in done.findings]) == ([], ["convert/not-reached"])


def test_positions_that_are_not_finite_are_refused(tmp_path):
    mesh = sheet(2)
    mesh.submeshes[0].vertices.elements[0].data[3] = np.nan
    with pytest.raises(ogretool.AssetError, match="submesh 0: it cannot be simplified"):
        converted(mesh, tmp_path, simplify=50)


@pytest.mark.parametrize("seed", range(8))
def test_any_tangle_of_triangles_comes_through(seed):
    random = np.random.default_rng(seed)
    positions, triangles = random.integers(0, 4, (40, 3)).astype(float), random.integers(0, 40, (20 + 15 * seed, 3))
    simplifier = Simplifier(positions, triangles, groups=np.arange(len(triangles)) % 3)
    simplifier.reduce()
    numbers, left = simplifier.triangles()
    assert len(left) == simplifier.count
    assert set(numbers % 3) == {0, 1, 2}
    assert (positions[left] != np.roll(positions[left], 1, axis=1)).any(axis=2).all()
    assert np.isfinite(simplifier.error())


@pytest.mark.parametrize(
    "options",
    [
        {"lod": "25,50"},
        {"lod": "100"},
        {"lod": "a"},
        {"simplify": 0},
        {"normals": 181},
        {"lod": 50, "lod_distances": "1,2"},
        {"lod": "50,25", "lod_distances": "2,1"},
        {"strip": "uvs"},
        {"rename_material": "a"},
        {"rename_material": "a=*"},
    ],
)
def test_wrong_values_name_their_flag(tmp_path, options):
    with pytest.raises(ogretool.JobError, match=f"--{list(options)[-1].replace('_', '-')}"):
        converted(cube(), tmp_path, **options)
