"""The live instances that are late or about to be, by their process's `target`."""

from datetime import timedelta
from statistics import median
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from workflow_engine.definition.model import WorkingTime
from workflow_engine.definition.working_time import WorkingSpan, settings_of
from workflow_engine.errors import InvalidInput
from workflow_engine.queries import visibility
from workflow_engine.runtime.context import durable_context
from workflow_engine.runtime.maintenance import search
from workflow_engine.store import models


def running(user: Any, process: str, status: str) -> QuerySet[models.Instance]:
    """Selects those that are `late`, `at_risk` or `unknown`. Suspended ones are among them."""
    return visibility.visible(
        user, search.by_target(status, durable_context().now(), process), "definition_id"
    )


def typical_seconds(user: Any, target: WorkingTime) -> float | None:
    """How much time usually passes in so much working time, if that can be said for all instances."""
    context, settings = durable_context(), settings_of(target)
    if any(str(it).startswith("=") for it in settings.values()):
        return None
    noon = timezone.localtime(context.now()).replace(hour=12, minute=0, second=0, microsecond=0)
    # One start on each day of the week, spread over a year so that no season's holidays decide.
    starts = [noon - timedelta(days=52 * number) for number in range(7)]
    try:
        with context.knowing_calendars():
            span = WorkingSpan.of(settings)
            return median(span.after(start).timestamp() - start.timestamp() for start in starts)
    except InvalidInput:
        return None
