from ogretool.core.limits import Limits, current_limits, use_limits
from ogretool.core.parallel import on_threads


def test_threads_keep_the_order_and_work_under_the_callers_limits():
    with use_limits(Limits(triangles=7)):
        assert list(on_threads(lambda item: item * current_limits().triangles, range(4))) == [0, 7, 14, 21]
