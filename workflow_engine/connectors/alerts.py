"""Sends alerts about new entries in the attention queue: at once, and then at most once in an interval."""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import IntegrityError
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import NoReverseMatch, reverse

from workflow_engine.connectors import options
from workflow_engine.connectors.email import intents
from workflow_engine.core.state.records import Outcome
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.transactions.unit_of_work import UnitOfWork
from workflow_engine.signals import attention_needed
from workflow_engine.store import models
from workflow_engine.text import counted

RECIPIENTS = "INTERLOCK_ALERT_TO"
POLL = timedelta(seconds=5)
MAX_EXAMPLES = 10
EXCERPT = 300
PREFIX = "interlock-alert-"
"""Begins the ids of the instances that deliver alerts. One that fails must not cause another alert."""
_UNKNOWN = Q(unsettled=True, waived=False, outcome=Outcome.UNKNOWN)


@dataclass(frozen=True)
class Entry:
    kind: str
    """`incident` or `unknown`."""
    instance_id: str
    definition_id: str
    node_id: str
    message: str


@dataclass(frozen=True)
class Alert:
    incidents: int
    unknown: int
    examples: list[Entry]


def interval() -> timedelta:
    return options.duration("INTERLOCK_ALERT_INTERVAL", "5m")


class Alerts:
    """A background task. The database records what was reported, so many workers give one alert."""

    def __init__(self, engine: WorkflowEngine) -> None:
        self._engine = engine
        self._next_poll: datetime | None = None

    def __call__(self) -> bool:
        recipients, now = options.items(RECIPIENTS), self._engine.context.now()
        if (recipients or attention_needed.receivers) and now >= (self._next_poll or now):
            self._next_poll = now + POLL
            if alert := self._record_alert(recipients, now):
                attention_needed.send_robust(WorkflowEngine, alert=alert)
        return False

    def _record_alert(self, recipients: list[str], now: datetime) -> Alert | None:
        recent = models.Alerted.objects.filter(at__gt=now - interval())
        if recent.exists():
            return None
        incidents = _unreported(models.Incident.objects.all(), "incident")
        unknown = _unreported(models.Attempt.objects.filter(_UNKNOWN), "unknown")
        marks = [
            models.Alerted(instance_serial=serial, kind=kind, number=number, at=now)
            for kind, rows in (("incident", incidents), ("unknown", unknown))
            for serial, number in rows.values_list("instance_id", "id").order_by("instance_id", "id")
        ]
        if not marks:
            return None
        count = sum(mark.kind == "incident" for mark in marks)
        alert = Alert(count, len(marks) - count, _examples(incidents, unknown))
        version = intents.deploy_delivery(self._engine) if recipients else None
        try:
            with UnitOfWork(self._engine.context) as work:
                # Another worker has committed its alert since the first look, or is inserting the same rows.
                if recent.exists():
                    return None
                models.Alerted.objects.bulk_create(marks)
                in_queue = models.Instance.objects.filter(attention=True).values("serial")
                models.Alerted.objects.filter(at__lt=now).exclude(instance_serial__in=in_queue).delete()
                if version:
                    message = {"to": recipients, **_wording(alert)}
                    intents.start_delivery(work, version, PREFIX + secrets.token_hex(6), message)
        except IntegrityError:
            return None
        return alert


def _unreported(rows: QuerySet[Any], kind: str) -> QuerySet[Any]:
    of_kind = models.Alerted.objects.filter(kind=kind)
    reported = of_kind.filter(instance_serial=OuterRef("instance_id"), number=OuterRef("id"))
    return rows.filter(~Exists(reported)).exclude(instance__id__startswith=PREFIX)


def _examples(incidents: QuerySet[models.Incident], unknown: QuerySet[models.Attempt]) -> list[Entry]:
    def entry(kind: str, row: models.Incident | models.Attempt, message: str | None) -> Entry:
        return Entry(kind, row.instance.id, row.instance.definition_id, row.node_id, message or "")

    attempts = unknown.select_related("instance").order_by("started_at")[:MAX_EXAMPLES]
    opened = incidents.select_related("instance").order_by("created_at")[:MAX_EXAMPLES]
    both = [entry("unknown", row, row.record.error) for row in attempts]
    return (both + [entry("incident", row, row.message) for row in opened])[:MAX_EXAMPLES]


def _wording(alert: Alert) -> dict[str, str]:
    counts = {"unknown outcome": alert.unknown, "incident": alert.incidents}
    summary = " and ".join(counted(count, f"new {noun}") for noun, count in counts.items() if count)
    parts = [f"The attention queue has {summary}."]
    for entry in alert.examples:
        message = " ".join(entry.message.split())
        what = "Unknown outcome" if entry.kind == "unknown" else "Incident"
        place = f"{entry.instance_id} ({', '.join(filter(None, (entry.definition_id, entry.node_id)))})"
        parts.append(f"{what} in {place}\n  {message[:EXCERPT]}{'…' * (len(message) > EXCERPT)}")
    if more := alert.incidents + alert.unknown - len(alert.examples):
        parts.append(f"And {more:,} more.")
    return {"subject": f"Interlock: {summary}", "text": "\n\n".join(parts + _link())}


def _link() -> list[str]:
    site = options.option("INTERLOCK_URL").rstrip("/")
    try:
        return [site + reverse("interlock_monitor:attention")] if site else []
    except NoReverseMatch:  # a project may use the engine without the monitor
        return []
