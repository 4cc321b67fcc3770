"""The page on which a person names a substitute, and an admin names one for others."""

from datetime import date, timedelta
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache

from monitor.acts import act, go_to
from workflow_engine import InvalidInput, NotFound, WorkflowEngine
from workflow_engine.access import Capability, absences
from workflow_engine.access.guards import requires
from workflow_engine.access.zones import zone_of
from workflow_engine.queries import absences as absence_queries
from workflow_engine.queries.absences import AbsenceView
from workflow_engine.users import lookup

MAX_SUGGESTIONS = 500
MAX_LISTED = 20


@never_cache
@requires(Capability.DO_TASKS)
def page(request: HttpRequest) -> HttpResponse:
    user, now, unknown = request.user, WorkflowEngine.durable().now(), None
    try:
        away = absence_queries.subject(user, request.GET.get("user", "").strip())
    except NotFound as error:
        away, unknown = user, str(error)
    name = away.get_username()
    own = absences.upcoming(user, name)
    gaps = {who: _gaps(user, it) for who, it in {it.substitute: it for it in own if it.can_cover}.items()}
    context = {
        "name": name,
        "is_own": away.pk == user.pk,
        "unknown": unknown,
        "now": now,
        "today": timezone.localdate(now).isoformat(),
        "absences": [_period(it) | gaps.get(it.substitute, {}) for it in own],
        "covering": list(map(_period, absence_queries.covered_by(user, name))),
        "names": [it.get_username() for it in lookup.assignees()[:MAX_SUGGESTIONS]],
    }
    return render(request, "interlock_monitor/tasks/absence.html", context)


def _period(absence: AbsenceView) -> dict[str, Any]:
    return {"absence": absence, "last_moment": absence.ends_at - timedelta.resolution}


def _gaps(user: Any, absence: AbsenceView) -> dict[str, Any]:
    found, is_partial = absence_queries.uncovered(user, absence)
    return {"uncovered": found[:MAX_LISTED], "has_more": is_partial or len(found) > MAX_LISTED}


@act(Capability.DO_TASKS)
def add(request: HttpRequest) -> HttpResponse:
    posted = request.POST
    try:
        since, until = (date.fromisoformat(posted.get(key, "")) for key in ("since", "until"))
    except ValueError:
        raise InvalidInput("Choose the first and the last day.") from None
    with timezone.override(zone_of(request.COOKIES)):
        added = absences.add(
            request.user, posted.get("substitute", ""), until, since, absent=posted.get("user")
        )
    return _back(request, added, f"{added.substitute} is named as the substitute.")


@act(Capability.DO_TASKS)
def remove(request: HttpRequest, absence_id: int) -> HttpResponse:
    return _back(request, absences.remove(request.user, absence_id), "The absence is removed.")


def _back(request: HttpRequest, absence: AbsenceView, message: str) -> HttpResponse:
    query = {} if absence.absent == request.user.get_username() else {"user": absence.absent}
    return go_to(request, reverse("interlock_tasks:absence", query=query), message)
