"""Records which workers are running. It is only for display: leases decide whether a call is lost."""

from datetime import datetime, timedelta

from django.db.models import QuerySet

from workflow_engine.store.base import WorkerStatus
from workflow_engine.store.models import Worker

MAX_SILENCE = timedelta(seconds=20)
"""A worker that has been silent for longer does not count as running."""
FORGET_AFTER = timedelta(hours=1)


def report(status: WorkerStatus, **clock: float) -> None:
    if Worker.objects.update_or_create(name=status.name, defaults=status._asdict() | clock)[1]:
        Worker.objects.filter(seen_at__lt=status.seen_at - FORGET_AFTER).delete()


def running(now: datetime) -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gte=now - MAX_SILENCE)
