"""The list of open tasks, with its tabs, search and filters."""

from datetime import datetime, timedelta
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from monitor.live.regions import region
from monitor.tasks import filters
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.access.several import MAX_TASKS
from workflow_engine.queries.inbox import lists

TABS = {"": "To do", "mine": "Mine", "offered": "My groups’", "all": "All"}
PAGE = 50
MAX_LIMIT = 500
SOON = timedelta(days=1)


@requires(Capability.DO_TASKS)
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "interlock_monitor/tasks/inbox.html")


@region("inbox", Capability.DO_TASKS, personal=True, pause=1, every=30)
def listing(user: Any, query: QueryDict) -> dict[str, Any]:
    limit = _limit(query.get("limit", ""))
    now = WorkflowEngine.durable().now()
    selection = filters.selection(query, now)
    found = lists.inbox(user, query.get("show", ""), selection, limit)
    counts = {
        key: f"{found.counted:,}+" if n > found.counted else f"{n:,}" for key, n in found.counts.items()
    }
    total = found.counts[found.tab]
    return {
        "tabs": [{"key": key, "label": TABS[key], "count": count} for key, count in counts.items()],
        "shown": found.tab,
        "kept": filters.kept(query),
        "filters": filters.controls(query, selection, found.processes),
        "tasks": [row | {"urgency": urgency(row["due"], now)} for row in found.tasks],
        "picked": query.getlist("pick"),
        "by_words": found.by_words,
        "has_more": found.has_more,
        "unlisted": total - limit if limit < total <= found.counted else None,
        "more": limit + PAGE if limit < MAX_LIMIT else None,
        "most_at_once": MAX_TASKS,
    }


def urgency(due: datetime | None, now: datetime) -> str:
    """Returns the colour of a due date's badge."""
    if due is None or due > now + SOON:
        return "neutral"
    return "danger" if due < now else "warning"


def _limit(text: str) -> int:
    return min(max(int(text), PAGE), MAX_LIMIT) if text.isdecimal() and len(text) < 9 else PAGE
