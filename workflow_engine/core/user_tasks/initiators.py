"""Finds the initiator of an instance of format 1, which kept it only in its history."""

from collections.abc import Iterable

from workflow_engine.core.state import event_types
from workflow_engine.core.state.run import RawEvent


def from_history(history: Iterable[tuple[str | None, Iterable[RawEvent]]]) -> str | None:
    """Return who created the instance, or else who started it. Each entry is an actor and their events."""
    for actor, events in history:
        types = {event[0] for event in events}
        if event_types.INSTANCE_STARTED in types or (actor and event_types.INSTANCE_CREATED in types):
            return actor
    return None
