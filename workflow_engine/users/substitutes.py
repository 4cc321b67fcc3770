"""Who stands in for whom. It is decided whenever it is asked, so no task ever moves."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from django.contrib.auth import get_user_model
from django.db.models import QuerySet

from workflow_engine.store.models import Absence
from workflow_engine.users import lookup
from workflow_engine.users.roles import Capability, can


def stands_in_for(user: Any, now: datetime) -> list[Any]:
    """Returns the absent users whose tasks this one may do, by name. Both must be able to do tasks."""
    keys = set(_current(now).filter(substitute=str(user.pk)).values_list("account", flat=True))
    return _able(keys) if keys and can(user, Capability.DO_TASKS) else []


def substitutes_of(users: Collection[Any], now: datetime) -> list[Any]:
    """Returns those who stand in for any of the users, by name."""
    keys = {str(user.pk) for user in users}
    return _able(
        {helper for away, helper in _current(now).values_list("account", "substitute") if away in keys}
    )


def _current(now: datetime) -> QuerySet[Absence]:
    return Absence.objects.filter(starts_at__lte=now, ends_at__gt=now)


def _able(keys: Collection[str]) -> list[Any]:
    model: Any = get_user_model()
    found = lookup.users().filter(pk__in=keys).order_by(model.USERNAME_FIELD)
    return [user for user in found if can(user, Capability.DO_TASKS)]
