"""The list of reports, a report, the instances behind one of its figures, and their downloads."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from monitor.diagrams import version_or_404
from monitor.formatting import duration
from monitor.parameters import page_number, whole_number
from monitor.processes.views import summaries
from monitor.reports import addresses, headline, paths, tables, trends
from monitor.reports.addresses import report_url
from monitor.reports.values import PERCENTILES
from monitor.workers.health import Health
from workflow_engine.access import Capability, saved_reports
from workflow_engine.access.downloads import streamed
from workflow_engine.access.guards import requires
from workflow_engine.access.saved_reports import SavedReport
from workflow_engine.errors import InvalidInput, NotFound
from workflow_engine.queries import definitions, event_logs, report_tables, reports
from workflow_engine.queries.reports import Report, Selection
from workflow_engine.reports.selection import VARIABLE, VERSION
from workflow_engine.runtime.deployments.processes import Deployment

PERIODS = {"7d": "7 days", "30d": "30 days", "90d": "90 days", "12m": "12 months"}
TABLES = {name: name.replace("-", " ").capitalize() for name in report_tables.TABLES}


def _selected(view: Callable[[HttpRequest, Selection], HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Gives a view the selection in its address. One that makes no sense is refused, never guessed at."""

    @transaction.non_atomic_requests  # A project's transaction would lock SQLite while a report catches up.
    @requires(Capability.VIEW)
    @wraps(view)
    def answer(request: HttpRequest, process: str) -> HttpResponseBase:
        name = version_or_404(request.user, process).title
        try:
            return view(request, reports.selection(process, request.GET))
        except NotFound:
            raise Http404 from None
        except InvalidInput as error:
            context = {"process": process, "name": name, "error": str(error)}
            return render(request, "interlock_monitor/reports/refused.html", context, status=400)

    return answer


@requires(Capability.VIEW)
def listing(request: HttpRequest) -> HttpResponse:
    processes = summaries(request.user, Health(request.user))
    titles = {process["id"]: process["title"] for process in processes}
    saved = [
        {
            "report": it,
            "url": addresses.saved_url(it),
            "process": titles.get(it.process, it.process),
            "period": addresses.period(it.parameters),
            "by": it.parameters.get("by", "").removeprefix(VARIABLE),
        }
        for it in saved_reports.listing(request.user)
    ]
    return render(request, "interlock_monitor/reports/list.html", {"processes": processes, "saved": saved})


@_selected
def page(request: HttpRequest, selection: Selection) -> HttpResponse:
    user, report = request.user, reports.report(request.user, selection)
    target = headline.target_of(user, _version(user, selection).definition.graph.process)
    heading, parameters = _heading(report), selection.parameters()
    running = headline.running(user, report, target)
    has_target = bool(running) or report.figures.share_on_time is not None
    context = {
        **heading,
        **_choices(report),
        "report": report,
        "saved": _saved(request, selection),
        "target": target,
        "volume": headline.volume(report),
        "cycle_time": headline.cycle_time(report, target),
        "running": running,
        "outcomes": headline.outcomes(report),
        "volume_chart": trends.volume(report),
        "time_chart": trends.cycle_time(report, target),
        "groups": tables.groups(report, heading["grouping"], has_target=has_target),
        "steps": tables.steps(report),
        "paths": paths.described(report, request.GET.get("path", "")),
        "slowest_url": addresses.list_url(selection, "slowest"),
        "save_url": addresses.url("save_report", selection.process, parameters),
        "downloads": {label: _download_url(selection, table=name) for name, label in TABLES.items()},
        "logs": {it.upper(): _download_url(selection, log=it) for it in ("xes", "csv")},
        "period": addresses.period(parameters),
        "accuracy": f"{reports.ACCURACY:.0%}",
    }
    return render(request, "interlock_monitor/reports/report.html", context)


@_selected
def instances(request: HttpRequest, selection: Selection) -> HttpResponse:
    figure = request.GET.get("figure", "")
    report = reports.report(request.user, selection if selection.value else replace(selection, by=None))
    context = {
        **_heading(report),
        "meaning": _meaning(report, figure),
        "is_of_now": figure in (report.figures.running_late.figure, report.figures.at_risk.figure),
        "listing": reports.listing(request.user, selection, figure),
        "page": reports.instances(request.user, selection, figure, page_number(request.GET)),
        "query": request.GET,
        "report_url": report_url(selection),
        "download_url": _download_url(selection, figure=figure),
    }
    return render(request, "interlock_monitor/reports/instances.html", context)


@_selected
def download(request: HttpRequest, selection: Selection) -> HttpResponseBase:
    if figure := request.GET.get("figure"):
        return streamed(request, report_tables.instances(request.user, selection, figure))
    if log := request.GET.get("log"):
        days = selection.first_day, selection.last_day
        return streamed(request, event_logs.download(request.user, selection.process, log, *days))
    table = request.GET.get("table", "summary")
    return streamed(request, report_tables.table(request.user, selection, table))


def _saved(request: HttpRequest, selection: Selection) -> SavedReport | None:
    """The saved report that the address names, if the user may see it and the address still shows it."""
    number, parameters = whole_number(request.GET, "saved"), selection.parameters()
    found = saved_reports.listing(request.user, selection.process) if number else []
    return next((it for it in found if (it.id, it.parameters) == (number, parameters)), None)


def _meaning(report: Report, figure: str) -> str:
    """Says which path or which percentile a list is of."""
    for path in report.paths:
        if path.count.figure == figure:
            return paths.route(path)
    steps = filter(None, [*report.steps, report.figures.tasks])
    measured = [report.figures.cycle_time, *(it for s in steps for it in (s.duration, s.waiting, s.working))]
    return " ".join(
        f"The {label.lower()} is {'about ' * (not durations.exact)}{duration(found.seconds)}."
        for durations in filter(None, measured)
        for name, label in PERCENTILES.items()
        if (found := getattr(durations, name)).figure == figure
    )


def _version(user: Any, selection: Selection) -> Deployment:
    """A report that is narrowed to a version is held against that version's target."""
    number = selection.value if selection.by == VERSION else None
    versions = definitions.process_versions(user, selection.process) if number else []
    own = next((version for version in versions if str(version.number) == number), None)
    return own or definitions.process(user, selection.process)


def _download_url(selection: Selection, **what: str) -> str:
    """Has the dates, so that a file that is fetched after midnight still matches the page."""
    return addresses.url("report_file", selection.process, selection.fixed().parameters() | what)


def _heading(report: Report) -> dict[str, Any]:
    selection = report.selection
    labels = {grouping.by: grouping.label for grouping in report.groupings}
    return {
        "process": selection.process,
        "name": report.name,
        "days": addresses.days(selection.first_day, selection.last_day),
        "time_zone": report.time_zone,
        "grouping": labels.get(selection.by or "", (selection.by or "").removeprefix(VARIABLE)),
        "narrowed_to": selection.value and (report.value_label or selection.value),
    }


def _choices(report: Report) -> dict[str, Any]:
    selection, undated = report.selection, {"from": None, "to": None}
    return {
        "periods": [
            (label, report_url(selection, last=last, **undated), last) for last, label in PERIODS.items()
        ],
        "groupings": [
            (it.label, report_url(selection, by=it.by, value=None), it.by.startswith(VARIABLE))
            for it in report.groupings
        ],
        "ungrouped_url": report_url(selection, by=None, value=None),
        "widened_url": report_url(selection, value=None),
    }
