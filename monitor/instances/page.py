from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from monitor.diagrams import Marks
from monitor.live import region
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires


@requires(Capability.VIEW)
def page(request: HttpRequest, instance_id: str) -> HttpResponse:
    return render(request, "interlock_monitor/instance/page.html", {"id": instance_id})


@region("instance", "interlock_monitor/instance/live.html", instance="id")
def instance(user: Any, query: QueryDict) -> dict[str, Any]:
    snapshot, marks = WorkflowEngine.durable().instance(query.get("id", "")).snapshot(), Marks()
    for node_id, count in snapshot.tokens.items():
        marks.look(node_id, "active")
        marks.badge(node_id, "running", count)
    return {"snapshot": snapshot, "marks": marks}
