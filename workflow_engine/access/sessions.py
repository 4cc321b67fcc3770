"""Deactivating a user ends their sessions for good, wherever the project keeps sessions.

At sign-in, a session stores the number of the user's latest deactivation. It ends when that number changes.
"""

from collections.abc import Collection
from typing import Any

from django.contrib.auth import SESSION_KEY, logout
from django.db.models import Max
from django.http import HttpRequest

from workflow_engine.access.models import Deactivation

_KEY = "interlock_deactivation"


def latest_deactivation(user: Any) -> int | None:
    number: int | None = Deactivation.objects.filter(user=user).aggregate(latest=Max("pk"))["latest"]
    return number


def is_signed_in(request: HttpRequest) -> bool:
    """Whether the request has a user. A session from before a deactivation is signed out first."""
    has_session = SESSION_KEY in getattr(request, "session", ())
    if has_session and not (request.user.is_active and is_current(request, request.user)):
        logout(request)
    return request.user.is_authenticated


def is_current(request: HttpRequest, user: Any) -> bool:
    return bool(request.session.get(_KEY) == latest_deactivation(user))


def record_sign_in(request: HttpRequest | None, user: Any, **kwargs: Any) -> None:
    if request is not None and hasattr(request, "session") and not is_current(request, user):
        request.session.cycle_key()  # Django keeps the key for the same user, and a copy of it would revive
        request.session[_KEY] = latest_deactivation(user)


def record_deactivation(
    sender: Any, instance: Any, raw: bool, using: str, update_fields: Collection[str] | None, **kwargs: Any
) -> None:
    """Runs before a user is saved. Activation counts too, as a bulk update deactivates without a signal."""
    if raw or instance._state.adding or (update_fields is not None and "is_active" not in update_fields):
        return
    stored = sender._base_manager.using(using).filter(pk=instance.pk)
    if stored.exclude(is_active=instance.is_active).exists():
        Deactivation.objects.create(user=instance)
