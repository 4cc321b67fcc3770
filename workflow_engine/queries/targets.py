"""The live instances that are late or about to be, by their process's `target`."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from workflow_engine.queries import visibility
from workflow_engine.runtime.context import durable_context
from workflow_engine.runtime.maintenance import search
from workflow_engine.store import models

STATUSES = search.TARGETS


@dataclass(frozen=True)
class Counts:
    """No instance is in two of these."""

    late: int = 0
    at_risk: int = 0
    """Not late, but under a fifth of their time is left."""
    unknown: int = 0
    """Their target could not be worked out."""


def running(user: Any, process: str, status: str) -> QuerySet[models.Instance]:
    """Selects the instances of one of `STATUSES` for another query. Suspended ones are among them."""
    return visibility.visible(
        user, search.by_target(status, durable_context().now(), process), "definition_id"
    )


def counts(user: Any, process: str) -> Counts:
    return Counts(**{status: running(user, process, status).count() for status in STATUSES})
