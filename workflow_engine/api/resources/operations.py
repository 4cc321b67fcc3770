"""The installation: pauses, workers, the audit log and retention."""

from dataclasses import dataclass
from datetime import datetime

from workflow_engine.api.http.inputs import Reasoned, Span
from workflow_engine.api.http.pages import Page, Paged, linked, single_page
from workflow_engine.api.http.routes import ApiRequest, Routes
from workflow_engine.queries import audit, definitions, visibility, workers
from workflow_engine.users.roles import Capability, Role, roles_of

routes = Routes("Operations", "Pauses, workers, the audit log and retention")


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
class Purged:
    instances: int
    files: int


@routes.add("GET account/")
def get_account(call: ApiRequest) -> Account:
    """See who you are signed in as"""
    return Account(call.actor, list(roles_of(call.user)))


@routes.add("GET pauses/", Capability.VIEW)
def list_pauses(call: ApiRequest) -> Page[Pause]:
    """List the paused processes and handlers"""
    return single_page(Pause(*found) for found in workers.pauses(call.user))


@routes.add("POST pauses/", Capability.STEER)
def pause(call: ApiRequest, body: Pausable) -> Page[Pause]:
    """Start no more calls of a handler, or of a process"""
    if body.process:
        definitions.require_visible(call.user, body.process)
    call.engine.pause(process=body.process, handler=body.handler, reason=body.reason or "", actor=call.actor)
    return list_pauses(call)


@routes.add("POST pauses/lift/", Capability.STEER)
def unpause(call: ApiRequest, body: Pausable) -> Page[Pause]:
    """End a pause"""
    if body.process:
        definitions.require_visible(call.user, body.process)
    call.engine.unpause(process=body.process, handler=body.handler, reason=body.reason, actor=call.actor)
    return list_pauses(call)


@routes.add("GET workers/", Capability.VIEW)
def list_workers(call: ApiRequest) -> Page[workers.Worker]:
    """List the Python workers that are running"""
    now = call.engine.now()
    return single_page(worker for worker in workers.known(call.user) if worker.is_running(now))


@routes.add("GET audit/", Capability.VIEW)
def list_acts(call: ApiRequest, query: ByActor) -> Page[audit.Act]:
    """List who published, paused, sent a message or a signal, purged or began a batch, newest first"""
    return linked(call, audit.acts(call.user, query.position, query.actor))


@routes.add("GET audit/instances/", Capability.VIEW)
def list_instance_acts(call: ApiRequest, query: ByActor) -> Page[audit.InstanceAct]:
    """List who did what to instances, newest first"""
    return linked(call, audit.instance_acts(call.user, query.position, query.actor))


@routes.add("POST purge/", Capability.ADMINISTER)
def purge(call: ApiRequest, body: Purge) -> Purged:
    """Remove instances that ended long ago

    One with an unknown attempt or an unacknowledged intent stays.
    """
    visibility.require_all_visible(call.user)
    purged = call.engine.purge(body.older_than, body.dry_run, call.actor, reason=body.reason)
    return Purged(int(purged), purged.files)
