"""Workers and their queues, and the switches for a process or a handler."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from monitor import tallies
from monitor.acts import act, done
from monitor.fleet.health import Health
from monitor.live import region
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires

TIMERS_LISTED = 10


@requires(Capability.VIEW)
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "interlock_monitor/fleet/workers.html")


@region("workers", "interlock_monitor/fleet/workers_live.html", pause=1)
def workers(user: Any, query: QueryDict) -> dict[str, Any]:
    health = Health(tallies.current())
    timers = health.late_timers.order_by("bulk", "due").values_list("instance__id", "due")
    return {"health": health, "timers": timers[:TIMERS_LISTED]}


@requires(Capability.STEER)
def ask_to_pause(request: HttpRequest) -> HttpResponse:
    context = {**_subject(request), "verb": "unpause" if "lift" in request.GET else "pause"}
    return render(request, "interlock_monitor/fleet/pause.html", context)


@act(Capability.STEER)
def pause(request: HttpRequest) -> HttpResponse:
    reason, actor = request.POST.get("reason", ""), request.user.get_username()
    WorkflowEngine.durable().pause(**_subject(request), reason=reason, actor=actor)
    return done("Paused. Calls that are under way will finish.")


@act(Capability.STEER)
def unpause(request: HttpRequest) -> HttpResponse:
    reason, actor = request.POST.get("reason", ""), request.user.get_username()
    WorkflowEngine.durable().unpause(**_subject(request), reason=reason, actor=actor)
    return done("Unpaused. The calls that have queued up begin now.")


def _subject(request: HttpRequest) -> dict[str, str | None]:
    return {kind: request.GET.get(kind) for kind in ("process", "handler")}
