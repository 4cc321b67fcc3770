"""Finds the values that a replay sends or throws, since its events do not hold them."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from workflow_engine.core.state import event_types, outbox
from workflow_engine.core.state.run import Run

_SENDING = (
    event_types.MESSAGE_SENT,
    event_types.SIGNAL_SENT,
    event_types.ESCALATION_THROWN,
    event_types.ERROR_THROWN,
)


def of_transaction(run: Run, first: int) -> dict[int, Mapping[str, Any]]:
    """Return them by the index of their event. `first` is that of the transaction's first event."""
    unmatched: dict[tuple[str, Any], list[int]] = defaultdict(list)
    for at, (kind, _, _, data) in enumerate(run.events, first):
        if kind in _SENDING:
            unmatched[kind, data.get("name", data.get("code"))].append(at)
    found = {}
    for type_, name, payload in filter(None, map(_sent_with, reversed(run.outbox))):
        if indexes := unmatched[type_, name]:
            found[indexes.pop()] = payload
    return found


def _sent_with(item: outbox.Outgoing) -> tuple[str, str | None, Mapping[str, Any]] | None:
    """Return the type of the event that tells of it, its name or code, and its values."""
    if isinstance(item, outbox.Message):
        return event_types.MESSAGE_SENT, item.name, item.variables
    if isinstance(item, outbox.Signal):
        return event_types.SIGNAL_SENT, item.name, item.variables
    if isinstance(item, outbox.Notice) and item.command == "child_escalated":
        return event_types.ESCALATION_THROWN, item.arguments["code"], item.arguments["variables"]
    if (
        isinstance(item, outbox.Notice)
        and item.command == "child_ended"
        and (error := item.arguments["error"])
    ):
        return event_types.ERROR_THROWN, error["code"], error["variables"]
    return None
