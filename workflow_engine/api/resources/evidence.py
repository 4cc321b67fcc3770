"""Stages, attempts, incidents and intents."""

from typing import Annotated, Any, Literal

from pydantic import Field

from workflow_engine.access.roles import Capability
from workflow_engine.api.http.inputs import Body, Reasoned
from workflow_engine.api.http.pages import OF_INSTANCES, Page, page, whole
from workflow_engine.api.http.routes import ApiRequest, Routes
from workflow_engine.api.resources import reading
from workflow_engine.core.state.records import IncidentKind, IntentState, Outcome
from workflow_engine.core.state.run import Run
from workflow_engine.queries import instances
from workflow_engine.queries.instance import records
from workflow_engine.runtime.maintenance import search
from workflow_engine.runtime.operations import public_ids
from workflow_engine.runtime.snapshots import (
    AttemptView,
    IncidentView,
    IntentView,
    ProcessSnapshot,
    every_digit,
)
from workflow_engine.runtime.transactions.reading import read
from workflow_engine.store import models
from workflow_engine.store.database import sizes

routes = Routes("Evidence", "Stages, attempts, unknown outcomes, incidents and intents")

ResumeRecord = Annotated[
    dict[str, Any],
    Field(
        description="`variables` with their versions; `stages` by node id, each with its `state`, `stale`, "
        "`reasons`, `actions` and `attempts`; the `blocked` follow-ups; `incidents`; `intents`; and the "
        "`operations` and `actions` that are allowed next."
    ),
]


class AtStage(Body):
    node: str
    """The id of a node or of an activity instance."""


class Repeat(AtStage, Reasoned):
    pass


class Justified(Body):
    reason: str


class Waiver(AtStage, Justified):
    pass


class Settlement(Body):
    outcome: Literal["succeeded", "failed"]
    note: str
    """How you know."""
    result: Any = None
    """For the stage's outputs, if it succeeded."""
    force: bool = False
    """Settle as failed although the call is known to be running."""


class WhichAttempts(reading.OfInstances):
    outcome: Outcome | None = None
    unsettled: bool | None = None
    """Nobody knows yet what it did: it is unknown, or its effect is disputed."""


class WhichIncidents(reading.OfInstances):
    kind: IncidentKind | None = None
    cause: str | None = None
    """The key of an incident cause."""


class WhichIntents(reading.OfInstances):
    state: IntentState | None = None


@routes.add("GET instances/<path:id>/stages/", Capability.VIEW)
def get_stages(call: ApiRequest, id: str) -> ResumeRecord:
    """Read the resume record: each stage's state, what is blocked, and what may be done"""
    return records.resume_record(call.user, id)


def _add_stage_operation(name: str, words: str) -> None:
    @routes.add(f"POST instances/<path:id>/{name}/", Capability.STEER, name=name, description=words)
    def operation(call: ApiRequest, id: str, body: Repeat) -> ProcessSnapshot:
        getattr(call.engine.instance(id), name)(body.node, call.actor, reason=body.reason)
        return records.snapshot(call.user, id)


_add_stage_operation("retry", "Try a failed stage again")
_add_stage_operation("verify", "Run a verifier again\n\nName the verifier, or the stage that it verifies.")
_add_stage_operation("rerun", "Run a stage again, for its present inputs")


@routes.add("POST instances/<path:id>/waive/", Capability.STEER)
def waive(call: ApiRequest, id: str, body: Waiver) -> ProcessSnapshot:
    """Go on without a stage's evidence"""
    call.engine.instance(id).waive(body.node, body.reason, actor=call.actor)
    return records.snapshot(call.user, id)


@routes.add("POST instances/<path:id>/release/", Capability.STEER)
def release(call: ApiRequest, id: str, body: Justified) -> ProcessSnapshot:
    """Release an instance that a restore has fenced

    It makes the calls that it has withheld, and so do the instances that it has called.
    """
    call.engine.instance(id).release(body.reason, call.actor)
    return records.snapshot(call.user, id)


