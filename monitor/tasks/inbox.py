"""The list of open tasks, the most urgent first."""

from datetime import datetime, timedelta
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from monitor.live.regions import region
from monitor.parameters import words
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.queries import definitions, paging, tasks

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
    counts, shown, listed = tasks.inbox(user, query.get("show", ""), words(query, "q"), limit)
    titles, now = definitions.titles(user), WorkflowEngine.durable().now()
    kept = QueryDict(mutable=True)
    kept.update({name: query.get(name, "") for name in ("show", "q", "limit") if query.get(name)})
    return {
        "tabs": [{"key": key, "label": TABS[key], "count": paging.in_words(n)} for key, n in counts.items()],
        "shown": shown,
        "kept": kept,
        "tasks": [
            row | {"process": titles.get(row["definition_id"]), "urgency": urgency(row["due"], now)}
            for row in listed
        ],
        "unlisted": max(counts[shown] - limit, 0),
        "many": counts[shown] > paging.COUNTED,
        "more": limit + PAGE if limit < MAX_LIMIT else None,
    }


def urgency(due: datetime | None, now: datetime) -> str:
    """Returns the colour of a due date's badge."""
    if due is None or due > now + SOON:
        return "neutral"
    return "danger" if due < now else "warning"


def _limit(text: str) -> int:
    return min(max(int(text), PAGE), MAX_LIMIT) if text.isdecimal() and len(text) < 9 else PAGE
