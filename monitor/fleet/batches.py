"""One action on many instances: the confirmation, the progress, and what became of each."""

from collections import Counter
from typing import Any, NamedTuple

from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from monitor.acts import act, done, go_to
from monitor.fleet.paging import one_of, page_of, whole_number
from monitor.fleet.selection import Selection
from monitor.live import region
from monitor.templatetags.interlock_figures import counted
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.core.lifecycle import TRANSITIONS
from workflow_engine.errors import InvalidInput, WorkflowError
from workflow_engine.forms import typed
from workflow_engine.store.database import presence
from workflow_engine.store.models import Batch, Incident

EXAMPLES = 5
_UNFINISHED = TRANSITIONS["terminate"].sources


class Action(NamedTuple):
    verb: str
    effect: str
    final: bool = False


ACTIONS = {
    "retry": Action("Retry", "Runs the failed step again, unless it may have taken effect."),
    "verify": Action("Verify", "Asks the verifier what became of a call in doubt."),
    "set_variables": Action("Edit", "Gives one variable the same value in all of them."),
    "suspend": Action("Suspend", "Holds them. Results and messages are kept for later."),
    "resume": Action("Resume", "Timers that fell due meanwhile fire at once."),
    "start": Action("Start", "For those that are created or suspended."),
    "complete": Action("Complete", "Ends them as completed, where their evidence allows.", final=True),
    "terminate": Action("Terminate", "Ends them, their tasks and children. Nothing is undone.", final=True),
    "fail": Action("Fail", "Ends them as failed. Nothing is undone.", final=True),
}


def title(batch: Batch) -> str:
    many = counted(batch.total, "instance")
    if batch.action != "migrate":
        return f"{ACTIONS[batch.action].verb} {many}"
    trial = "Dry run: migrate" if batch.arguments.get("dry_run") else "Migrate"
    return f"{trial} {many} to version {batch.arguments['version']}"


@never_cache
@requires(Capability.STEER)
def new(request: HttpRequest) -> HttpResponse:
    asked = Selection.of(request.GET)
    selection = asked.as_of_now()
    try:
        rows = selection.rows()
    except InvalidInput as fault:
        return render(request, "interlock_monitor/fleet/new_batch.html", {"fault": fault}, status=400)
    groups = rows.order_by().values_list("definition_id", "definition_version", "state", "attention")
    states, troubled, versions = Counter[str](), 0, set()
    for process, version, state, attention, number in groups.annotate(Count("pk")):
        states[state] += number
        troubled += number * attention
        if state in _UNFINISHED:
            versions.add((process, version))
    able = {name: sum(states[state] for state in change.sources) for name, change in TRANSITIONS.items()}
    able |= {"retry": troubled, "verify": troubled, "set_variables": able["terminate"]}
    context = {
        "total": states.total(),
        "states": dict(states),
        "actions": [
            {
                "name": name,
                "about": action,
                "able": able[name],
                "needs_reason": name in TRANSITIONS and TRANSITIONS[name].needs_reason,
            }
            for name, action in ACTIONS.items()
        ],
        "chosen": request.GET.get("action"),
        "asked": asked,
        "selection": selection,
        "incident": Incident.objects.filter(cause=asked.filters.get("incident", "")).first(),
        "examples": rows.values_list("id", flat=True)[:EXAMPLES],
        "unnamed": max(states.total() - EXAMPLES, 0),
        "versions": sorted(versions),
    }
    return render(request, "interlock_monitor/fleet/new_batch.html", context)


@act(Capability.STEER)
def begin(request: HttpRequest) -> HttpResponse:
    selection, action = Selection.of(request.GET), request.POST.get("action", "")
    if action not in ACTIONS:
        raise InvalidInput("Choose what to do with them.")
    confirmed, total = whole_number(request.POST, "confirmed") or 0, selection.rows().count()
    if not total:
        raise WorkflowError("No instance matches any more.")
    if ACTIONS[action].final and total > confirmed:
        raise WorkflowError(f"{total:,} match by now, not {confirmed:,}. Reload the page and look again.")
    arguments = _variable(request.POST) if action == "set_variables" else {}
    batch = selection.begin(action, arguments, request.POST.get("reason", ""), request.user.get_username())
    return go_to(request, reverse("interlock_monitor:batch", args=[batch.id]))


def _variable(posted: QueryDict) -> dict[str, Any]:
    if not posted.get("value", "").strip():
        raise InvalidInput("Give the variable a value. To empty it, write null.")
    try:
        return {"variables": {posted.get("name", "").strip(): typed.read(posted.get("value", ""), None)}}
    except InvalidInput as fault:
        raise InvalidInput(f"The value {fault}.") from None


@requires(Capability.VIEW)
def listing(request: HttpRequest) -> HttpResponse:
    return render(request, "interlock_monitor/fleet/batches.html")


@region("batches", "interlock_monitor/fleet/batches_live.html", every=2)
def all_batches(user: Any, query: QueryDict) -> dict[str, Any]:
    page = page_of(Batch.objects.order_by("-pk"), query)
    return {"page": page, "batches": [(batch, title(batch)) for batch in page.rows]}


@requires(Capability.VIEW)
def page(request: HttpRequest, batch_id: int) -> HttpResponse:
    if (batch := Batch.objects.filter(pk=batch_id).first()) is None:
        raise Http404
    return render(request, "interlock_monitor/fleet/batch.html", {"batch": batch, "title": title(batch)})


@region("batch", "interlock_monitor/fleet/batch_live.html", every=1)
def progress(user: Any, query: QueryDict) -> dict[str, Any]:
    batch = Batch.objects.filter(pk=whole_number(query, "batch") or 0).first()
    if batch is None:
        return {}
    running, trial = batch.state == "running", batch.arguments.get("dry_run")
    left = batch.total - batch.succeeded - batch.failed
    tabs = {
        "failed": ("Cannot move" if trial else "Refused", batch.failed),
        "succeeded": ("Can move" if trial else "Done", batch.succeeded),
        "pending" if running else "cancelled": ("To do" if running else "Cancelled", left),
    }
    tabs = {state: tab for state, tab in tabs.items() if tab[1]} or {"succeeded": tabs["succeeded"]}
    shown = one_of(query, "results", tabs)
    return {
        "batch": batch,
        "took": batch.ended_at and batch.ended_at - batch.created_at,
        "tabs": tabs,
        "shown": shown,
        "page": page_of(batch.items.filter(state=shown).order_by("pk"), query),
        "stalled": running and not presence.running(WorkflowEngine.durable().kernel.now()).exists(),
    }


@act(Capability.STEER)
def cancel(request: HttpRequest, batch_id: int) -> HttpResponse:
    WorkflowEngine.durable().batches.cancel(batch_id, request.user.get_username())
    return done("The batch is cancelled. What it has done stays done.")