@routes.add("GET attempts/", Capability.VIEW)
@every_digit()
def list_attempts(call: ApiRequest, query: WhichAttempts) -> Page[AttemptView]:
    """List attempts"""

    def show(row: models.Attempt) -> AttemptView:
        instance = row.instance.record
        graph = call.engine.context.catalog.definition_of(instance).graph
        return AttemptView.of(instance, row.record, graph)

    rows = query.narrow(models.Attempt.objects.all(), outcome=query.outcome, unsettled=query.unsettled)
    if query.outcome is Outcome.UNKNOWN:
        rows = rows.filter(unsettled=True)  # they all are, and this has an index
    return page(call, query, rows, lambda found: map(show, found), OF_INSTANCES)


@routes.add("GET attempts/<str:id>/", Capability.VIEW)
@every_digit()
def get_attempt(call: ApiRequest, id: str) -> AttemptView:
    """Read an attempt"""
    return instances.owner_of(call.user, id).attempt(id)


@routes.add("POST attempts/<str:id>/settle/", Capability.STEER)
def settle(call: ApiRequest, id: str, body: Settlement) -> AttemptView:
    """Say what became of an attempt whose outcome is unknown"""
    call.engine.instance_of(id).settle(id, body.outcome, body.note, body.result, call.actor, force=body.force)
    return get_attempt(call, id)


@routes.add("POST attempts/<str:id>/revoke/", Capability.STEER)
def revoke(call: ApiRequest, id: str, body: Justified) -> AttemptView:
    """Withdraw an attempt as evidence"""
    call.engine.instance_of(id).revoke(id, body.reason, call.actor)
    return get_attempt(call, id)


@routes.add("GET incidents/", Capability.VIEW)
def list_incidents(call: ApiRequest, query: WhichIncidents) -> Page[IncidentView]:
    """List open incidents"""
    rows = query.narrow(models.Incident.objects.all(), kind=query.kind, cause=query.cause)
    return page(
        call,
        query,
        rows,
        lambda found: (IncidentView.of(r.instance.record, r.record) for r in found),
        OF_INSTANCES,
    )


@routes.add("GET incident-causes/", Capability.VIEW)
def list_incident_causes(call: ApiRequest) -> Page[search.Cause]:
    """Group open incidents by cause, the most frequent first"""
    return whole(search.incident_causes())


@routes.add("POST incidents/<str:id>/retry/", Capability.STEER)
def retry_incident(call: ApiRequest, id: str, body: Reasoned) -> ProcessSnapshot:
    """Retry the step that an incident holds up"""
    call.engine.retry_incident(id, call.actor, reason=body.reason)
    return records.snapshot(call.user, call.engine.instance_of(id).id)


@routes.add("GET intents/", Capability.VIEW, Capability.WORK)
@every_digit()
def list_intents(call: ApiRequest, query: WhichIntents) -> Page[IntentView]:
    """List intents

    Those in the state `recorded` wait to be delivered. One that is `fenced` may have been, before a restore.
    """
    call.engine.context.store.restores.require_none_pending()
    rows = query.narrow(models.Intent.objects.all(), state=query.state)
    return page(
        call,
        query,
        rows,
        lambda found: (IntentView.of(*r) for r in reading.with_attempts(found)),
        OF_INSTANCES,
        beside=sizes.attempt_size(),
    )


@routes.add("POST intents/<str:id>/acknowledge/", Capability.WORK, Capability.STEER)
def acknowledge(call: ApiRequest, id: str, body: Reasoned) -> IntentView:
    """Say that an intent has been delivered"""
    call.engine.acknowledge(id, call.actor, reason=body.reason)
    with every_digit():
        return read(call.engine.context, call.engine.instance_of(id).id, lambda run: _intent(run, id))


def _intent(run: Run, intent_id: str) -> IntentView:
    intent = public_ids.record(run, run.intents, intent_id, "intent")
    return IntentView.of(run.instance, intent, run.attempts[intent.id])
