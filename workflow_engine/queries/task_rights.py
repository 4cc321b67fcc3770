"""What the engine would allow with one open task, so that pages and mail offer nothing else."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from workflow_engine.core.user_tasks.rights import Rights
from workflow_engine.errors import NotFound, WorkflowError
from workflow_engine.queries import tasks
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.snapshots import UserTaskView
from workflow_engine.store.models import UserTask
from workflow_engine.users import substitutes
from workflow_engine.users.directory import Directory


class Allowed(NamedTuple):
    doing: bool
    releasing: bool
    reassigning: bool
    on_behalf_of: str | None


def allowed(user: Any, task: UserTaskView) -> Allowed:
    rights, name = _rights(user, task, Directory()), user.get_username()
    return Allowed(
        _passes(lambda: rights.check_doing(name, claim=True)),
        _passes(rights.check_releasing),
        task.reassign != "never" or rights.is_nobody_left,
        rights.on_behalf_of(name),
    )


def assignable(user: Any, task: UserTaskView, limit: int) -> list[str]:
    """Returns the names of people to whom the task can be given."""
    directory = Directory()
    rights = _rights(user, task, directory)
    is_free = task.reassign == "anyone" or task.obstacle
    people = directory.candidates(None if is_free else rights.task, limit + len(task.excluded))
    names = (it.get_username() for it in people)
    return list(islice((name for name in names if not rights.excludes(name)), limit))


def recipients(row: UserTask) -> list[Any]:
    """Returns the users who have an open task in their inbox now, substitutes included."""
    task, directory, now = row.record, Directory(), WorkflowEngine.durable().now()
    rights = Rights(task, directory, now)
    if task.assignee:
        name = task.assignee if task.has_account else directory.spelling(task.assignee) or task.assignee
        task = replace(task, users=[name], groups=(), for_everyone=False)
    own = [it for it in directory.candidates(task) if not rights.excludes(it.get_username())]
    others = (it for it in substitutes.substitutes_of(own, now) if it not in own)
    return own + [it for it in others if not rights.why_not_covered(it.get_username())]


def _rights(user: Any, task: UserTaskView, directory: Directory) -> Rights:
    row = tasks.queryset(user).filter(instance__id=task.instance_id, id=task.id.rpartition("-")[2]).first()
    if row is None:
        raise NotFound("This task is not among yours. It may be done, or someone else may have taken it.")
    return Rights(row.record, directory, WorkflowEngine.durable().now())


def _passes(check: Callable[[], object]) -> bool:
    try:
        check()
    except WorkflowError:
        return False
    return True
