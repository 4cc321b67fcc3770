"""Migration between versions: all or nothing for each instance."""

from collections.abc import Mapping
from dataclasses import dataclass

from workflow_engine.core.operations import migration
from workflow_engine.core.state import event_types
from workflow_engine.core.state.run import Run
from workflow_engine.definition.graph import Graph
from workflow_engine.errors import InvalidInput, WorkflowError
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.deployments.processes import Deployment
from workflow_engine.runtime.snapshots import View
from workflow_engine.runtime.transactions import reading
from workflow_engine.runtime.transactions.host import EngineHost

Overrides = Mapping[str, str | None] | None


@dataclass
class MigrationPlan(View):
    source: int
    target: int
    mapping: dict[str, str | None]
    obstacles: list[str]


def check(run: Run, version: int | None, overrides: Overrides) -> None:
    instance = run.instance
    if version is not None:
        _raise_obstacles(run, _plan(run, version, overrides)[0])
    elif instance.state.ended:
        raise WorkflowError(f"Cannot migrate instance '{instance.id}': it is {instance.state}.")
    elif len(_context_of(run).catalog.versions(instance.definition_id)) < 2:
        raise WorkflowError(f"'{instance.definition_id}' has no other version. Publish one in the designer.")


def migrate(run: Run, version: int, overrides: Overrides, reason: str | None) -> MigrationPlan:
    plan = _carry_out(run, version, overrides, reason)
    _raise_obstacles(run, plan)
    return plan


def dry_run(context: EngineContext, instance_id: str, version: int, overrides: Overrides) -> MigrationPlan:
    """Do the whole migration on a copy that is thrown away."""
    return reading.read(
        context, instance_id, lambda run: _carry_out(run, version, overrides, None), scratch=True
    )


def _raise_obstacles(run: Run, plan: MigrationPlan) -> None:
    if obstacles := " ".join(plan.obstacles):
        raise WorkflowError(
            f"Cannot migrate instance '{run.instance.id}' to version {plan.target}. {obstacles}"
        )


def _context_of(run: Run) -> EngineContext:
    assert isinstance(run.host, EngineHost)
    return run.host.context


def _plan(run: Run, version: int | None, overrides: Overrides) -> tuple[MigrationPlan, Deployment]:
    source = run.instance.definition_version
    target = _context_of(run).catalog.deployment(run.instance.definition_id, version)
    new = target.definition.graph
    mapping = full_mapping(run.graph, new, overrides or {})
    plan = MigrationPlan(source, target.number, mapping, migration.obstacles(run, new, mapping))
    if source == target.number:
        plan.obstacles = [f"It is on version {source} already."]
    return plan, target


def _carry_out(run: Run, version: int, overrides: Overrides, reason: str | None) -> MigrationPlan:
    plan, target = _plan(run, version, overrides)
    instance, mapping = run.instance, plan.mapping
    if not plan.obstacles:
        renamed = {name: other for name, other in mapping.items() if name != other}
        versions = {"before": plan.source, "after": plan.target}
        run.emit(event_types.INSTANCE_MIGRATED, **versions, mapping=renamed, reason=reason)
        try:
            migration.apply(run, target.definition.graph, mapping, target.number)
        except WorkflowError as error:
            plan.obstacles.append(str(error))
        instance.definition_version, instance.definition_digest = target.number, target.digest
    return plan


def full_mapping(old: Graph, new: Graph, overrides: Mapping[str, str | None]) -> dict[str, str | None]:
    for name, target in overrides.items():
        if name not in old.nodes:
            raise InvalidInput(f"The mapping is wrong: the old has no {name!r}.")
        if target and target not in new.nodes:
            raise InvalidInput(f"The mapping is wrong: the new version has no node {target!r}.")
    chosen = [target for target in overrides.values() if target]
    if twice := [target for target in chosen if chosen.count(target) > 1]:
        raise InvalidInput(
            f"The mapping leads two nodes to '{twice[0]}'. Each needs a counterpart of its own."
        )
    proposed = migration.propose(old, new)
    kept = {name: None if target in chosen else target for name, target in proposed.items()}
    return kept | {name: target or None for name, target in overrides.items()}
