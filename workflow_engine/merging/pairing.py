"""Finds which entries of an edited list are which entries of the list before, when they have no sure ids."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

_MOST_COMPARED = 40_000
_ALIKE = 0.5


def pair(
    old: Sequence[T],
    new: Sequence[T],
    marks: Iterable[Callable[[T], Hashable]],
    likeness: Callable[[T, T], float] | None = None,
    in_place: float = 0,
) -> dict[int, int]:
    """The index in `old` for each index in `new` that has one.

    Entries pair up by the first of `marks` that is equal and not None. The rest do if their `likeness`, from
    0 to 1, is over a half, or is at least `in_place` while one stands where the other stood.
    """
    pairs: dict[int, int] = {}
    for mark in marks:
        left, right = _unpaired(pairs, len(old), len(new))
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index in left if right else ():
            waiting[mark(old[index])].append(index)
        waiting.pop(None, None)
        for index in right if waiting else ():
            if found := waiting.get(mark(new[index])):
                pairs[index] = found.popleft()
    if likeness is None:
        return pairs
    left, right = _unpaired(pairs, len(old), len(new))
    if len(left) * len(right) <= _MOST_COMPARED:
        scores = [(likeness(old[a], new[b]), -abs(a - b), a, b) for a in left for b in right]
        taken = set()
        for score, _, a, b in sorted(scores, reverse=True):
            if score > _ALIKE and a not in taken and b not in pairs:
                pairs[b] = a
                taken.add(a)
    before = _gaps(len(old), {a: a for a in pairs.values()})
    for anchor, indexes in _gaps(len(new), pairs).items():
        former = before.get(anchor, [])
        if len(former) == len(indexes):
            couples = zip(former, indexes, strict=True)
            pairs |= {b: a for a, b in couples if likeness(old[a], new[b]) >= in_place}
        elif len(former) * len(indexes) <= _MOST_COMPARED:
            for a in former:
                scored = [(likeness(old[a], new[b]), -b) for b in indexes if b not in pairs]
                if scored and max(scored)[0] >= max(in_place, _ALIKE):
                    pairs[-max(scored)[1]] = a
    return pairs


def _unpaired(pairs: dict[int, int], old: int, new: int) -> tuple[list[int], list[int]]:
    return sorted(set(range(old)).difference(pairs.values())), [i for i in range(new) if i not in pairs]


def _gaps(length: int, anchors: dict[int, int]) -> dict[int, list[int]]:
    """The unpaired indexes, by the paired entry that they follow."""
    gaps = defaultdict(list)
    anchor = -1
    for index in range(length):
        if index in anchors:
            anchor = anchors[index]
        else:
            gaps[anchor].append(index)
    return gaps
