"""Whose a user task is, and what they may do with it. The inbox and the API both ask here."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet

from workflow_engine.access.directory import Directory
from workflow_engine.access.roles import Capability, can, refusal
from workflow_engine.core.user_tasks.assignment import searchable
from workflow_engine.core.user_tasks.names import fold
from workflow_engine.errors import InvalidInput, NotFound
from workflow_engine.runtime.arguments import is_storable
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.snapshots import UserTaskView
from workflow_engine.store.models import UserTask


def assigned_to(user: Any) -> Q:
    """A task may spell the name in another way, until the engine has matched it with the account."""
    name, directory = user.get_username(), Directory()
    unmatched = _spellings(UserTask.objects.filter(has_account=False), name)
    meant = [spelling for spelling in unmatched if directory.spelling(spelling) == name]
    return Q(assignee=name) | Q(assignee__in=meant, has_account=False) if meant else Q(assignee=name)


def assigned_to_name(name: str) -> Q:
    """In any spelling that is not another account's."""
    directory = Directory()
    others = _spellings(UserTask.objects.all(), name)
    own = directory.spelling(name) if others else None
    return Q(assignee__in=[name, *(it for it in others if own is None or directory.spelling(it) == own)])


def _spellings(rows: QuerySet[UserTask], name: str) -> list[str]:
    found = rows.filter(assignee__isnull=False).values_list("assignee", flat=True).distinct()
    return [other for other in found if other and other != name and fold(other) == fold(name)]


def for_group(name: str) -> Q:
    return Q(group_names__contains=searchable([name]))


def offered_to(user: Any) -> Q:
    """Nobody has it, and it is for everyone or for one of the user's groups."""
    groups = Q(for_everyone=True)
    for name in user.groups.values_list("name", flat=True):
        groups |= for_group(name)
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


def is_assigned_to(user: Any, task_id: str) -> bool:
    return _among(UserTask.objects.filter(assigned_to(user)), task_id)


def may_work_on(user: Any, task_id: str) -> bool:
    """Those who steer may step in for anyone."""
    if not can(user, Capability.DO_TASKS):
        return False
    return can(user, Capability.STEER) or _among(_theirs(user), task_id)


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
    name, directory = name.strip(), Directory()
    spellings = directory.namesakes(name)
    if name not in spellings and len(spellings) > 1:
        raise InvalidInput(f"'{name}' could mean {' or '.join(sorted(spellings))}. Type one of those.")
    meant = name if name in spellings else next(iter(spellings), None)
    if meant is None or not directory.is_able(meant):
        raise InvalidInput(f"Nobody named '{name}' can do tasks. Check the name, or give them a role.")
    return meant
