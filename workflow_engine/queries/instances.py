"""Finds instances."""

from typing import Any

from workflow_engine.queries import visibility
from workflow_engine.runtime.engine import ProcessInstance, WorkflowEngine
from workflow_engine.runtime.operations.public_ids import no_owner
from workflow_engine.runtime.transactions.unit_of_work import not_found


def get(user: Any, instance_id: str) -> ProcessInstance:
    """Returns a handle on the instance. A hidden one raises the same `NotFound` as a missing one."""
    instance = WorkflowEngine.durable().instance(instance_id)
    if _is_hidden(user, instance):
        raise not_found(instance.id)
    return instance


def owner_of(user: Any, public_id: str) -> ProcessInstance:
    """Returns a handle on the instance that an attempt, a user task, an intent or an incident belongs to."""
    instance = WorkflowEngine.durable().instance_of(public_id)
    if _is_hidden(user, instance):
        raise no_owner(public_id)
    return instance


def _is_hidden(user: Any, instance: ProcessInstance) -> bool:
    # Finding the process costs a query, which a user who sees everything does not pay.
    processes = visibility.visible_processes(user)
    return processes is not None and instance.definition.id not in processes
