"""The most common paths of a report, in words and as marks on the diagram."""

from itertools import groupby
from typing import Any

from monitor.diagrams import Marks
from monitor.reports import values
from monitor.reports.addresses import report_url
from workflow_engine.queries.reports import Path, Report


def described(report: Report, chosen: str) -> list[dict[str, Any]]:
    """The path with the id `chosen` is the one on the diagram, or else the most common."""
    selection, paths = report.selection, report.paths
    if not paths:
        return []
    shared = set(paths[0].labels).intersection(*(path.labels for path in paths)) if paths[1:] else set()
    shown = next((path for path in paths if path.id == chosen), paths[0])
    return [
        {
            "url": report_url(selection, path=path.id),
            "is_shown": path is shown,
            "version": path.version,
            "marks": _marks(path),
            "caption": f"{values.percent(path.share)}, drawn on version {path.version}: {route(path)}",
            "difference": _difference(path, shared),
            "width": f"{path.share:.1%}",
            "share": values.share(selection, path.share, path.count),
            "count": values.count(selection, path.count),
            "median": values.percentile(selection, path.duration, "median", path.count),
            "slow": values.percentile(selection, path.duration, "p95", path.count),
        }
        for path in paths
    ]


def route(path: Path) -> str:
    return " → ".join(path.labels) or "From start to end"


def _marks(path: Path) -> Marks:
    marks = Marks()
    for element in (*path.nodes, *path.flows):
        marks.look(element, "passed")
    return marks


def _difference(path: Path, shared: set[str]) -> str:
    """Shortens the long stretches that all paths share, so that what tells them apart stays in view."""
    parts: list[str] = []
    for is_shared, run in groupby(path.labels, shared.__contains__):
        labels = list(run)
        parts += ["…", labels[-1]] if is_shared and len(labels) > 2 else labels
    return " → ".join(parts) or route(path)
