"""Folds history into the statistics. They commit with the cursor, so each transition counts once."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from django.db import connection, transaction
from django.db.models import F
from pydantic_core import to_json

from monitor.models import Contribution, FoldPosition, Metric
from monitor.statistics import periods, present
from monitor.statistics.present import Key
from workflow_engine import WorkflowEngine
from workflow_engine.connectors.email.intents import NOTIFICATION_PREFIX
from workflow_engine.queries import unrestricted
from workflow_engine.runtime.snapshots import event_types

STEP = 900
"""Transitions in one commit, and the most that a page folds before it answers."""

_LEFT = (event_types.ACTIVITY_COMPLETED, event_types.ACTIVITY_CANCELLED)
_COLUMNS: dict[str, str] = {
    event_types.INSTANCE_STARTED: "started",
    event_types.INSTANCE_COMPLETED: "completed",
    event_types.INSTANCE_FAILED: "stopped",
    event_types.INSTANCE_TERMINATED: "stopped",
}
_KEY = "kind,definition_id,version,name,detail"
_ADD = (
    f"INSERT INTO interlock_monitor_tally AS t ({_KEY},count,seconds) VALUES (%s,%s,%s,%s,%s,%s,%s) "
    f"ON CONFLICT ({_KEY}) DO UPDATE SET count=t.count+excluded.count,seconds=t.seconds+excluded.seconds"
)
_DROP_EMPTY = f"DELETE FROM interlock_monitor_tally WHERE ({_KEY})=(%s,%s,%s,%s,%s) AND count=0"
_KEEP = (
    "INSERT INTO interlock_monitor_share (serial,instance_id,counts,trail,updated_at) "
    "VALUES (%s,%s,%s,%s,%s) ON CONFLICT (serial) "
    "DO UPDATE SET counts=excluded.counts,trail=excluded.trail,updated_at=excluded.updated_at"
)


def step(limit: int = STEP) -> bool:
    """Folds the next transitions, and returns whether more are waiting.

    Nothing is locked until the counts are worked out, since on SQLite the engine would wait meanwhile.
    If another fold or a purge has come between, the work is dropped.
    """
    if unrestricted.is_restore_pending():
        return False
    cursor = FoldPosition.objects.values_list("cursor", flat=True).first()
    if cursor is None:
        cursor = unrestricted.START
        FoldPosition.objects.bulk_create([FoldPosition(1, cursor)], ignore_conflicts=True)
    purged = dict(Contribution.objects.filter(instance=None).values_list("serial", "counts")[:limit])
    # With `instance__isnull=False`, SQLite would walk the index of all instances.
    flagged = Contribution.objects.filter(outdated=True, instance=F("serial"))
    outdated = set(flagged.values_list("serial", flat=True)[:limit])
    entries, reached = unrestricted.history_after(cursor, limit)
    if not (entries or entries.more or purged or outdated):
        return False
    fold = _Fold()
    for counts in purged.values():
        fold.subtract(counts)
    ended = fold.add(entries, outdated)
    now = WorkflowEngine.durable().now()
    with transaction.atomic():
        if (
            FoldPosition.objects.filter(cursor=cursor).update(cursor=reached)
            and Contribution.objects.filter(serial__in=purged).delete()[0] == len(purged)
            and Contribution.objects.filter(serial__in=outdated, outdated=True).update(outdated=False)
            == len(outdated)
            # A purge must either see the contributions that it is to detach, or be seen here.
            and unrestricted.lock_instances(ended)
        ):
            fold.save(now)
        else:
            transaction.set_rollback(True)
    return entries.more or max(len(purged), len(outdated)) >= limit


def fold_late_rows() -> None:
    """Folds the rows that committed late, before a restore erases the transaction ids that find them."""
    for position in FoldPosition.objects.select_for_update():
        fold = _Fold()
        fold.add(unrestricted.late(position.cursor), set())
        fold.save(WorkflowEngine.durable().now())


@dataclass
class _OpenVisits:
    """An instance's version, and when and at which node each of its open activities was entered."""

    version: int
    entered: dict[str, float] = field(default_factory=dict)
    nodes: dict[str, str] = field(default_factory=dict)

    def migrate(self, version: int, renamed: Mapping[str, str | None]) -> None:
        self.version = version
        still_open = {id_: node for id_, node in self.nodes.items() if id_ in self.entered}
        self.nodes = {id_: renamed.get(node) or node for id_, node in still_open.items()}

    def text(self) -> str:
        nodes = {id_: self.nodes[id_] for id_ in self.entered if id_ in self.nodes}
        return to_json([self.version, self.entered, nodes]).decode()


