"""Keeps the incidents of open user tasks in step with the accounts, which may change by any route."""

import time
from datetime import datetime

from workflow_engine.core.state import records
from workflow_engine.core.user_tasks import assignment
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.transactions.unit_of_work import UnitOfWork
from workflow_engine.store import models

PERIOD = 5.0
"""The least seconds between two passes of a worker."""
PAUSE_FACTOR = 50
"""A worker pauses this many times as long as its search took, so that very many tasks cost little."""
STEP = 20
"""Instances that a worker reviews before it turns to other work."""

_ADDRESS = ("assignee", "has_account", "group_names", "for_everyone", "obstacle")


def review(context: EngineContext, limit: int | None = None) -> None:
    """Review the tasks of up to `limit` instances. A worker reviews the others later."""
    for instance_id in _outdated(context)[:limit]:
        _review_one(context, instance_id, wait=limit is None)


def _outdated(context: EngineContext) -> list[str]:
    """Instances whose tasks need a review. Tasks for the same people are judged together."""
    accounts = context.extensions.accounts and context.extensions.accounts()
    rows = models.UserTask.objects.exclude(assignee=None, for_everyone=True, obstacle=None)
    addresses = list(rows.values(*_ADDRESS).distinct())
    if accounts and addresses:
        accounts.prefetch({address["assignee"] for address in addresses} - {None})
    found: dict[str, None] = {}
    for address in addresses:
        task = records.UserTask(0, 0, "", "", datetime.min)
        vars(task).update(address, groups=address["group_names"].split("\n")[1:-1])
        is_unmatched = (
            accounts and task.assignee and not task.has_account and accounts.spelling(task.assignee)
        )
        if is_unmatched or assignment.obstacle(accounts, task) != task.obstacle:
            found |= dict.fromkeys(rows.filter(**address).values_list("instance__id", flat=True))
    return list(found)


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
