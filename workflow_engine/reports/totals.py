"""Sums of cases: counts, and series of durations. They can be added, subtracted and stored.

A series is a histogram. In memory it is one long integer with 32 bits for each bin, so Python adds two of
them in a single step, however many cases they hold.
"""

import struct
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from pydantic_core import from_json, to_json

from workflow_engine.reports.durations import FLOORS, MIDDLES, bin_of

COUNT = -1
Cell = tuple[str, int]
"""One thing that a case adds: a name and `COUNT`, or the name of a series and a duration or its bin."""
_BYTES = 4
_Series = dict[str, tuple[int, bytes]]
"""For each series, its first bin and the counts from there on."""


class Distribution(NamedTuple):
    counts: Sequence[int]
    values: Sequence[float]
    """In ascending order."""
    floors: Sequence[int]
    """The least duration that each value stands for."""
    exact: bool


class Totals:
    def __init__(self) -> None:
        self.counts: defaultdict[str, int] = defaultdict(int)
        self.binned: defaultdict[str, int] = defaultdict(int)
        self.exact: defaultdict[str, list[int]] = defaultdict(list)
        """The exact durations of a series, if they have been read. They take the place of its bins."""

    @classmethod
    def of(cls, parts: Iterable["Totals"]) -> "Totals":
        whole = cls()
        for part in parts:
            whole.add(part)
        return whole

    def add(self, other: "Totals", sign: int = 1) -> None:
        for name, number in other.counts.items():
            self.counts[name] += number * sign
        for name, bins in other.binned.items():
            self.binned[name] += bins if sign > 0 else -bins
        for name, durations in other.exact.items():
            self.exact[name] += durations

    def add_stored(self, data: bytes | memoryview, sign: int = 1) -> None:
        counts, series = _unpack(data)
        for name, number in counts.items():
            self.counts[name] += number * sign
        for name, (first, packed) in series.items():
            bins = int.from_bytes(packed, "little") << first * _BYTES * 8
            self.binned[name] += bins if sign > 0 else -bins

    def add_binned(self, cells: Mapping[Cell, int]) -> None:
        for (name, place), number in cells.items():
            if place == COUNT:
                self.counts[name] += number
            else:
                self.binned[name] += number << place * _BYTES * 8

    def add_exact(self, cells: Iterable[Cell]) -> None:
        """Takes the durations of cases that are counted already."""
        for name, duration in cells:
            if duration != COUNT:
                self.exact[name].append(duration)

    def distribution(self, name: str) -> Distribution | None:
        if durations := self.exact.get(name):
            values, counts = zip(*sorted(Counter(durations).items()), strict=True)
            return Distribution(counts, values, values, exact=True)
        if not (bins := self.binned.get(name)):
            return None
        first, packed = _trimmed(0, bins.to_bytes(-(-bins.bit_length() // (_BYTES * 8)) * _BYTES, "little"))
        # The first bin holds only durations of zero, so a series that has no other bin is exact.
        return Distribution(_numbers(packed), MIDDLES[first:], FLOORS[first:], bins < 2 ** (_BYTES * 8))

    def upper_bound(self, name: str) -> int | None:
        """A duration that is longer than all of a series, unless that is empty."""
        bins = self.binned.get(name)
        return FLOORS[(bins.bit_length() - 1) // (_BYTES * 8) + 1] if bins else None

    def under(self, prefix: str) -> Iterator[tuple[str, int]]:
        """Yields the counts whose names have this prefix, without it."""
        found = self.counts.items()
        return ((name[len(prefix) :], number) for name, number in found if number and name.startswith(prefix))


def binned(cells: Iterable[Cell]) -> list[Cell]:
    return [cell if cell[1] == COUNT else (cell[0], bin_of(cell[1])) for cell in cells]


def changed(data: bytes | None, cells: Iterable[tuple[Cell, int]]) -> bytes | None:
    """Adds binned cells to a stored total, each as often as it says. Returns None if nothing is left."""
    counts, series = _unpack(data) if data else ({}, {})
    additions: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for (name, place), number in cells:
        if place == COUNT:
            counts[name] = counts.get(name, 0) + number
        else:
            additions[name][place] = number
    for name, added in additions.items():
        first, packed = series.get(name, (min(added), b""))
        start = min(first, min(added))
        numbers = [0] * (first - start) + list(_numbers(packed))
        numbers += [0] * (max(added) + 1 - start - len(numbers))
        for place, number in added.items():
            numbers[place - start] += number
        series[name] = _trimmed(start, struct.pack(f"<{len(numbers)}I", *numbers))
    counts = {name: number for name, number in counts.items() if number}
    series = {name: it for name, it in series.items() if it[1]}
    if not (counts or series):
        return None
    header = to_json([counts, [(name, first, len(packed)) for name, (first, packed) in series.items()]])
    return zlib.compress(b"".join([header, b"\n", *(packed for _, packed in series.values())]), 1)


def _unpack(data: bytes | memoryview) -> tuple[dict[str, int], _Series]:
    whole = zlib.decompress(data)
    at = whole.index(b"\n") + 1
    counts, sizes = from_json(whole[:at])
    series = {}
    for name, first, size in sizes:
        series[name] = first, whole[at : at + size]
        at += size
    return counts, series


def _numbers(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // _BYTES}I", packed)


def _trimmed(first: int, packed: bytes) -> tuple[int, bytes]:
    """Leaves out the empty bins at both ends."""
    start = (len(packed) - len(packed.lstrip(b"\0"))) // _BYTES
    end = -(-len(packed.rstrip(b"\0")) // _BYTES)
    return first + start, packed[start * _BYTES : end * _BYTES]
