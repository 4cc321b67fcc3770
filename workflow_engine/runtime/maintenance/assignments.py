"""Keeps the incidents of open user tasks in step with the accounts, which may change by any route."""

import json
import time
from datetime import datetime
from typing import Any

from workflow_engine.core.state import records
from workflow_engine.core.state.run import Accounts
from workflow_engine.core.user_tasks import assignment, obstacles
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.transactions.unit_of_work import UnitOfWork
from workflow_engine.store import models

PERIOD = 5.0
"""The least seconds between two passes of a worker."""
PAUSE_FACTOR = 50
"""A worker pauses this many times as long as its search took, so that very many tasks cost little."""
STEP = 20
"""Instances that a worker reviews before it turns to other work."""

_ADDRESS = ("assignee", "has_account", "group_names", "for_everyone", "obstacle", "people", "reassign")


def review(context: EngineContext, limit: int | None = None) -> None:
    """Review the tasks of up to `limit` instances. A worker reviews the others later."""
    for instance_id in _outdated(context)[:limit]:
        _review_one(context, instance_id, wait=limit is None)


def _outdated(context: EngineContext) -> list[str]:
    """Instances whose tasks need a review. Tasks for the same people are judged together."""
    accounts = context.extensions.accounts and context.extensions.accounts()
    rows = models.UserTask.objects.exclude(assignee=None, for_everyone=True, obstacle=None, people="")
    addresses = list(rows.values_list(*_ADDRESS).distinct())
    tasks = {address: _task_for(dict(zip(_ADDRESS, address, strict=True))) for address in addresses}
    if accounts and tasks:
        accounts.prefetch({name for task in tasks.values() for name in (task.assignee, *task.users) if name})
    outdated = {
        address
        for address, task in tasks.items()
        if (accounts and _is_unmatched(accounts, task)) or obstacles.find(accounts, task) != task.obstacle
    }
    owners = rows.values_list("instance__id", *_ADDRESS).iterator() if outdated else ()
    return list(dict.fromkeys(row[0] for row in owners if row[1:] in outdated))


def _task_for(address: dict[str, Any]) -> records.UserTask:
    task = records.UserTask(0, 0, "", "", datetime.min, groups=address["group_names"].split("\n")[1:-1])
    vars(task).update(address, **json.loads(address["people"] or "{}"))
    return task


def _is_unmatched(accounts: Accounts, task: records.UserTask) -> bool:
    if task.assignee and not task.has_account and accounts.spelling(task.assignee):
        return True
    return any(accounts.spelling(name) not in (None, name) for name in task.users)


def _review_one(context: EngineContext, instance_id: str, *, wait: bool) -> None:
    failure = f"The tasks of instance '{instance_id}' cannot be reviewed"
    with context.logging_failure(failure), UnitOfWork(context) as work:
        work.lock([instance_id], wait=wait)
        for run in work.runs.values():
            assignment.review_all(run)


class Review:
    """The background task that reviews user tasks."""

    def __init__(self, context: EngineContext) -> None:
        self._context = context
        self._pending: list[str] = []
        self._next_pass = 0.0

    def __call__(self) -> bool:
        if not self._pending and (began := time.monotonic()) >= self._next_pass:
            self._pending = _outdated(self._context)
            self._next_pass = began + max(PERIOD, PAUSE_FACTOR * (time.monotonic() - began))
        for instance_id in self._pending[-STEP:]:
            _review_one(self._context, instance_id, wait=False)
        del self._pending[-STEP:]
        return bool(self._pending)
