"""The address of a report, and how its parameters read to people."""

import re
from collections.abc import Mapping
from datetime import date

from django.urls import reverse

from workflow_engine.access.saved_reports import SavedReport
from workflow_engine.queries.reports import Count, Selection
from workflow_engine.text import counted

_UNITS = {"d": "day", "w": "week", "m": "month", "y": "year"}


def url(route: str, process: str, parameters: Mapping[str, str | None]) -> str:
    query = {name: value for name, value in parameters.items() if value}
    return reverse(f"interlock_monitor:{route}", args=[process], query=query)


def report_url(selection: Selection, **changes: str | None) -> str:
    return url("report", selection.process, {**selection.parameters(), **changes})


def saved_url(saved: SavedReport) -> str:
    return url("report", saved.process, {**saved.parameters, "saved": str(saved.id)})


def list_url(selection: Selection, figure: str) -> str:
    return url("report_instances", selection.process, {**selection.parameters(), "figure": figure})


def behind(selection: Selection, count: Count | None) -> str:
    """Returns the address of a count's instances, or nothing if it has none."""
    return list_url(selection, count.figure) if count and count.instances else ""


def days(first: date, last: date) -> str:
    """Writes `3 Mar 2026`, `3 Mar – 2 Apr 2026` or `3 Mar 2025 – 2 Apr 2026`."""
    end = f"{last.day} {last:%b %Y}"
    if first == last:
        return end
    return f"{first.day} {first:%b}{f' {first.year}' * (first.year != last.year)} – {end}"


def period(parameters: Mapping[str, str]) -> str:
    if match := re.fullmatch(r"(\d+)(\w)", parameters.get("last", "")):
        return "Today" if match[0] == "1d" else f"Last {counted(int(match[1]), _UNITS[match[2]])}"
    return days(date.fromisoformat(parameters["from"]), date.fromisoformat(parameters["to"]))
