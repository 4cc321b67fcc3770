"""Reads the sums of a period, one for each column of its chart: from the totals, or else from the cases."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import chain
from typing import Any, Self

from django.db.models import OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Concat
from django.db.models.lookups import IsNull

from workflow_engine.reports import cases, keys, totals
from workflow_engine.reports.cases import Case
from workflow_engine.reports.selection import Selection
from workflow_engine.reports.totals import COUNT, Cell, Totals
from workflow_engine.store.models import ReportCase, ReportMember, ReportTotal

MOST_DAYS = {"day": 45, "week": 92}
"""The longest period that has such columns. A longer one has months."""
SAMPLE = 1_000
"""A sample has between half as many cases and this many."""
_MOST_LOOKUPS = 10_000
_DAY = timedelta(days=1)


class Timeline:
    """The totals of each column, by its number."""

    def __init__(self) -> None:
        self.columns: defaultdict[int, Totals] = defaultdict(Totals)

    def add(self, others: Iterable["Timeline"], sign: int = 1) -> Self:
        for other in others:
            for number, column in other.columns.items():
                self.columns[number].add(column, sign)
        return self

    def count(self, *names: str) -> int:
        return sum(column.counts.get(name, 0) for column in self.columns.values() for name in names)

    @property
    def size(self) -> int:
        return self.count(cases.STARTED, cases.ENDED)


class Period:
    def __init__(self, selection: Selection) -> None:
        self.process = selection.process
        self.days = selection.first_day.toordinal(), selection.last_day.toordinal()
        self.unit = next(
            (it for it, most in MOST_DAYS.items() if self.days[1] - self.days[0] < most), "month"
        )
        self.columns = list(_columns(selection.first_day, selection.last_day, self.unit))
        self.column_of = {
            day: number
            for number, (first, last) in enumerate(self.columns)
            for day in range(first.toordinal(), last.toordinal() + 1)
        }
        self._spans = {
            span: (number, sign)
            for number, (first, last) in enumerate(self.columns)
            for span, sign in _spans(first, last)
        }

    def totalled(self, dimension: str, key: str | None = None, *, detailed: bool) -> dict[str, Timeline]:
        """Reads the totals of one key of a dimension, or of all."""
        rows = ReportTotal.objects.filter(
            dimension=keys.dimension_id(self.process, dimension),
            detailed__in={False, detailed},
            span__in=self._spans,
            **({} if key is None else {"key": key}),
        )
        found: defaultdict[str, Timeline] = defaultdict(Timeline)
        for key_, span, data in rows.values_list("key", "span", "data"):
            number, sign = self._spans[span]
            found[key_].columns[number].add_stored(data, sign)
        return dict(found)

    def total(self, dimension: str, key: str, *, detailed: bool) -> Timeline:
        return self.totalled(dimension, key, detailed=detailed).get(key) or Timeline()

    def summed(self, dimension: str, only: Iterable[str] | None, *, detailed: bool) -> dict[str, Timeline]:
        """Adds up the cases of some keys that have no totals or, under `OTHERS`, of the whole dimension."""
        members = self.members(dimension).filter(ended_on__gte=self.days[0])
        members = members if only is None else members.filter(key__in=list(only))
        rows = ReportCase.objects.filter(serial__in=members.values("serial"))
        sums: defaultdict[tuple[str, int], Counter[Cell]] = defaultdict(Counter)
        for case in read_cases(rows.filter(Q(started_on__range=self.days) | Q(ended_on__range=self.days))):
            key = keys.OTHERS if only is None else case.values[dimension]
            if case.started_on in self.column_of:
                sums[key, self.column_of[case.started_on]][cases.STARTED, COUNT] += 1
            if case.ended_on in self.column_of:
                cells = chain(*case.cells(dimension, key)) if detailed else case.summary()
                sums[key, self.column_of[case.ended_on]].update(totals.binned(cells))
        found: defaultdict[str, Timeline] = defaultdict(Timeline)
        for (key, number), counted in sums.items():
            found[key].columns[number].add_binned(counted)
        return dict(found)

    def members(self, dimension: str) -> QuerySet[ReportMember]:
        return ReportMember.objects.filter(dimension=keys.dimension_id(self.process, dimension))

    def is_member(self, dimension: str, among: Iterable[str]) -> Q:
        """A condition on cases, which costs one look into an index for each key."""
        own = self.members(dimension).filter(ended_on=OuterRef("ended_on"), serial=OuterRef("serial"))
        # PostgreSQL would turn EXISTS into a join, and read all members to find the first ten.
        return Q(IsNull(Subquery(own.filter(key__in=list(among)).values("serial")[:1]), False))

    def cases(self) -> QuerySet[ReportCase]:
        return ReportCase.objects.filter(definition_id=self.process)

    def sample(self, among: int) -> QuerySet[ReportCase]:
        """Every nth case that ended in the period, where n is such that `among` cases give a `SAMPLE`."""
        serials = self.cases().values_list("serial", flat=True)
        first = serials.filter(ended_on__range=self.days).order_by("ended_on", "serial").first() or 0
        last = serials.filter(started_on__lte=self.days[1]).order_by("started_on", "serial").last() or 0
        # The step seldom changes, so neither does the sample as more cases end.
        step = 2 ** max(among // SAMPLE, (last - first) // _MOST_LOOKUPS).bit_length() - 1 or 1
        chosen = ReportCase.objects.filter(serial__in=range(first + -first % step, last + 1, step))
        # `Concat` rules out the indexes that begin with the process.
        chosen = chosen.alias(process=Concat("definition_id", Value(""), output_field=TextField()))
        return chosen.filter(process=self.process, ended_on__range=self.days)


def read_cases(rows: QuerySet[Any]) -> Iterator[Case]:
    return map(Case.from_row, rows.values_list(*cases.COLUMNS).iterator())


def _columns(first: date, last: date, unit: str) -> Iterator[tuple[date, date]]:
    while first <= last:
        ends = {"day": first, "week": first + (6 - first.weekday()) * _DAY, "month": _end_of_month(first)}
        end = min(ends[unit], last)
        yield first, end
        first = end + _DAY


def _spans(first: date, last: date) -> list[tuple[int, int]]:
    """The fewest totals that give these days of one week or month, each with its sign."""
    start = first.replace(day=1).toordinal()
    inside = range(first.toordinal(), last.toordinal() + 1)
    outside = [day for day in range(start, _end_of_month(first).toordinal() + 1) if day not in inside]
    if len(inside) <= len(outside):
        return [(day, 1) for day in inside]
    return [(-start, 1), *((day, -1) for day in outside)]


def _end_of_month(day: date) -> date:
    return (day.replace(day=28) + 4 * _DAY).replace(day=1) - _DAY
