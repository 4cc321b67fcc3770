"""Workers and their queues, and the switches for a process or a handler."""

from typing import Any

from django.db.models import Count
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from monitor import statistics
from monitor.acts import act, done
from monitor.live import region
from monitor.templatetags.interlock_figures import counted
from monitor.workers.health import Health
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.records import JobKind
from workflow_engine.runtime.arguments import tidy
from workflow_engine.store.models import Job

TIMERS_LISTED = 10


@requires(Capability.VIEW)
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "interlock_monitor/workers/page.html")


@region("workers", "interlock_monitor/workers/live.html", pause=1)
def workers(user: Any, query: QueryDict) -> dict[str, Any]:
    health = Health(statistics.current())
    timers = health.late_timers.order_by("bulk", "due").values_list("instance__id", "due")
    return {"health": health, "timers": timers[:TIMERS_LISTED]}


@requires(Capability.STEER)
def ask_to_pause(request: HttpRequest) -> HttpResponse:
    context = {**_subject(request), "verb": "pause"}
    if "lift" in request.GET:
        context |= {"verb": "unpause", "outlook": _outlook(**_subject(request))[0]}
    return render(request, "interlock_monitor/workers/pause.html", context)


@act(Capability.STEER)
def pause(request: HttpRequest) -> HttpResponse:
    reason, actor = request.POST.get("reason", ""), request.user.get_username()
    WorkflowEngine.durable().pause(**_subject(request), reason=reason, actor=actor)
    return done("Paused. Calls that are under way will finish.")


@act(Capability.STEER)
def unpause(request: HttpRequest) -> HttpResponse:
    reason, actor = request.POST.get("reason", ""), request.user.get_username()
    WorkflowEngine.durable().unpause(**_subject(request), reason=reason, actor=actor)
    outlook, is_held = _outlook(**_subject(request))
    return done(f"Unpaused. {outlook}", "warning" if is_held else "success")


def _outlook(process: str | None, handler: str | None) -> tuple[str, bool]:
    """What becomes of the queued calls without this pause, and whether another one holds any."""
    column, other, other_column = "handler", "process", "instance__definition_id"
    if process:
        column, other, other_column = other_column, "handler", column
    calls = Job.objects.filter(kind=JobKind.CALL, instance__state=ProcessState.RUNNING)
    queued = dict(
        calls.filter(**{column: tidy(process or handler or "")})
        .values_list(other_column)
        .annotate(total=Count("*"))
    )
    holding = [it.name for it in WorkflowEngine.durable().pauses() if it.kind == other and it.name in queued]
    held = sum(queued[name] for name in holding)
    sentences = []
    if free := sum(queued.values()) - held:
        sentences.append(f"Workers can take {counted(free, 'queued call')}.")
    sentences += [
        f"The {other} {name} is paused too, and still holds {counted(queued[name], 'call')}."
        for name in holding
    ]
    return " ".join(sentences) or "No call is queued.", bool(held)


def _subject(request: HttpRequest) -> dict[str, str | None]:
    return {kind: request.GET.get(kind) for kind in ("process", "handler")}
