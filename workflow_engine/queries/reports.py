"""Reports on a process, and the instances behind their figures."""

from collections.abc import Mapping
from typing import Any

from django.utils import timezone

from workflow_engine.queries import paging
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

ACCURACY = 0.01


def selection(process: str, parameters: Mapping[str, Any]) -> Selection:
    """Reads the parameters of an address, and raises `InvalidInput` if they make no sense."""
    today = durable_context().now().astimezone(timezone.get_default_timezone()).date()
    return Selection.parse(process, parameters, today)


def report(user: Any, selected: Selection) -> Report:
    """Raises `NotFound` if the process is unknown or hidden."""
    raise NotImplementedError


def listing(user: Any, selected: Selection, figure: str) -> Listing:
    """Says what the list of a `Count.figure` is, and how long. An unknown figure raises `InvalidInput`."""
    raise NotImplementedError


def instances(user: Any, selected: Selection, figure: str, at: paging.Position) -> paging.Page[Case]:
    """Lists the instances behind a figure: the newest first, or for a cycle time the slowest."""
    raise NotImplementedError
