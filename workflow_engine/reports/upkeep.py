"""Follows the feed, and counts each instance that it names. No commit of the engine pays for that."""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from django.db import OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone

from workflow_engine.reports import counting
from workflow_engine.runtime.context import durable_context
from workflow_engine.runtime.workers.resting import Resting
from workflow_engine.store.chunks import in_chunks
from workflow_engine.store.database import feed, sql
from workflow_engine.store.models import History, ReportPosition

STEP = 500
"""Transitions in one commit."""
CATCH_UP_SECONDS = 2.0
"""Seconds for which a report goes on counting before it answers."""


def connect() -> None:
    extensions = durable_context().extensions
    extensions.add_background_task(BackgroundUpkeep())
    extensions.add_feed_reader(count_late_rows)
    extensions.add_purge_listener(before_purge)


def step(limit: int = STEP) -> bool:
    """Counts the instances of the next transitions, and returns whether more are waiting.

    Nothing is locked until the writes are worked out, since on SQLite the engine would wait meanwhile. If
    another step or a purge has come between, the work is dropped.
    """
    if durable_context().store.restores.pending():
        return False
    _create_position()
    with snapshot():
        position, zone = ReportPosition.objects.get(), timezone.get_default_timezone_name()
        cursor, redated = position.cursor, position.redated if position.time_zone == zone else 0
        if redated is None:
            serials, cursor = feed.serials_after(cursor, limit)
            if not (serials or serials.more):
                return False
            change, more = counting.of_instances(set(serials)), serials.more
        else:
            some = counting.stored(limit, serial__gt=redated)
            change, more, redated = counting.redated(some), True, some[-1].serial if some else None
    with transaction.atomic():
        ours = ReportPosition.objects.filter(turn=position.turn)
        if not ours.update(turn=F("turn") + 1, cursor=cursor, time_zone=zone, redated=redated):
            return True
        change.save()
    return more


def catch_up() -> bool:
    """Counts for a short while, so that reports need no worker. Returns whether that was enough."""
    until = time.monotonic() + CATCH_UP_SECONDS
    with suppress(OperationalError):  # a database that is locked for writing can still be read
        while step():
            if time.monotonic() > until:
                return False
        return not durable_context().store.restores.pending()
    return False


def before_purge(serials: Collection[int]) -> None:
    """Counts the instances as purged, in the transaction that removes them."""
    if serials:
        _lock()
    for some in in_chunks(list(serials)):
        counting.of_instances(some, purging=True).save()


def count_late_rows() -> None:
    """Counts what committed late, before a restore erases the transaction ids that find it."""
    _lock()
    for some in in_chunks(list({it.serial for it in feed.late(ReportPosition.objects.get().cursor)})):
        counting.of_instances(some).save()


@contextmanager
def snapshot() -> Iterator[None]:
    """All reads inside it see the reports' tables as of one moment. It delays no write of the engine."""
    if connection.in_atomic_block:
        # It is too late to ask PostgreSQL for a snapshot. On SQLite this locks nothing, and need not.
        list(ReportPosition.objects.select_for_update())
        yield
    elif sql.is_postgres():
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield
    else:
        sql.query("BEGIN DEFERRED")  # `atomic` would take the lock for writing
        try:
            yield
        finally:
            connection.connection.commit()


class BackgroundUpkeep(Resting):
    """A worker's task. While the engine has work it takes a twentieth of the time, and else up to a half."""

    IDLE_SECONDS = 5.0

    def __init__(self) -> None:
        super().__init__(step)
        self._newest: int | None = None

    def rest_per_step(self) -> float:
        before = self._newest
        self._newest = History.objects.order_by("-id").values_list("id", flat=True).first()
        return 1 if self._newest == before else 19


def _create_position() -> None:
    if not ReportPosition.objects.exists():
        first = ReportPosition(1, feed.START, time_zone=timezone.get_default_timezone_name())
        ReportPosition.objects.bulk_create([first], ignore_conflicts=True)


def _lock() -> None:
    _create_position()
    ReportPosition.objects.update(turn=F("turn") + 1)
