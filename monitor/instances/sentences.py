"""History in words."""

from datetime import datetime
from functools import partial

from django.utils import timezone

from monitor.instances.titles import Titles
from monitor.instances.values import shown
from monitor.templatetags.interlock_figures import counted
from workflow_engine.core.evidence import numbering
from workflow_engine.core.state.run import Run
from workflow_engine.runtime.snapshots import Event

PHRASES = {
    "instance.created": "Created from version {version} of {definition}",
    "instance.started": "Started",
    "instance.suspended": "Suspended",
    "instance.resumed": "Resumed",
    "instance.completed": "Completed",
    "instance.terminated": "Terminated",
    "instance.failed": "Failed",
    "instance.migrated": "Migrated from version {before} to version {after}",
    "instance.fenced": "Fenced, because the database was restored from a backup",
    "instance.released": "Released from its fence",
    "instance.repaired": "Its stored state was repaired",
    "activity.entered": "A token reached {node}",
    "activity.completed": "{node} completed",
    "activity.cancelled": "{node} was cancelled",
    "activity.merged": "Two tokens merged at {node}",
    "activity.mapped": "{node} took its inputs",
    "activity.repeated": "{node} runs for {total}",
    "activity.blocked": "{node} is blocked",
    "activity.unblocked": "{node} is no longer blocked",
    "activity.compensating": "The compensation of {node} began",
    "activity.compensated": "{node} was compensated",
    "flow.taken": "A token went on to {node}",
    "conditions.evaluated": "{node} evaluated its conditions",
    "decision.evaluated": "{node} decided {value}",
    "variable.set": "`{name}` was set to {value}",
    "variables.edited": "Variables were edited by hand",
    "output.produced": "{node} gave the output {value}",
    "attempt.started": "Attempt {attempt} of {node}{item} started",
    "attempt.succeeded": "Attempt {attempt} of {node}{item} succeeded",
    "attempt.failed": "Attempt {attempt} of {node}{item} failed",
    "attempt.cancelled": "Attempt {attempt} of {node}{item} was withdrawn",
    "attempt.unknown": "The outcome of attempt {attempt} of {node}{item} is unknown",
    "attempt.settled": "Attempt {attempt} of {node}{item} was settled as {outcome} by {by}",
    "attempt.revoked": "Attempt {attempt} of {node}{item} was revoked as evidence",
    "attempt.reported_late": "A late report came for attempt {attempt} of {node}{item}",
    "stage.retried": "{node} is tried again",
    "stage.rerun": "{node} is run again",
    "stage.waived": "{node} was waived",
    "call.doubted": "{node} is in doubt",
    "call.waived": "A doubt in {node} was waived",
    "call.settled": "For {node}, {name} proved to have {outcome}",
    "inputs.changed": "The caller changed what this instance was called with",
    "incident.opened": "An incident opened at {node}",
    "incident.resolved": "The incident at {node} was resolved",
    "task.assigned": "{node} was assigned to {assignee}",
    "intent.recorded": "{node} recorded its intent",
    "intent.fenced": "The intent of {node} is withheld",
    "intent.acknowledged": "The delivery of {node} was acknowledged",
    "intent.superseded": "The intent of {node} was superseded",
    "message.sent": "{node} sent the message `{name}`",
    "message.received": "{node} received the message `{name}`",
    "signal.sent": "{node} sent the signal `{name}`",
    "signal.received": "{node} received the signal `{name}`",
    "timer.fired": "The timer of {node} fired",
    "timer.moved": "The timer of {node} was moved from {before} to {after}",
    "error.thrown": "{node} threw the error `{code}`",
    "escalation.thrown": "{node} escalated `{code}`",
    "token.added": "A token was added at {node}",
    "token.moved": "A token was moved from {before} to {node}",
    "token.cancelled": "The token at {node} was cancelled",
}
MOMENT = "%Y-%m-%d %H:%M:%S %Z"

MINOR = frozenset(
    {"flow.taken", "activity.entered", "activity.merged", "activity.mapped"}
    | {"attempt.started", "attempt.succeeded"}
)
"""What the events around them imply."""

