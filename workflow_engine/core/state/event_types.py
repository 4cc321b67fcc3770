"""The types of event in an instance's history, each with its sentence and the keys of its data.

A type is the plain string that is stored and that callers see, so emitting one costs nothing. The test suite
checks every event that it emits against these declarations.
"""

from typing import NamedTuple, NewType

EventName = NewType("EventName", str)


class Declaration(NamedTuple):
    sentence: str
    """A template over the keys. `{node}` is the node's title, and `{attempt}` reads "2 of Pay"."""
    required: frozenset[str]
    optional: frozenset[str]
    act: bool
    """The event can record what an operator asked for, so the audit log names the transition after it."""
    minor: bool
    """The events around it imply it, so a short history leaves it out."""


DECLARED: dict[str, Declaration] = {}


def _type(name: str, sentence: str, keys: str = "", *, act: bool = False, minor: bool = False) -> EventName:
    """Declare a type. `keys` are separated by spaces, and an optional one ends in `?`."""
    required = frozenset(key for key in keys.split() if not key.endswith("?"))
    optional = frozenset(key[:-1] for key in keys.split() if key.endswith("?"))
    DECLARED[name] = Declaration(sentence, required, optional, act, minor)
    return EventName(name)


INSTANCE_CREATED = _type(
    "instance.created", "Created from version {version} of {definition}", "definition version reason? given?"
)
INSTANCE_STARTED = _type("instance.started", "Started", "reason? trigger?", act=True)
INSTANCE_SUSPENDED = _type("instance.suspended", "Suspended", "reason?", act=True)
INSTANCE_RESUMED = _type("instance.resumed", "Resumed", "reason?", act=True)
INSTANCE_COMPLETED = _type("instance.completed", "Completed", "reason?", act=True)
INSTANCE_TERMINATED = _type("instance.terminated", "Terminated", "reason? withdrawn?", act=True)
INSTANCE_FAILED = _type("instance.failed", "Failed", "reason?", act=True)
INSTANCE_MIGRATED = _type(
    "instance.migrated",
    "Migrated from version {before} to version {after}",
    "before after mapping reason",
    act=True,
)
INSTANCE_FENCED = _type(
    "instance.fenced", "Fenced, because the database was restored from a backup", act=True
)
INSTANCE_RELEASED = _type("instance.released", "Released from its fence", "reason?", act=True)
INSTANCE_REPAIRED = _type("instance.repaired", "Its stored state was repaired", "findings")
TARGET_SET = _type("instance.target_set", "It should end by {at}", "at")
TARGET_UNKNOWN = _type("instance.target_unknown", "Its target could not be worked out", "error")

ACTIVITY_ENTERED = _type("activity.entered", "A token reached {node}", "parent? role? index?", minor=True)
ACTIVITY_COMPLETED = _type("activity.completed", "{node} completed", "outputs? role? outcome?")
ACTIVITY_CANCELLED = _type("activity.cancelled", "{node} was cancelled")
ACTIVITY_MERGED = _type("activity.merged", "Two tokens merged at {node}", minor=True)
ACTIVITY_MAPPED = _type("activity.mapped", "{node} took its inputs", "inputs child_id?", minor=True)
ACTIVITY_REPEATED = _type("activity.repeated", "{node} runs for {total}", "total")
ACTIVITY_BLOCKED = _type("activity.blocked", "{node} is blocked", "reasons")
ACTIVITY_UNBLOCKED = _type("activity.unblocked", "{node} is no longer blocked")
ACTIVITY_COMPENSATING = _type("activity.compensating", "The compensation of {node} began")
ACTIVITY_COMPENSATED = _type("activity.compensated", "{node} was compensated")
FLOW_TAKEN = _type("flow.taken", "A token went on to {node}", "edge", minor=True)
CONDITIONS_EVALUATED = _type("conditions.evaluated", "{node} evaluated its conditions", "conditions")
DECISION_EVALUATED = _type(
    "decision.evaluated",
    "{node} decided {value}",
    "attempt decision version name value inputs rules required",
)
VARIABLE_SET = _type("variable.set", "`{name}` was set to {value}", "name value version scope? previous?")
VARIABLES_EDITED = _type("variables.edited", "Variables were edited by hand", "names reason")
OUTPUT_PRODUCED = _type("output.produced", "{node} gave the output {value}", "value")

_ENDED = "attempt error? discrepancy? again? late? final? reason?"
ATTEMPT_STARTED = _type(
    "attempt.started",
    "Attempt {attempt} started",
    "attempt assignee? groups? users? excluded? due? title? priority? unusable?",
    minor=True,
)
ATTEMPT_SUCCEEDED = _type("attempt.succeeded", "Attempt {attempt} succeeded", _ENDED, act=True, minor=True)
ATTEMPT_FAILED = _type("attempt.failed", "Attempt {attempt} failed", _ENDED, act=True)
ATTEMPT_CANCELLED = _type("attempt.cancelled", "Attempt {attempt} was withdrawn", "attempt error")
ATTEMPT_UNKNOWN = _type("attempt.unknown", "The outcome of attempt {attempt} is unknown", _ENDED)
ATTEMPT_SETTLED = _type(
    "attempt.settled",
    "Attempt {attempt} was settled as {outcome} by {by}",
    "attempt outcome by note forced? result? replaced?",
    act=True,
)
ATTEMPT_REVOKED = _type(
    "attempt.revoked", "Attempt {attempt} was revoked as evidence", "attempt reason", act=True
)
ATTEMPT_REPORTED_LATE = _type(
    "attempt.reported_late", "A late report came for attempt {attempt}", "attempt word message result? code?"
)

