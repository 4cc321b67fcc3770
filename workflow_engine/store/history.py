"""A transition's events as the text of a history row: a JSON list of `[type, node, activity, data]`."""

from collections.abc import Sequence
from datetime import datetime

from workflow_engine.core.state import event_types
from workflow_engine.core.state.run import RawEvent
from workflow_engine.store.base import HistoryEntry
from workflow_engine.store.codec import from_json, to_json

_SHORT = {
    event_types.ACTIVITY_ENTERED: "E",
    event_types.ACTIVITY_COMPLETED: "C",
    event_types.FLOW_TAKEN: "F",
    event_types.ATTEMPT_STARTED: "A",
    event_types.ATTEMPT_SUCCEEDED: "S",
    event_types.VARIABLE_SET: "V",
}
"""Nine events in ten have one of these types, whose names would be a third of all history."""
_LONG = {short: name for name, short in _SHORT.items()}


def pack(events: Sequence[RawEvent]) -> str:
    return to_json([(_SHORT.get(kind, kind), node, activity, data) for kind, node, activity, data in events])


def entry(last: int, at: datetime, actor: str | None, text: str) -> HistoryEntry:
    """The entry in a history row. The row has the number of its last event."""
    events = unpack(text)
    return HistoryEntry(last - len(events) + 1, at, actor, events)


def unpack(text: str) -> list[RawEvent]:
    return [(_LONG.get(kind, kind), node, activity, data) for kind, node, activity, data in from_json(text)]
