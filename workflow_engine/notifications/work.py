"""What workers and `run_until_idle()` do to move notifications on."""

import time
from datetime import timedelta

from django.db import transaction

from workflow_engine.notifications import addressing, delivery, recording
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.store import models

LULL = timedelta(seconds=2)
"""A worker waits this long for more news, so that a thousand new tasks make one mail."""
POLL = 1.0


def step(engine: WorkflowEngine, lull: timedelta = timedelta()) -> bool:
    """Does a little, and returns whether there was anything to do."""
    if not recording.is_on() or engine.context.store.restores.pending():
        return False
    return (
        _hand_over(engine, lull)
        | delivery.resume_unsent(engine)
        | delivery.remove_completed(engine.context.now())
    )


def _hand_over(engine: WorkflowEngine, lull: timedelta) -> bool:
    now = engine.now()
    scan = models.OverdueScan.objects.first() or addressing.first_scan(now)
    unaddressed = addressing.unaddressed(now)
    if not (
        addressing.overdue(scan.until, now).exists()
        or unaddressed.exists()
        or delivery.due_accounts(now, lull)
    ):
        return False
    with transaction.atomic():
        # Workers take turns by this lock. One that finds it taken has other things to do.
        if (locked := models.OverdueScan.objects.select_for_update(skip_locked=True).first()) is None:
            return False
        addressing.record_overdue(locked, now)
        addressing.address(now)
        # A mail waits for the rest of the news that came with it.
        if not unaddressed.exists() and (accounts := delivery.due_accounts(now, lull)):
            delivery.start(engine, accounts, now)
    return True


class BackgroundWork:
    def __init__(self, engine: WorkflowEngine) -> None:
        self._engine = engine
        self._is_first = True
        self._next_poll = 0.0

    def __call__(self) -> bool:
        if self._is_first and not recording.is_on():
            models.OverdueScan.objects.all().delete()  # what becomes overdue from now on is never mailed
        self._is_first = False
        if time.monotonic() < self._next_poll:
            return False
        if not (busy := step(self._engine, LULL)):
            self._next_poll = time.monotonic() + POLL
        return busy
