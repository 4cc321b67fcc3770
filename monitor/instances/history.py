"""The lines in which the instance page lists events."""

from collections.abc import Sequence
from typing import Any

from monitor.instances import sentences
from workflow_engine.queries.history import LabelledEvent
from workflow_engine.runtime.snapshots import event_types as types

_TYPES_BY_LOOK = {
    ("failed", "circle-x"): (
        types.ATTEMPT_FAILED,
        types.INCIDENT_OPENED,
        types.INSTANCE_FAILED,
        types.ERROR_THROWN,
    ),
    ("unknown", "circle-question-mark"): (types.ATTEMPT_UNKNOWN, types.CALL_DOUBTED),
    ("blocked", "lock"): (types.INSTANCE_FENCED, types.INTENT_FENCED),
    ("blocked", "ban"): (types.ACTIVITY_BLOCKED,),
    ("succeeded", "circle-check"): (
        types.INSTANCE_COMPLETED,
        types.INCIDENT_RESOLVED,
        types.ATTEMPT_SETTLED,
        types.CALL_SETTLED,
    ),
    ("running", "circle-play"): (types.INSTANCE_STARTED, types.INSTANCE_RESUMED, types.INSTANCE_RELEASED),
    ("suspended", "circle-pause"): (types.INSTANCE_SUSPENDED,),
    ("terminated", "circle-stop"): (types.INSTANCE_TERMINATED,),
    ("terminated", "undo-2"): (types.ACTIVITY_COMPENSATING, types.ACTIVITY_COMPENSATED),
    ("created", "check"): (types.ACTIVITY_COMPLETED,),
    ("created", "x"): (types.ACTIVITY_CANCELLED, types.TOKEN_CANCELLED),
    ("created", "braces"): (types.VARIABLE_SET, types.VARIABLES_EDITED, types.INPUTS_CHANGED),
    ("created", "git-branch"): (types.CONDITIONS_EVALUATED, types.DECISION_EVALUATED),
    ("created", "mail"): (
        types.MESSAGE_SENT,
        types.MESSAGE_RECEIVED,
        types.SIGNAL_SENT,
        types.SIGNAL_RECEIVED,
    ),
    ("created", "user"): (types.TASK_ASSIGNED, types.TASK_RESTRICTED, types.TASK_COMPLETED),
    ("created", "clock"): (types.TIMER_FIRED, types.TIMER_MOVED),
    ("created", "rotate-ccw"): (types.STAGE_RETRIED, types.STAGE_RERUN),
    ("created", "flag"): (types.OUTPUT_PRODUCED, types.INTENT_RECORDED, types.INTENT_ACKNOWLEDGED),
}
LOOKS: dict[str, tuple[str, str]] = {kind: look for look, kinds in _TYPES_BY_LOOK.items() for kind in kinds}
"""The state whose colour a type of event has, and its icon. Any other type gets a plain circle."""


def lines(events: Sequence[LabelledEvent], *, with_minor: bool = True) -> list[dict[str, Any]]:
    """Returns a line for each event, newest first."""
    return [_line(event) for event in reversed(events) if with_minor or not _is_minor(event)]


def _line(event: LabelledEvent) -> dict[str, Any]:
    state, icon = LOOKS.get(event.type, ("created", "circle"))
    sentence = sentences.sentence(event)
    return {
        "event": event,
        "sentence": sentence,
        "actor": None if _names_actor(event, sentence) else event.actor,
        "details": sentences.details(event),
        "state": state,
        "icon": "arrow-right" if sentences.left_without_result(event) else icon,
        "minor": _is_minor(event),
    }


def _names_actor(event: LabelledEvent, sentence: str) -> bool:
    return event.type == types.TASK_COMPLETED or sentence.endswith(f" by {event.actor}")


def _is_minor(event: LabelledEvent) -> bool:
    has_news = event.data.get("child_id") or event.data.get("reason") or sentences.opens_task(event)
    return event.type in types.DECLARED and types.DECLARED[event.type].minor and not has_news
