import threading

import pytest

from fslab.kernels.threads import map_blocks, parallel_map, thread_count, using_threads


def test_results_keep_their_order_and_inner_loops_are_serial():
    together = threading.Barrier(3, timeout=60)

    def work(i):
        together.wait()
        return i, thread_count()

    with using_threads(3):
        assert parallel_map(work, range(9)) == [(i, 1) for i in range(9)]


def test_an_error_stops_the_other_threads_inner_loops():
    started, steps = threading.Event(), []

    def work(i):
        if i:
            started.wait(60)
            raise KeyError(i)
        parallel_map(lambda step: (started.set(), steps.append(step)), range(3_000_000))

    with using_threads(2), pytest.raises(KeyError):
        parallel_map(work, range(2))
    assert len(steps) < 3_000_000


@pytest.mark.parametrize("n_items", [0, 1, 7, 1000])
def test_blocks_cover_the_range_once(n_items):
    with using_threads(4):
        blocks = map_blocks(range, n_items, 1e6)
    assert [i for block in blocks for i in block] == list(range(n_items))
