"""The buttons that the engine's guards and the user's roles allow."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.urls import NoReverseMatch, reverse
from django.utils.text import Truncator

from workflow_engine.access import Capability, can
from workflow_engine.core.evidence import numbering
from workflow_engine.core.operations import commands
from workflow_engine.core.operations.actions import retryable
from workflow_engine.core.state.lifecycle import ProcessState, allowed_operations
from workflow_engine.core.state.run import Run
from workflow_engine.runtime.inspection.stages import Action, Stage
from workflow_engine.runtime.operations import public_ids

MOST = 8
"""In one place. The rest of a multi-instance stage's come as these are dealt with."""

AT_ONCE = frozenset({"start", "suspend", "resume", "retry", "verify"})
"""Done on a click. The others ask first."""
ON_ATTEMPTS = ("settle", "revoke")

ICONS = {
    "start": "play",
    "suspend": "pause",
    "resume": "play",
    "complete": "check",
    "terminate": "square",
    "fail": "circle-x",
    "retry": "rotate-ccw",
    "verify": "shield-check",
    "rerun": "refresh-cw",
    "settle": "circle-check",
    "waive": "skip-forward",
    "revoke": "undo-2",
    "set_variable": "pencil",
}


@dataclass(frozen=True)
class Button:
    name: str
    label: str
    url: str
    icon: str = ""
    how: str = "dialog"
    """`dialog`, `post` or `link`."""


def act_url(action: str, instance_id: str, /, **arguments: object) -> str:
    query = {"instance": instance_id} | {name: v for name, v in arguments.items() if v is not None}
    return f"{reverse('interlock_monitor:act', args=[action])}?{urlencode(query)}"


def button(name: str, label: str, instance_id: str, /, **arguments: object) -> Button:
    how = "post" if name in AT_ONCE else "dialog"
    return Button(name, label, act_url(name, instance_id, **arguments), ICONS.get(name, ""), how)


def route(name: str, *arguments: object) -> str:
    """Empty where a host project has not mounted that app."""
    try:
        return reverse(name, args=arguments)
    except NoReverseMatch:
        return ""


def lifecycle_buttons(run: Run, user: Any) -> list[Button]:
    state = run.instance.state
    names = allowed_operations(state)
    if state is ProcessState.SUSPENDED:
        names.remove("start")  # it would do just what Resume does
    if "complete" in names and commands.completion_obstacles(run):
        names.remove("complete")
    return [
        button(name, name.capitalize(), run.instance.id)
        for name in names
        if can(user, Capability.START if name == "start" else Capability.STEER)
    ]


def reasoned_buttons(run: Run, stages: Mapping[str, Stage]) -> list[Button]:
    """The acts that are done on a click, as dialogs that ask why."""
    id_, allowed = run.instance.id, allowed_operations(run.instance.state)
    found = [
        Button(name, f"{name.capitalize()} with a reason…", act_url(name, id_), ICONS[name])
        for name in ("start", "suspend", "resume")
        if name in allowed and not (name == "start" and "resume" in allowed)
    ]
    troubled = [stage for stage in stages.values() if stage.state in ("unknown", "failed")]
    offered = {a.node_id: a.name for stage in troubled for a in stage.actions if a.name in AT_ONCE}
    offered |= {
        i.node_id: "retry"
        for i in run.incidents.all()
        if i.node_id not in stages and (token := run.activities.get(i.activity)) and retryable(run, token)
    }
    for verified, verifier in run.graph.verifier.items():
        if offered.get(verified) == "verify":  # either does the same
            offered.pop(verifier.id, None)
    for number, (node_id, name) in enumerate(list(offered.items())[:MOST]):
        label = f"{name.capitalize()} “{Truncator(run.title(node_id or '')).chars(30)}” with a reason…"
        found.append(Button(f"{name}-{number}", label, act_url(name, id_, node=node_id), ICONS[name]))
    return found


def stage_buttons(
    run: Run, user: Any, actions: Sequence[Action], here: str | None = None, *, each: bool = False
) -> list[Button]:
    """A button names its stage, unless that is the stage `here`. With `each`, it is for one token alone."""
    alike = Counter((action.name, action.node_id) for action in actions)
    found: dict[str, Button] = {}
    for action in actions[: MOST * MOST]:
        is_one_of_many = alike[action.name, action.node_id] > 1
        subject = "" if action.node_id == here else f" “{run.title(action.node_id or '')}”"
        if action.name == "complete":
            url = route("interlock_tasks:task", action.attempt_id)
            if url and not is_one_of_many and can(user, Capability.DO_TASKS):
                found[url] = Button("task", f"Open task{subject}", url, "inbox", "link")
        elif can(user, Capability.STEER):
            target = action.activity_id if each and action.activity_id else action.node_id
            made = _remedy(run, action, target or "", subject, is_one_of_many=is_one_of_many)
            found.setdefault(made.url if made.name in ON_ATTEMPTS else made.label, made)
    return list(found.values())[:MOST]


def _remedy(run: Run, action: Action, target: str, subject: str, *, is_one_of_many: bool) -> Button:
    name, instance_id = action.name, run.instance.id
    if name == "set_variable":
        return button(name, f"Set {action.variable}", instance_id, name=action.variable)
    if (doubt := run.doubts.get(action.attempt_id)) and not doubt.succeeded:
        label = f"Settle {doubt.name}" if is_one_of_many else f"Settle “{doubt.title}”"
        return button(name, label, doubt.called_id, attempt=doubt.id)
    if name in ON_ATTEMPTS:
        attempt = public_ids.record(run, run.attempts, action.attempt_id or "", "attempt")
        which = f" {numbering.label(run, attempt)}" if is_one_of_many else subject
        return button(name, f"{name.capitalize()}{which}", instance_id, attempt=action.attempt_id)
    label = "Verify again" if name == "verify" else f"{name.capitalize()}{' all' * is_one_of_many}{subject}"
    return button(name, label, instance_id, node=target)
