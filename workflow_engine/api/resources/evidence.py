"""Stages, attempts, incidents and intents."""

from typing import Annotated, Any

from pydantic import Field

from workflow_engine.api.http.inputs import Reasoned
from workflow_engine.api.http.pages import OfInstances, Page, linked, single_page
from workflow_engine.api.http.routes import ApiRequest, Routes
from workflow_engine.queries import evidence, instances
from workflow_engine.queries.instance import records
from workflow_engine.runtime import snapshots
from workflow_engine.runtime.snapshots import AttemptView, IncidentView, IntentView, ProcessSnapshot
from workflow_engine.users.roles import Capability

routes = Routes("Evidence", "Stages, attempts, unknown outcomes, incidents and intents")

ResumeRecord = Annotated[
    dict[str, Any],
    Field(
        description="`variables` with their versions; `stages` by node id, each with its `state`, `stale`, "
        "`reasons`, `actions` and `attempts`; the `blocked` follow-ups; `incidents`; `intents`; and the "
        "`operations` and `actions` that are allowed next."
    ),
]


class WhichAttempts(OfInstances):
    outcome: snapshots.Outcome | None = None
    unsettled: bool | None = None
    """Nobody knows yet what it did: it is unknown, or its effect is disputed."""


class WhichIncidents(OfInstances):
    kind: snapshots.IncidentKind | None = None
    cause: str | None = None
    """The key of an incident cause."""


class WhichIntents(OfInstances):
    state: snapshots.IntentState | None = None


@routes.add("GET instances/<path:id>/stages/", Capability.VIEW)
def get_stages(call: ApiRequest, id: str) -> ResumeRecord:
    """Read the resume record: each stage's state, what is blocked, and what may be done"""
    return records.resume_record(call.user, id)


@routes.add("GET attempts/", Capability.VIEW)
def list_attempts(call: ApiRequest, query: WhichAttempts) -> Page[AttemptView]:
    """List attempts"""
    return linked(call, evidence.attempts(call.user, query.position, **query.filters))


@routes.add("GET attempts/<str:id>/", Capability.VIEW)
@snapshots.every_digit()
def get_attempt(call: ApiRequest, id: str) -> AttemptView:
    """Read an attempt"""
    return instances.owner_of(call.user, id).attempt(id)


@routes.add("GET incidents/", Capability.VIEW)
def list_incidents(call: ApiRequest, query: WhichIncidents) -> Page[IncidentView]:
    """List open incidents"""
    return linked(call, evidence.incidents(call.user, query.position, **query.filters))


@routes.add("GET incident-causes/", Capability.VIEW)
def list_incident_causes(call: ApiRequest) -> Page[evidence.Cause]:
    """Group open incidents by cause, the most frequent first"""
    return single_page(evidence.incident_causes(call.user))


@routes.add("POST incidents/<str:id>/retry/", Capability.STEER)
def retry_incident(call: ApiRequest, id: str, body: Reasoned) -> ProcessSnapshot:
    """Retry the step that an incident holds up"""
    instance = instances.owner_of(call.user, id)
    call.engine.retry_incident(id, call.actor, reason=body.reason)
    return records.snapshot(call.user, instance.id)


@routes.add("GET intents/", Capability.VIEW, Capability.WORK)
def list_intents(call: ApiRequest, query: WhichIntents) -> Page[IntentView]:
    """List intents

    Those in the state `recorded` wait to be delivered. One that is `fenced` may have been, before a restore.
    """
    return linked(call, evidence.intents(call.user, query.position, **query.filters))


@routes.add("POST intents/<str:id>/acknowledge/", Capability.WORK, Capability.STEER)
def acknowledge(call: ApiRequest, id: str, body: Reasoned) -> IntentView:
    """Say that an intent has been delivered"""
    instances.owner_of(call.user, id)
    call.engine.acknowledge(id, call.actor, reason=body.reason)
    return evidence.intent(call.user, id)
