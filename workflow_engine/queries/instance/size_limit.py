"""Refuses an answer that cannot be split into pages and would be too large."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Sum

from workflow_engine.errors import WorkflowError
from workflow_engine.store import models
from workflow_engine.store.database import sizes

MAX_BYTES = 50_000_000
STEP = 500


def require_readable(instance_ids: Sequence[str], method: str, *, history: bool = True) -> None:
    tables: list[tuple[Any, str]] = [(models.Variable, "data"), (models.Attempt, "data")]
    tables += [(models.History, "events")] * history
    total = 0
    for at in range(0, len(instance_ids), STEP):
        for model, field in tables:
            rows = model.objects.filter(instance__id__in=instance_ids[at : at + STEP])
            total += rows.aggregate(total=Sum(sizes.size(field), default=0))["total"]
    if total > MAX_BYTES:
        raise WorkflowError(
            f"This answer would be made of {total:,} stored bytes, and the most is {MAX_BYTES:,}. "
            f"Read the instance's events and attempts in pages, or call {method} in Python."
        )
