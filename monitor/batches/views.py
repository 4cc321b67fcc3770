"""One action on many instances: the confirmation, the progress, and what became of each."""

from collections import Counter, defaultdict
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from monitor import variables
from monitor.acts import act, done, go_to
from monitor.batches import confirmation
from monitor.batches.selection import Selection
from monitor.live import region
from monitor.parameters import one_of, page_number, whole_number
from monitor.templatetags.interlock_figures import counted
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.core.state.lifecycle import TRANSITIONS, ProcessState, allowed_operations
from workflow_engine.definition.graph import Graph
from workflow_engine.errors import InvalidInput, WorkflowError
from workflow_engine.forms import typed
from workflow_engine.runtime.arguments import tidy
from workflow_engine.runtime.maintenance.batches import MAX_INSTANCES, needs_reason
from workflow_engine.store.database import presence
from workflow_engine.store.models import Batch, Deployment, Incident, Variable

EXAMPLES = 5
_UNFINISHED = TRANSITIONS["terminate"].sources


class Action(NamedTuple):
    verb: str
    effect: str
    final: bool = False


ACTIONS = {
    "retry": Action("Retry", "Runs the failed step again, unless it may have taken effect."),
    "verify": Action("Verify", "Asks the verifier what became of a call in doubt."),
    "release": Action("Release", "Makes the calls withheld since a restore, even if they were made before."),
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


Version = tuple[str, int, str]
"""A process, its number and its digest."""


class Candidate(NamedTuple):
    serial: int
    id: str
    state: str
    version: Version
    actions: str
    """Those that can apply to it, with spaces between them."""


def _graph(version: Version) -> Graph:
    return WorkflowEngine.durable().context.catalog.definition(*version).graph


def _candidates(selection: Selection) -> list[Candidate]:
    @cache
    def actions(state: str, version: Version, attention: bool, fenced: bool, has_incident: bool) -> str:
        allowed = allowed_operations(ProcessState(state)) + ["release"] * fenced
        if state in _UNFINISHED:
            verifiable = attention and bool(_graph(version).verifier)
            allowed += ["set_variables", *["retry"] * has_incident, *["verify"] * verifiable]
        return " ".join(allowed)

    incidents = Exists(Incident.objects.filter(instance=OuterRef("pk")))
    columns = ("serial", "id", "state", "definition_id", "definition_version", "attention", "fenced")
    rows = list(selection.rows().values_list(*columns, incidents)[: MAX_INSTANCES + 1])
    versions = Deployment.objects.values_list("definition_id", "number", "digest")
    digests, found = {(process, number): digest for process, number, digest in versions}, []
    for serial, id_, state, process, number, *flags in rows:
        version = process, number, digests[process, number]
        found.append(Candidate(serial, id_, state, version, actions(state, version, *flags)))
    if len(found) > MAX_INSTANCES:
        raise InvalidInput(f"A batch takes at most {MAX_INSTANCES:,} instances. Narrow the filters.")
    return found


@never_cache
@requires(Capability.STEER)
def new(request: HttpRequest) -> HttpResponse:
    asked = Selection.of(request.GET)
    selection = asked.as_of_now()
    try:
        candidates = _candidates(selection)
    except InvalidInput as fault:
        return render(request, "interlock_monitor/batches/new.html", {"fault": fault}, status=400)
    states, groups = Counter(it.state for it in candidates), defaultdict(list)
    for candidate in candidates:
        groups[candidate.actions].append(candidate.serial)
    able = {
        name: sum(len(its) for allowed, its in groups.items() if name in allowed.split()) for name in ACTIONS
    }
    context = {
        "total": states.total(),
        "states": dict(states),
        "actions": [
            {
                "name": name,
                "about": action,
                "able": able[name],
                "needs_reason": needs_reason(name),
            }
            for name, action in ACTIONS.items()
            if able[name] or name != "release"
        ],
        "chosen": request.GET.get("action"),
        "asked": asked,
        "counted": confirmation.pack(groups),
        "selection": selection,
        "incident": Incident.objects.filter(cause=asked.filters.get("incident", "")).first(),
        "examples": [it.id for it in candidates[:EXAMPLES]],
        "unnamed": max(states.total() - EXAMPLES, 0),
        "versions": sorted({it.version[:2] for it in candidates if it.state in _UNFINISHED}),
    }
    return render(request, "interlock_monitor/batches/new.html", context)


@act(Capability.STEER)
def begin(request: HttpRequest) -> HttpResponse:
    selection, action = Selection.of(request.GET), request.POST.get("action", "")
    if action not in ACTIONS:
        raise InvalidInput("Choose what to do with them.")
    candidates, shown = _candidates(selection), whole_number(request.POST, "confirmed") or 0
    if ACTIONS[action].final and len(candidates) > shown:
        raise WorkflowError(
            f"{len(candidates):,} match by now, not {shown:,}. Reload the page and look again."
        )
    if groups := confirmation.unpack(request.POST):
        was_able = {serial: action in allowed.split() for allowed, its in groups.items() for serial in its}
        # One that the action has come to apply to was not in the button's count.
        candidates = [
            it
            for it in candidates
            if it.serial in was_able and (was_able[it.serial] or action not in it.actions.split())
        ]
    arguments = _variable(request.POST, selection, candidates) if action == "set_variables" else {}
    batch = selection.begin(request, action, arguments, [it.id for it in candidates], shown)
    return go_to(request, reverse("interlock_monitor:batch", args=[batch.id]))


def _variable(posted: QueryDict, selection: Selection, candidates: list[Candidate]) -> dict[str, Any]:
    name, text = tidy(posted.get("name", "")).strip(), posted.get("value", "").strip()
    if not text:
        raise InvalidInput("Give the variable a value. To empty it, write null.")
    declared = [variables.declarations(_graph(version)) for version in {it.version for it in candidates}]
    types = {found[name] for found in declared if name in found}
    if not types and not Variable.objects.filter(id=name, instance__in=selection.rows()).exists():
        variables.check_new_name(name)
    named = sorted(filter(None, types))
    if len(named) > 1:
        raise InvalidInput(
            f"These instances declare {name} as {' and as '.join(named)}. Take each kind by itself."
        )
    is_literal = text == "null" or text[0] == '"' or (text[0] in "[{" and not types & set(typed.TEXT_TYPES))
    try:
        return {"variables": {name: typed.read(text, named[0] if named and not is_literal else None)}}
    except InvalidInput as fault:
        raise InvalidInput(f"The value {fault}.") from None


@requires(Capability.VIEW)
def listing(request: HttpRequest) -> HttpResponse:
    return render(request, "interlock_monitor/batches/page.html")


@region("batches", "interlock_monitor/batches/live.html", every=2)
def all_batches(user: Any, query: QueryDict) -> dict[str, Any]:
    rows = Batch.objects.filter(state="running") if query.get("state") == "running" else Batch.objects.all()
    page = page_number(query).read(rows, ["-pk"])
    return {"page": page, "batches": [(batch, title(batch)) for batch in page.rows]}


@requires(Capability.VIEW)
def page(request: HttpRequest, batch_id: int) -> HttpResponse:
    if (batch := Batch.objects.filter(pk=batch_id).first()) is None:
        raise Http404
    return render(request, "interlock_monitor/batch/page.html", {"batch": batch, "title": title(batch)})


@region("batch", "interlock_monitor/batch/live.html", every=1)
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
        "page": page_number(query).read(batch.items.filter(state=shown), ["pk"]),
        "stalled": running and not presence.running(WorkflowEngine.durable().context.now()).exists(),
    }


@act(Capability.STEER)
def cancel(request: HttpRequest, batch_id: int) -> HttpResponse:
    reason, actor = request.POST.get("reason", ""), request.user.get_username()
    WorkflowEngine.durable().batches.cancel(batch_id, actor, reason=reason)
    return done("The batch is cancelled. What it has done stays done.")
