"""The comments of an instance. It shares one thread with its outermost caller and all that this calls."""

from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Any

from django.contrib.auth import get_user_model
from django.db.models import Q, QuerySet

from workflow_engine.errors import NotFound
from workflow_engine.queries import paging, requests, task_rights, tasks, visibility
from workflow_engine.runtime.arguments import is_storable
from workflow_engine.store import models
from workflow_engine.users import mentions
from workflow_engine.users.lookup import identity_of, users_who_can
from workflow_engine.users.roles import Capability, can

TASKS_ASKED = 20
"""The open tasks whose people are offered for a mention."""


@dataclass(frozen=True)
class Comment:
    id: int
    author: str
    text: str
    mentioned: list[str]
    """The names of the readers whom it mentions."""
    created_at: datetime

    @classmethod
    def of(cls, row: models.Comment) -> "Comment":
        return cls(row.pk, row.author, row.text, row.mentioned, row.created_at)


def thread(user: Any, instance_id: str) -> list[Comment]:
    """Returns the comments, oldest first."""
    return list(map(Comment.of, _rows(user, instance_id).order_by("pk")))


def latest(user: Any, instance_id: str, limit: int | None) -> tuple[list[Comment], int]:
    """Returns the last comments, oldest first, and how many there are in all."""
    rows = _rows(user, instance_id)
    found = list(map(Comment.of, rows.order_by("-pk")[:limit]))
    return found[::-1], rows.count() if len(found) == limit else len(found)


def find(user: Any, instance_id: str, at: paging.Position) -> paging.Page[Comment]:
    return at.read(_rows(user, instance_id), ["id"]).map(Comment.of)


def may_read(user: Any, instance_id: str) -> bool:
    """Whoever may read a thread may also write in it."""
    return _thread_of(user, instance_id) is not None


def thread_id(user: Any, instance_id: str) -> str:
    """Returns the id of the outermost caller. A thread that the user may not read is not found."""
    if (found := _thread_of(user, instance_id)) is None:
        raise NotFound("There is no such instance among yours. Its task may be done, or be someone else’s.")
    return found


def is_read_by_requester(user: Any, instance_id: str) -> bool:
    """Whether someone other than the user has made the request that this instance belongs to."""
    rows = visibility.instances(user).filter(id=instance_id, requester__isnull=False)
    return rows.exclude(requester=identity_of(user)).exists()


def readers(instance_id: str) -> mentions.Readers:
    everyone = get_user_model()._default_manager.all()
    return mentions.Readers(everyone, lambda user: may_read(user, instance_id))


def offered(user: Any, instance_id: str, typed: str) -> list[dict[str, str]]:
    """Completes a mention. It asks the tasks for their people, since few of all participants are readers."""
    root = thread_id(user, instance_id)
    asked = open_tasks(models.UserTask.objects.all(), root)[:TASKS_ASKED]
    requester = filter(None, [requests.requester_of(root)])
    likely = chain(requester, *map(task_rights.recipients, asked), users_who_can(Capability.VIEW))
    others = (other for other in likely if other.pk != user.pk)
    return mentions.Readers(others, lambda other: may_read(other, instance_id)).offered(typed)


def open_tasks(among: QuerySet[models.UserTask], root: str) -> QuerySet[models.UserTask]:
    family = models.Instance.objects.filter(Q(id=root) | Q(root_id=root, ended_at__isnull=True))
    return among.filter(instance__in=family.values("serial"))


def _thread_of(user: Any, instance_id: str) -> str | None:
    if not is_storable(instance_id):
        return None
    for (caller,) in visibility.instances(user).filter(id=instance_id).values_list("root_id"):
        root = caller or instance_id
        is_involved = can(user, Capability.VIEW) or requests.may_follow(user, instance_id)
        if is_involved or open_tasks(tasks.queryset(user), root).exists():
            return root
    return None


def _rows(user: Any, instance_id: str) -> QuerySet[models.Comment]:
    """A comment stays with the instance at which it was written, so a hidden process hides its comments."""
    return visibility.visible(user, models.Comment.objects.filter(thread=thread_id(user, instance_id)))
