"""An administrator's options: Django settings where a project has them, else the environment."""

import os
import sys
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from workflow_engine.errors import InvalidInput
from workflow_engine.runtime import arguments


def _django_settings() -> Any:
    """The settings, if Django is loaded and configured. An in-memory engine must not load it."""
    conf = sys.modules.get("django.conf")
    return conf.settings if conf and conf.settings.configured else None


def option(name: str) -> Any:
    return getattr(_django_settings(), name, os.environ.get(name, "").strip())


def names(prefix: str) -> set[str]:
    return {name for name in (*dir(_django_settings()), *os.environ) if name.startswith(prefix)}


def items(name: str) -> list[str]:
    """Reads an option that is a list, or one text with commas between the items."""
    given: str | Iterable[str] = option(name) or ()
    return given.replace(",", " ").split() if isinstance(given, str) else list(given)


def duration(name: str, default: str) -> timedelta:
    given = option(name) or default
    try:
        return arguments.span(given, name)
    except InvalidInput:
        raise InvalidInput(f"{name} must be a duration such as {default}, not {given!r}.") from None
