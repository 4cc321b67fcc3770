"""The one path for questions about an instance. They change nothing, and normally take no lock."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from workflow_engine.core.state.run import Run
from workflow_engine.errors import WorkflowError
from workflow_engine.feel.budget import Budget
from workflow_engine.runtime.arguments import is_storable
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.transactions.host import EngineHost
from workflow_engine.runtime.transactions.limits import FEEL_PER_STEP
from workflow_engine.runtime.transactions.unit_of_work import UnitOfWork, not_found, open_run
from workflow_engine.store.base import StoredInstance

READ_TRIES = 3

T = TypeVar("T")


def read(
    context: EngineContext, instance_id: str, question: Callable[[Run], T], *, scratch: bool = False
) -> T:
    """Ask about an instance as it stood at one moment. It is only locked if it keeps changing meanwhile.

    A `scratch` question changes what it is given, so it never gets a run that is going to be saved.
    """
    if not scratch and (run := open_run(context, instance_id)):
        return question(run)
    instances = context.store.instances
    for _ in range(READ_TRIES):
        stored = instances.read(instance_id) if is_storable(instance_id) else None
        if stored is None:
            raise not_found(instance_id)
        try:
            with Budget("one request", FEEL_PER_STEP), context.knowing_calendars():
                answer = question(_reading(context, stored, scratch=scratch))
        except (LookupError, WorkflowError):
            if instances.is_current(stored):
                raise
        else:
            if instances.is_current(stored):
                return answer
    with UnitOfWork(context) as work:
        run = work.one(instance_id)
        work.runs.clear()  # whatever the question does to it is not saved
        return question(run)


def read_unchecked(context: EngineContext, instance_id: str, question: Callable[[Run], T]) -> T:
    """Like `read`, but a change meanwhile may leave the answer inconsistent. Live pages then ask again."""
    stored = context.store.instances.read(instance_id) if is_storable(instance_id) else None
    if stored:
        with suppress(LookupError), Budget("one request", FEEL_PER_STEP), context.knowing_calendars():
            return question(_reading(context, stored))
    return read(context, instance_id, question)


def _reading(context: EngineContext, stored: StoredInstance, *, scratch: bool = False) -> Run:
    run = EngineHost(context).read_only_run(stored)
    for _, table in () if scratch else run.tables():
        table.freeze()
    return run
