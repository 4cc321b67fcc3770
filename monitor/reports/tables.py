"""The tables of a report's groups and steps."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from monitor.reports import values
from monitor.reports.addresses import behind, report_url
from monitor.reports.values import PERCENTILES, Value
from workflow_engine.queries.reports import Durations, Figures, Report, Row, Selection, Step
from workflow_engine.text import counted

Cells = dict[str, Value]


class Line(NamedTuple):
    label: str
    cells: Cells
    url: str = ""
    special: bool = False
    bar: Sequence[tuple[str, str]] = ()
    """The class and the width of each part."""


class Table(NamedTuple):
    id: str
    title: str
    subject: str
    lines: list[Line]

    @property
    def headings(self) -> list[str]:
        return list(self.lines[0].cells)


def steps(report: Report) -> Table:
    longest = max((it.duration.mean for it in report.steps if it.duration), default=0) or 1
    lines = [Line(it.label, _step(report.selection, it), bar=_time_bar(it, longest)) for it in report.steps]
    return Table("steps", "Steps", "Step", lines)


def groups(report: Report, subject: str, *, has_target: bool) -> list[Table]:
    """Returns the views of the groups, with the one that suits the grouping first."""
    kinds = [(it.state, it.end_event) for it in report.figures.outcomes]

    def outcomes(selection: Selection, figures: Figures) -> Cells:
        own = {(it.state, it.end_event): it for it in figures.outcomes}
        cells = {"Ended": values.count(selection, figures.ended)}
        for kind, outcome in zip(kinds, report.figures.outcomes, strict=True):
            heading = (
                outcome.label if outcome.label not in cells else f"{outcome.label} ({kind[1] or kind[0]})"
            )
            cells[heading] = Value()
            if found := own.get(kind):
                detail = values.count(selection, found.count)
                cells[heading] = values.share(selection, found.share, found.count, detail)
        return cells

    def time(selection: Selection, figures: Figures) -> Cells:
        return _volume_and_time(selection, figures) | (_punctuality(selection, figures) if has_target else {})

    def table(id_: str, title: str, cells: Callable[[Selection, Figures], Cells], rows: list[Row]) -> Table:
        narrowed = ((row, report.selection.narrowed(row.value)) for row in rows)
        lines = [
            Line(row.label, cells(own, row.figures), report_url(own), row.special) for row, own in narrowed
        ]
        return Table(f"groups-{id_}", title, subject, lines)

    tables = [
        table("time", "Volume and time", time, report.rows),
        table("outcomes", "Outcomes", outcomes, report.rows),
    ]
    if busy := [row for row in report.rows if row.figures.tasks]:
        tables.insert(0, table("tasks", "User tasks", lambda selection, it: _step(selection, it.tasks), busy))
    return tables if report.rows else []


def _volume_and_time(selection: Selection, figures: Figures) -> Cells:
    return {
        "Started": values.count(selection, figures.started),
        "Ended": values.count(selection, figures.ended),
        "Completed": values.count(selection, figures.completed),
        **{
            label: values.percentile(selection, figures.cycle_time, name, figures.completed)
            for name, label in PERCENTILES.items()
        },
    }


def _punctuality(selection: Selection, figures: Figures) -> Cells:
    return {
        "On time": values.share(selection, figures.share_on_time, figures.on_time),
        "Completed late": values.count(selection, figures.late),
        "Running late": values.count(selection, figures.running_late, tone="danger"),
        "At risk": values.count(selection, figures.at_risk, tone="warning"),
    }


def _step(selection: Selection, step: Step | None) -> Cells:
    headings = ("Done", "Duration", "Waiting", "Working", "Rework", "By due date")
    if step is None:
        return dict.fromkeys(headings, Value())

    def time(durations: Durations | None) -> Value:
        median, slow = (values.percentile(selection, durations, it, step.done) for it in ("median", "p95"))
        return replace(median, detail=replace(slow, label="95%:")) if durations else median

    done = values.count(selection, step.done)
    if step.done.instances != step.done.number:
        done = replace(done, detail=Value(counted(step.done.instances, "instance"), done.url, label="in"))
    rework = Value()
    if step.rework.number:
        times = Value(counted(step.rework.number, "time"), behind(selection, step.rework))
        rework = values.share(selection, step.rework.number / step.done.number, step.rework, times)
    overdue = values.count(selection, step.overdue, "overdue") if step.overdue.number else None
    punctual = values.share(selection, step.share_by_due_date, step.by_due_date, overdue)
    cells = (done, time(step.duration), time(step.waiting), time(step.working), rework, punctual)
    return dict(zip(headings, cells, strict=True))


def _time_bar(step: Step, longest: float) -> list[tuple[str, str]]:
    """Divides the mean duration, since medians do not add up. A subprocess has no waiting time of its own."""
    whole = step.duration.mean if step.duration else 0
    working = min(step.working.mean * step.working.count / step.done.number, whole) if step.working else 0
    parts = (("waiting" if step.waiting else "whole", whole - working), ("working", working))
    return [(name, f"{seconds / longest:.1%}") for name, seconds in parts]
