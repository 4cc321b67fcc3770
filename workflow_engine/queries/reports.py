"""Reports on a process, and the instances behind their figures."""

from collections.abc import Mapping
from typing import Any

from django.utils import timezone

from workflow_engine.errors import NotFound
from workflow_engine.queries import paging, targets, visibility
from workflow_engine.reports import figures, lists, upkeep
from workflow_engine.reports.durations import ACCURACY
from workflow_engine.reports.groupings import grouping_of
from workflow_engine.reports.names import Names
from workflow_engine.reports.reporting import Reporter
from workflow_engine.reports.results import (
    Case,
    Column,
    Count,
    Durations,
    Figures,
    Grouping,
    Listing,
    Outcome,
    Path,
    Percentile,
    Report,
    Row,
    Step,
)
from workflow_engine.reports.selection import Selection
from workflow_engine.runtime.context import durable_context

__all__ = [
    "ACCURACY",
    "Case",
    "Column",
    "Count",
    "Durations",
    "Figures",
    "Grouping",
    "Listing",
    "Outcome",
    "Path",
    "Percentile",
    "Report",
    "Row",
    "Selection",
    "Step",
    "instances",
    "listing",
    "report",
    "selection",
]


def selection(process: str, parameters: Mapping[str, Any]) -> Selection:
    """Reads the parameters of an address, and raises `InvalidInput` if they make no sense."""
    today = durable_context().now().astimezone(timezone.get_default_timezone()).date()
    return Selection.parse(process, parameters, today)


def report(user: Any, selected: Selection) -> Report:
    """Raises `NotFound` if the process is unknown or hidden."""
    _check(user, selected)
    is_current = upkeep.catch_up()
    with upkeep.snapshot():
        return Reporter(selected, _running(user, selected)).report(catching_up=not is_current)


def listing(user: Any, selected: Selection, figure: str) -> Listing:
    """Says what the list of a `Count.figure` is, and how long. An unknown figure raises `InvalidInput`."""
    _check(user, selected)
    is_current = upkeep.catch_up()
    grouping, names = grouping_of(selected), Names(selected.process)
    with upkeep.snapshot():
        found = lists.find(grouping, selected.value, figure, names, _running(user, selected))
        return Listing(found.title, *lists.sizes(grouping, selected.value, figure, found), not is_current)


def instances(user: Any, selected: Selection, figure: str, at: paging.Position) -> paging.Page[Case]:
    """Lists the instances behind a figure: the newest first, or for a cycle time the slowest."""
    _check(user, selected)
    upkeep.catch_up()
    names = Names(selected.process)
    found = lists.find(grouping_of(selected), selected.value, figure, names, _running(user, selected))
    page = at.read(found.rows.filter(purged=False).defer("data", "marks"), found.order)
    return page.with_rows(lists.described(page.rows, names))


def _check(user: Any, selected: Selection) -> None:
    process = selected.process
    if not (visibility.is_visible(user, process) and durable_context().catalog.versions(process)):
        raise NotFound(f"No process {process!r} is deployed.")


def _running(user: Any, selected: Selection) -> lists.Running:
    statuses = {figures.RUNNING_LATE: "late", figures.AT_RISK: "at_risk"}
    return {figure: targets.running(user, selected.process, status) for figure, status in statuses.items()}
