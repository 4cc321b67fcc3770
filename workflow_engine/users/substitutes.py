"""Who stands in for whom. It is decided whenever it is asked, so no task ever moves."""

from datetime import datetime
from typing import Any

from workflow_engine.store.models import Absence
from workflow_engine.users.roles import Capability, can


def stands_in_for(user: Any, now: datetime) -> list[Any]:
    """Returns the absent users whose tasks this one may do, by name."""
    return _others(user, now, "substitute", "account")


def substitutes_of(user: Any, now: datetime) -> list[Any]:
    return _others(user, now, "account", "substitute")


def _others(user: Any, now: datetime, own_side: str, other_side: str) -> list[Any]:
    """Both sides must be active and able to do tasks."""
    current = Absence.objects.filter(starts_at__lte=now, ends_at__gt=now, **{own_side: str(user.pk)})
    keys = list(current.values_list(other_side, flat=True))
    if not keys or not can(user, Capability.DO_TASKS):
        return []
    found = user._meta.default_manager.filter(pk__in=keys).order_by(user.USERNAME_FIELD)
    return [other for other in found if can(other, Capability.DO_TASKS)]
