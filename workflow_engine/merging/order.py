"""Merges three orders of the same things."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from itertools import accumulate, combinations
from typing import TypeVar

from workflow_engine.merging.outcome import Side

K = TypeVar("K", bound=Hashable)

_MOST_COMPARED = 300
"""Two reorders of a longer stretch count as contradicting, since comparing them takes quadratic time."""


def merge_order(
    base: Sequence[K], ours: Sequence[K], theirs: Sequence[K], prefer: Side = "ours"
) -> tuple[list[K], bool]:
    """All that either side has, in order, and whether the sides contradict each other. Then `prefer` wins."""
    if ours == theirs:
        return list(ours), False
    shared = set(ours) & set(theirs)
    known = shared.intersection(base)
    if base:
        merged, contradicts = _reordered(_only(base, known), _only(ours, known), _only(theirs, known), prefer)
    else:
        merged = _only(ours if prefer == "ours" else theirs, shared)
        contradicts = _only(ours, shared) != _only(theirs, shared)
    return _inserted(_inserted(merged, ours), theirs), contradicts


def _only(keys: Sequence[K], kept: Collection[K]) -> list[K]:
    return [key for key in keys if key in kept]


def _reordered(base: list[K], ours: list[K], theirs: list[K], prefer: Side) -> tuple[list[K], bool]:
    if base in (ours, theirs):
        return (theirs if ours == base else ours), False
    merged: list[K] = []
    contradicts = False
    for stretch in _stretches(base, ours, theirs):
        combined = _combined(base[stretch], ours[stretch], theirs[stretch])
        contradicts |= combined is None
        merged += combined or (ours if prefer == "ours" else theirs)[stretch]
    return merged, contradicts


def _stretches(base: list[K], ours: list[K], theirs: list[K]) -> Iterator[slice]:
    """The shortest stretches that nothing was moved into or out of."""
    rank = {key: index for index, key in enumerate(base)}
    start = reach = 0
    for index, keys in enumerate(zip(ours, theirs, strict=True)):
        reach = max(reach, *(rank[key] for key in keys))
        if reach == index:
            yield slice(start, index + 1)
            start = index + 1


def _combined(base: list[K], ours: list[K], theirs: list[K]) -> list[K] | None:
    """The order in which every pair is swapped that a side swapped, if there is one that both can mean."""
    if ours == theirs or base in (ours, theirs):
        return theirs if ours == base else ours
    if len(base) > _MOST_COMPARED or base[0] not in (ours[0], theirs[0]):
        return None
    ranks = [{key: index for index, key in enumerate(keys)} for keys in (ours, theirs)]
    ahead = dict.fromkeys(base, 0)
    for early, late in combinations(base, 2):
        swaps = sum(rank[early] > rank[late] for rank in ranks)
        if swaps == 2:  # both moved the same thing, but not to the same place
            return None
        ahead[early if swaps else late] += 1
    return sorted(base, key=ahead.__getitem__) if len(set(ahead.values())) == len(base) else None


def _inserted(merged: list[K], side: Sequence[K]) -> list[K]:
    """Adds what only `side` has, between the neighbours that it has there."""
    position = {key: index for index, key in enumerate(merged)}
    placed = [position[key] for key in side if key in position]
    if len(placed) == len(side):
        return merged
    in_order = placed == sorted(placed)
    held = set(placed)
    gaps: dict[int, list[K]] = {}
    seen, gap = 0, None
    for key in side:
        if key in position:
            seen, gap = seen + 1, None
            continue
        if gap is None:
            gap = (placed[seen - 1] + 1 if seen else 0) if in_order else _best_gap(placed, seen, len(merged))
            while gap < len(merged) and gap not in held:  # after what the other side put there
                gap += 1
        gaps.setdefault(gap, []).append(key)
    result = []
    for index, key in enumerate(merged):
        if index in gaps:
            result += gaps[index]
        result.append(key)
    return result + gaps.get(len(merged), [])


def _best_gap(placed: list[int], seen: int, length: int) -> int:
    """The gap that has most of the first `seen` positions before it, and most of the others after it."""
    gains = [0] * length
    for number, index in enumerate(placed):
        gains[index] = 1 if number < seen else -1
    totals = [0, *accumulate(gains)]
    return totals.index(max(totals))
