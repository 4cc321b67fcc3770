"""Finds and creates users by name, with whichever user model the project has."""

import secrets
from typing import Any

from django.contrib.auth import get_user_model
from django.contrib.auth.hashers import make_password

from workflow_engine.access.sign_in import clear_failures


def clean_username(name: str) -> str:
    """Returns the name as the user model would store it, or raises ValidationError."""
    model: Any = get_user_model()
    return str(
        model._meta.get_field(model.USERNAME_FIELD).clean(model.normalize_username(name.strip()), None)
    )


def can_deactivate() -> bool:
    """Whether the user model has an `is_active` field. Without one, every user is active."""
    return any(field.name == "is_active" for field in get_user_model()._meta.concrete_fields)


def find_or_create_user(name: str) -> tuple[Any, bool]:
    """Returns the user and whether it was created. A new user has no password."""
    model: Any = get_user_model()
    user, created = model._default_manager.get_or_create(
        **{model.USERNAME_FIELD: clean_username(name)}, defaults={"password": make_password(None)}
    )
    return user, created


def reset_password(user: Any, password: str | None = None) -> str:
    """Sets a password, a random one unless given, and so ends the user's sessions."""
    password = password or "-".join(
        "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(5)) for _ in range(4)
    )
    user.set_password(password)
    user.save(update_fields=["password"])
    clear_failures(user.get_username())
    return password
