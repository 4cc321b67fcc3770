"""The one place that decides which processes, and so which instances, a user may see."""

from collections.abc import Iterable
from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet

from workflow_engine.runtime.arguments import is_storable
from workflow_engine.store import models

M = TypeVar("M", bound=Model)


def visible_processes(user: Any) -> frozenset[str] | None:
    """Returns the ids of the processes that exist for this user, or None for all. An empty set means none.

    Roles apply to all processes, and each view checks them with `access.guards`, so this hides nothing.
    """
    return None


def is_visible(user: Any, process_id: str) -> bool:
    processes = visible_processes(user)
    return processes is None or process_id in processes


def require_all_visible(user: Any) -> None:
    """Refuses what covers all processes and cannot be narrowed to some, such as a purge."""
    if visible_processes(user) is not None:
        raise PermissionDenied("This covers all processes, and you may see only some of them.")


def visible(user: Any, rows: QuerySet[M], process_field: str = "instance__definition_id") -> QuerySet[M]:
    """Keeps the rows that belong to a process which the user may see."""
    processes = visible_processes(user)
    return rows if processes is None else rows.filter(**{f"{process_field}__in": processes})


def instances(user: Any) -> QuerySet[models.Instance]:
    """Selects the instances that the user may see, for other queries to narrow further."""
    return visible(user, models.Instance.objects.all(), "definition_id")


def existing(user: Any, instance_ids: Iterable[str]) -> set[str]:
    """Returns those of the ids that name an instance which the user may see."""
    ids = list(filter(is_storable, instance_ids))
    return set(instances(user).filter(id__in=ids).values_list("id", flat=True))


def hidden(user: Any, instance_ids: Iterable[str | None]) -> set[str]:
    """Returns those of the ids that the user may not see. It costs no query if nothing is hidden."""
    if visible_processes(user) is None:
        return set()
    named = set(filter(None, instance_ids))
    return named - existing(user, named)
