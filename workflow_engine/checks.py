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

from workflow_engine.hosting import APPS_FOR_PAGES
from workflow_engine.store.connecting import SQLITE_REMEDY, outdated_sqlite

ACCESS = "workflow_engine.access"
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
        yield _fault("E001", "Interlock's timers need time zones.", "Set USE_TZ = True.")
    options = connection.settings_dict["OPTIONS"]
    if connection.vendor == "sqlite":
        if outdated := outdated_sqlite():
            yield _fault("E008", outdated, SQLITE_REMEDY)
        where = "to DATABASES['default']['OPTIONS']."
        if str(options.get("transaction_mode")).upper() not in ("IMMEDIATE", "EXCLUSIVE"):
            yield _fault(
                "W001",
                "With SQLite's default transactions, writes at the same time fail with 'database is locked'.",
                f"Add 'transaction_mode': 'IMMEDIATE' and 'timeout': 30 {where}",
            )
        if "journal_mode=wal" not in options.get("init_command", "").lower().replace(" ", ""):
            message = "Without SQLite's write-ahead log, readers and the worker wait for each other."
            hint = f"Add 'init_command': 'PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL' {where}"
            yield _fault("W002", message, hint)
    elif connection.vendor != "postgresql":
        message = f"Interlock does not run on {connection.display_name}."
        yield _fault("E002", message, "Make the default database PostgreSQL or SQLite.")
    elif not options.get("pool") and hasattr(settings, "ASGI_APPLICATION"):
        message = "Under ASGI each concurrent request opens a connection, and PostgreSQL can run out of them."
        hint = "Add 'pool': {'max_size': 20} to DATABASES['default']['OPTIONS'], unless you use a pooler."
        yield _fault("W003", message, hint)


def _pages() -> Iterator[checks.CheckMessage]:
    """Checks what the pages and the API need. The engine alone needs none of it."""
    if not any(app.label.startswith("interlock_") for app in apps.get_app_configs()):
        return
    if missing := [app for app in (ACCESS, *APPS_FOR_PAGES) if not apps.is_installed(app)]:
        yield _fault("E003", "Interlock's pages and API need more apps.", f"Add {missing} to INSTALLED_APPS.")
        return
    if missing := [path for path in MIDDLEWARE_FOR_PAGES if not _has_middleware(path)]:
        yield _fault("E004", "Interlock's pages need more middleware.", f"Add {missing} to MIDDLEWARE.")
    try:
        get_template("interlock/base.html")
    except TemplateDoesNotExist:
        hint = "Add a DjangoTemplates backend with 'APP_DIRS': True to TEMPLATES."
        yield _fault("E005", "Interlock's templates cannot be found.", hint)
    if not hasattr(apps.get_model(settings.AUTH_USER_MODEL), "groups"):
        message = "Interlock's roles are groups, and the user model has none."
        yield _fault("E006", message, "Let it inherit django.contrib.auth.models.PermissionsMixin.")
    if not Path(apps.get_app_config("interlock_access").path, "static/bundles").is_dir():
        message = "The scripts and styles of Interlock's pages have not been built."
        yield _fault("W004", message, "In Interlock's checkout, run: npm ci && npm run build")


def _has_middleware(path: str) -> bool:
    used = map(import_string, settings.MIDDLEWARE)
    return any(isinstance(each, type) and issubclass(each, import_string(path)) for each in used)


def _fault(number: str, message: str, hint: str) -> checks.CheckMessage:
    kind = checks.Warning if number.startswith("W") else checks.Error
    return kind(message, hint=hint, id=f"interlock.{number}")
