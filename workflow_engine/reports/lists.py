"""Finds the cases behind a figure."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from django.db.models import BooleanField, Count, Q, QuerySet
from django.db.models.expressions import RawSQL

from workflow_engine.errors import InvalidInput
from workflow_engine.reports import cases, keys, results
from workflow_engine.reports.durations import FLOORS
from workflow_engine.reports.figures import AT_LEAST, AT_RISK, RUNNING_LATE, SECOND, SLOWEST
from workflow_engine.reports.groupings import Grouping, contains
from workflow_engine.reports.instances import WITHDRAWN
from workflow_engine.reports.names import Names
from workflow_engine.reports.selection import GROUP, PERSON, VERSION
from workflow_engine.reports.timelines import Period, Timeline
from workflow_engine.reports.totals import Totals
from workflow_engine.runtime.arguments import is_storable
from workflow_engine.store.database import sql
from workflow_engine.store.models import Instance, ReportCase

Running = Mapping[str, QuerySet[Instance]]
"""The instances of `RUNNING_LATE` and `AT_RISK`."""
BY_END, BY_START, BY_CYCLE_TIME = (("-" + it, "-serial") for it in ("ended_on", "started_on", "cycle_time"))

_COMPLETED = Q(cycle_time__isnull=False)
_PLAIN = {
    cases.STARTED: ("Started instances", Q()),
    cases.ENDED: ("Ended instances", Q()),
    cases.COMPLETED: ("Completed instances", _COMPLETED),
    cases.ON_TIME: ("Instances completed on time", Q(punctuality=cases.ON_TIME)),
    cases.LATE: ("Instances completed late", Q(punctuality=cases.LATE)),
    cases.NO_TARGET: ("Completed instances whose target is unknown", Q(punctuality=cases.NO_TARGET)),
    SLOWEST: ("Completed instances, the slowest first", Q(cycle_time__gte=0)),  # which has an index
}
_RUNNING = {RUNNING_LATE: "Running instances that are late", AT_RISK: "Running instances that are at risk"}
_OF_STEPS = {
    cases.DONE: "Instances that did {}",
    cases.REWORK: "Instances that did {} again",
    cases.BY_DUE_DATE: "Instances that did {} by its due date",
    cases.OVERDUE: "Instances in which {} was overdue",
}
_OF_TIMES = {
    cases.DURATION: ("duration", "Instances in which {} took at least as long as the percentile"),
    cases.WAITING: ("waiting", "Instances in which {} waited at least as long as the percentile"),
    cases.WORKING: ("working", "Instances that worked on {} at least as long as the percentile"),
}


class Found(NamedTuple):
    title: str
    rows: QuerySet[ReportCase]
    """With the purged ones."""
    order: Sequence[str] = BY_END


def find(grouping: Grouping, value: str | None, figure: str, names: Names, running: Running) -> Found:
    period, figure = grouping.period, figure if is_storable(figure) else ""
    if figure in running:
        theirs = ReportCase.objects.filter(grouping.where(value), serial__in=running[figure].values("serial"))
        return Found(_RUNNING[figure], theirs, BY_START)
    rows = grouping.cases(value)
    kind, colon, detail = figure.partition(":")
    ended = rows.filter(ended_on__range=period.days)
    with suppress(ValueError):
        if kind in _PLAIN:
            (title, condition), days = _PLAIN[kind], period.days
            if colon:
                first, last = map(date.fromisoformat, detail.split(":"))
                title += f" on {first}" if first == last else f" from {first} to {last}"
                days = max(first.toordinal(), days[0]), min(last.toordinal(), days[1])
            if kind == cases.STARTED:
                return Found(title, rows.filter(started_on__range=days), BY_START)
            order = BY_CYCLE_TIME if kind == SLOWEST else BY_END
            return Found(title, rows.filter(condition, ended_on__range=days), order)
        if (kind := kind + colon) == AT_LEAST:
            title = "Instances that took at least as long as the percentile"
            return Found(title, ended.filter(cycle_time__gte=_whole(detail, 10)), BY_CYCLE_TIME)
        if kind == cases.OUTCOME:
            return Found(f"Instances that ended as “{names.outcome(detail)}”", ended.filter(outcome=detail))
        if kind == cases.PATH:
            return Found("Instances that took this path", ended.filter(path=_whole(detail, 16)))
        row = (grouping.by, value) if value and grouping.dimension(value) in keys.PEOPLE else ()
        if kind in _OF_STEPS:
            title = _OF_STEPS[kind].format(f"“{names.label(detail)}”" if detail else "a user task")
            return Found(title, ended.filter(contains("marks", cases.mark(figure, *row))))
        if kind in _OF_TIMES:
            (time, title), (node, _, least) = _OF_TIMES[kind], detail.rpartition(":")
            did = ended.filter(contains("marks", cases.mark(cases.DONE + node, *row)))
            title = title.format(f"“{names.label(node)}”" if node else "a user task")
            return Found(title, did.filter(_has_slow_visit(node, time, _whole(least, 10), *row)))
    raise InvalidInput("A report has no such figure. Follow the link of one of its figures.")


def sizes(grouping: Grouping, value: str | None, figure: str, found: Found) -> tuple[int, int]:
    """The length of a list, and how many purged cases it leaves out. The totals know most of them."""
    period = grouping.period
    if size := _in_totals(period, grouping.row(value, detailed=True), figure):
        purged = _in_totals(period, grouping.row(keys.PURGED, detailed=True), figure)
        if value in (None, keys.PURGED):
            return size - purged, purged
        # Only a version keeps its purged cases, which have no totals by version.
        if not purged or grouping.by != VERSION:
            return size, 0
    counted = dict(found.rows.values_list("purged").annotate(size=Count("*")))
    return counted.get(False, 0), counted.get(True, 0)


def _in_totals(period: Period, timeline: Timeline, figure: str) -> int:
    """The number of cases behind a figure, or 0 if the totals do not have it."""
    kind, colon, detail = figure.partition(":")
    if kind in _PLAIN:
        name = cases.COMPLETED if kind == SLOWEST else kind
        columns = [f"{first}:{last}" for first, last in period.columns]
        if detail in columns:
            return timeline.columns[columns.index(detail)].counts[name]
        return 0 if colon else timeline.count(name)
    if (kind := kind + colon) == AT_LEAST and (least := int(detail)) in FLOORS:
        times = Totals.of(timeline.columns.values()).distribution(cases.CYCLE_TIME)
        bins = zip(times.counts, times.floors, strict=False) if times else ()
        return sum(number for number, floor in bins if floor >= least)
    if kind in _OF_STEPS:
        return timeline.count(cases.INSTANCES + figure)
    return timeline.count(figure) if kind in (cases.OUTCOME, cases.PATH) else 0


def _has_slow_visit(node: str, time: str, least: int, by: str = "", key: str = "") -> RawSQL:
    """The condition on a case, whose JSON has its visits in the fourth place."""
    slow, named, person, groups = map(cases.Visit._fields.index, (time, "node", "person", "groups"))
    if sql.is_postgres():
        visits, text = "jsonb_array_elements(data::jsonb->3)", "v.value->>{}".format
        names = f"jsonb_array_elements_text(v.value->{groups})"
    else:
        visits, text = "json_each(data,'$[3]')", "json_extract(v.value,'$[{}]')".format
        names = f"json_each(v.value,'$[{groups}]')"
    of_row = {PERSON: f" AND {text(person)}=%s", GROUP: f" AND %s IN (SELECT g.value FROM {names} g)"}
    condition = f"{text(named)}=%s" if node else f"{text(person)} IS NOT NULL"
    return RawSQL(
        f"EXISTS(SELECT 1 FROM {visits} v WHERE CAST({text(slow)} AS bigint)>=%s "
        f"AND {condition}{of_row.get(by, '')})",
        [least, *filter(None, (node, key))],
        BooleanField(),
    )


def described(found: Sequence[ReportCase], names: Names) -> list[results.Case]:
    rows = Instance.objects.defer("data").in_bulk([case.serial for case in found])
    return [_described(case, rows[case.serial], names) for case in found if case.serial in rows]


def _described(case: ReportCase, row: Instance, names: Names) -> results.Case:
    lasted = (row.ended_at - row.started_at).total_seconds() if row.ended_at and row.started_at else None
    return results.Case(
        id=row.id,
        title=row.title,
        business_key=row.business_key,
        version=row.definition_version,
        state=WITHDRAWN if case.outcome == WITHDRAWN else row.state,
        outcome=names.outcome(case.outcome) if case.outcome else None,
        started_at=row.started_at,
        ended_at=row.ended_at,
        seconds=lasted if case.cycle_time is None else case.cycle_time / SECOND,
        on_time={cases.ON_TIME: True, cases.LATE: False}.get(case.punctuality or ""),
    )


def _whole(text: str, base: int) -> int:
    if not 0 <= (number := int(text, base)) < 2**63:
        raise ValueError(text)
    return number
