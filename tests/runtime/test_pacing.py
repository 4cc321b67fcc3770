"""A backtest gives way to the other threads of its process. Here their work, and the clock, are made up."""

import pytest

from workflow_engine.runtime.backtests.pacing import SHARE, Pace


def seconds_for_a_second_of_work(others_need):
    """The other threads want so many seconds, and get little of them while the backtest works."""
    now, used = [0.0], [0.0]

    def passes(seconds, share=1.0):
        now[0] += seconds
        used[0] = min(used[0] + seconds * share, others_need)

    pace = Pace(lambda: now[0], lambda: used[0], passes)
    for _ in range(500):
        passes(0.002, share=0.02)
        pace.rest()
    return now[0]


@pytest.mark.parametrize(("others_need", "seconds"), [(0, 1), (3, 4), (1000, 1 / SHARE)])
def test_it_rests_for_as_long_as_others_have_work_but_keeps_its_share(others_need, seconds):
    assert seconds_for_a_second_of_work(others_need) == pytest.approx(seconds, rel=0.1)
