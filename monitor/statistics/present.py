"""What some instances add to the tallies as they are now.

This is read from their rows and not worked out from events, so it holds after a migration, a repair or
a restore without knowing of any.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Count

from monitor.models import Metric
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.records import JobKind, Wait
from workflow_engine.runtime.maintenance.search import unknown_attempts
from workflow_engine.store import models

Key = tuple[str, str, int, str, str]
"""A tally's kind, process, version, name and detail."""

_ENDED = {state for state in ProcessState if state.ended}
TROUBLES = {Wait.BLOCKED: "blocked", Wait.INCIDENT: "failed", Wait.SETTLEMENT: "unknown"}
"""How a token stands. With any other wait it is `waiting`."""


class Present(NamedTuple):
    definition_id: str
    version: int
    started_at: datetime | None
    updated_at: datetime
    ended: bool
    counts: Counter[Key]

    def add(self, number: int, kind: Metric, name: str = "", detail: str = "") -> None:
        self.counts[kind, self.definition_id, self.version, name, detail] += number

    def mark(self, kind: Metric, name: str, detail: str = "") -> None:
        """For a tally of instances, in which each counts once."""
        self.counts[kind, self.definition_id, self.version, name, detail] = 1


def read(serials: Collection[int]) -> dict[int, Present]:
    rows = models.Instance.objects.values_list(
        "serial", "definition_id", "definition_version", "started_at", "updated_at", "state", "attention"
    )
    found, troubled = {}, []
    for serial, process, version, started_at, updated_at, state, attention in rows.filter(serial__in=serials):
        present = found[serial] = Present(
            process, version, started_at, updated_at, state in _ENDED, Counter()
        )
        present.add(1, Metric.STATE, state)
        if attention:
            present.add(1, Metric.ATTENTION)
            troubled.append(serial)
    unfinished = [serial for serial, present in found.items() if not present.ended]
    for kind, grouped in _groups(unfinished, troubled):
        for serial, *names, number in grouped.annotate(Count("id")):
            found[serial].add(number, kind, *names)
            if kind is Metric.CAUSE:
                found[serial].mark(Metric.AFFECTED, *names)
            elif kind is Metric.TOKEN:
                node_id, wait = names
                found[serial].mark(Metric.HOLDING, node_id, TROUBLES.get(wait, "waiting"))
                found[serial].mark(Metric.WAITING, wait)
    places = unknown_attempts().filter(instance__in=troubled).values_list("instance_id", "node_id")
    for serial, node_id in places.distinct():
        found[serial].add(1, Metric.UNKNOWN, node_id)
    return found


def _groups(unfinished: list[int], troubled: list[int]) -> Iterator[tuple[Metric, Any]]:
    tokens = models.Activity.objects.filter(instance__in=unfinished, wait__isnull=False)
    calls = models.Job.objects.filter(instance__in=unfinished, kind=JobKind.CALL)
    doubts = unknown_attempts().filter(instance__in=troubled)
    yield Metric.TOKEN, tokens.values_list("instance_id", "node_id", "wait")
    yield Metric.QUEUE, calls.values_list("instance_id", "handler")
    yield Metric.DOUBT, doubts.values_list("instance_id")
    yield (
        Metric.CAUSE,
        models.Incident.objects.filter(instance__in=troubled).values_list("instance_id", "cause"),
    )