_LOOKS = {
    ("failed", "circle-x"): ("attempt.failed", "incident.opened", "instance.failed", "error.thrown"),
    ("unknown", "circle-question-mark"): ("attempt.unknown", "call.doubted"),
    ("blocked", "lock"): ("instance.fenced", "intent.fenced"),
    ("blocked", "ban"): ("activity.blocked",),
    ("succeeded", "circle-check"): (
        "instance.completed",
        "incident.resolved",
        "attempt.settled",
        "call.settled",
    ),
    ("running", "circle-play"): ("instance.started", "instance.resumed", "instance.released"),
    ("suspended", "circle-pause"): ("instance.suspended",),
    ("terminated", "circle-stop"): ("instance.terminated",),
    ("terminated", "undo-2"): ("activity.compensating", "activity.compensated"),
    ("created", "check"): ("activity.completed",),
    ("created", "x"): ("activity.cancelled", "token.cancelled"),
    ("created", "braces"): ("variable.set", "variables.edited", "inputs.changed"),
    ("created", "git-branch"): ("conditions.evaluated", "decision.evaluated"),
    ("created", "mail"): ("message.sent", "message.received", "signal.sent", "signal.received"),
    ("created", "clock"): ("timer.fired", "timer.moved"),
    ("created", "rotate-ccw"): ("stage.retried", "stage.rerun"),
    ("created", "flag"): ("output.produced", "intent.recorded", "intent.acknowledged"),
}
LOOKS = {kind: look for look, kinds in _LOOKS.items() for kind in kinds}
"""A state for the colour, and an icon."""


def sentence(event: Event, run: Run, titles: Titles) -> str:
    """Code stands between backticks."""
    title = partial(titles.of, event=event.number)
    words = {name: "nobody" if value is None else value for name, value in event.data.items()}
    words |= {"node": title(event.node_id or ""), "value": f"`{shown(event.data.get('value'), 80)}`"}
    words["item"] = ""
    if attempt := run.attempts.get(event.data.get("attempt")):
        words |= {"attempt": numbering.ordinal(run, attempt), "item": numbering.item(attempt)}
    if event.type == "activity.repeated":
        words["total"] = counted(event.data["total"], "item")
    elif event.type == "token.moved":
        words["before"] = title(event.data["before"])
    elif event.type == "variable.set" and "previous" in event.data:
        return f"`{words['name']}` was changed from `{shown(event.data['previous'], 80)}` to {words['value']}"
    elif event.type == "timer.moved":
        before, after = (
            timezone.localtime(datetime.fromisoformat(words[end])) for end in ("before", "after")
        )
        words |= {"before": f"{before:{MOMENT}}", "after": f"{after:{MOMENT}}"}
        if after == event.at:
            return f"The timer of {words['node']} was fired by hand. It was due at {words['before']}"
    elif opens_task(event):
        return _task_opened(event, f"{words['node']}{words['item']}")
    elif event.type == "task.assigned" and event.data["assignee"] is None:
        groups = event.data.get("groups")
        return f"{words['node']} was " + (f"offered to {', '.join(groups)}" if groups else "released")
    elif event.type in ("message.received", "signal.received") and event.data.get("by"):
        return f"{PHRASES[event.type].format_map(words)}, sent by {words['by']}"
    elif event.type == "activity.completed" and "outcome" in event.data:
        return f"The token left {words['node']} without a result"
    elif event.type == "activity.mapped" and event.data.get("child_id"):
        return f"{words['node']} called the instance `{words['child_id']}`"
    fallback = event.type.replace(".", " ").replace("_", " ").capitalize() + " at {node}" * bool(
        event.node_id
    )
    return PHRASES.get(event.type, fallback).format_map(words)


def opens_task(event: Event) -> bool:
    return event.type == "attempt.started" and "groups" in event.data


def _task_opened(event: Event, title: str) -> str:
    data = event.data
    people = data["assignee"] or ", ".join(data["groups"]) or "everyone"
    due = data["due"] and f", due {timezone.localtime(datetime.fromisoformat(data['due'])):{MOMENT}}"
    return f"{title} was opened for {people}{due or ''}"


def details(event: Event) -> list[str]:
    data = event.data
    lines = [data[name] for name in ("reason", "note", "error", "message") if data.get(name)]
    lines += [*data.get("reasons", ()), *data.get("findings", ())]
    for check in data.get("conditions", ()):
        seen = ", ".join(f"{name} = {shown(value, 60)}" for name, value in check["read"].items())
        lines.append(f"`{check['condition']}` was {shown(check['value'])}" + f" for {seen}" * bool(seen))
    return lines
