"""Recognises the operator's act with which a commit began. History has its effects, not always first."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from workflow_engine.core.state import event_types as types
from workflow_engine.core.state.run import RawEvent


class Act(NamedTuple):
    name: str
    event: RawEvent
    details: dict[str, Any]


_NAMES: dict[str, str] = {
    types.INSTANCE_SUSPENDED: "suspend",
    types.INSTANCE_RESUMED: "resume",
    types.INSTANCE_COMPLETED: "complete",
    types.INSTANCE_TERMINATED: "terminate",
    types.INSTANCE_FAILED: "fail",
    types.INSTANCE_MIGRATED: "migrate",
    types.INSTANCE_FENCED: "fence",
    types.INSTANCE_RELEASED: "release",
    types.ATTEMPT_SETTLED: "settle",
    types.ATTEMPT_REVOKED: "revoke",
    types.STAGE_RETRIED: "retry",
    types.STAGE_RERUN: "rerun",
    types.STAGE_WAIVED: "waive",
    types.INTENT_ACKNOWLEDGED: "acknowledge",
    types.TIMER_MOVED: "move_timer",
    types.ACTIVITY_CHOSEN: "choose",
    types.AD_HOC_FINISHED: "finish",
    types.TOKEN_ADDED: "add_token",
    types.TOKEN_MOVED: "move_token",
    types.TOKEN_CANCELLED: "cancel_token",
}
_PLACING = (types.ACTIVITY_CHOSEN, types.TOKEN_ADDED, types.TOKEN_MOVED)
_FOR_EACH_POSITION = (types.STAGE_RETRIED, types.STAGE_RERUN, types.STAGE_WAIVED, types.INTENT_ACKNOWLEDGED)
_CLEARING = frozenset(
    {types.ACTIVITY_CANCELLED, types.ATTEMPT_CANCELLED, types.INCIDENT_RESOLVED, types.VARIABLE_SET}
)
"""What an act may record before its own event."""
_BY_CALLER = ("The calling instance was suspended", " was cancelled in the calling instance '")


def acts_in(events: Sequence[RawEvent], given_up: tuple[str, ...]) -> list[Act]:
    """Return the commit's act, once for each token or attempt that it reached."""
    for at, event in enumerate(events):
        kind, data = event[0], event[3]
        if kind in _NAMES:
            return _acts(events, at)
        following = events[at + 1][0] if at + 1 < len(events) else None
        if not (
            kind in _CLEARING
            or (kind == types.ATTEMPT_UNKNOWN and data.get("error", "").startswith(given_up))
            or (kind == types.ACTIVITY_ENTERED and following in _PLACING)
            or (
                kind == types.ATTEMPT_STARTED
                and following in (types.STAGE_WAIVED, kind, types.INCIDENT_RESOLVED)
            )
        ):
            break
    return []


def is_by_caller(event: RawEvent) -> bool:
    return any(text in (event[3].get("reason") or "") for text in _BY_CALLER)


def _acts(events: Sequence[RawEvent], at: int) -> list[Act]:
    kind, _, _, data = event = events[at]
    if kind in _FOR_EACH_POSITION:
        distinct = {(it[2], it[3].get("attempt")): it for it in events[at:] if it[0] == kind}
        return [Act(_NAMES[kind], it, dict(it[3])) for it in distinct.values()]
    details = dict(data)
    if kind in _PLACING:
        details["scope"] = events[at - 1][3].get("parent")
        cancelled = (
            it
            for it in reversed(events[:at])
            if it[0] == types.ACTIVITY_CANCELLED and it[1] == data.get("before")
        )
        details["source"] = next((it[2] for it in cancelled), None)
    return [Act("withdraw" if data.get("withdrawn") else _NAMES[kind], event, details)]


def edit_in(events: Sequence[RawEvent]) -> Sequence[RawEvent]:
    """Return the writes with which a commit begins. No token made them, so someone outside did."""
    first = last = int(events[0][0] == types.VARIABLES_EDITED)
    while last < len(events) and events[last][0] == types.VARIABLE_SET and events[last][1] is None:
        last += 1
    return events[first:last]
