import os

import pytest

from ogretool.core.limits import Limits, current_limits, use_limits
from ogretool.core.parallel import on_threads, run_each


def test_threads_keep_the_order_and_work_under_the_callers_limits():
    with use_limits(Limits(triangles=7)):
        assert list(on_threads(lambda item: item * current_limits().triangles, range(4))) == [0, 7, 14, 21]


@pytest.mark.usefixtures("forked_workers")
def test_a_worker_that_dies_loses_none_of_the_items_that_it_was_given_ahead():
    results = dict(run_each(lambda number: os._exit(9) if number % 70 == 1 else -number, range(300), 2))
    assert [number for number in range(300) if results[number] != -number] == [1, 71, 141, 211, 281]