class _Fold:
    def __init__(self) -> None:
        self._counts: Counter[Key] = Counter()
        self._seconds: defaultdict[Key, float] = defaultdict(float)
        self._periods = periods.Recorder()
        self._contributions: list[tuple[int, int, str, str, str | None]] = []

    def subtract(self, counts: str) -> None:
        for *key, number in json.loads(counts):
            self._counts[tuple(key)] -= number

    def add(self, entries: list[unrestricted.Entry], outdated: set[int]) -> list[int]:
        """Counts the entries and their instances. Returns the serials of those that have ended."""
        instances = unrestricted.summaries({entry.serial for entry in entries} | outdated)
        open_visits = {}
        previous = Contribution.objects.filter(serial__in=instances)
        for serial, counts, visits in previous.values_list("serial", "counts", "trail"):
            self.subtract(counts)
            open_visits[serial] = _OpenVisits(*json.loads(visits))
        for entry in entries:
            if instance := instances.get(entry.serial):
                if entry.serial not in open_visits:
                    open_visits[entry.serial] = _OpenVisits(unrestricted.first_version(entry))
                self._count_events(instance, open_visits[entry.serial], entry)
        for serial, instance in instances.items():
            added = present.contribution(instance)
            self._counts.update(added)
            counts = to_json([[*key, number] for key, number in added.items()]).decode()
            updated_at = connection.ops.adapt_datetimefield_value(instance.updated_at)
            self._contributions.append((serial, serial, counts, open_visits[serial].text(), updated_at))
        return [serial for serial, instance in instances.items() if instance.ended]

    def _count_events(
        self, instance: unrestricted.Summary, visits: _OpenVisits, entry: unrestricted.Entry
    ) -> None:
        process, at, clock = instance.process, entry.transition.at, entry.transition.at.timestamp()
        merged: dict[str, float] = {}
        for kind, node, activity, data in entry.transition.events:
            node = node or ""
            if kind == event_types.FLOW_TAKEN:
                self._counts[Metric.VISIT, process, visits.version, data["edge"], "flow"] += 1
            elif kind == event_types.ACTIVITY_ENTERED and data.get("role") in (None, "body"):
                self._counts[Metric.VISIT, process, visits.version, node, ""] += 1
                visits.entered[str(activity)], visits.nodes[str(activity)] = clock, node
            elif kind in _LEFT and str(activity) in visits.entered:
                key = Metric.STAY, process, visits.version, node, ""
                self._counts[key] += 1
                self._seconds[key] += clock - min(visits.entered.pop(str(activity)), merged.pop(node, clock))
            elif kind == event_types.ACTIVITY_MERGED and str(activity) in visits.entered:
                # The tokens that a join merges are one visit, which began with the first of them.
                self._counts[Metric.VISIT, process, visits.version, node, ""] -= 1
                merged[node] = min(visits.entered.pop(str(activity)), merged.get(node, clock))
            elif kind == event_types.INSTANCE_MIGRATED:
                visits.migrate(data["after"], data["mapping"])
                for here in visits.nodes.values():
                    self._counts[Metric.MIGRATED, process, visits.version, here, ""] += 1
            elif kind in _COLUMNS and not entry.instance_id.startswith(NOTIFICATION_PREFIX):
                self._periods.count(process, at, _COLUMNS[kind])
                if kind == event_types.INSTANCE_COMPLETED and instance.started_at:
                    self._periods.time(process, at, at - instance.started_at)

    def save(self, now: datetime) -> None:
        changed = {key: number for key, number in self._counts.items() if number}
        additions = [(*key, number, self._seconds[key]) for key, number in changed.items()]
        shrunk = [key for key, number in changed.items() if number < 0]
        with connection.cursor() as cursor:
            cursor.executemany(_ADD, additions)
            cursor.executemany(_DROP_EMPTY, shrunk)
            cursor.executemany(_KEEP, self._contributions)
        self._periods.save(now)
