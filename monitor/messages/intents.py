"""Intents: what processes have decided that another system should do."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from monitor.acts import act, done
from monitor.live import region
from monitor.parameters import one_of, page_number
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.core.state.records import IntentState
from workflow_engine.runtime.snapshots import IntentView
from workflow_engine.store.database import sizes
from workflow_engine.store.models import Intent


@requires(Capability.VIEW)
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "interlock_monitor/intents/page.html")


@region("intents", "interlock_monitor/intents/live.html", pause=1)
def intents(user: Any, query: QueryDict) -> dict[str, Any]:
    state = one_of(query, "state", IntentState)
    page = page_number(query).read(
        Intent.objects.filter(state=state).select_related("instance"),
        ["-created_at"],
        sizes.attempt_size(),
    )
    attempts, catalog = sizes.attempts_of(page.rows), WorkflowEngine.durable().context.catalog
    listed = []
    for row in page.rows:
        if row.pk in attempts:  # unless it was purged a moment ago
            instance = row.instance.record
            node = catalog.definition_of(instance).graph.nodes.get(row.node_id)
            intent = IntentView.of(instance, row.record, attempts[row.pk].record)
            listed.append((intent, node.title if node else row.node_id))
    return {"states": list(IntentState), "state": state, "page": page, "intents": listed}


@act(Capability.STEER)
def acknowledge(request: HttpRequest, intent_id: str) -> HttpResponse:
    reason, actor = request.POST.get("reason", ""), request.user.get_username()
    WorkflowEngine.durable().acknowledge(intent_id, actor, reason=reason)
    return done("The intent is acknowledged.")
