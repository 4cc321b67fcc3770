"""The figures at the top of a report."""

from contextlib import suppress
from dataclasses import replace
from itertools import cycle
from typing import Any, NamedTuple

from monitor.formatting import duration, instances_url
from monitor.reports import values
from monitor.reports.values import PERCENTILES, Value
from workflow_engine.definition.model import Process, WorkingTime
from workflow_engine.definition.schedule import parse_duration
from workflow_engine.errors import InvalidInput
from workflow_engine.queries import targets
from workflow_engine.queries.reports import Report

_COLOURS = 5
"""How many colours the stylesheet has for the end events of completed instances."""


class Target(NamedTuple):
    words: str
    seconds: float | None = None
    """Only if it is the same length of time for every instance."""
    typical: float | None = None
    """The seconds that usually pass in a target of working time."""


def target_of(user: Any, process: Process) -> Target | None:
    if not (target := process.target):
        return None
    if isinstance(target, WorkingTime):
        amount, unit = (target.working_days, "day") if target.working_days else (target.working_hours, "hour")
        if not str(amount).startswith("="):
            words = f"{amount} working {unit}{'s' * (amount != 1)}"
            return Target(words, typical=targets.typical_seconds(user, target))
    else:
        with suppress(InvalidInput):
            seconds = parse_duration(target).total_seconds()
            return Target(duration(seconds), seconds)
    return Target("set for each instance")


def volume(report: Report) -> dict[str, Value]:
    selection, figures = report.selection, report.figures
    completed = values.count(selection, figures.completed, "completed")
    return {
        "Started": values.count(selection, figures.started),
        "Ended": replace(values.count(selection, figures.ended), detail=completed),
    }


def cycle_time(report: Report, target: Target | None) -> dict[str, Value]:
    selection, figures = report.selection, report.figures
    stats = {}
    for name, label in PERCENTILES.items():
        stats[label] = values.percentile(selection, figures.cycle_time, name, figures.completed)
        if figures.cycle_time and target and target.seconds is not None:
            over = getattr(figures.cycle_time, name).seconds - target.seconds
            words = f"{duration(over)} over" if over > 0 else "Within the target"
            detail = Value(
                words, about=over > 0 and stats[label].about, tone="danger" if over > 0 else "success"
            )
            stats[label] = replace(stats[label], detail=detail)
    if target or figures.share_on_time is not None:
        late = values.count(selection, figures.late, "late")
        if figures.target_unknown.number:
            late = replace(late, detail=values.count(selection, figures.target_unknown, "unknown"))
        elif (judged := figures.on_time.number + figures.late.number) < figures.completed.number:
            late = replace(late, detail=Value(f"{figures.completed.number - judged:,} had no target"))
        on_time = values.share(selection, figures.share_on_time, figures.on_time)
        stats["On time"] = replace(on_time, detail=late if figures.completed.number else None)
    return stats


def running(user: Any, report: Report, target: Target | None) -> dict[str, Value]:
    """The instances that have not ended belong to no period."""
    selection, late, at_risk = report.selection, report.figures.running_late, report.figures.at_risk
    if not (target or late.number or at_risk.number):
        return {}
    unknown = None
    if selection.value is None and (number := targets.running(user, selection.process, "unknown").count()):
        unknown = Value(f"{number:,} unknown", instances_url(definition=selection.process, target="unknown"))
    return {
        "Late": replace(values.count(selection, late, tone="danger"), detail=unknown),
        "At risk": values.count(selection, at_risk, tone="warning"),
    }


def outcomes(report: Report) -> list[dict[str, Any]]:
    colours = cycle(range(_COLOURS))
    return [
        {
            "label": it.label,
            "look": f"outcome-{next(colours)}" if it.state == "completed" else f"outcome-{it.state}",
            "share": values.share(report.selection, it.share, it.count),
            "number": it.count.number,
        }
        for it in report.figures.outcomes
    ]
