"""Turns sums into the figures that a report states."""

from collections.abc import Mapping
from itertools import starmap
from operator import mul

from workflow_engine.reports import cases, durations
from workflow_engine.reports.names import Names
from workflow_engine.reports.results import Column, Count, Durations, Figures, Outcome, Percentile, Step
from workflow_engine.reports.timelines import Period, Timeline
from workflow_engine.reports.totals import Totals

RUNNING_LATE, AT_RISK, SLOWEST, AT_LEAST = "running-late", "at-risk", "slowest", "at-least:"
SECOND = 1e6


def figures(
    period: Period,
    names: Names,
    timeline: Timeline,
    whole: Totals,
    running: Mapping[str, int],
    *,
    trend: bool,
    with_tasks: bool = True,
) -> Figures:
    ended, on_time, late = (count(whole, name) for name in (cases.ENDED, cases.ON_TIME, cases.LATE))
    outcomes = sorted(whole.under(cases.OUTCOME), key=lambda it: (-it[1], it[0]))
    return Figures(
        started=count(whole, cases.STARTED),
        ended=ended,
        completed=count(whole, cases.COMPLETED),
        outcomes=[_outcome(names, whole, name, number / ended.number) for name, number in outcomes],
        cycle_time=durations_of(whole, cases.CYCLE_TIME),
        on_time=on_time,
        late=late,
        share_on_time=_share(on_time, late),
        target_unknown=count(whole, cases.NO_TARGET),
        running_late=_count(running.get(RUNNING_LATE, 0), RUNNING_LATE),
        at_risk=_count(running.get(AT_RISK, 0), AT_RISK),
        tasks=step(names, whole, cases.TASKS) if with_tasks and cases.TASKS in steps_in(whole) else None,
        columns=[_column(period, timeline, number, trend) for number in range(len(period.columns))],
    )


def steps_in(whole: Totals) -> set[str]:
    """A task that was only ever missed is among them."""
    return {node for figure in (cases.DONE, cases.OVERDUE) for node, _ in whole.under(figure)}


def step(names: Names, whole: Totals, node_id: str) -> Step:
    done, rework, by_due_date, overdue = (
        Count(whole.counts.get(name, 0), name, whole.counts.get(cases.INSTANCES + name, 0))
        for name in (it + node_id for it in (cases.DONE, cases.REWORK, cases.BY_DUE_DATE, cases.OVERDUE))
    )
    node = names.node(node_id) if node_id else None
    return Step(
        node=node_id,
        label=names.label(node_id) if node_id else "All user tasks",
        kind=node.kind.value if node else "task" if node_id else "user_task",
        done=done,
        duration=durations_of(whole, cases.DURATION + node_id),
        waiting=durations_of(whole, cases.WAITING + node_id),
        working=durations_of(whole, cases.WORKING + node_id),
        rework=rework,
        by_due_date=by_due_date,
        overdue=overdue,
        share_by_due_date=_share(by_due_date, overdue),
    )


def durations_of(whole: Totals, series: str) -> Durations | None:
    if not (found := whole.distribution(series)):
        return None

    def percentile(lower: int, upper: int) -> Percentile:
        seconds = (found.values[lower] + found.values[upper]) / 2 / SECOND
        if series == cases.CYCLE_TIME:
            slow = _count(sum(found.counts[upper:]), f"{AT_LEAST}{found.floors[upper]}")
            return Percentile(seconds, slow, slow.figure)
        return Percentile(
            seconds, None, None if series.startswith(cases.PATH) else f"{series}:{found.floors[upper]}"
        )

    median, p90, p95 = starmap(percentile, durations.places(found.counts, (0.5, 0.9, 0.95)))
    number = sum(found.counts)
    mean = sum(map(mul, found.counts, found.values)) / number / SECOND
    return Durations(number, mean, median, p90, p95, found.exact)


def count(whole: Totals, name: str) -> Count:
    return _count(whole.counts.get(name, 0), name)


def _count(number: int, figure: str) -> Count:
    return Count(number, figure, number)


def _share(good: Count, bad: Count) -> float | None:
    return good.number / (good.number + bad.number) if good.number or bad.number else None


def _outcome(names: Names, whole: Totals, name: str, share: float) -> Outcome:
    state, _, end = name.partition(":")
    return Outcome(state, end or None, names.outcome(name), count(whole, cases.OUTCOME + name), share)


def _column(period: Period, timeline: Timeline, number: int, trend: bool) -> Column:
    (first, last), sums = period.columns[number], timeline.columns[number]
    started, ended, completed = (
        _count(sums.counts.get(name, 0), f"{name}:{first}:{last}")
        for name in (cases.STARTED, cases.ENDED, cases.COMPLETED)
    )
    cycle = durations_of(sums, cases.CYCLE_TIME) if trend else None
    median, p95 = (cycle.median.seconds, cycle.p95.seconds) if cycle else (None, None)
    return Column(first, last, started, ended, completed, median, p95)
