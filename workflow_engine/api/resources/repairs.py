"""Previews, migration, and moving an instance between installations."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import ConfigDict, Field

from workflow_engine.api.http.inputs import Body, Query, Reasoned, Version
from workflow_engine.api.http.routes import ApiRequest, Routes
from workflow_engine.queries import definitions, instances, visibility
from workflow_engine.queries.instance import records
from workflow_engine.runtime.inspection.consequences import Consequences
from workflow_engine.runtime.operations.migrating import MigrationPlan
from workflow_engine.runtime.snapshots import ProcessSnapshot
from workflow_engine.users.roles import Capability

routes = Routes("Repairs", "Timers, tokens, migration, export and restore")

Exported = Annotated[dict[str, Any], Field(description="What `restore` takes.")]


class WhichOperation(Query):
    operation: str
    """start, suspend, resume, complete, terminate or fail."""


class Migration(Reasoned):
    version: Version
    mapping: dict[str, str | None] | None = None
    """Corrections to the proposed mapping, from old node ids to new."""
    dry_run: bool = False


class TwoVersions(Query):
    definition: str
    source: Version
    target: Version


class WithReason(Query):
    reason: str | None = None


class Export(Body):
    """What `export` answered."""

    model_config = ConfigDict(extra="allow")
    format: int


@dataclass
class Proposal:
    mapping: dict[str, str | None]


@routes.add("GET instances/<path:id>/preview/", Capability.VIEW)
def preview(call: ApiRequest, id: str, query: WhichOperation) -> Consequences:
    """See what a lifecycle operation would hit"""
    return instances.get(call.user, id).preview(query.operation)


@routes.add("GET mappings/", Capability.VIEW)
def propose_mapping(call: ApiRequest, query: TwoVersions) -> Proposal:
    """See which nodes of two versions a migration would pair"""
    definitions.require_visible(call.user, query.definition)
    return Proposal(call.engine.propose_mapping(query.definition, query.source, query.target))


@routes.add("POST instances/<path:id>/migrate/", Capability.STEER)
def migrate(call: ApiRequest, id: str, body: Migration) -> MigrationPlan:
    """Move an instance to another version of its process

    A dry run lists the obstacles. Otherwise any obstacle is 409, and nothing changes.
    """
    instance = instances.get(call.user, id)
    return instance.migrate(body.version, body.mapping, body.dry_run, body.reason, call.actor)


@routes.add("GET instances/<path:id>/export/", Capability.VIEW)
def export(call: ApiRequest, id: str) -> Exported:
    """Export an instance's whole state, with the instances that it has called"""
    return records.export(call.user, id)


@routes.add("POST restore/", Capability.ADMINISTER, statuses=(201,))
def restore(call: ApiRequest, query: WithReason, body: Export) -> ProcessSnapshot:
    """Continue an exported instance here"""
    visibility.require_all_visible(call.user)  # An export brings its own processes.
    return records.snapshot(call.user, call.engine.restore(dict(body), call.actor, reason=query.reason).id)
