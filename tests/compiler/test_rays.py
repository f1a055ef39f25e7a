import sys

import numpy as np
import pytest

from ogretool.core.errors import JobError
from ogretool.geometry.rays import RayTracer, rays_available

pytestmark = pytest.mark.skipif(not rays_available(), reason="needs embreex")

FLOOR = np.array([[[0.0, 0, 0], [1, 0, 0], [0, 1, 0]]])


def test_nearest_gives_triangle_distance_weights_and_side():
    tracer = RayTracer(np.concatenate([FLOOR - (0, 0, 1), FLOOR]))
    hits = tracer.nearest([[0.2, 0.3, 2], [0.2, 0.3, -4], [5, 5, 2]], [[0, 0, -1], [0, 0, 2], [0, 0, -1]])
    assert hits.triangle.tolist() == [1, 0, -1]
    assert hits.distance == pytest.approx([2, 1.5, np.inf])
    assert hits.weights[0] == pytest.approx([0.5, 0.2, 0.3])
    assert hits.from_behind.tolist() == [False, True, False]


def test_a_ray_ends_at_its_reach():
    assert RayTracer(FLOOR).blocked([[0.2, 0.2, 2]] * 2, (0, 0, -1), [1.9, 2.1]).tolist() == [False, True]


def test_what_is_not_finite_is_never_hit():
    tracer = RayTracer(np.concatenate([FLOOR * np.nan, FLOOR * 1e300, FLOOR]))
    assert tracer.nearest([[0.2, 0.2, 1], [np.nan, 0, 1], [1e300, 0, 1]], (0, 0, -1)).triangle.tolist() == [2, -1, -1]


def test_no_triangles_and_no_rays():
    assert not RayTracer(FLOOR[:0]).blocked([[0, 0, 1]], (0, 0, -1)).any()
    assert len(RayTracer(FLOOR).nearest(np.empty((0, 3)), (0, 0, -1)).triangle) == 0


def test_a_missing_tracer_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "embreex.rtcore_scene", None)
    with pytest.raises(JobError, match="embreex"):
        RayTracer(FLOOR)
