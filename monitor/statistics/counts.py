"""Reads the statistics of the processes that a user may see."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db import OperationalError
from django.db.models import Max, Sum

from monitor.models import Metric, Statistic
from monitor.statistics import fold
from workflow_engine import ProcessState
from workflow_engine.queries import attention, unrestricted

PAST = (Metric.VISIT, Metric.MIGRATED, Metric.STAY)
"""The metrics that count what has happened, rather than what is there now."""
_PRESENT = set(Metric) - {Metric.CAUSE, Metric.AFFECTED, Metric.UNKNOWN, *PAST}


class Row(NamedTuple):
    kind: str
    definition_id: str
    version: int
    name: str
    detail: str
    number: int


@dataclass(frozen=True)
class Counts:
    rows: list[Row]
    behind: bool = False
    """True if there is history that has not been counted yet."""

    def of(self, process: str, version: int | None = None) -> "Counts":
        rows = [row for row in self.rows if row.definition_id == process and version in (None, row.version)]
        return Counts(rows)

    def split(self, column: str) -> defaultdict[Any, "Counts"]:
        parts: defaultdict[Any, Counts] = defaultdict(lambda: Counts([]))
        for row in self.rows:
            parts[getattr(row, column)].rows.append(row)
        return parts

    def each(self, kind: Metric) -> Iterator[Row]:
        return (row for row in self.rows if row.kind == kind)

    def total(self, kind: Metric) -> int:
        return sum(row.number for row in self.each(kind))

    def by(self, kind: Metric) -> Counter[Any]:
        totals: Counter[Any] = Counter()
        for row in self.each(kind):
            totals[row.name] += row.number
        return totals

    def states(self) -> dict[str, int]:
        """Counts the instances in every state, in the lifecycle's order."""
        found = self.by(Metric.STATE)
        return {state.value: found[state] for state in ProcessState}

    def unfinished(self) -> int:
        return sum(number for state, number in self.states().items() if not ProcessState(state).ended)


class Group(NamedTuple):
    """The instances of a process that one statistic counts, over all versions."""

    definition_id: str
    name: str
    instances: int
    newest_version: int


def largest_groups(user: Any, kind: Metric, limit: int, at_least: int = 1) -> list[Group]:
    rows = Statistic.objects.visible_to(user).filter(kind=kind).values_list("definition_id", "name")
    totals = rows.annotate(total=Sum("count"), newest=Max("version")).filter(total__gte=at_least)
    return list(map(Group._make, totals.order_by("-total", "name")[:limit]))


def common_causes(user: Any, limit: int, at_least: int = 1) -> list[tuple[Group, attention.Problem]]:
    """Lists the causes of incidents that affect the most instances, each with an example."""
    groups = largest_groups(user, Metric.AFFECTED, limit, at_least)
    named = Statistic.objects.filter(kind=Metric.AFFECTED, name__in=[group.name for group in groups])
    examples = attention.examples(user, named)
    # A cause that was repaired a moment ago has no example.
    return [(group, examples[group.name]) for group in groups if group.name in examples]


def catch_up() -> bool:
    """Folds one step, so that counts are right without a worker too. Returns whether that was enough."""
    with suppress(OperationalError):  # a database that is locked for writing can still be read
        return not (fold.step() or unrestricted.is_restore_pending())
    return False


def current(user: Any) -> Counts:
    behind = not catch_up()
    rows = Statistic.objects.visible_to(user).filter(kind__in=_PRESENT)
    return Counts([Row(*row) for row in rows.values_list(*Row._fields[:-1], "count")], behind)
