"""The list of open tasks, the most pressing first."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import Case, F, Q, QuerySet, When
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from monitor.live import region
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability, can, tasks
from workflow_engine.access.guards import requires
from workflow_engine.core.evidence.attempts import public_id
from workflow_engine.queries import definitions, paging
from workflow_engine.runtime.arguments import tidy
from workflow_engine.store.models import UserTask

PAGE = 50
MOST = 500
SOON = timedelta(days=1)


@requires(Capability.DO_TASKS)
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "interlock_monitor/tasks/inbox.html")


@region("inbox", "interlock_monitor/tasks/list.html", Capability.DO_TASKS, personal=True, pause=1, every=30)
def listing(user: Any, query: QueryDict) -> dict[str, Any]:
    mine, offered = tasks.assigned_to(user), tasks.offered_to(user)
    tabs = {"": ("To do", mine | offered), "mine": ("Mine", mine), "offered": ("My groups’", offered)}
    if can(user, Capability.VIEW):
        tabs["all"] = "All", Q()
    shown = query.get("show", "") if query.get("show", "") in tabs else ""
    found = _matching(UserTask.objects.all(), tidy(query.get("q", "")).strip())
    counts = {key: paging.capped(found.filter(where)) for key, (_, where) in tabs.items() if key}
    counts[""] = counts["mine"] + counts["offered"]
    limit = _limit(query.get("limit", ""))
    many = counts[shown] > paging.COUNTED
    listed = _most_pressing(found, tabs[shown][1], limit, many=many)
    titles, now = definitions.titles(user), WorkflowEngine.durable().context.now()
    kept = QueryDict(mutable=True)
    kept.update({name: query.get(name, "") for name in ("show", "q", "limit") if query.get(name)})
    return {
        "tabs": [
            {"key": key, "label": tab[0], "count": paging.in_words(counts[key])} for key, tab in tabs.items()
        ],
        "shown": shown,
        "kept": kept,
        "tasks": [
            {
                **row,
                "id": public_id(row["uid"], row["id"]),
                "process": titles.get(row["definition_id"]),
                "urgency": urgency(row["due"], now),
            }
            for row in listed
        ],
        "unlisted": max(counts[shown] - limit, 0),
        "many": many,
        "more": limit + PAGE if limit < MOST else None,
    }


def _most_pressing(found: QuerySet[UserTask], where: Q, limit: int, *, many: bool) -> list[Any]:
    """Few are found and then sorted. Of `many`, the first are met sooner by walking all in order."""
    owner = {name: F(f"instance__{name}") for name in ("uid", "definition_id", "state")}
    # As a CASE the condition has no index, so the database takes that of the order.
    rows = found.filter(Case(When(where, then=True), default=False) if many and where else where).values(
        "id", "label", "assignee", "obstacle", "due", "created_at", **owner, owner=F("instance__id")
    )
    order = ("created_at", "instance_id", "id")
    if not many:
        return list(rows.order_by(F("due").asc(nulls_last=True), *order)[:limit])
    dated = list(rows.filter(due__isnull=False).order_by("due", *order)[:limit])
    return dated + list(rows.filter(due=None).order_by(*order)[: limit - len(dated)])


def urgency(due: datetime | None, now: datetime) -> str:
    """As a tone."""
    if due is None or due > now + SOON:
        return "neutral"
    return "danger" if due < now else "warning"


def _matching(found: QuerySet[UserTask], text: str) -> QuerySet[UserTask]:
    if not text:
        return found
    return found.filter(
        Q(label__icontains=text) | Q(instance__id__icontains=text) | tasks.assigned_to_name(text)
    )


def _limit(text: str) -> int:
    return min(max(int(text), PAGE), MOST) if text.isdecimal() and len(text) < 9 else PAGE
