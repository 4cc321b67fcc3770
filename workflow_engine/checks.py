"""System checks, which tell a host project what it lacks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core import checks
from django.db import connection
from django.template import TemplateDoesNotExist
from django.template.loader import get_template
from django.utils.module_loading import import_string

from workflow_engine.store.connecting import SQLITE_REMEDY, outdated_sqlite

ACCESS = "workflow_engine.access"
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
MIDDLEWARE_FOR_PAGES = (
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
)


@checks.register("interlock")
def check_project(**kwargs: Any) -> list[checks.CheckMessage]:
    return [*_database(), *_pages()]


def _database() -> Iterator[checks.CheckMessage]:
    if not settings.USE_TZ:
        yield _error("E001", "Interlock's timers need time zones.", "Set USE_TZ = True.")
    options = connection.settings_dict["OPTIONS"]
    if connection.vendor == "sqlite":
        if outdated := outdated_sqlite():
            yield _error("E008", outdated, SQLITE_REMEDY)
        where = "to DATABASES['default']['OPTIONS']."
        if str(options.get("transaction_mode")).upper() not in ("IMMEDIATE", "EXCLUSIVE"):
            yield checks.Warning(
                "With SQLite's default transactions, writes at the same time fail with 'database is locked'.",
                hint=f"Add 'transaction_mode': 'IMMEDIATE' and 'timeout': 30 {where}",
                id="interlock.W001",
            )
        if "journal_mode=wal" not in options.get("init_command", "").lower().replace(" ", ""):
            yield checks.Warning(
                "Without SQLite's write-ahead log, readers and the worker wait for each other.",
                hint=f"Add 'init_command': 'PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL' {where}",
                id="interlock.W002",
            )
    elif connection.vendor != "postgresql":
        message = f"Interlock does not run on {connection.display_name}."
        yield _error("E002", message, "Make the default database PostgreSQL or SQLite.")
    elif not options.get("pool") and hasattr(settings, "ASGI_APPLICATION"):
        yield checks.Warning(
            "Under ASGI each concurrent request opens a connection, and PostgreSQL can run out of them.",
            hint="Add 'pool': {'max_size': 20} to DATABASES['default']['OPTIONS'], unless you use a pooler.",
            id="interlock.W003",
        )


def _pages() -> Iterator[checks.CheckMessage]:
    """The engine alone needs none of this."""
    if not any(app.label.startswith("interlock_") for app in apps.get_app_configs()):
        return
    if missing := [app for app in (ACCESS, *APPS_FOR_PAGES) if not apps.is_installed(app)]:
        yield _error("E003", "Interlock's pages and API need more apps.", f"Add {missing} to INSTALLED_APPS.")
        return
    if missing := [path for path in MIDDLEWARE_FOR_PAGES if not _has_middleware(path)]:
        yield _error("E004", "Interlock's pages need more middleware.", f"Add {missing} to MIDDLEWARE.")
    try:
        get_template("interlock/base.html")
    except TemplateDoesNotExist:
        hint = "Add a DjangoTemplates backend with 'APP_DIRS': True to TEMPLATES."
        yield _error("E005", "Interlock's templates cannot be found.", hint)
    if not hasattr(apps.get_model(settings.AUTH_USER_MODEL), "groups"):
        message = "Interlock's roles are groups, and the user model has none."
        yield _error("E006", message, "Let it inherit django.contrib.auth.models.PermissionsMixin.")
    if not Path(apps.get_app_config("interlock_access").path, "static/bundles").is_dir():
        yield checks.Warning(
            "The scripts and styles of Interlock's pages have not been built.",
            hint="In Interlock's checkout, run: npm ci && npm run build",
            id="interlock.W004",
        )


def _has_middleware(path: str) -> bool:
    used = map(import_string, settings.MIDDLEWARE)
    return any(isinstance(each, type) and issubclass(each, import_string(path)) for each in used)


def _error(number: str, message: str, hint: str) -> checks.Error:
    return checks.Error(message, hint=hint, id=f"interlock.{number}")
