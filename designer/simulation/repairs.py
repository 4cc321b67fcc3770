"""Offers an operator's acts as moves of a simulation."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from designer.questions import Question
from designer.simulation import labels
from designer.simulation.choices import AD_HOC_ACTS
from designer.simulation.options import Move, Option, fixed_option
from designer.simulation.session import Step
from workflow_engine import ProcessInstance
from workflow_engine.runtime.acts import Act, kinds
from workflow_engine.runtime.instance import choices, refusal
from workflow_engine.testing.steps import act_steps, key_of

_LABELS = {"retry": "Retry", "verify": "Verify again", "rerun": "Run again", "waive": "Waive"}
_NOT_OFFERED = ("move_token", "add_token", "cancel_token")
"""They get round the diagram, which is what is being tried. The steps of a real instance may have them."""


def _repair(name: str, element: str) -> Iterator[Option]:
    if name == "settle":
        hint = "An operator has found out."
        yield fixed_option("It did happen", name, {"element": element, "outcome": "succeeded"}, hint)
        yield fixed_option("It did not happen", name, {"element": element, "outcome": "failed"}, hint)
    elif name in _LABELS:
        yield fixed_option(_LABELS[name], name, element)


def repairs(instance: ProcessInstance) -> Iterator[Move]:
    """Yields a move for each failed, stale or blocked node, with the reasons and the possible repairs."""
    graph, stages = instance.definition.graph, instance.stages()
    reasons: dict[str | None, list[str]] = {}
    offers: dict[str | None, list[str]] = {}
    for stage in stages.values():
        # A failure that an error event has caught holds nothing up.
        if stage.state == "unknown" or stage.stale or (stage.state == "failed" and stage.actions):
            reasons[stage.node_id] = [*stage.reasons]
        for action in (action for action in stage.actions if action.node_id in stages):
            offers.setdefault(action.node_id, []).append(action.name)
    for incident in instance.incidents():
        reasons[incident.node_id] = [incident.message]
        if incident.retryable and incident.node_id not in stages:
            offers[incident.node_id] = ["retry"]
    for blocked in instance.blocked():
        reasons.setdefault(blocked.node_id, []).extend(blocked.reasons)
        if blocked.node_id not in stages:  # A called instance's attempt is settled in that instance.
            offers[blocked.node_id] = [action.name for action in blocked.actions if action != "settle"]
    for node_id, why in reasons.items():
        names = dict.fromkeys(offers.get(node_id, ())) if node_id else {}
        options = [option for name in names for option in _repair(name, node_id or "")]
        if options or not instance.state.ended:
            notes = list(dict.fromkeys(why))
            yield Move("repair", node_id or "", labels.title(graph, node_id), options, node_id, notes)


def other_acts(instance: ProcessInstance) -> Iterator[Move]:
    """Yields the acts of an instance's menu that are also scenario steps and are not refused now."""
    for name, act in act_steps().items():
        if act.in_menu and name not in (*AD_HOC_ACTS, *_NOT_OFFERED) and not refusal(instance, act.name):
            questions = [_question(instance, act, it) for it in act.arguments]
            option = Option(act.label, partial(_step, name), questions, hint=act.explanation)
            yield Move("tool", name, act.label, [option])


def _step(name: str, values: dict[str, Any]) -> Step:
    return {name: values}


def _question(instance: ProcessInstance, act: Act, argument: kinds.Argument) -> Question:
    titles: dict[str, str] = {}
    if isinstance(argument, kinds.Reference):
        ids = choices(instance, act.name, argument.name)
        elements = {_element(instance, argument, id_) for id_ in ids}
        titles = {id_: node.title for id_, node in instance.definition.graph.nodes.items() if id_ in elements}
    return Question(
        key_of(act, argument),
        {str: "string", bool: "boolean", int: "integer"}.get(argument.type),
        argument.caption,
        argument.help,
        argument.required and argument is not act.reason,
        choices=tuple(titles),
        captions=tuple(titles.values()),
    )


def _element(instance: ProcessInstance, argument: kinds.Reference, id_: str) -> str:
    """Returns the id of the node by which a scenario step names this choice."""
    if isinstance(argument, kinds.Attempt):
        return instance.attempt(id_).node_id
    timers = instance.subscriptions() if isinstance(argument, kinds.Timer) else []
    return next((it.node_id for it in timers if it.id == id_), id_.partition("@")[0])
