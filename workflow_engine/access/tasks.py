"""Whose a user task is, and what they may do with it. The inbox and the API both ask here."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth import get_user_model
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet

from workflow_engine.access.accounts import can_deactivate
from workflow_engine.access.roles import CAPABILITIES, Capability, can, refusal
from workflow_engine.errors import InvalidInput, NotFound
from workflow_engine.runtime.arguments import is_storable
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.views import UserTaskView
from workflow_engine.store.models import UserTask


def assigned_to(user: Any) -> Q:
    return Q(assignee=user.get_username())


def offered_to(user: Any) -> Q:
    """Nobody has it, and it is for one of the user's groups or names none."""
    groups = Q(group_names="")
    for name in user.groups.values_list("name", flat=True):
        groups |= Q(group_names__icontains=f"\n{name}\n")
    return Q(assignee=None) & groups


def visible(user: Any) -> QuerySet[UserTask]:
    """Someone who only does tasks sees only theirs."""
    if can(user, Capability.VIEW):
        return UserTask.objects.all()
    return _theirs(user) if can(user, Capability.DO_TASKS) else UserTask.objects.none()


def get(user: Any, task_id: str) -> UserTaskView:
    """Those who see everything are also told what became of a task that is no longer open."""
    if not can(user, Capability.VIEW) and not _among(visible(user), task_id):
        raise NotFound("This task is not among yours. It may be done, or someone else may have taken it.")
    return WorkflowEngine.durable().task(task_id)


def may_work_on(user: Any, task_id: str) -> bool:
    """Those who steer may step in for anyone."""
    if not can(user, Capability.DO_TASKS):
        return False
    return can(user, Capability.STEER) or _among(_theirs(user), task_id)


def assignees() -> QuerySet[Any]:
    """The users who can do a task."""
    model: Any = get_user_model()
    roles = [role for role, held in CAPABILITIES.items() if Capability.DO_TASKS in held]
    able = model._default_manager.filter(Q(groups__name__in=roles) | Q(is_superuser=True))
    if can_deactivate():
        able = able.filter(is_active=True)
    found: QuerySet[Any] = able.distinct().order_by(model.USERNAME_FIELD)
    return found


def claim(user: Any, task_id: str, reason: str | None = None) -> None:
    _engine_for(user, task_id).claim_task(task_id, user.get_username(), reason=reason)


def release(user: Any, task_id: str, reason: str | None = None) -> None:
    reassign(user, task_id, None, reason)


def reassign(user: Any, task_id: str, name: str | None, reason: str | None = None) -> None:
    engine = _engine_for(user, task_id)
    assignee = None if name is None else _assignee(name)
    with transaction.atomic():
        if not can(user, Capability.STEER):
            engine.claim_task(task_id, user.get_username())  # under the lock, it must still be theirs
        engine.assign_task(task_id, assignee, user.get_username(), reason=reason)


def complete(user: Any, task_id: str, variables: Mapping[str, Any] | None, reason: str | None = None) -> None:
    """Someone who may not change variables can set only those that the task's form asks for."""
    engine = _engine_for(user, task_id)
    if variables and not can(user, Capability.STEER):
        asked = [field.name for field in engine.task_form(task_id)]
        if others := [name for name in variables if name not in asked]:
            raise InvalidInput(f"The task's form does not ask for {', '.join(others)}. Leave that out.")
    engine.complete_task(task_id, variables, user.get_username(), claim=True, reason=reason)


def _theirs(user: Any) -> QuerySet[UserTask]:
    return UserTask.objects.filter(assigned_to(user) | offered_to(user))


def _among(tasks: QuerySet[UserTask], task_id: str) -> bool:
    uid, _, number = task_id.rpartition("-")
    if not (is_storable(uid) and number.isdecimal() and len(number) < 10):
        return False
    return tasks.filter(instance__uid=uid, id=int(number)).exists()


def _engine_for(user: Any, task_id: str) -> WorkflowEngine:
    if not can(user, Capability.DO_TASKS):
        raise PermissionDenied(refusal(Capability.DO_TASKS))
    if not may_work_on(user, task_id):
        get(user, task_id)
        raise PermissionDenied("This task is someone else's, or for a group that you are not in.")
    return WorkflowEngine.durable()


def _assignee(name: str) -> str:
    """As the account spells it. A task given to a name without an account would be in nobody's inbox."""
    field, name = get_user_model().USERNAME_FIELD, name.strip()
    able = assignees().filter(**{f"{field}__iexact": name}) if is_storable(name) else ()
    spellings: list[str] = [user.get_username() for user in able]
    if name not in spellings and len(spellings) != 1:
        raise InvalidInput(f"Nobody named '{name}' can do tasks. Check the name, or give them a role.")
    return name if name in spellings else spellings[0]