STAGE_RETRIED = _type("stage.retried", "{node} is tried again", "reason? verifies?", act=True)
STAGE_RERUN = _type("stage.rerun", "{node} is run again", "attempt? reason?", act=True)
STAGE_WAIVED = _type("stage.waived", "{node} was waived", "attempt? reason", act=True)
CALL_DOUBTED = _type("call.doubted", "{node} is in doubt", "child_id number message")
CALL_WAIVED = _type("call.waived", "A doubt in {node} was waived", "child_id number message")
CALL_SETTLED = _type(
    "call.settled", "For {node}, {name} proved to have {outcome}", "child_id number outcome name"
)
INPUTS_CHANGED = _type(
    "inputs.changed", "The caller changed what this instance was called with", "names reason"
)
INCIDENT_OPENED = _type("incident.opened", "An incident opened at {node}", "incident kind message attempt?")
INCIDENT_RESOLVED = _type("incident.resolved", "The incident at {node} was resolved", "incident")
TASK_ASSIGNED = _type(
    "task.assigned",
    "{node} was assigned to {assignee}",
    "attempt assignee previous groups? users? on_behalf_of? reason?",
)
TASK_RESTRICTED = _type("task.restricted", "{node} now also excludes {names}", "attempt names")
TASK_SUBMITTED = _type(
    "task.submitted",
    "{node} was handed to its listeners",
    "attempt answers on_behalf_of claim reason?",
    minor=True,
)
TASK_COMPLETED = _type(
    "task.completed",
    "{node} was completed by {by}",
    "attempt by on_behalf_of assignee users groups excluded due",
)
TASK_DENIED = _type("task.denied", "The {change} of {node} was denied", "attempt change reason")
TASK_REMINDED = _type("task.reminded", "A reminder of {node} went out", "attempt due")
TASK_ESCALATED = _type(
    "task.escalated", "{node} was escalated", "attempt due assignee previous groups users priority?"
)
INTENT_RECORDED = _type("intent.recorded", "{node} recorded its intent", "attempt")
INTENT_FENCED = _type("intent.fenced", "The intent of {node} is withheld", "attempt")
INTENT_ACKNOWLEDGED = _type(
    "intent.acknowledged", "The delivery of {node} was acknowledged", "attempt reason?", act=True
)
INTENT_SUPERSEDED = _type("intent.superseded", "The intent of {node} was superseded", "attempt reason")

MESSAGE_SENT = _type("message.sent", "{node} sent the message `{name}`", "name key")
MESSAGE_RECEIVED = _type(
    "message.received", "{node} received the message `{name}`", "name key message_id by variables? sender?"
)
SIGNAL_SENT = _type("signal.sent", "{node} sent the signal `{name}`", "name")
SIGNAL_RECEIVED = _type(
    "signal.received", "{node} received the signal `{name}`", "name by? variables? sender?"
)
TIMER_FIRED = _type("timer.fired", "The timer of {node} fired", act=True)
TIMER_MOVED = _type(
    "timer.moved", "The timer of {node} was moved from {before} to {after}", "before after reason", act=True
)
ERROR_THROWN = _type("error.thrown", "{node} threw the error `{code}`", "code message")
ESCALATION_THROWN = _type("escalation.thrown", "{node} escalated `{code}`", "code")
ACTIVITY_CHOSEN = _type("activity.chosen", "{node} was chosen", "reason", act=True)
AD_HOC_FINISHED = _type("activity.finished", "{node} was finished by hand", "reason", act=True)
TOKEN_ADDED = _type("token.added", "A token was added at {node}", "reason", act=True)
TOKEN_MOVED = _type(
    "token.moved", "A token was moved from {before} to {node}", "before after reason", act=True
)
TOKEN_CANCELLED = _type("token.cancelled", "The token at {node} was cancelled", "reason", act=True)

ENDINGS = {"completed": INSTANCE_COMPLETED, "terminated": INSTANCE_TERMINATED, "failed": INSTANCE_FAILED}
"""The event for each state in which an instance can end."""
OUTCOMES = {
    "succeeded": ATTEMPT_SUCCEEDED,
    "failed": ATTEMPT_FAILED,
    "unknown": ATTEMPT_UNKNOWN,
    "cancelled": ATTEMPT_CANCELLED,
}
"""The event for each outcome with which an attempt can end."""


def with_reason(reason: str | None) -> dict[str, str]:
    """Return the data for an event whose reason is optional."""
    return {"reason": reason} if reason else {}
