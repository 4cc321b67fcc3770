"""Users by name, for whichever user model the project has."""

import secrets
from typing import Any

from django.contrib.auth import get_user_model
from django.contrib.auth.hashers import make_password

from workflow_engine.access.sign_in import forgive


def clean_username(name: str) -> str:
    """The name as the user model would store it. A bad one raises ValidationError."""
    model: Any = get_user_model()
    return str(
        model._meta.get_field(model.USERNAME_FIELD).clean(model.normalize_username(name.strip()), None)
    )


def can_deactivate() -> bool:
    """A user model need not have the field, and then every user is active."""
    return any(field.name == "is_active" for field in get_user_model()._meta.concrete_fields)


def find_or_create_user(name: str) -> tuple[Any, bool]:
    """The user, and whether they are new. A new one has no password."""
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
    forgive(user.get_username())
    return password
