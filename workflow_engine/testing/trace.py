"""Prints an instance's history in a few lines: where its tokens went, and what decided that."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import groupby
from math import ceil
from typing import Any

from workflow_engine.runtime.engine import ProcessInstance
from workflow_engine.runtime.snapshots import Event, event_types
from workflow_engine.testing.expectations import show
from workflow_engine.text import shortened

MAX_LINES = 60
WIDTH = 100
_QUIET = {kind for kind, declared in event_types.DECLARED.items() if declared.minor}
_QUIET |= {event_types.INSTANCE_CREATED, event_types.ACTIVITY_UNBLOCKED, event_types.ATTEMPT_CANCELLED}
_NOISE = {"attempt", "incident", "message_id", "by", "role", "discrepancy"}


def trace(instances: Iterable[ProcessInstance], limit: int | None = MAX_LINES) -> str:
    lines = []
    for instance in instances:
        own = list(_lines(instance.events()))
        if limit and len(own) > limit:
            own = [f"… {len(own) - limit:,} earlier lines", *own[-limit:]]
        snapshot = instance.snapshot()
        waits = [f"{name} (×{count})" if count > 1 else name for name, count in snapshot.tokens.items()]
        own += [f"at {', '.join(waits)}"] if waits else []
        lines += [f"{instance.id}: {snapshot.state}", *(f"  {line}" for line in own)]
    return "\n".join(lines)


def _lines(events: Iterable[Event]) -> Iterator[str]:
    began = None
    for at, group in groupby(events, lambda event: event.at.replace(microsecond=0)):
        began = began or at
        if at != began:
            yield f"after {duration_text(at - began)}"
        shown = (e for e in group if _is_shown(e))
        for passing, run in groupby(shown, lambda event: event.type == event_types.ACTIVITY_COMPLETED):
            if passing:
                yield from _completions(run)
            else:
                yield from map(_line, run)


def _is_shown(event: Event) -> bool:
    return (event.type not in _QUIET or "late" in event.data) and event.data.get("role") != "body"


def _completions(events: Iterable[Event]) -> Iterator[str]:
    line = ""
    for node_id, group in groupby(event.node_id for event in events):
        count = sum(1 for _ in group)
        if len(line) > WIDTH - 30:
            yield f"completed {line}"
            line = ""
        line += f"{', ' if line else ''}{node_id}{f' (×{count})' if count > 1 else ''}"
    yield f"completed {line}"


def _line(event: Event) -> str:
    data, where = event.data, f"{event.node_id}: " if event.node_id else ""
    if event.type == event_types.VARIABLE_SET:
        return f"{where}{data['name']} = {_short(data['value'])}"
    if event.type == event_types.CONDITIONS_EVALUATED:
        checks = (f"`{c['condition'].strip()}` is {_short(c['value'])}" for c in data["conditions"])
        return where + ", ".join(checks)
    if event.type == event_types.INCIDENT_OPENED:
        return f"{where}incident: {data['message']}"
    words = event.type.removeprefix("activity.").replace(".", " ").replace("_", " ")
    details = [f"{k} {_short(v)}" for k, v in data.items() if k not in _NOISE and v not in (None, "")]
    return f"{where}{words}" + (f" ({', '.join(details)})" if details else "")


def _short(value: Any) -> str:
    text = show(value)
    return shortened(text, WIDTH)


def duration_text(length: timedelta) -> str:
    """Writes a duration as an `advance` step takes it, rounded up to the second."""
    minutes, seconds = divmod(max(0, ceil(length.total_seconds())), 60)
    hours, minutes = divmod(minutes, 60)
    parts = zip((*divmod(hours, 24), minutes, seconds), "dhms", strict=True)
    return " ".join(f"{amount}{unit}" for amount, unit in parts if amount) or "0s"
