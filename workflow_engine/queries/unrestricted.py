"""Reads for NO user: nothing here applies `visibility`, so no page may show what it returns.

Only the monitor's background fold calls this. Its statistics are kept by process, and narrowed when read.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import Count, QuerySet

from workflow_engine.core.state import event_types
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.records import JobKind
from workflow_engine.errors import CursorExpired
from workflow_engine.runtime.context import durable_context
from workflow_engine.runtime.maintenance.search import unknown_attempts
from workflow_engine.store import models
from workflow_engine.store.database import feed
from workflow_engine.store.database.feed import START as START
from workflow_engine.store.database.feed import Entry as Entry
from workflow_engine.store.database.feed import late as late
from workflow_engine.store.parts import Part


@dataclass
class Summary:
    """An instance as it is now, with the numbers of its records."""

    process: str
    version: int
    started_at: datetime | None
    updated_at: datetime
    state: str
    attention: bool
    records: defaultdict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))
    """Under `tokens`, `calls`, `incidents` and `unknown`: what each group has in common, and its size."""

    @property
    def ended(self) -> bool:
        return ProcessState(self.state).ended


def is_restore_pending() -> bool:
    return bool(durable_context().store.restores.pending())


def history_after(cursor: str, limit: int) -> tuple[Part[Entry], str]:
    """Reads the feed from a cursor that is kept in this database, and so may have been restored with it."""
    try:
        return feed.read(cursor, limit)
    except CursorExpired:
        return feed.read(feed.renewed(cursor), limit)


def summaries(serials: Collection[int]) -> dict[int, Summary]:
    rows = models.Instance.objects.filter(serial__in=serials).values_list(
        "serial", "definition_id", "definition_version", "started_at", "updated_at", "state", "attention"
    )
    found = {row[0]: Summary(*row[1:]) for row in rows}
    live = [serial for serial, instance in found.items() if not instance.ended]
    troubled = [serial for serial, instance in found.items() if instance.attention]
    waiting = models.Activity.objects.filter(instance__in=live, wait__isnull=False)
    groups: dict[str, tuple[QuerySet[Any], list[str]]] = {
        "tokens": (waiting, ["node_id", "wait"]),
        "calls": (models.Job.objects.filter(instance__in=live, kind=JobKind.CALL), ["handler"]),
        "incidents": (models.Incident.objects.filter(instance__in=troubled), ["cause"]),
        "unknown": (unknown_attempts().filter(instance__in=troubled), ["node_id"]),
    }
    for name, (records, columns) in groups.items():
        for serial, *group in records.values_list("instance_id", *columns).annotate(Count("id")):
            found[serial].records[name].append(group)
    return found


def lock_instances(serials: Collection[int]) -> bool:
    """Keeps a purge away until the transaction ends. Returns False if one has removed any of them."""
    rows = models.Instance.objects.filter(serial__in=serials).select_for_update().values_list("serial")
    return len(rows) == len(serials)


def first_version(entry: Entry) -> int:
    """The history of an imported instance names its version by the number that it had elsewhere."""
    created: int = entry.transition.events[0][3].get("version", entry.definition_version)
    migrations = models.History.objects.filter(events__contains=f'"{event_types.INSTANCE_MIGRATED}"')
    if created != entry.definition_version and migrations.filter(instance=entry.serial).exists():
        return created
    return entry.definition_version
