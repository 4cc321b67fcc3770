"""Who did what, when and why: acts on instances from their history, and all others from the audit table."""

import heapq
from collections.abc import Sequence
from datetime import datetime
from itertools import islice, takewhile
from typing import Any, NamedTuple

from django.db.models import F
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse

from monitor.fleet.paging import SIZE, one_of, whole_number, words
from monitor.live import region
from monitor.templatetags.figures import counted
from monitor.templatetags.monitor import changed, instance_url
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.core.expressions import describe
from workflow_engine.core.run import RawEvent
from workflow_engine.feel.values import to_plain
from workflow_engine.store.models import AuditEntry, History

SCOPES = {"": "Everything", "instances": "On instances", "engine": "On the engine"}

_EDITS = ("variables.edited", "variable.set")
_ENDINGS = ("instance.completed", "instance.terminated", "instance.failed")
_PROGRESS = ("activity.completed", "incident.opened", "token.cancelled")
_ON_INSTANCES = {
    "instance.started": "Started",
    "instance.suspended": "Suspended",
    "instance.resumed": "Resumed",
    "instance.completed": "Completed",
    "instance.terminated": "Terminated",
    "instance.failed": "Failed",
    "instance.migrated": "Migrated from version {before} to {after}",
    "attempt.settled": "Settled {node} as {outcome}",
    "attempt.revoked": "Revoked the result of {node}",
    "attempt.succeeded": "Completed {node}",
    "attempt.failed": "Completed {node}, with a result that was not accepted",
    "stage.retried": "Retried {node}",
    "stage.rerun": "Ran {node} again",
    "stage.waived": "Waived {node}",
    "intent.acknowledged": "Acknowledged the intent of {node}",
    "token.added": "Added a token at {node}",
    "token.moved": "Moved a token from {before} to {after}",
    "token.cancelled": "Cancelled the token at {node}",
    "timer.moved": "Moved the timer of {node} from {before} to {after}",
}
_ON_THE_ENGINE = {
    "publish": "Published version {version}",
    "restore": "Added version {version} for a restored instance",
    "pause": "Paused",
    "unpause": "Unpaused",
    "signal": "Sent a signal that reached {reached}",
    "batch": "Began a batch: {action}, on {instances}",
    "cancel_batch": "Cancelled a batch",
    "purge": "Purged {instances}",
}


class Line(NamedTuple):
    source: str
    id: int
    at: datetime
    actor: str | None
    deed: str
    subject: str
    url: str
    reason: str


class _Blanks(dict[str, Any]):
    def __missing__(self, name: str) -> str:
        return "?"


@requires(Capability.VIEW)
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "interlock_monitor/fleet/audit.html")


@region("audit", "interlock_monitor/fleet/audit_live.html", pause=1)
def audit(user: Any, query: QueryDict) -> dict[str, Any]:
    """Each source is paged by an id of its own, which the query holds under the source's name."""
    scope = one_of(query, "scope", SCOPES)
    history = History.objects.filter(actor__isnull=False).annotate(owner=F("instance__id"))
    sources: dict[str, tuple[Any, Any]] = {
        "instances": (history, _on_instance),
        "engine": (AuditEntry.objects.all(), _on_engine),
    }
    streams = []
    for name, (rows, line_of) in sources.items():
        if actor := words(query, "actor"):
            rows = rows.filter(actor=actor)
        if (before := whole_number(query, name)) is not None:
            rows = rows.filter(pk__lt=before)
        if scope in ("", name):
            streams.append(map(line_of, rows.order_by("-pk")[: SIZE + 1]))
    lines = list(islice(heapq.merge(*streams, key=lambda line: line.at, reverse=True), SIZE + 1))
    reached = {line.source: line.id for line in lines[:SIZE]}
    return {
        "scopes": SCOPES,
        "scope": scope,
        "lines": lines[:SIZE],
        "newest": changed(query, instances="", engine="") if query.keys() & sources else None,
        "older": changed(query, **reached) if len(lines) > SIZE else None,
    }


def _on_instance(row: Any) -> Line:
    events = row.transition.events
    asked = _asked_for(events)
    reason = asked[3].get("reason") or asked[3].get("note") or ""
    deed = _deed(asked, events)
    return Line("instances", row.pk, row.at, row.actor, deed, row.owner, instance_url(row.owner), reason)


def _asked_for(events: Sequence[RawEvent]) -> RawEvent:
    """The event that records the command. The others prepare for it, or follow from it."""
    if events[0][0] in _EDITS:
        return events[0]
    named = [event for event in events if event[0] in _ON_INSTANCES]
    if named and named[-1][0] in _ENDINGS and not any(event[0] in _PROGRESS for event in events):
        return named[-1]  # what an ending cancels comes before it
    return named[0] if named else events[0]


def _deed(asked: RawEvent, events: Sequence[RawEvent]) -> str:
    kind, node, _, data = asked
    if kind in _EDITS:
        edits = takewhile(lambda event: event[0] in _EDITS, events)
        values = (
            f"{it['name']} to {describe(it['value'])}" for name, *_, it in edits if name == "variable.set"
        )
        return f"Set {', '.join(values)}"
    if kind == "task.assigned":
        previous = f" from {data['previous']}" if data["previous"] else ""
        return (
            f"Assigned {node}{previous} to {data['assignee']}"
            if data["assignee"]
            else f"Released {node}{previous}"
        )
    wording = _ON_INSTANCES.get(kind) or kind.replace(".", " ").capitalize() + (" at {node}" if node else "")
    return wording.format_map(_Blanks(to_plain(data), node=node or "the instance"))


def _on_engine(row: AuditEntry) -> Line:
    details = _Blanks(row.details or {})
    details |= {
        name: counted(details[name], "instance") for name in ("instances", "reached") if name in details
    }
    deed = _ON_THE_ENGINE.get(row.action, row.action.replace("_", " ").capitalize()).format_map(details)
    subject, url = row.subject, ""
    if row.action in ("batch", "cancel_batch"):
        subject, url = f"batch {subject}", reverse("interlock_monitor:batch", args=[subject])
    return Line("engine", row.pk, row.at, row.actor, deed, subject, url, row.reason)
