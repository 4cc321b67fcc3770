"""Workers and their queues, and the switches for a process or a handler."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse

from monitor.acts import act, done
from monitor.live.regions import live_page
from monitor.workers.health import Health
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.queries import instances, visibility, workers
from workflow_engine.runtime.arguments import tidy
from workflow_engine.text import counted

TIMERS_LISTED = 10


@live_page("workers", "Workers", "Who does the work, what waits for them, and what is paused.", pause=1)
def page(user: Any, query: QueryDict) -> dict[str, Any]:
    health = Health(user)
    timers = health.late_timers(TIMERS_LISTED)
    return {"health": health, "timers": timers, "titles": instances.titles(user, (id_ for id_, _ in timers))}


@requires(Capability.STEER)
def ask_to_pause(request: HttpRequest) -> HttpResponse:
    subject, verb = _subject(request), "unpause" if "lift" in request.GET else "pause"
    kind = "process" if subject["process"] else "handler"
    url = reverse(f"interlock_monitor:{verb}", query={kind: subject[kind]})
    context = {**subject, "verb": verb, "url": url}
    if verb == "unpause":
        context["outlook"], _ = _effect_of_unpausing(request.user, **subject)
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
    outlook, is_held = _effect_of_unpausing(request.user, **_subject(request))
    return done(f"Unpaused. {outlook}", "warning" if is_held else "success")


def _effect_of_unpausing(user: Any, process: str | None, handler: str | None) -> tuple[str, bool]:
    """Says what becomes of the queued calls without this pause, and whether another pause holds any."""
    kind, other = ("process", "handler") if process else ("handler", "process")
    queued = workers.queued_calls(user, kind, tidy(process or handler or ""))
    holding = [it.name for it in workers.pauses(user) if it.kind == other and it.name in queued]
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
    if "process" in request.GET and not visibility.is_visible(request.user, request.GET.get("process", "")):
        raise Http404
    return {kind: request.GET.get(kind) for kind in ("process", "handler")}
