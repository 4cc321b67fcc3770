"""Folds history into the tallies. They and the cursor commit together, so each transition counts once."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction

from monitor.models import Contribution, FoldPosition, Metric
from monitor.statistics import periods, present
from monitor.statistics.present import Key, Present
from workflow_engine import WorkflowEngine
from workflow_engine.core.state.records import Role
from workflow_engine.errors import CursorExpired
from workflow_engine.store.base import HistoryEntry
from workflow_engine.store.codec import to_json
from workflow_engine.store.database import feed, sql
from workflow_engine.store.models import History, Instance

STEP = 900
"""Transitions in one commit, and the most that a page folds before it answers."""

_COLUMNS = {
    "instance.started": "started",
    "instance.completed": "completed",
    "instance.failed": "stopped",
    "instance.terminated": "stopped",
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
    """Whether more is waiting.

    All is read and worked out before anything is locked, since on SQLite the engine would wait meanwhile.
    If another fold or a purge has come between, the work is dropped.
    """
    if WorkflowEngine.durable().context.store.restores.pending():
        return False
    cursor = FoldPosition.objects.values_list("cursor", flat=True).first()
    if cursor is None:
        cursor = feed.START
        FoldPosition.objects.bulk_create([FoldPosition(1, cursor)], ignore_conflicts=True)
    purged = dict(Contribution.objects.filter(instance=None).values_list("serial", "counts")[:limit])
    outdated = set(
        Contribution.objects.filter(outdated=True, instance__isnull=False).values_list("serial", flat=True)[
            :limit
        ]
    )
    try:
        entries, reached = feed.read(cursor, limit)
    except CursorExpired:
        entries, reached = feed.read(feed.renewed(cursor), limit)
    if not (entries or entries.more or purged or outdated):
        return False
    fold = _Fold()
    for counts in purged.values():
        fold.take_back(counts)
    ended = fold.add(entries, outdated)
    now = WorkflowEngine.durable().context.now()
    # A purge must either see the shares that it is to empty, or be seen here.
    purgeable = Instance.objects.filter(serial__in=ended).select_for_update().values_list("serial")
    with transaction.atomic():
        if (
            FoldPosition.objects.filter(cursor=cursor).update(cursor=reached)
            and Contribution.objects.filter(serial__in=purged).delete()[0] == len(purged)
            and Contribution.objects.filter(serial__in=outdated, outdated=True).update(outdated=False)
            == len(outdated)
            and len(purgeable) == len(ended)
        ):
            fold.save(now)
        else:
            transaction.set_rollback(True)
    return entries.more or max(len(purged), len(outdated)) >= limit


def fold_late_rows() -> None:
    """Before a restore erases the transaction numbers by which they are found."""
    for progress in FoldPosition.objects.select_for_update():
        fold = _Fold()
        fold.add(feed.late(progress.cursor), set())
        fold.save(WorkflowEngine.durable().context.now())


class BackgroundFold:
    """For a worker. It rests between steps, so that it takes a small share of the worker's time."""

    REST_PER_STEP = 5
    IDLE_SECONDS = 2.0

    def __init__(self) -> None:
        self._next = 0.0

    def __call__(self) -> bool:
        began = time.monotonic()
        if began >= self._next:
            more = True
            while more and time.monotonic() - began < 0.1:
                more = step()
            rest = (time.monotonic() - began) * self.REST_PER_STEP
            self._next = time.monotonic() + max(rest, 0 if more else self.IDLE_SECONDS)
        return False


@dataclass
class _Trail:
    version: int
    entered: dict[str, float] = field(default_factory=dict)
    nodes: dict[str, str] = field(default_factory=dict)
    """Of the open activities."""

    def migrate(self, version: int, renamed: Mapping[str, str | None]) -> None:
        self.version = version
        self.nodes = {
            id_: renamed.get(node) or node for id_, node in self.nodes.items() if id_ in self.entered
        }

    def text(self) -> str:
        return to_json(
            [self.version, self.entered, {id_: self.nodes[id_] for id_ in self.entered if id_ in self.nodes}]
        )


