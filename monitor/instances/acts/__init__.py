"""What an operator can do to one instance. Each act is a form, which calls one operation of the engine."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods
from django_htmx.http import trigger_client_event

from monitor.instances.acts import data, evidence, lifecycle, repairs
from monitor.instances.acts.base import Act
from monitor.instances.page import instance_or_404
from workflow_engine.access import Capability, can
from workflow_engine.access.guards import problem, requires
from workflow_engine.access.roles import refusal
from workflow_engine.core.state.lifecycle import TRANSITIONS
from workflow_engine.errors import WorkflowError
from workflow_engine.runtime.engine import ProcessInstance

ACTS: dict[str, type[Act]] = {
    **dict.fromkeys(TRANSITIONS, lifecycle.Transit),
    "retry": evidence.Again,
    "verify": evidence.Again,
    "rerun": evidence.Rerun,
    "settle": evidence.Settle,
    "waive": evidence.Waive,
    "release": evidence.Release,
    "revoke": evidence.Revoke,
    "set_variable": data.SetVariable,
    "set_variables": data.SetVariable,
    "send_message": data.SendMessage,
    "send_signal": data.SendSignal,
    "fire_timer": repairs.FireTimer,
    "move_timer": repairs.MoveTimer,
    "move_token": repairs.MoveToken,
    "add_token": repairs.AddToken,
    "cancel_token": repairs.CancelToken,
    "migrate": repairs.Migrate,
}


@requires(Capability.VIEW)
@require_http_methods(["GET", "POST"])
def act(request: HttpRequest, action: str) -> HttpResponse:
    """GET gives the dialog. POST answers 204 when it is done, and otherwise with the dialog's form again."""
    if action not in ACTS:
        raise Http404(f"There is no action {action!r}.")
    instance = instance_or_404(request.user, request.GET.get("instance", ""))
    if not can(request.user, needed := ACTS[action].capability(action, instance)):
        raise PermissionDenied(refusal(needed))
    if "shown" not in request.POST:
        return _answer(request, action, instance)
    with transaction.atomic():
        # Nothing may change between the comparison with what was shown and the act.
        instance.engine.context.store.instances.lock([instance.id], {}, wait=True)
        return _answer(request, action, instance)


def _answer(request: HttpRequest, action: str, instance: ProcessInstance) -> HttpResponse:
    try:
        form = ACTS[action](request, action, instance)
        if not form.is_bound:
            return render(request, "interlock_monitor/instance/dialog.html", {"form": form})
        if not form.in_dialog and form.asks_first():
            return trigger_client_event(HttpResponse(status=204), "dialog", {"url": request.get_full_path()})
        if form.is_valid() and (outcome := form.attempt()):
            return trigger_client_event(HttpResponse(status=204), "toast", {"message": outcome})
    except WorkflowError as error:
        return problem(409, str(error))
    if not form.in_dialog:
        return problem(409, " ".join(str(text) for texts in form.errors.values() for text in texts))
    return render(request, "interlock_monitor/instance/form.html", {"form": form})
