"""A transition's events as the text of a history row: a JSON list of `[type, node, activity, data]`."""

import json
from collections.abc import Sequence

from workflow_engine.core.state.run import RawEvent
from workflow_engine.store.codec import to_json

_SHORT = {
    "activity.entered": "E",
    "activity.completed": "C",
    "flow.taken": "F",
    "attempt.started": "A",
    "attempt.succeeded": "S",
    "variable.set": "V",
}
"""Nine events in ten have one of these types, whose names would be a third of all history."""
_LONG = {short: name for name, short in _SHORT.items()}


def pack(events: Sequence[RawEvent]) -> str:
    return to_json([(_SHORT.get(kind, kind), node, activity, data) for kind, node, activity, data in events])


def unpack(text: str) -> list[RawEvent]:
    return [(_LONG.get(kind, kind), node, activity, data) for kind, node, activity, data in json.loads(text)]
