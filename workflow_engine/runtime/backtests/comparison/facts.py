"""Reduces what an instance did to the facts that a backtest compares.

A fact has no time, no label and no id of a flow or a token, so those cannot differ.
"""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from workflow_engine.core.state import event_types
from workflow_engine.core.state.records import IncidentKind
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import EventType, Kind, Node
from workflow_engine.runtime.backtests.records import Course
from workflow_engine.runtime.backtests.values import same

Place = tuple[tuple[str, int], ...]
"""The repeated activities around a token, outermost first, each with the index of its iteration."""

_OF_THE_MODEL = {
    IncidentKind.EXPRESSION,
    IncidentKind.NO_WAY_OUT,
    IncidentKind.DISCREPANCY,
    IncidentKind.RUNAWAY,
    IncidentKind.CALL,
    IncidentKind.DECISION,
}
"""Other incidents come from a worker or from accounts, which a replay does not have."""


class About(Enum):
    BEGINNING = auto()
    """A token began without a flow: at a start or a boundary event, as an iteration, and so on."""
    ITEMS = auto()
    WAIT = auto()
    """The value says what the step waits for: a person or an event."""
    INPUTS = auto()
    """The value is who was called, and with what."""
    CALL = auto()
    """It has no value of its own. `detail` is the id of the called instance."""
    DECISION = auto()
    MESSAGE = auto()
    """The value is its kind, its name or code, its key and, if both sides have them, its values."""
    VARIABLE = auto()
    OUTPUT = auto()
    END = auto()
    """The value is an `Ending`, and then the nodes that the token went to."""


class Ending:
    COMPLETED, CANCELLED = "completed", "cancelled"
    WAITING, BLOCKED, INCIDENT = "waiting", "blocked", "incident"


@dataclass(slots=True)
class Fact:
    about: About
    node: str
    place: Place
    value: Any
    rank: int
    """How many facts came before it."""
    event: int
    """Its index among the instance's events."""
    activity: int | None = None
    detail: str = ""
    """A variable's name, a called instance's id, or the passed-over gateway that chose the next nodes."""


@dataclass
class Facts:
    course: Course
    all: list[Fact] = field(default_factory=list)
    incidents: dict[int, tuple[str, int | None, str]] = field(default_factory=dict)
    """The node, the activity and the message of each incident that is still open."""