class _Fold:
    def __init__(self) -> None:
        self._counts: Counter[Key] = Counter()
        self._seconds: defaultdict[Key, float] = defaultdict(float)
        self._periods = periods.Recorder()
        self._shares: list[tuple[int, int, str, str, object]] = []

    def take_back(self, counts: str) -> None:
        for *key, number in json.loads(counts):
            self._counts[tuple(key)] -= number

    def add(self, entries: list[feed.Entry], outdated: set[int]) -> list[int]:
        """Returns the instances among them that have ended."""
        instances = present.read({entry.serial for entry in entries} | outdated)
        trails = {}
        shares = Contribution.objects.filter(serial__in=instances)
        for serial, counts, trail in shares.values_list("serial", "counts", "trail"):
            self.take_back(counts)
            trails[serial] = _Trail(*json.loads(trail))
        for entry in entries:
            if instance := instances.get(entry.serial):
                if entry.serial not in trails:
                    trails[entry.serial] = _Trail(_first_version(entry))
                self._follow(instance, trails[entry.serial], entry.transition)
        for serial, instance in instances.items():
            self._counts.update(instance.counts)
            counts = to_json([[*key, number] for key, number in instance.counts.items()])
            trail = trails[serial].text()
            self._shares.append((serial, serial, counts, trail, sql.adapt(instance.updated_at)))
        return [serial for serial, instance in instances.items() if instance.ended]

    def _follow(self, instance: Present, trail: _Trail, transition: HistoryEntry) -> None:
        process, at, clock = instance.definition_id, transition.at, transition.at.timestamp()
        merged: dict[str, float] = {}
        for kind, node, activity, data in transition.events:
            node = node or ""
            if kind == "flow.taken":
                self._counts[Metric.VISIT, process, trail.version, data["edge"], "flow"] += 1
            elif kind == "activity.entered" and data.get("role") in (None, Role.BODY):
                self._counts[Metric.VISIT, process, trail.version, node, ""] += 1
                trail.entered[str(activity)], trail.nodes[str(activity)] = clock, node
            elif kind in ("activity.completed", "activity.cancelled") and str(activity) in trail.entered:
                key = Metric.STAY, process, trail.version, node, ""
                self._counts[key] += 1
                self._seconds[key] += clock - min(trail.entered.pop(str(activity)), merged.pop(node, clock))
            elif kind == "activity.merged" and str(activity) in trail.entered:
                # The tokens that a join merges are one visit, which began with the first of them.
                self._counts[Metric.VISIT, process, trail.version, node, ""] -= 1
                merged[node] = min(trail.entered.pop(str(activity)), merged.get(node, clock))
            elif kind == "instance.migrated":
                trail.migrate(data["after"], data["mapping"])
                self._counts.update(
                    (Metric.MIGRATED, process, trail.version, here, "") for here in trail.nodes.values()
                )
            elif kind in _COLUMNS:
                self._periods.count(process, at, _COLUMNS[kind])
                if kind == "instance.completed" and instance.started_at:
                    self._periods.time(process, at, at - instance.started_at)

    def save(self, now: datetime) -> None:
        changed = {key: number for key, number in self._counts.items() if number}
        additions = [(*key, number, self._seconds[key]) for key, number in changed.items()]
        shrunk = [key for key, number in changed.items() if number < 0]
        sql.write([(_ADD, additions), (_DROP_EMPTY, shrunk), (_KEEP, self._shares)])
        self._periods.save(now)


def _first_version(entry: feed.Entry) -> int:
    """The history of a restored instance names a version by the number that it had elsewhere."""
    created: int = entry.transition.events[0][3].get("version", entry.definition_version)
    if created == entry.definition_version:
        return created
    migrated = History.objects.filter(instance=entry.serial, events__contains='"instance.migrated"')
    return created if migrated.exists() else entry.definition_version
