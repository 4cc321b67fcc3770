"""Handles names and passwords, with whichever user model the project has."""

from typing import Any

from django.contrib.auth import get_user_model
from django.utils.crypto import get_random_string

from workflow_engine.access.sign_in import clear_failures

_UNMISTAKABLE = "abcdefghjkmnpqrstuvwxyz23456789"


def clean_username(name: str) -> str:
    """Returns the name as the user model would store it, or raises ValidationError."""
    model: Any = get_user_model()
    field = model._meta.get_field(model.USERNAME_FIELD)
    return str(field.clean(model.normalize_username(name.strip()), None))


def reset_password(user: Any, password: str | None = None) -> str:
    """Sets a password, a random one unless given, and so ends the user's sessions."""
    password = password or "-".join(get_random_string(5, _UNMISTAKABLE) for _ in range(4))
    user.set_password(password)
    user.save(update_fields=["password"])
    clear_failures(user.get_username())
    return password
