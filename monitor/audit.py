"""Who did what, when and why: acts on instances from their history, and all others from the audit table."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse

from monitor.instances.sentences import sentence
from monitor.live import region
from monitor.parameters import one_of, whole_number, words
from monitor.templatetags.interlock_figures import counted
from monitor.templatetags.interlock_monitor import changed, instance_url
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.queries.history import LabelledEvent, labeller
from workflow_engine.queries.paging import SIZE
from workflow_engine.runtime.snapshots import Event, event_types
from workflow_engine.store.database import sizes
from workflow_engine.store.models import AuditEntry, History
from workflow_engine.store.parts import merged

SCOPES = {"": "Everything", "instances": "On instances", "engine": "On the engine", "accounts": "On accounts"}

_EDITS = (event_types.VARIABLES_EDITED, event_types.VARIABLE_SET)
_ENDINGS = event_types.ENDINGS.values()
_ANSWERS = (event_types.ATTEMPT_SUCCEEDED, event_types.ATTEMPT_FAILED)
_PROGRESS = (event_types.ACTIVITY_COMPLETED, event_types.INCIDENT_OPENED, event_types.TOKEN_CANCELLED)
_COMMANDS = {kind for kind, declared in event_types.DECLARED.items() if declared.act}
_ON_THE_ENGINE = {
    "publish": "Published version {version}",
    "restore": "Added version {version} for a restored instance",
    "restore_instance": "Restored an exported instance",
    "fence": "Fenced {instances} after a restore",
    "accept_move": "Said that a move or a failover has lost nothing",
    "pause": "Paused",
    "unpause": "Unpaused",
    "message": "Sent a message",
    "resend_message": "Sent a missed message again as `{as_name}` with the key `{as_key}`",
    "discard_message": "Discarded a missed message",
    "signal": "Sent a signal that reached {reached}",
    "batch": "Began a batch: {action}, on {instances}",
    "cancel_batch": "Cancelled a batch",
    "purge": "Purged {instances}",
}
_ON_ACCOUNTS = {
    "user.created": "Created the user",
    "user.activated": "Activated the user",
    "user.deactivated": "Deactivated the user",
    "user.password_reset": "Reset the password",
    "user.password_changed": "Changed the password",
    "user.roles_changed": "Changed roles: {changes}",
    "user.groups_changed": "Changed groups: {changes}",
    "user.token_issued": "Issued {token}",
    "user.token_revoked": "Revoked {token}",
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
    return render(request, "interlock_monitor/audit/page.html")


@region("audit", "interlock_monitor/audit/live.html", pause=1)
def audit(user: Any, query: QueryDict) -> dict[str, Any]:
    """Each source is paged by an id of its own, which the query holds under the source's name."""
    scope = one_of(query, "scope", SCOPES)
    history = History.objects.filter(actor__isnull=False).select_related("instance")
    sources: dict[str, tuple[Any, Any]] = {
        "instances": (history, _on_instance),
        "engine": (AuditEntry.objects.exclude(action__in=_ON_ACCOUNTS), _on_engine),
        "accounts": (AuditEntry.objects.filter(action__in=_ON_ACCOUNTS), _on_account),
    }
    streams = []
    for name, (rows, line_of) in sources.items():
        if actor := words(query, "actor"):
            rows = rows.filter(actor=actor)
        if (before := whole_number(query, name)) is not None:
            rows = rows.filter(pk__lt=before)
        if scope in ("", name):
            found = sizes.first(rows.order_by("-pk"), SIZE)
            streams.append(found.map(partial(line_of, labeller(found)) if name == "instances" else line_of))
    lines = merged(streams, lambda line: line.at, SIZE, reverse=True)
    reached = {line.source: line.id for line in lines}
    return {
        "scopes": SCOPES,
        "scope": scope,
        "lines": lines,
        "newest": changed(query, **dict.fromkeys(sources, "")) if query.keys() & sources else None,
        "older": changed(query, **reached) if lines.more else None,
    }


def _on_instance(label: Callable[[Event], LabelledEvent], row: History) -> Line:
    owner = row.instance.id
    events = list(Event.each_of(owner, row.transition))
    asked = _asked_for(events)
    # A start with variables is listed as an edit, and has its reason further on.
    starts = (
        event
        for event in events
        if event.type in (event_types.INSTANCE_STARTED, event_types.INSTANCE_RESUMED)
    )
    reason = asked.data.get("reason") or asked.data.get("note") or next(starts, asked).data.get("reason")
    return Line(
        "instances",
        row.pk,
        row.at,
        row.actor,
        _deed(asked, events, label),
        owner,
        instance_url(owner),
        reason or "",
    )


def _asked_for(events: list[Event]) -> Event:
    """The event that records the command. The others prepare for it, or follow from it."""
    named = [event for event in events if event.type in _COMMANDS]
    if not named or events[0].type in _EDITS:
        return events[0]
    if named[-1].type in _ENDINGS and not any(event.type in _PROGRESS for event in events):
        return named[-1]  # what an ending cancels comes before it
    return named[0]


def _deed(asked: Event, events: list[Event], label: Callable[[Event], LabelledEvent]) -> str:
    if asked.type in _EDITS:
        edits = takewhile(lambda event: event.type in _EDITS, events)
        return "; ".join(sentence(label(event)) for event in edits if event.type == event_types.VARIABLE_SET)
    if asked.type in _ANSWERS:
        return f"{label(asked).title} was completed" + ", and not accepted" * (
            asked.type == event_types.ATTEMPT_FAILED
        )
    if asked.type == event_types.TASK_ASSIGNED and asked.data["previous"]:
        return f"{sentence(label(asked))}, from {asked.data['previous']}"
    return sentence(label(asked))


def _on_account(row: AuditEntry) -> Line:
    details = row.details or {}
    changes = [f"{way} {', '.join(details[way])}" for way in ("added", "removed") if details.get(way)]
    token = f"the token `{details['token']}`" if details.get("token") else "a token"
    deed = _ON_ACCOUNTS[row.action].format(changes="; ".join(changes), token=token)
    return Line("accounts", row.pk, row.at, row.actor, deed, row.subject, "", row.reason)


def _on_engine(row: AuditEntry) -> Line:
    details = _Blanks(row.details or {})
    details |= {
        name: counted(details[name], "instance") for name in ("instances", "reached") if name in details
    }
    deed = _ON_THE_ENGINE.get(row.action, row.action.replace("_", " ").capitalize()).format_map(details)
    if row.action == "batch" and "version" in details:
        begun = "Began a dry run of migrating" if details["dry_run"] else "Began migrating"
        deed = f"{begun} {details['instances']} to version {details['version']}"
    if row.action == "purge" and "ended_before" in details:
        deed += f" that ended before {datetime.fromisoformat(details['ended_before']):%Y-%m-%d %H:%M} UTC"
    if row.action in ("message", "discard_message") and details.get("key"):
        deed += f" with the key `{details['key']}`"
    elif row.action == "resend_message" and details["key"] not in (None, details["as_key"]):
        deed += f", in place of `{details['key']}`"
    subject, url = row.subject, ""
    if row.action in ("batch", "cancel_batch"):
        subject, url = f"batch {subject}", reverse("interlock_monitor:batch", args=[subject])
    return Line("engine", row.pk, row.at, row.actor, deed, subject, url, row.reason)
