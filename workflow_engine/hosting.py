"""The Django project around the engine."""

import django
from django.apps import apps
from django.conf import settings


def stand_alone() -> bool:
    """Whether this is the `interlock` site. A host project looks after its own database and accounts."""
    return hasattr(settings, "INTERLOCK_HOME")


def command_line(name: str) -> str:
    return f"interlock {name}" if stand_alone() else f"manage.py interlock_{name}"


def prepare_database() -> None:
    if stand_alone():
        from workflow_engine.store.schema import migrate

        migrate()


def set_up() -> bool:
    """For a plain script. False where Django is set up already, or is being."""
    if apps.ready or apps.loading:
        return False
    django.setup()
    prepare_database()
    return True
