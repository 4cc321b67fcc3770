"""The installation: pauses, workers, the audit log and retention."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from workflow_engine.access.roles import Capability, Role, roles_of
from workflow_engine.api.http.inputs import Reasoned, Span
from workflow_engine.api.http.pages import Page, Paged, page, single_page
from workflow_engine.api.http.routes import ApiRequest, Routes
from workflow_engine.api.resources import reading
from workflow_engine.runtime.snapshots import Event
from workflow_engine.store import models
from workflow_engine.store.database import presence

routes = Routes("Operations", "Pauses, workers, the audit log and retention")

T = TypeVar("T")


class Pausable(Reasoned):
    """Name either a process or a handler."""

    process: str | None = None
    handler: str | None = None


class Purge(Reasoned):
    older_than: Span
    dry_run: bool = False


class ByActor(Paged):
    actor: str | None = None


@dataclass
class Account:
    name: str
    roles: list[Role]


@dataclass
class Pause:
    kind: str
    """`process` or `handler`."""
    name: str
    created_at: datetime
    actor: str | None
    reason: str


@dataclass
class Worker:
    name: str
    started_at: datetime
    seen_at: datetime
    threads: int
    busy: int
    handlers: list[str]


@dataclass
class Act:
    at: datetime
    actor: str | None
    action: str
    subject: str
    reason: str
    details: Any


@dataclass
class InstanceAct:
    at: datetime
    actor: str | None
    instance_id: str
    events: list[Event]


@dataclass
class Purged:
    instances: int


def _copy(shape: type[T], row: Any) -> T:
    return shape(**{name: getattr(row, name) for name in shape.__annotations__})


@routes.add("GET account/")
def get_account(call: ApiRequest) -> Account:
    """See who you are signed in as"""
    return Account(call.actor, list(roles_of(call.user)))


@routes.add("GET pauses/", Capability.VIEW)
def list_pauses(call: ApiRequest) -> Page[Pause]:
    """List the paused processes and handlers"""
    return single_page(_copy(Pause, found) for found in call.engine.pauses())


@routes.add("POST pauses/", Capability.STEER)
def pause(call: ApiRequest, body: Pausable) -> Page[Pause]:
    """Start no more calls of a handler, or of a process"""
    call.engine.pause(process=body.process, handler=body.handler, reason=body.reason or "", actor=call.actor)
    return list_pauses(call)


@routes.add("POST pauses/lift/", Capability.STEER)
def unpause(call: ApiRequest, body: Pausable) -> Page[Pause]:
    """End a pause"""
    call.engine.unpause(process=body.process, handler=body.handler, reason=body.reason, actor=call.actor)
    return list_pauses(call)


@routes.add("GET workers/", Capability.VIEW)
def list_workers(call: ApiRequest) -> Page[Worker]:
    """List the Python workers that are running"""
    return single_page(
        _copy(Worker, row) for row in presence.running(call.engine.context.now()).order_by("name")
    )


@routes.add("GET audit/", Capability.VIEW)
def list_acts(call: ApiRequest, query: ByActor) -> Page[Act]:
    """List who published, paused, sent a message or a signal, purged or began a batch, newest first"""
    rows = models.AuditEntry.objects.all()
    rows = rows.filter(actor=query.actor) if query.actor else rows
    return page(call, query, rows, lambda found: (_copy(Act, row) for row in found), newest_first=True)


@routes.add("GET audit/instances/", Capability.VIEW)
def list_instance_acts(call: ApiRequest, query: ByActor) -> Page[InstanceAct]:
    """List who did what to instances, newest first"""

    def show(row: models.History) -> InstanceAct:
        return InstanceAct(
            row.at, row.actor, row.instance.id, reading.events(row.instance.id, row.transition)
        )

    rows = models.History.objects.filter(actor__isnull=False).select_related("instance")
    rows = rows.filter(actor=query.actor) if query.actor else rows
    return page(call, query, rows, lambda found: map(show, found), newest_first=True)


@routes.add("POST purge/", Capability.ADMINISTER)
def purge(call: ApiRequest, body: Purge) -> Purged:
    """Remove instances that ended long ago

    One with an unknown attempt or an unacknowledged intent stays.
    """
    return Purged(call.engine.purge(body.older_than, body.dry_run, call.actor, reason=body.reason))
