"""Intents: what processes have decided that another system should do."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict

from monitor.acts import act, done
from monitor.live.regions import live_page
from monitor.parameters import one_of, page_number
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.queries import evidence, instances
from workflow_engine.runtime.snapshots import IntentState


@live_page(
    "intents",
    "Intents",
    "What processes have decided that another system should do. That system acknowledges each.",
    pause=1,
)
def page(user: Any, query: QueryDict) -> dict[str, Any]:
    state = one_of(query, "state", IntentState)
    found = evidence.newest_intents(user, page_number(query), state)
    titles = instances.titles(user, (intent.instance_id for intent, _ in found.rows))
    return {
        "states": list(IntentState),
        "state": state,
        "page": found,
        "intents": found.rows,
        "titles": titles,
    }


@act(Capability.STEER)
def acknowledge(request: HttpRequest, intent_id: str) -> HttpResponse:
    reason, actor = request.POST.get("reason", ""), request.user.get_username()
    instances.owner_of(request.user, intent_id)
    WorkflowEngine.durable().acknowledge(intent_id, actor, reason=reason)
    return done("The intent is acknowledged.")
