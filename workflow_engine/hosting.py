"""The Django project around the engine."""

from django.conf import settings


def stand_alone() -> bool:
    """Whether this is the `interlock` site. A host project looks after its own database and accounts."""
    return hasattr(settings, "INTERLOCK_HOME")


def command_line(name: str) -> str:
    return f"interlock {name}" if stand_alone() else f"manage.py interlock_{name}"
