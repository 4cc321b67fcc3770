"""Starts, ends and durations over time. They are kept in UTC, and added up in the viewer's time zone."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta
from typing import Any, NamedTuple

from django.db.models import Q
from django.utils import timezone

from monitor.models import Period
from workflow_engine.queries import visibility
from workflow_engine.reports.durations import places

ALL = ""
MOST_DURATIONS = 256
"""A period with more different durations than this rounds them, so that its row stays small."""
STEPS_PER_DOUBLING = 32
"""Rounded durations lie on a logarithmic scale, and are right to within 1.1%."""
MICROSECOND = timedelta(microseconds=1)


class Unit(NamedTuple):
    """The length of a stored period, and how long it is kept."""

    length: timedelta
    kept: timedelta

    def floor(self, moment: datetime) -> datetime:
        seconds = self.length.total_seconds()
        return datetime.fromtimestamp(moment.timestamp() // seconds * seconds, UTC)


UNITS = {
    "minute": Unit(timedelta(minutes=1), timedelta(hours=1)),
    # In some zones an hour and a day begin at a quarter or a half of UTC's hour.
    "quarter": Unit(timedelta(minutes=15), timedelta(days=31)),
    "hour": Unit(timedelta(hours=1), timedelta(days=31)),
}


class Span(NamedTuple):
    """A stretch of time up to now, as a chart shows it."""

    label: str
    unit: str
    steps: int

    def starts(self, now: datetime) -> list[datetime]:
        """Returns when each column starts, oldest first."""
        local, back = timezone.localtime(now), range(self.steps - 1, -1, -1)
        if self.unit == "day":
            days = (local.date() - timedelta(days=steps) for steps in back)
            return [datetime.combine(day, time(), local.tzinfo).astimezone(UTC) for day in days]
        last = local.replace(minute=local.minute if self.unit == "minute" else 0, second=0, microsecond=0)
        return [last.astimezone(UTC) - UNITS[self.unit].length * steps for steps in back]


SPANS = {
    "hour": Span("1 hour", "minute", 60),
    "day": Span("24 hours", "hour", 24),
    "month": Span("30 days", "day", 30),
}


@dataclass
class Column:
    """One column of a chart, which is a sum of periods."""

    start: datetime
    started: int = 0
    completed: int = 0
    stopped: int = 0
    durations: Counter[str] = field(default_factory=Counter)
    rounded: bool = False

    def add(self, other: "Period | Column") -> None:
        self.started += other.started
        self.completed += other.completed
        self.stopped += other.stopped
        self.durations.update(other.durations)
        self.rounded |= other.rounded


def series(user: Any, span: Span, process: str, now: datetime) -> list[Column]:
    """Returns a chart's columns for one process or for `ALL`, oldest first, in the current time zone."""
    starts, hour = span.starts(now), UNITS["hour"]
    wanted = Q(unit="minute")
    if span.unit != "minute":
        divided = [hour.floor(start) for start in starts if start.minute]
        quarters = [start + UNITS["quarter"].length * step for start in divided for step in range(4)]
        wanted = (Q(unit="hour") & ~Q(start__in=divided)) | Q(unit="quarter", start__in=quarters)
    columns = [Column(start) for start in starts]
    # The rows for `ALL` include hidden processes, so a user who has any gets the sum of the other rows.
    if process != ALL or visibility.visible_processes(user) is None:
        wanted &= Q(definition_id=process)
    for row in Period.objects.visible_to(user).filter(wanted, start__range=(starts[0], now)):
        columns[bisect_right(starts, row.start) - 1].add(row)
    return columns


def quantile(durations: Mapping[str, int], share: float) -> float | None:
    """Returns the quantile in seconds. The median of an even number is the mean of the middle two."""
    if not (ordered := sorted((int(duration), number) for duration, number in durations.items())):
        return None
    [middle] = places((number for _, number in ordered), [share])
    return sum(ordered[place][0] for place in middle) / 2e6


class Recorder:
    """Collects counts by the minute, and then adds them to the periods of every unit."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, datetime, str]] = Counter()

    def count(self, process: str, at: datetime, column: str) -> None:
        self._counts[process, at.replace(second=0, microsecond=0), column] += 1

    def time(self, process: str, at: datetime, duration: timedelta) -> None:
        self.count(process, at, str(max(duration // MICROSECOND, 0)))

    def save(self, now: datetime) -> None:
        additions: dict[tuple[str, str, datetime], Counter[str]] = {}
        firsts = {name: unit.floor(now - unit.kept) for name, unit in UNITS.items()}
        for name, unit in UNITS.items():
            for (process, minute, column), number in self._counts.items():
                for owner in (process, ALL) if minute >= firsts[name] else ():
                    additions.setdefault((name, owner, unit.floor(minute)), Counter())[column] += number
        if not additions:
            return
        units, owners, starts = map(set, zip(*additions, strict=True))
        stored = Period.objects.filter(unit__in=units, definition_id__in=owners, start__in=starts)
        rows = {(row.unit, row.definition_id, row.start): row for row in stored}
        Period.objects.bulk_create(
            [_sum(key, rows.get(key) or Period(), added) for key, added in additions.items()],
            update_conflicts=True,
            unique_fields=["unit", "definition_id", "start"],
            update_fields=["started", "completed", "stopped", "durations", "rounded"],
        )
        if not additions.keys() <= rows.keys():
            # Naming the processes lets the index find the rows.
            outdated = (Q(unit=name, start__lt=first) for name, first in firsts.items())
            Period.objects.filter(Q(*outdated, _connector=Q.OR), definition_id__in=owners).delete()


def _sum(key: tuple[str, str, datetime], old: Period, added: Counter[str]) -> Period:
    unit, process, start = key
    row = Period(
        unit=unit,
        definition_id=process,
        start=start,
        started=old.started + added.pop("started", 0),
        completed=old.completed + added.pop("completed", 0),
        stopped=old.stopped + added.pop("stopped", 0),
        durations=Counter(old.durations) + added,
    )
    row.rounded = old.rounded or len(row.durations) > MOST_DURATIONS
    if row.rounded:
        row.durations = _rounded(added) + (Counter(old.durations) if old.rounded else _rounded(old.durations))
    return row


def _rounded(durations: Mapping[str, int]) -> Counter[str]:
    found: Counter[str] = Counter()
    for duration, number in durations.items():
        step = round(math.log2(max(int(duration), 1)) * STEPS_PER_DOUBLING)
        found[str(round(2 ** (step / STEPS_PER_DOUBLING)))] += number
    return found
