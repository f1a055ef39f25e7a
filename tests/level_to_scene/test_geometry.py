import numpy as np
import pytest
from hypothesis import given, strategies as st

from ogretool.geometry.arrays import area_normals, unit_vectors
from ogretool.model.level.brushes import convex_polygons
from ogretool.model.level.facing import angles_of_rotation, rotation_of_angles
from ogretool.model.level.light import clipped_light, displayed_light, stored_light
from ogretool.model.level.patches import tessellate
from tests.levels.building import Patch, arch, build_level


def tessellated(patches, error):
    return tessellate(build_level(patches), np.arange(len(patches)), error)


@given(st.integers(0, 1000), st.sampled_from([0.25, 1, 4]))
def test_triangles_stay_within_the_error_of_the_surface(seed, error):
    net = np.random.default_rng(seed).uniform(-64, 64, (3, 3, 3)).round()
    level = build_level([Patch(net)])
    level.vertices["uv"] = np.indices((3, 3)).reshape(2, -1).T / 2
    triangles = tessellate(level, np.arange(1), error)
    t = triangles.vertices["uv"][triangles.indices].mean(axis=1)
    weights = np.stack([(1 - t) ** 2, 2 * t * (1 - t), t**2], axis=-1)
    exact = np.einsum("nr,nc,rck->nk", weights[:, 0], weights[:, 1], net)
    assert np.linalg.norm(exact - triangles.corners.mean(axis=1), axis=1).max() <= error


def test_a_patch_faces_the_way_that_quake_draws_it():
    assert (-area_normals(tessellated([arch()], 1).corners)[:, 2] > 0).all()


def seam_points(triangles, face):
    corners = triangles.corners[triangles.faces == face].reshape(-1, 3)
    return {tuple(point) for point in corners[corners[:, 1] == 0].tolist()}


def strip(edge, far_y, bulge=0):
    edge = np.array(edge, float)
    return Patch(
        [
            edge,
            edge + np.array([[0, far_y / 2, 0], [0, far_y / 2, bulge], [0, far_y / 2, 0]]),
            edge + np.array([0, far_y, 0]),
        ]
    )


def test_neighbours_put_the_same_vertices_on_a_shared_edge():
    edge = [(0, 0, 0), (64, 0, 16), (128, 0, 0)]
    triangles = tessellated([strip(edge, 64, bulge=900), strip(edge[::-1], -64)], 1)
    alone = tessellated([strip(edge, -64)], 1)
    assert seam_points(triangles, 0) == seam_points(triangles, 1) > seam_points(alone, 0)


def test_also_where_one_edge_meets_two_halves():
    whole = strip([(0, 0, 0), (64, 0, 16), (128, 0, 0)], 64)
    halves = [
        strip([(0, 0, 0), (32, 0, 8), (64, 0, 8)], -64, bulge=900),
        strip([(64, 0, 8), (96, 0, 8), (128, 0, 0)], -64),
    ]
    triangles = tessellated([whole, *halves], 1)
    assert seam_points(triangles, 0) == seam_points(triangles, 1) | seam_points(triangles, 2)


@given(st.integers(0, 1000))
def test_a_solids_polygons_close_it(seed):
    random = np.random.default_rng(seed)
    normals = np.concatenate([np.kron(np.eye(3), [[-1], [1]]), unit_vectors(random.normal(size=(8, 3)))])
    normals = np.concatenate([normals, normals[-1:]])
    distances = np.concatenate([np.full(6, 50.0), random.uniform(20, 90, 7), [30, 30]])
    polygons = convex_polygons(normals, distances, np.array([15]))
    corners, owners = polygons.triangles()
    fronts = area_normals(polygons.points[corners])
    assert np.abs(fronts.sum(axis=0)).max() < 1
    assert ((fronts * normals[polygons.sides[owners]]).sum(axis=1) > -1e-6).all()
    assert (polygons.points @ normals.T <= distances + 0.01).all()


@given(st.lists(st.tuples(*[st.integers(0, 255)] * 3), min_size=1))
def test_baked_light_and_what_it_clipped_give_the_original(colours):
    stored = np.array(colours, np.uint8)
    assert (stored_light(displayed_light(stored), clipped_light(stored)) == stored).all()


@given(st.integers(-89, 89), st.integers(0, 359), st.integers(-179, 179))
def test_angles_survive_a_rotation(pitch, yaw, roll):
    assert angles_of_rotation(rotation_of_angles((pitch, yaw, roll))) == pytest.approx((pitch, yaw, roll))
