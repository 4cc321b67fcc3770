"""The Django project around the engine."""

from django.conf import settings

APPS_FOR_PAGES = (
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "drf_spectacular_sidecar",
    "rest_framework",
)


def stand_alone() -> bool:
    """Whether this is the `interlock` site. A host project looks after its own database and accounts."""
    return hasattr(settings, "INTERLOCK_HOME")


def command_line(name: str) -> str:
    return f"interlock {name}" if stand_alone() else f"manage.py interlock_{name}"
