"""Keeps the answers that a user has not sent yet, for that user alone."""

import json
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from workflow_engine.access.models import AnswerDraft
from workflow_engine.errors import InvalidInput, NotFound
from workflow_engine.queries import tasks
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.store.models import UserTask

MAX_AGE = timedelta(days=30)
MAX_SIZE = 1_000_000
"""Characters of JSON."""
SWEEP_SECONDS = 60.0
MAX_SWEPT = 500


@dataclass(frozen=True)
class Drafts:
    """A user's drafts of one form. There are several only if it was begun in several tabs."""

    user: Any
    subject: dict[str, Any]

    @classmethod
    def of_start(cls, user: Any, process: str) -> "Drafts":
        return cls(user, {"process": process})

    @classmethod
    def of_task(cls, user: Any, task_id: str) -> "Drafts":
        """The next round of a loop is another task, with another number."""
        uid, _, number = task_id.rpartition("-")
        found = tasks.queryset(user).filter(instance__uid=uid, id=int(number))
        if (serial := found.values_list("instance_id", flat=True).first()) is None:
            raise NotFound("This task is no longer open.")
        return cls(user, {"instance_id": serial, "task": int(number)})

    def _rows(self) -> QuerySet[AnswerDraft]:
        return AnswerDraft.objects.filter(user=self.user, **self.subject)

    def latest(self) -> tuple[str, dict[str, list[str]]] | None:
        """Returns a token and its entries."""
        live = self._rows().exclude(entries="").filter(saved_at__gt=_now() - MAX_AGE)
        row = live.order_by("saved_at", "id").last()
        return (row.token, json.loads(row.entries)) if row else None

    def save(self, token: str, entries: dict[str, list[str]]) -> None:
        if len(text := json.dumps(entries)) > MAX_SIZE:
            raise InvalidInput("These answers are too long to keep as a draft.")
        self._make(token)
        if not self._rows().filter(token=token).exclude(entries="").update(entries=text, saved_at=_now()):
            raise InvalidInput("This draft was sent or discarded elsewhere, so nothing more is saved.")

    def close(self, token: str | None, *, others_too: bool) -> None:
        if token:
            self._make(token)
        rows = self._rows() if others_too else self._rows().filter(token=token)
        rows.update(entries="", saved_at=_now())

    def _make(self, token: str) -> None:
        row = AnswerDraft(user=self.user, token=token, entries="{}", saved_at=_now(), **self.subject)
        AnswerDraft.objects.bulk_create([row], ignore_conflicts=True)


def sweep() -> int:
    """Removes some drafts that are too old, or whose task has ended. Returns how many."""
    is_open = Exists(UserTask.objects.filter(instance=OuterRef("instance"), id=OuterRef("task")))
    dead = AnswerDraft.objects.filter(Q(saved_at__lte=_now() - MAX_AGE) | (Q(task__isnull=False) & ~is_open))
    keys = list(dead.values_list("pk", flat=True)[:MAX_SWEPT])
    return dead.filter(pk__in=keys).delete()[0] if keys else 0


class Sweeper:
    """A worker's background task."""

    _next = 0.0

    def __call__(self) -> bool:
        if time.monotonic() < self._next:
            return False
        has_more = sweep() == MAX_SWEPT
        self._next = 0.0 if has_more else time.monotonic() + SWEEP_SECONDS
        return has_more


def _now() -> datetime:
    return WorkflowEngine.durable().now()
