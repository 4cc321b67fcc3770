"""Messages and what became of them, and sending one by hand."""

import json
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render

from monitor.acts import act, done
from monitor.live import region
from monitor.messages import near_misses
from monitor.parameters import one_of, page_number, whole_number, words
from monitor.templatetags.interlock_figures import counted
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability, can, idempotency
from workflow_engine.access.guards import requires
from workflow_engine.access.roles import refusal
from workflow_engine.definition.model import EventType
from workflow_engine.errors import InvalidInput, WorkflowError
from workflow_engine.forms import typed
from workflow_engine.runtime.snapshots import every_digit, plain_entries
from workflow_engine.store.base import MISSED, MessageState
from workflow_engine.store.models import Message, Subscription

LOOKS = {
    "delivered": "succeeded",
    "waiting": "pending",
    "expired": "stale",
    "ambiguous": "unknown",
    "resent": "created",
    "discarded": "terminated",
}
TABS = ("missed", *MessageState)


@requires(Capability.VIEW)
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "interlock_monitor/messages/page.html")


@region("messages", "interlock_monitor/messages/live.html", pause=1, every=2)
def messages(user: Any, query: QueryDict) -> dict[str, Any]:
    state, rows = one_of(query, "state", ["", *TABS]), Message.objects.all()
    if state:
        rows = rows.filter(state__in=MISSED if state == "missed" else [state])
    if text := words(query, "q"):
        rows = rows.filter(Q(key=text) | Q(name=text))
    page = page_number(query).read(rows, ["-pk"])
    nearest = near_misses.nearest([row for row in page.rows if row.state in MISSED])
    listed = [(row, LOOKS[row.state], _variables(row), nearest.get(row.pk)) for row in page.rows]
    return {"states": TABS, "state": state, "page": page, "listed": listed, "missed": MISSED}


def _variables(row: Message) -> dict[str, Any]:
    return plain_entries(json.loads(row.variables))


@requires(Capability.SEND)
@every_digit()
def compose(request: HttpRequest) -> HttpResponse:
    """With `like`, it is about sending that missed message again under another name or key."""
    context: dict[str, Any] = {"query": request.GET}
    if (number := whole_number(request.GET, "like")) is not None:
        _require_steering(request)
        missed = get_object_or_404(Message, pk=number)
        context |= {"message": missed, "values": _variables(missed)}
        context["awaited"] = _awaited(words(request.GET, "name"), words(request.GET, "key"))
    return render(request, "interlock_monitor/messages/compose.html", context)


def _awaited(name: str, key: str) -> str:
    """Digests of a name with its key, and of the subscriptions that wait for it. Empty if none does."""
    found = Subscription.objects.filter(type=EventType.MESSAGE, name=name, key=key)
    waiting = sorted(found.values_list("instance_id", "id"))
    return f"{_address(name, key)}{idempotency.fingerprint(repr(waiting))}" if waiting else ""


def _address(name: str, key: str) -> str:
    return idempotency.fingerprint(name, key)


def _require_still_awaited(shown: str, name: str, key: str) -> None:
    """If the right message has come meanwhile, this one would be kept for whatever waits next."""
    if shown.startswith(_address(name, key)) and shown != _awaited(name, key):
        raise WorkflowError(
            f"What waits for “{name}” with the key “{key}” has changed since this was opened, "
            "so nothing was sent. Close this, and look again."
        )


def _require_steering(request: HttpRequest) -> None:
    """A program that may send must not read or take away what others have sent."""
    if not can(request.user, Capability.STEER):
        raise PermissionDenied(refusal(Capability.STEER))


@act(Capability.STEER)
def discard(request: HttpRequest, number: int) -> HttpResponse:
    reason = request.POST.get("reason", "").strip()
    WorkflowEngine.durable().discard_message(number, request.user.get_username(), reason=reason)
    return done("The message is discarded.")


@act(Capability.SEND)
def send(request: HttpRequest) -> HttpResponse:
    engine, actor = WorkflowEngine.durable(), request.user.get_username()
    name, key, ttl, reason = (request.POST.get(it, "").strip() for it in ("name", "key", "ttl", "reason"))
    try:
        variables = typed.read(request.POST.get("variables", ""), "object")
    except InvalidInput as fault:
        raise InvalidInput(f"The variables {fault}.") from None
    if "missed" in request.POST:
        _require_steering(request)
        number = whole_number(request.POST, "missed") or 0
        if Message.objects.filter(pk=number, state__in=MISSED).exists():  # else the engine says its fate
            _require_still_awaited(request.POST.get("awaited", ""), name, key)
        engine.resend_message(
            number, name=name, key=key or None, variables=variables, actor=actor, reason=reason
        )
        return done("The message is sent again, with its variables.")
    if request.POST.get("kind") == "signal":
        reached = engine.send_signal(name, variables, actor, reason=reason)
        return done(
            f"The signal reached {counted(reached, 'instance')}.", "success" if reached else "warning"
        )
    engine.send_message(name, key or None, variables, ttl or None, actor=actor, reason=reason)
    return done("The message is sent.")
