"""Derives what format 1 did not record: payloads, senders, and which event started an instance."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from workflow_engine.core.elements.scopes import initial_values
from workflow_engine.core.state import event_types as types
from workflow_engine.core.state.run import RawEvent
from workflow_engine.core.state.variables import same
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import EventType, Kind, Node
from workflow_engine.runtime.backtests.recording.past import Past
from workflow_engine.runtime.backtests.records import InputKind

_STARTING = (EventType.MESSAGE, EventType.SIGNAL, EventType.TIMER)


def without_defaults(graph: Graph, values: Mapping[str, Any], given: Collection[str]) -> dict[str, Any]:
    """A start value that equals its variable's default counts as that, unless history says it was `given`."""
    defaults = initial_values(graph.process.variables)
    return {
        name: value
        for name, value in values.items()
        if name in given or name not in defaults or not same(value, defaults[name])
    }


def start_event(graph: Graph, events: Sequence[RawEvent]) -> Node | None:
    """Return the node whose event started an instance that nobody started by hand."""
    node = graph.nodes.get(next((it[1] for it in events if it[0] == types.ACTIVITY_ENTERED), None) or "")
    return node if node and any(event.type in _STARTING for event in node.events) else None


def payload(past: Past, node: Node | None, number: int, gaps: list[str]) -> tuple[dict[str, Any], bool]:
    """Return what came with event `number`, judging by what its node made of it, and whether that is all."""
    if node is None or not any(it.type in (EventType.MESSAGE, EventType.SIGNAL) for it in node.events):
        return {}, True
    later = (it for entry in past.history for at, it in enumerate(entry.events, entry.number) if at > number)
    outputs: Mapping[str, Any] | None = None
    for kind, node_id, _, data in later:
        if node_id == node.id and node.kind is Kind.RECEIVE_TASK and kind in types.OUTCOMES.values():
            return dict(past.attempts[data["attempt"]].result or {}), True
        if node_id == node.id and kind == types.ACTIVITY_COMPLETED:
            outputs = data.get("outputs", {})
            break
    if outputs is not None and node.outputs is None:
        return dict(outputs), True
    gaps.append(
        f"It is from an earlier release, which did not keep all that came with the event at {node.title}."
    )
    sources = {
        name: str(template)[1:].strip().removeprefix("result.")
        for name, template in (node.outputs or {}).items()
    }
    return {
        sources[name]: it for name, it in (outputs or {}).items() if sources.get(name, "").isidentifier()
    }, False


def find_senders(family: Collection[Past]) -> None:
    """Take a message or a signal to be from the family, if a member had sent one like it."""
    sent = [(at, past.instance.id, event) for past in family for at, event in past.sent]
    names = {(sender, event[3]["name"]) for _, sender, event in sent}
    for found in (it for past in family for it in past.inputs if "sender" in it.details):
        if (sender := found.details["sender"]) and (sender, found.name) not in names:
            # An instance that puts a message back in the queue passes for its sender.
            found.details = {**found.details, "sender": None, "lacks_sender": not found.actor}
        if not found.details.get("lacks_sender"):
            continue
        is_message = found.kind is InputKind.MESSAGE
        for at, sender, event in sent:
            kind, _, _, data = event
            is_like = (kind == types.MESSAGE_SENT) == is_message and data["name"] == found.name
            if (
                is_like
                and at <= found.at
                and data.get("key") in (None, found.details["key"])
                and (is_message or sender != found.instance_id)
            ):
                found.details = {**found.details, "sender": sender, "is_partial": False}
                if is_message:
                    sent.remove((at, sender, event))
                break
