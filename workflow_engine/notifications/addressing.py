"""Finds the tasks that have become overdue, and the people whom each notification concerns."""

from datetime import datetime
from typing import Any

from django.db.models import Min, QuerySet

from workflow_engine.notifications import recording
from workflow_engine.notifications.kinds import ABOUT_TASKS, Kind
from workflow_engine.queries import requests, task_rights
from workflow_engine.store import models
from workflow_engine.users import lookup

STEP = 50
MAX_COPIES = 2_000
"""A commit addresses `STEP` notifications, or fewer once they have this many copies."""

_Recipients = dict[tuple[object, ...], list[Any]]


def overdue(since: datetime, now: datetime) -> QuerySet[models.UserTask]:
    return models.UserTask.objects.filter(due__gt=since, due__lte=now)


def first_scan(now: datetime) -> models.OverdueScan:
    """What was overdue before e-mail was switched on is not news."""
    oldest = models.Notification.objects.filter(account=None, kind=Kind.TASK).aggregate(at=Min("send_at"))[
        "at"
    ]
    return models.OverdueScan.objects.get_or_create(pk=1, defaults={"until": min(oldest or now, now)})[0]


def record_overdue(scan: models.OverdueScan, now: datetime) -> None:
    """The notifications commit with the moment that the scan has reached, so each task is found once."""
    found = overdue(scan.until, now).values_list("instance_id", "id", "due")
    rows = [
        models.Notification(kind=Kind.OVERDUE, instance_id=serial, number=number, send_at=due or now)
        for serial, number, due in found
    ]
    if rows:
        models.Notification.objects.bulk_create(rows, batch_size=1_000)
        models.OverdueScan.objects.update(until=now)


def unaddressed(now: datetime) -> QuerySet[models.Notification]:
    return models.Notification.objects.filter(account=None, send_at__lte=now)


def address(now: datetime) -> None:
    """Replaces the next few notifications with a copy for each person."""
    done = []
    known: _Recipients = {}
    addressed: list[tuple[models.Notification, list[Any]]] = []
    for cause in unaddressed(now).order_by("send_at", "pk")[:STEP]:
        done.append(cause.pk)
        if cause.kind == Kind.CLAIM:  # whoever has taken a task knows of it
            news = {"kind": Kind.TASK, "instance_id": cause.instance_id, "number": cause.number}
            models.Notification.objects.filter(**news, account__isnull=False, delivery=None).delete()
            addressed = [it for it in addressed if not news.items() <= vars(it[0]).items()]
        else:
            addressed.append((cause, _people(cause, known)))
            if sum(len(people) for _, people in addressed) >= MAX_COPIES:
                break
    models.Notification.objects.bulk_create(recording.copies(addressed), batch_size=1_000)
    models.Notification.objects.filter(pk__in=done).delete()


def _recipients(task: models.UserTask, known: _Recipients) -> list[Any]:
    """Tasks for the same people are looked up once in a step."""
    key = task.assignee, task.has_account, task.group_names, task.for_everyone, task.people, task.reassign
    if key not in known:
        known[key] = task_rights.recipients(task)
    return known[key]


def _people(cause: models.Notification, known: _Recipients) -> list[Any]:
    if cause.kind in ABOUT_TASKS:
        task = models.UserTask.objects.filter(instance=cause.instance_id, id=cause.number).first()
        return (
            [user for user in _recipients(task, known) if user.get_username() != cause.actor] if task else []
        )
    if cause.kind == Kind.ABSENCE:
        keys = models.Absence.objects.filter(pk=cause.number).values_list("substitute", flat=True)
        return list(lookup.users().filter(pk__in=list(keys)))
    if cause.kind == Kind.REQUEST and cause.instance_id:
        ids = models.Instance.objects.filter(serial=cause.instance_id).values_list("id", flat=True)
        return [user for id_ in ids if (user := requests.requester_of(id_))]
    return []
