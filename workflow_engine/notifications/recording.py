"""Adds notifications in the transaction that causes them. While e-mail is off, it adds none."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast

from workflow_engine.connectors import options
from workflow_engine.connectors.email.sending import SENDER
from workflow_engine.core.state import event_types
from workflow_engine.core.state.run import Run
from workflow_engine.definition import model
from workflow_engine.notifications import preferences
from workflow_engine.notifications.kinds import Kind
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.store import models
from workflow_engine.store.base import Write

_OF_TASKS = {
    event_types.ATTEMPT_STARTED: Kind.TASK,
    event_types.TASK_REMINDED: Kind.REMINDER,
    event_types.TASK_ESCALATED: Kind.ESCALATION,
}


def is_on() -> bool:
    return bool(options.option(SENDER))


def record_events(saved: Sequence[tuple[Run, Write]]) -> None:
    """Notes what has happened. Whom it concerns is left to a worker, so that the commit stays quick."""
    if not is_on():
        return
    rows = [
        models.Notification(
            kind=kind, instance_id=cast(Any, write.stored).serial, number=number, actor=actor, send_at=run.now
        )
        for run, write in saved
        for kind, number, actor in dict.fromkeys(_news(run, write))
    ]
    if rows:
        models.Notification.objects.bulk_create(rows)


def _news(run: Run, write: Write) -> Iterator[tuple[Kind, int, str | None]]:
    """Yields each kind with the number of its task, and the person who need not be told."""
    instance = run.instance
    is_ended_request = instance.requester and instance.state.ended and not instance.parent_id
    if not (is_ended_request or run.user_tasks.size):
        return
    for entry in write.history:
        for event, node_id, activity, data in entry.events:
            if is_ended_request:
                if event in event_types.ENDINGS.values():
                    yield Kind.REQUEST, 0, None
            elif event == event_types.TASK_ASSIGNED:
                is_claim = entry.actor is not None and entry.actor == data["assignee"]
                yield Kind.CLAIM if is_claim else Kind.TASK, data["attempt"], entry.actor
            elif event in _OF_TASKS and _is_user_task(run, node_id):
                yield _OF_TASKS[event], data["attempt"], None
            elif event == event_types.INCIDENT_RESOLVED and _is_user_task(run, node_id):
                token = run.activities.get(activity)  # nobody could do its task, and now someone can
                if token and token.attempt:
                    yield Kind.TASK, token.attempt, entry.actor


def _is_user_task(run: Run, node_id: str | None) -> bool:
    node = run.graph.nodes.get(node_id or "")
    return node is not None and node.kind is model.Kind.USER_TASK


def record_absence(instance: models.Absence, created: bool, raw: bool, **details: Any) -> None:
    """Receives `post_save`. The substitute is told when the period begins."""
    if created and not raw and is_on():
        begins = max(instance.starts_at, WorkflowEngine.durable().now())
        models.Notification.objects.create(kind=Kind.ABSENCE, number=instance.pk, send_at=begins)


def record_mentions(kind: Kind, comment: int, users: Iterable[Any], **columns: Any) -> None:
    if is_on():
        now = WorkflowEngine.durable().now()
        cause = models.Notification(kind=kind, number=comment, send_at=now, **columns)
        models.Notification.objects.bulk_create(copies([(cause, list(users))]))


def copies(causes: Sequence[tuple[models.Notification, Sequence[Any]]]) -> Iterator[models.Notification]:
    """Yields a copy of each cause for each of its users who has an address and wants mail."""
    wanted = preferences.of_all(user for _, users in causes for user in users)
    for cause, users in causes:
        about = {name: getattr(cause, name) for name in ("kind", "instance_id", "number", "site")}
        for user in users:
            preference = wanted[str(user.pk)]
            if preference.mode != "off" and preferences.address_of(user):
                send_at = preference.next_mail(cause.send_at)
                yield models.Notification(account=str(user.pk), send_at=send_at, **about)
