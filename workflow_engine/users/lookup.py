"""Finds accounts by name, identity or capability, with whichever user model the project has."""

from contextlib import suppress
from typing import Any

from django.contrib.auth import get_user_model
from django.core.exceptions import ValidationError
from django.db import router
from django.db.models import Q, QuerySet

from workflow_engine.users.roles import Capability, roles_with


def users() -> QuerySet[Any]:
    """Returns all accounts, never from a replica, which lacks those that the open transaction has made."""
    model = get_user_model()
    return model._default_manager.using(router.db_for_write(model))


def group_names() -> QuerySet[Any]:
    model: Any = get_user_model()
    found: QuerySet[Any] = model.groups.field.related_model.objects.using(users().db)
    return found.values_list("name", flat=True)


def can_deactivate() -> bool:
    """Whether the user model has an `is_active` field. Without one, every user is active."""
    return any(field.name == "is_active" for field in get_user_model()._meta.concrete_fields)


def assignees() -> QuerySet[Any]:
    """Returns the users who can do tasks."""
    return users_who_can(Capability.DO_TASKS)


def users_who_can(capability: Capability) -> QuerySet[Any]:
    """Returns the active users who have a capability, by name."""
    model: Any = get_user_model()
    roles = roles_with(capability)
    able = users().filter(Q(groups__name__in=roles) | Q(is_superuser=True))
    if can_deactivate():
        able = able.filter(is_active=True)
    found: QuerySet[Any] = able.distinct().order_by(model.USERNAME_FIELD)
    return found


def account_named(name: str) -> Any:
    """Returns the account with exactly this name, or None."""
    model: Any = get_user_model()
    return users().filter(**{model.USERNAME_FIELD: name}).first()


def identity_of(user: Any) -> str:
    """Tells an account from a later one of its name, and from one with its key in another database."""
    joined = getattr(user, "date_joined", None)
    return f"{user.pk}/{int(joined.timestamp()) if joined else user.get_username()}"


def account_with(identity: str) -> Any:
    """Returns the account that `identity_of` has described, or None if it is gone."""
    with suppress(ValueError, ValidationError):  # another database may have another kind of key
        user = users().filter(pk=identity.partition("/")[0]).first()
        return user if user and identity_of(user) == identity else None
    return None
