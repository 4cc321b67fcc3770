"""Keeps Interlock's models on the default database, where the engine's own SQL goes.

A project's router may send reads to a replica, which lacks what the open transaction has written.
"""

from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, router
from django.db.models import Model


def _is_ours(model: type[Model] | Model) -> bool:
    return model._meta.app_label.partition("_")[0] == "interlock"


class Router:
    def db_for_read(self, model: type[Model], **hints: Any) -> str | None:
        return DEFAULT_DB_ALIAS if _is_ours(model) else None

    db_for_write = db_for_read

    def allow_relation(self, one: Model, other: Model, **hints: Any) -> bool | None:
        """A token's user may have been read from a replica."""
        return True if _is_ours(one) or _is_ours(other) else None


ROUTER = Router()


def come_first(setting: str = "DATABASE_ROUTERS", **details: Any) -> None:
    """Put this router before the project's, and again whenever a test overrides `DATABASE_ROUTERS`."""
    theirs: list[Any] = list(settings.DATABASE_ROUTERS) if setting == "DATABASE_ROUTERS" else []
    if theirs and ROUTER not in theirs:
        settings.DATABASE_ROUTERS = [ROUTER, *theirs]
        vars(router).pop("routers", None)
        vars(router)["_routers"] = None
