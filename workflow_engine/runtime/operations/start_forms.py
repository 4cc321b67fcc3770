"""A process's start form, whose expressions are evaluated before there is an instance."""

from collections.abc import Mapping
from typing import Any

from workflow_engine.core.state.records import Instance
from workflow_engine.core.state.run import Run
from workflow_engine.core.user_tasks import forms
from workflow_engine.definition.forms import Form
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.transactions.host import EngineHost
from workflow_engine.runtime.transactions.unit_of_work import UnitOfWork
from workflow_engine.store.base import Version


def form(context: EngineContext, version: Version, actor: str | None) -> Form:
    with context.knowing_calendars():
        return forms.of_start(_unsaved_run(EngineHost(context), version, actor))


def checked(
    work: UnitOfWork, version: Version, values: Mapping[str, Any], *, is_complete: bool
) -> dict[str, Any]:
    """The variables for a new instance. One that is only created has its answers checked when it starts."""
    definition = work.context.catalog.definition(version.definition_id, version.number, version.digest)
    if not (fields := definition.process.form):
        return dict(values)
    if is_complete:
        return forms.start_answers(_unsaved_run(work.host, version, work.actor), values)
    unanswerable = {field.name for field in fields if field.read_only or field.type == "note"}
    return {name: value for name, value in values.items() if name not in unanswerable}


def _unsaved_run(host: EngineHost, version: Version, actor: str | None) -> Run:
    now = host.context.now()
    instance = Instance(
        "", "", version.definition_id, version.number, version.digest, now, now, initiator=actor
    )
    return host.read_only_run(host.store.instances.new(instance))
