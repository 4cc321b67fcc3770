"""Starts, ends and durations over time."""

import math
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.db.models import Q

from monitor.models import Period

ALL = ""
STEPS_PER_DOUBLING = 8
"""Of the durations' histogram, which is so right to within 5%."""


class Span(NamedTuple):
    """A stretch of time up to now, as a chart shows it."""

    label: str
    unit: str
    step: timedelta
    steps: int

    def floor(self, moment: datetime) -> datetime:
        seconds = self.step.total_seconds()
        return datetime.fromtimestamp(moment.timestamp() // seconds * seconds, UTC)

    def first(self, now: datetime) -> datetime:
        return self.floor(now) - self.step * (self.steps - 1)


SPANS = {
    "hour": Span("1 hour", "minute", timedelta(minutes=1), 60),
    "day": Span("24 hours", "hour", timedelta(hours=1), 24),
    "month": Span("30 days", "day", timedelta(days=1), 30),
}


def series(span: Span, process: str, now: datetime) -> list[Period]:
    """A period for every step, oldest first."""
    first = span.first(now)
    rows = Period.objects.filter(unit=span.unit, definition_id=process, start__gte=first)
    found = {row.start: row for row in rows}
    starts = (first + span.step * step for step in range(span.steps))
    return [found.get(start) or Period(start=start) for start in starts]


def quantile(histogram: Mapping[str, int], share: float) -> float | None:
    """In seconds."""
    rank = math.ceil(share * sum(histogram.values()))
    for bucket in sorted(histogram, key=int):
        rank -= histogram[bucket]
        if rank <= 0:
            return float(2 ** (int(bucket) / STEPS_PER_DOUBLING) / 1000)
    return None


class Recorder:
    """Gathers by the minute, and adds to the rows of every unit at the end."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, datetime, str]] = Counter()

    def count(self, process: str, at: datetime, column: str) -> None:
        self._counts[process, at.replace(second=0, microsecond=0), column] += 1

    def time(self, process: str, at: datetime, duration: timedelta) -> None:
        milliseconds = max(duration / timedelta(milliseconds=1), 1)
        self.count(process, at, str(round(math.log2(milliseconds) * STEPS_PER_DOUBLING)))

    def save(self, now: datetime) -> None:
        additions: dict[tuple[str, str, datetime], Counter[str]] = {}
        for span in SPANS.values():
            first = span.first(now)
            for (process, minute, column), number in self._counts.items():
                for name in (process, ALL) if minute >= first else ():
                    additions.setdefault((span.unit, name, span.floor(minute)), Counter())[column] += number
        if not additions:
            return
        units, names, starts = map(set, zip(*additions, strict=True))
        stored = Period.objects.filter(unit__in=units, definition_id__in=names, start__in=starts)
        rows = {(row.unit, row.definition_id, row.start): row for row in stored}
        Period.objects.bulk_create(
            [_sum(key, rows.get(key) or Period(), added) for key, added in additions.items()],
            update_conflicts=True,
            unique_fields=["unit", "definition_id", "start"],
            update_fields=["started", "completed", "stopped", "durations"],
        )
        if not additions.keys() <= rows.keys():
            outdated = (Q(unit=span.unit, start__lt=span.first(now)) for span in SPANS.values())
            Period.objects.filter(Q(*outdated, _connector=Q.OR)).delete()


def _sum(key: tuple[str, str, datetime], old: Period, added: Counter[str]) -> Period:
    unit, process, start = key
    return Period(
        unit=unit,
        definition_id=process,
        start=start,
        started=old.started + added.pop("started", 0),
        completed=old.completed + added.pop("completed", 0),
        stopped=old.stopped + added.pop("stopped", 0),
        durations=Counter(old.durations) + added,
    )
