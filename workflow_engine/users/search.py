"""Finds people by name, for a form that asks for a user."""

from collections.abc import Collection
from functools import reduce
from operator import or_
from typing import Any

from django.contrib.auth import get_user_model
from django.db.models import Case, Q, When

from workflow_engine.core.user_tasks.names import fold
from workflow_engine.runtime.arguments import is_storable
from workflow_engine.users.lookup import can_deactivate

MAX_WORDS = 4


def matching(text: str, groups: Collection[str], limit: int) -> list[tuple[str, str]]:
    """Returns the account names and full names of active users, in one of the groups if any are given."""
    model: Any = get_user_model()
    if not is_storable(text):
        return []
    name, columns = model.USERNAME_FIELD, {field.name for field in model._meta.concrete_fields}
    parts = [it for it in ("first_name", "last_name") if it in columns]
    users = model._default_manager.filter(**({"is_active": True} if can_deactivate() else {}))
    if groups:
        wanted = set(map(fold, groups))
        known = model.groups.field.related_model.objects.values_list("pk", "name")
        keys = [key for key, group in known if fold(group) in wanted]
        users = users.filter(pk__in=model._default_manager.filter(groups__in=keys).values("pk"))
    for word in text.split()[:MAX_WORDS]:
        users = users.filter(reduce(or_, (Q(**{f"{it}__icontains": word[:150]}) for it in [name, *parts])))
    starts_so = Case(When(**{f"{name}__istartswith": text[:150]}, then=0), default=1)
    rows = users.order_by(starts_so, name).values_list(name, *parts)[:limit]
    return [(str(account), " ".join(filter(None, names))) for account, *names in rows]
