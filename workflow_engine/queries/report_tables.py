"""A report's tables as CSV, for the page and for REST. A column's name says its unit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from typing import Any

from workflow_engine import csv_text
from workflow_engine.errors import InvalidInput
from workflow_engine.queries import paging, reports
from workflow_engine.queries.downloads import Download
from workflow_engine.queries.reports import Case, Durations, Figures, Report, Selection, Step

CHUNK = 1_000
Record = dict[str, Any]


def table(user: Any, selected: Selection, name: str) -> Download:
    """One of `TABLES`. Each row ends with what the report is of and how exact it is."""
    if name not in TABLES:
        raise InvalidInput(f"A report has no table {name!r}. It has: {', '.join(TABLES)}.")
    report, (columns, records) = reports.report(user, selected), TABLES[name]
    about = _about(selected) | {
        "time_zone": report.time_zone,
        "purged_instances_in_report": report.purged,
        "duration_tolerance": 0 if report.exact else reports.ACCURACY,
        "unread_instances_in_report": report.unread,
        "catching_up": report.catching_up,
    }
    rows = ([*map(record.get, columns), *about.values()] for record in records(report))
    return _download(selected, name, csv_text.chunks([*columns, *about], [rows]))


def instances(user: Any, selected: Selection, figure: str) -> Download:
    """All the instances behind a figure. It refuses at once, and then reads them a part at a time."""
    listing = reports.listing(user, selected, figure)
    about = _about(selected) | {
        "purged_instances_left_out": listing.purged,
        "catching_up": listing.catching_up,
    }

    def parts() -> Iterator[csv_text.Rows]:
        page = reports.instances(user, selected, figure, paging.Cursor(None, CHUNK))
        while page.rows:
            yield ([*_case(case).values(), *about.values()] for case in page.rows)
            if page.next is None:
                return
            page = reports.instances(user, selected, figure, paging.Cursor(page.next, CHUNK))

    return _download(selected, "instances", csv_text.chunks([*_CASE, *about], parts()))


def _download(selected: Selection, name: str, chunks: Iterator[str]) -> Download:
    file_name = f"{selected.process}-{name}-{selected.first_day}-{selected.last_day}.csv"
    return Download(file_name, csv_text.MEDIA_TYPE, chunks)


def _about(selected: Selection) -> Record:
    period = {"from": selected.first_day, "to": selected.last_day}
    return {"process": selected.process, **period, "by": selected.by, "narrowed_to": selected.value}


def _seconds(value: float | None) -> float | None:
    return None if value is None else round(value, 3)


def _share(value: float | None) -> float | None:
    return None if value is None else round(value, 6)


def _duration_columns(prefix: str) -> list[str]:
    return [f"{prefix}_{name}_seconds" for name in ("mean", "median", "p90", "p95")]


def _durations(prefix: str, found: Durations | None) -> Record:
    if found is None:
        return {}
    values = found.mean, found.median.seconds, found.p90.seconds, found.p95.seconds
    return dict(zip(_duration_columns(prefix), map(_seconds, values), strict=True))


_WORK = [
    "done",
    *(name for prefix in ("duration", "waiting", "working") for name in _duration_columns(prefix)),
    *("rework", "by_due_date", "overdue", "share_by_due_date"),
]


def _work(step: Step) -> Record:
    return {
        "done": step.done.number,
        **_durations("duration", step.duration),
        **_durations("waiting", step.waiting),
        **_durations("working", step.working),
        "rework": step.rework.number,
        "by_due_date": step.by_due_date.number,
        "overdue": step.overdue.number,
        "share_by_due_date": _share(step.share_by_due_date),
    }


_CASE = [field.name.replace("seconds", "cycle_time_seconds") for field in fields(Case)]


def _case(case: Case) -> Record:
    return dict(zip(_CASE, vars(case).values(), strict=True)) | {"cycle_time_seconds": _seconds(case.seconds)}


def _groups(report: Report) -> Iterator[tuple[Record, Figures]]:
    """The whole comes first, with no `value`, and then the rows of the grouping."""
    yield {"label": report.value_label or "All"}, report.figures
    for row in report.rows:
        yield {"value": row.value, "label": row.label}, row.figures


def _summary(report: Report) -> Iterator[Record]:
    for group, figures in _groups(report):
        tasks = _work(figures.tasks) if figures.tasks else {}
        yield {
            **group,
            **{name: getattr(figures, name).number for name in (*_VOLUME, *_TARGET)},
            **_durations("cycle_time", figures.cycle_time),
            "share_on_time": _share(figures.share_on_time),
            **{f"tasks_{name}": value for name, value in tasks.items()},
        }


def _outcomes(report: Report) -> Iterator[Record]:
    for group, figures in _groups(report):
        for it in figures.outcomes:
            what = {"outcome": it.label, "state": it.state, "end_event": it.end_event}
            yield group | what | {"instances": it.count.number, "share": _share(it.share)}


def _over_time(report: Report) -> Iterator[Record]:
    for group, figures in _groups(report):
        for column in figures.columns:
            yield {
                **group,
                "first_day": column.first_day,
                "last_day": column.last_day,
                **{name: getattr(column, name).number for name in _VOLUME},
                "cycle_time_median_seconds": _seconds(column.median),
                "cycle_time_p95_seconds": _seconds(column.p95),
            }


def _steps(report: Report) -> Iterator[Record]:
    return ({"node": it.node, "label": it.label, "kind": it.kind, **_work(it)} for it in report.steps)


def _paths(report: Report) -> Iterator[Record]:
    for path in report.paths:
        yield {
            "path": path.id,
            "steps": " → ".join(path.labels),
            "nodes": path.nodes,
            "version": path.version,
            "instances": path.count.number,
            "share": _share(path.share),
            **_durations("cycle_time", path.duration),
        }


_GROUP = ("value", "label")
_VOLUME = ("started", "ended", "completed")
_CYCLE = _duration_columns("cycle_time")
_TARGET = ("on_time", "late", "target_unknown", "running_late", "at_risk")
TABLES: dict[str, tuple[Sequence[str], Callable[[Report], Iterator[Record]]]] = {
    "summary": (
        [*_GROUP, *_VOLUME, *_CYCLE, *_TARGET, "share_on_time", *(f"tasks_{it}" for it in _WORK)],
        _summary,
    ),
    "outcomes": ([*_GROUP, "outcome", "state", "end_event", "instances", "share"], _outcomes),
    "over-time": (
        [*_GROUP, "first_day", "last_day", *_VOLUME, "cycle_time_median_seconds", "cycle_time_p95_seconds"],
        _over_time,
    ),
    "steps": (["node", "label", "kind", *_WORK], _steps),
    "paths": (["path", "steps", "nodes", "version", "instances", "share", *_CYCLE], _paths),
    "slowest": (_CASE, lambda report: map(_case, report.slowest)),
}
"""The columns of each table, which it has even without rows, and what makes its rows."""
