"""Reads the tallies."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db import OperationalError
from django.db.models import OuterRef, Subquery, Sum

from monitor.models import Metric, Statistic
from monitor.statistics import fold
from workflow_engine import WorkflowEngine
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.store.models import Incident

_PRESENT = (
    Metric.STATE,
    Metric.ATTENTION,
    Metric.DOUBT,
    Metric.TOKEN,
    Metric.HOLDING,
    Metric.WAITING,
    Metric.QUEUE,
)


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
    """Much has happened that is not counted yet."""

    def of(self, process: str, version: int | None = None) -> "Counts":
        rows = [row for row in self.rows if row.definition_id == process and version in (None, row.version)]
        return Counts(rows, self.behind)

    def split(self, column: str) -> defaultdict[Any, "Counts"]:
        parts: defaultdict[Any, Counts] = defaultdict(lambda: Counts([], self.behind))
        for row in self.rows:
            parts[getattr(row, column)].rows.append(row)
        return parts

    def each(self, kind: Metric) -> Iterator[Row]:
        return (row for row in self.rows if row.kind == kind)

    def total(self, kind: Metric) -> int:
        return sum(row.number for row in self.each(kind))

    def by(self, kind: Metric, column: str = "name") -> Counter[Any]:
        totals: Counter[Any] = Counter()
        for row in self.each(kind):
            totals[getattr(row, column)] += row.number
        return totals

    def states(self) -> dict[str, int]:
        """Every state, in the lifecycle's order."""
        found = self.by(Metric.STATE)
        return {state.value: found[state] for state in ProcessState}

    def unfinished(self) -> int:
        return sum(number for state, number in self.states().items() if not ProcessState(state).ended)

    @staticmethod
    def causes(limit: int = 5) -> list[dict[str, Any]]:
        """Of open incidents, the most frequent: `name`, `definition_id`, `message` and `total` instances."""
        example = Subquery(Incident.objects.filter(cause=OuterRef("name")).values("message")[:1])
        grouped = Statistic.objects.filter(kind=Metric.AFFECTED).values("name", "definition_id")
        found = list(grouped.annotate(total=Sum("count")).order_by("-total", "name")[:limit])
        named = Statistic.objects.filter(kind=Metric.AFFECTED, name__in=[cause["name"] for cause in found])
        messages = dict(named.values_list("name", example))
        return [{**cause, "message": messages.get(cause["name"]) or ""} for cause in found]


def catch_up() -> bool:
    """One step of folding, so that the tallies are right without a worker too. Whether that was enough."""
    with suppress(OperationalError):  # a database that is locked for writing can still be read
        return not (fold.step() or WorkflowEngine.durable().context.store.restores.pending())
    return False


def current() -> Counts:
    behind = not catch_up()
    rows = Statistic.objects.filter(kind__in=_PRESENT).values_list(*Row._fields[:-1], "count")
    return Counts([Row(*row) for row in rows], behind)