def facts_of(
    course: Course,
    earlier: Sequence[Graph],
    passed_over: Container[str],
    variables: Container[str],
    payloads: Mapping[int, Mapping[str, Any]],
) -> Facts:
    """`earlier` are the graphs that it was migrated from. Only the writes of `variables` become facts.

    The gateways in `passed_over` are no part of the path: it leads straight to what comes after them.
    """
    found, events = Facts(course), course.events
    facts, graphs = found.all, iter([*earlier, course.graph])
    graph = next(graphs)
    parents = {at: data.get("parent") for kind, _, at, data in events if kind == event_types.ACTIVITY_ENTERED}
    places: dict[int | None, Place] = {None: ()}
    came_from: dict[int | None, Fact | None] = {}
    left: dict[object, Fact | None] = {}
    """The latest end of each node, by its scope and its id, and by its id alone."""
    live: dict[int | None, Fact] = {}
    """For each token: how it ends if nothing more happens."""
    inputs: dict[int | None, Any] = {}
    held: dict[str, Any] = {}
    latest = next((node for kind, node, _, _ in events if kind == event_types.ACTIVITY_ENTERED), None) or ""

    def add(about: About, value: Any, detail: str = "") -> Fact:
        place = places.get(token, ())
        facts.append(fact := Fact(about, node or latest, place, value, len(facts), index, token, detail))
        return fact

    for index, (kind, node, token, data) in enumerate(events):
        if kind == event_types.ACTIVITY_ENTERED and node:
            place = places.get(parents[token], ())
            places[token] = place = (*place, (node, data["index"])) if "index" in data else place
            if not came_from.get(token) and node not in passed_over:
                add(About.BEGINNING, data.get("role"))
            if awaited := _awaited_at(graph.nodes.get(node)):
                add(About.WAIT, awaited)
            if node not in passed_over:
                live[token] = Fact(About.END, node, place, [Ending.WAITING], len(facts), index, token)
                latest = node
        elif kind == event_types.ACTIVITY_COMPLETED and node:
            live.pop(token, None)
            if node not in passed_over:
                end: Fact | None = add(About.END, [Ending.COMPLETED])
            elif (end := came_from.get(token)) and len(graph.outgoing.get(node, ())) > 1:
                end.detail = node
            left[parents.get(token), node] = left[node] = end
        elif kind == event_types.FLOW_TAKEN:
            source = edge.source if (edge := graph.edges.get(data["edge"])) else None
            came_from[token] = end = left.get((parents.get(token), source)) or left.get(source)
            if end and node not in passed_over:
                end.value.append(node)
        elif kind == event_types.VARIABLE_SET:
            name = data["name"]
            if name in variables and "scope" not in data and not same(held.get(name), data["value"]):
                held[name] = add(About.VARIABLE, data["value"], name).value
        elif kind == event_types.ATTEMPT_STARTED:
            attempt, task = course.attempts.get(data["attempt"]), graph.nodes.get(node or "")
            if attempt and task and (task.handler or task.kind in (Kind.INTENT_TASK, Kind.SEND_TASK)):
                call = [attempt.handler or task.handler, attempt.inputs or {}]
                if inputs.get(token) != call:  # a retry is the same call
                    inputs[token] = add(About.INPUTS, call).value
        elif kind == event_types.ACTIVITY_MAPPED and "child_id" in data:
            add(About.INPUTS, [None, data["inputs"]])
            add(About.CALL, None, data["child_id"])
        elif kind == event_types.ACTIVITY_MERGED:
            live.pop(token, None)
        elif kind == event_types.ACTIVITY_CANCELLED:
            if live.pop(token, None):
                add(About.END, [Ending.CANCELLED])
        elif kind == event_types.DECISION_EVALUATED:
            add(About.DECISION, data["value"])
        elif kind == event_types.OUTPUT_PRODUCED:
            add(About.OUTPUT, data["value"])
        elif kind == event_types.ACTIVITY_REPEATED:
            add(About.ITEMS, data["total"])
        elif kind in (event_types.MESSAGE_SENT, event_types.SIGNAL_SENT) or index in payloads:
            name = data.get("name", data.get("code"))
            add(About.MESSAGE, [kind.partition(".")[0], name, data.get("key"), payloads.get(index, {})])
        elif kind in (event_types.ACTIVITY_BLOCKED, event_types.ACTIVITY_UNBLOCKED) and token in live:
            live[token].value = [Ending.BLOCKED if kind == event_types.ACTIVITY_BLOCKED else Ending.WAITING]
        elif kind == event_types.INCIDENT_OPENED and node and data["kind"] in _OF_THE_MODEL:
            found.incidents[data["incident"]] = node, token, data["message"]
        elif kind == event_types.INCIDENT_RESOLVED:
            found.incidents.pop(data["incident"], None)
        elif kind == event_types.INSTANCE_MIGRATED:
            graph = next(graphs, graph)
            for waiting in live.values():
                waiting.node = data["mapping"].get(waiting.node) or waiting.node
    for _, token, _ in found.incidents.values():
        if token in live:
            live[token].value = [Ending.INCIDENT]
    for fact in facts:
        if fact.about is About.END and len(fact.value) > 2:
            fact.value[1:] = sorted(fact.value[1:])
    for waiting in live.values():
        # That a token waits follows from all that went before, unless it is stuck where it is.
        waiting.rank = waiting.rank if waiting.value == [Ending.INCIDENT] else len(facts)
    facts += live.values()
    return found


def _awaited_at(node: Node | None) -> str | None:
    """A step may keep its id when it becomes one of another kind, as when an approval is automated."""
    if node and node.kind in (Kind.CATCH, Kind.RECEIVE_TASK):
        return "an event" if any(it.type is not EventType.LINK for it in node.events) else None
    return "a person" if node and node.kind is Kind.USER_TASK else None
