"""Percentiles, and the logarithmic scale on which durations are counted when there are too many to keep."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

ACCURACY = 0.01
"""A bin's middle is within this share of every duration in the bin."""


def _floors() -> Iterator[int]:
    floor = 0
    while floor < 2**62:
        yield floor
        floor = max(floor + 1, floor * 102 // 100)


FLOORS = list(_floors())
"""The least number of microseconds in each bin. Totals are stored by these bins, so they never change."""
MIDDLES = [low and 2 * low * (next_ - 1) / (low + next_ - 1) for low, next_ in pairwise(FLOORS)]


def bin_of(duration: int) -> int:
    return bisect_right(FLOORS, duration) - 1


def places(counts: Iterable[int], shares: Iterable[float]) -> list[tuple[int, int]]:
    """Takes how often each of some ordered values occurs, and finds where their quantiles are.

    A quantile is the mean of the values at its two places. Those differ only for the median of an even
    number of values.
    """
    ranks, found = list(accumulate(counts)), []
    for share in shares:
        rank = math.ceil(round(share * ranks[-1], 6))
        other = rank + (share == 0.5 and ranks[-1] % 2 == 0)
        found.append((bisect_left(ranks, rank), bisect_left(ranks, other)))
    return found
