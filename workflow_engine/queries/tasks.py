"""Open user tasks. A user who may only do tasks finds those that are assigned or offered to them.

`inbox/shares.py` has the filters, and `inbox/lists.py` the sorted lists.
"""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from workflow_engine.core.user_tasks.assignment import searchable
from workflow_engine.errors import InvalidInput, NotFound
from workflow_engine.queries import evidence, instances, paging, visibility
from workflow_engine.queries.inbox.lists import Sorted
from workflow_engine.queries.inbox.selection import Selection
from workflow_engine.queries.inbox.shares import NOTHING, Share, Shares, any_of, spellings_of
from workflow_engine.runtime.arguments import is_storable
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.snapshots import UserTaskView
from workflow_engine.store import task_index
from workflow_engine.store.models import TaskEntry, UserTask
from workflow_engine.users.roles import Capability, can


def get(user: Any, task_id: str) -> UserTaskView:
    """Returns an open task. If it has ended, the error tells a user who may view instances how."""
    if not is_seen_by(user, task_id) and (
        not can(user, Capability.VIEW) or _open(user).filter(_named(task_id)).exists()
    ):
        raise NotFound("This task is not among yours. It may be done, or someone else may have taken it.")
    instances.owner_of(user, task_id)
    return WorkflowEngine.durable().task(task_id)


def find(
    user: Any,
    at: paging.Cursor,
    *,
    assignee: str | None = None,
    group: str | None = None,
    mine: bool = False,
    instance: str | None = None,
    definition: str | None = None,
    node: str | None = None,
    **selected: Any,
) -> paging.Page[UserTaskView]:
    """`selected` are fields of a `Selection`. Without any, the tasks come in the order of their instances."""
    shares = Shares(user).to_do if mine else _seen_by(user)
    assigned = Q(assignee__in=spellings_of(assignee)) if assignee else Q()
    if selected := {name: value for name, value in selected.items() if value is not None}:
        also = assigned & (
            Q(candidates__contains=task_index.lines([task_index.group(group)])) if group else Q()
        )
        serials = visibility.instances(user).filter(id=instance).values_list("serial", flat=True)
        serial = None if instance is None else serials.first() or 0
        selection = Selection(definition=definition, node=node, instance=serial, also=also, **selected)
        rows = evidence.matching(user, UserTask.objects.all(), {})
        return evidence.with_attempts(Sorted(user, shares, selection, at), rows, UserTaskView.of)
    if at.text and at.text.startswith(Sorted.MARK):
        raise InvalidInput("That cursor belongs to another list.")
    filters = {"instance": instance, "definition": definition, "node": node}
    rows = evidence.matching(user, _tasks_in(user, shares), filters)
    rows = rows.filter(assigned, Q(group_names__contains=searchable([group])) if group else Q())
    return evidence.with_attempts(at, rows, UserTaskView.of)


def is_seen_by(user: Any, task_id: str) -> bool:
    return bool(_share_with(user, _seen_by(user), task_id))


def is_assigned_to(user: Any, task_id: str) -> bool:
    """Whether the task is the user's, or that of someone for whom they stand in."""
    return bool(_share_with(user, Shares(user).mine, task_id))


def is_assigned_or_offered_to(user: Any, task_id: str) -> bool:
    return bool(_share_with(user, Shares(user).to_do, task_id))


def on_behalf_of(user: Any, task_id: str) -> str | None:
    """Returns the absent person through whom the user has the task, or None if it is not that way."""
    share = _share_with(user, Shares(user).to_do, task_id)
    return share.absent if share else None


def is_suspended(user: Any, task_id: str) -> bool:
    return _open(user).filter(_named(task_id), instance__state="suspended").exists()


def origins(user: Any, tasks: Sequence[UserTaskView]) -> dict[str, str]:
    """Returns by each task's id what lists call its instance."""
    rows = visibility.instances(user).filter(id__in={task.instance_id for task in tasks})
    titles = dict(rows.values_list("id", "title"))
    return {task.id: titles.get(task.instance_id) or task.instance_id for task in tasks}


def queryset(user: Any) -> QuerySet[UserTask]:
    """Returns the open tasks that the user may see. A host project gets this as `access.tasks.visible`."""
    return _tasks_in(user, _seen_by(user))


def own(user: Any, among: QuerySet[Any] | None = None) -> QuerySet[UserTask]:
    """Returns the open tasks that are in the user's inbox, whatever else their role lets them see.

    Given a few instances to look `among`, its cost does not grow with the inbox.
    """
    return _tasks_in(user, Shares(user).to_do if can(user, Capability.DO_TASKS) else [], among)


def held_by(user: Any) -> QuerySet[UserTask]:
    """Returns the user's `own` tasks without those that they have as a substitute."""
    shares = Shares(user)
    return _tasks_in(user, [*shares.assigned, *shares.offered] if can(user, Capability.DO_TASKS) else [])


def _seen_by(user: Any) -> list[Share]:
    if can(user, Capability.VIEW):
        return Shares(user).everything
    return Shares(user).to_do if can(user, Capability.DO_TASKS) else []


def _open(user: Any) -> QuerySet[UserTask]:
    return visibility.visible(user, UserTask.objects.all())


def _tasks_in(user: Any, shares: Sequence[Share], among: QuerySet[Any] | None = None) -> QuerySet[UserTask]:
    entries = TaskEntry.objects.filter(any_of([share.where for share in shares]))
    rows = _open(user).filter(Exists(entries.filter(instance=OuterRef("instance"), id=OuterRef("id"))))
    if among is not None:
        return rows.filter(instance__in=among)
    is_everything = any(task_index.ALL in share.audiences for share in shares)
    # It says nothing more, but lets the database start from a user's few tasks.
    return rows if is_everything else rows.filter(instance__in=entries.values("instance"))


def _share_with(user: Any, shares: Sequence[Share], task_id: str) -> Share | None:
    entries = visibility.visible(user, TaskEntry.objects.filter(_named(task_id)))
    return next((share for share in shares if entries.filter(share.where).exists()), None)


def _named(task_id: str) -> Q:
    uid, _, number = task_id.rpartition("-")
    is_id = is_storable(uid) and number.isdecimal() and len(number) < 10
    return Q(instance__uid=uid, id=int(number)) if is_id else NOTHING
