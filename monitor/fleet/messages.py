"""Messages and what became of them, and sending one by hand."""

import json
from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from monitor.acts import act, done
from monitor.fleet import misses
from monitor.fleet.paging import one_of, page_of, whole_number, words
from monitor.live import region
from monitor.templatetags.interlock_figures import counted
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability, can
from workflow_engine.access.guards import requires
from workflow_engine.errors import InvalidInput
from workflow_engine.forms import typed
from workflow_engine.runtime.views import plain_entries
from workflow_engine.store.base import MessageState
from workflow_engine.store.models import Message

LOOKS = {"delivered": "succeeded", "waiting": "pending", "expired": "stale", "ambiguous": "unknown"}


@requires(Capability.VIEW)
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "interlock_monitor/fleet/messages.html")


@region("messages", "interlock_monitor/fleet/messages_live.html", pause=1, every=2)
def messages(user: Any, query: QueryDict) -> dict[str, Any]:
    state, rows = one_of(query, "state", ["", *MessageState]), Message.objects.order_by("-pk")
    if state:
        rows = rows.filter(state=state)
    if text := words(query, "q"):
        rows = rows.filter(Q(key=text) | Q(name=text))
    page = page_of(rows, query)
    nearest = misses.nearest([row for row in page.rows if row.state != MessageState.DELIVERED])
    listed = [
        (row, LOOKS[row.state], plain_entries(json.loads(row.variables)), nearest.get(row.pk))
        for row in page.rows
    ]
    return {"states": list(MessageState), "state": state, "page": page, "listed": listed}


@requires(Capability.SEND)
def compose(request: HttpRequest) -> HttpResponse:
    """With `like`, it starts from that message's variables, to send it again under another name or key."""
    earlier = Message.objects.filter(pk=whole_number(request.GET, "like") or 0).first()
    variables = earlier.variables if earlier and can(request.user, Capability.VIEW) else "{}"
    context = {"query": request.GET, "variables": "" if variables == "{}" else variables}
    return render(request, "interlock_monitor/fleet/compose.html", context)


@act(Capability.SEND)
def send(request: HttpRequest) -> HttpResponse:
    engine, actor = WorkflowEngine.durable(), request.user.get_username()
    name, key, ttl, reason = (request.POST.get(it, "").strip() for it in ("name", "key", "ttl", "reason"))
    try:
        variables = typed.read(request.POST.get("variables", ""), "object")
    except InvalidInput as fault:
        raise InvalidInput(f"The variables {fault}.") from None
    if request.POST.get("kind") == "signal":
        reached = engine.send_signal(name, variables, actor, reason=reason)
        return done(
            f"The signal reached {counted(reached, 'instance')}.", "success" if reached else "warning"
        )
    engine.send_message(name, key or None, variables, ttl or None, actor=actor, reason=reason)
    return done("The message is sent.")
