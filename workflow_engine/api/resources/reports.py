"""Reports on a process, and its event log. A process's id may hold slashes, so it comes last in each path."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal
from urllib.parse import urlencode

from django.urls import reverse
from pydantic import Field

from workflow_engine.api.http.inputs import Query
from workflow_engine.api.http.pages import Page, Paged, linked
from workflow_engine.api.http.routes import ApiRequest, Routes
from workflow_engine.errors import InvalidInput
from workflow_engine.queries import event_logs, report_tables, reports
from workflow_engine.queries.downloads import Download
from workflow_engine.users.roles import Capability

routes = Routes("Reports", "How a process does over any period, and its event log")

INSTANCES = "instances"


class Selected(Query):
    first_day: Annotated[str | None, Field(alias="from")] = None
    """The first day, such as 2030-01-01. Days are those of the site's time zone."""
    to: str | None = None
    """The last day. Without it, the period ends today."""
    last: str | None = None
    """Instead of `from` and `to`: days, weeks, months or years up to today, such as 12m or 30d (default)."""
    by: str | None = None
    """Groups by `version`, `group`, `person` or `variable:NAME`."""
    value: str | None = None
    """Narrows everything to the row of `by` that has this `value`."""

    def of(self, process: str) -> reports.Selection:
        return reports.selection(process, self.model_dump(by_alias=True))


class OfFigure(Selected, Paged):
    figure: str
    """The `figure` of a count or a percentile in the report, or `slowest`."""


class OfTable(Selected):
    table: Annotated[str, Field(json_schema_extra={"enum": [*report_tables.TABLES, INSTANCES]})] = "summary"
    figure: str | None = None
    """For the table `instances`: the `figure` of a count in the report, or `slowest`."""


class OfLog(Query):
    format: Literal["xes", "csv"] = "xes"
    first_day: Annotated[str | None, Field(alias="from")] = None
    """Only instances that were created on this day or later, such as 2030-01-01, in the site's time zone."""
    to: str | None = None
    """With `from`: the last such day."""
    lifecycle: bool = False
    """An event for each transition, such as start and complete, instead of one for each step."""


@dataclass(frozen=True)
class ReportRow(reports.Row):
    instances_url: str
    """Add `&figure=` and the `figure` of a count in this row, to list its instances."""


@dataclass(frozen=True)
class ProcessReport(reports.Report):
    rows: list[ReportRow]  # type: ignore[assignment]  # Nothing adds to the list.
    instances_url: str
    """Add `&figure=` and the `figure` of any count outside `rows`, to list its instances."""


@dataclass
class FigurePage(Page[reports.Case]):
    title: str
    total: int
    """The length of the whole list."""
    purged: int
    """How many more instances the figure counts."""
    catching_up: bool
    """There is history that has not been counted yet, so the list may lack instances."""


@routes.add("GET reports/<path:process>/", Capability.VIEW)
def get_report(call: ApiRequest, process: str, query: Selected) -> ProcessReport:
    """Report on a process

    It has the figures of the report's page. Durations are in seconds, and shares are between 0 and 1.
    Durations that are not `exact` are right to within 1%.
    """
    selected = query.of(process)
    found, fixed = reports.report(call.user, selected), selected.fixed()
    rows = [
        ReportRow(**vars(it), instances_url=_list_url(call, fixed.narrowed(it.value))) for it in found.rows
    ]
    return ProcessReport(**{**vars(found), "rows": rows}, instances_url=_list_url(call, fixed))


@routes.add("GET report-instances/<path:process>/", Capability.VIEW)
def list_report_instances(call: ApiRequest, process: str, query: OfFigure) -> FigurePage:
    """List the instances behind a figure of a report

    The newest come first or, for a cycle time, the slowest.
    """
    selected = query.of(process)
    listing = reports.listing(call.user, selected, query.figure)
    page = linked(call, reports.instances(call.user, selected, query.figure, query.position))
    return FigurePage(page.next, page.previous, page.results, **vars(listing))


@routes.add("GET report-tables/<path:process>/", Capability.VIEW, media_types=("text/csv",))
def download_report_table(call: ApiRequest, process: str, query: OfTable) -> Download:
    """Download a table of a report as CSV"""
    if (query.table == INSTANCES) != bool(query.figure):
        raise InvalidInput(f"Give `figure` together with `table={INSTANCES}`.")
    if query.figure:
        return report_tables.instances(call.user, query.of(process), query.figure)
    return report_tables.table(call.user, query.of(process), query.table)


@routes.add("GET event-logs/<path:process>/", Capability.VIEW, media_types=("application/xml", "text/csv"))
def download_event_log(call: ApiRequest, process: str, query: OfLog) -> Download:
    """Download a process's event log, for process mining

    It has a trace for each instance, and is sent while it is being read.
    """
    period: tuple[date, ...] = ()
    if query.first_day or query.to:
        selected = reports.selection(process, {"from": query.first_day, "to": query.to})
        period = selected.first_day, selected.last_day
    return event_logs.download(call.user, process, query.format, *period, lifecycle=query.lifecycle)


def _list_url(call: ApiRequest, selected: reports.Selection) -> str:
    path = reverse("interlock_api:list-report-instances", args=[selected.process])
    return call.request.build_absolute_uri(f"{path}?{urlencode(selected.parameters())}")
