"""Finds the effects that a token would repeat if it were put at a node by hand."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from workflow_engine.core.state.records import Outcome
from workflow_engine.core.state.run import Run
from workflow_engine.definition.graph import TOP, Graph
from workflow_engine.definition.model import CONTAINERS, Effect, EventType, Kind, Node
from workflow_engine.runtime.inspection.replay import Replay

NAMED = 3
_WAITING = (Kind.USER_TASK, Kind.RECEIVE_TASK, Kind.EVENT_BASED_GATEWAY, Kind.CATCH, Kind.BOUNDARY)


class Repeat(NamedTuple):
    warning: str
    at_once: bool
    """Whether no person or event stands between the node and the effect."""


def by_node(run: Run, replay: Replay) -> dict[str, Repeat]:
    graph, acted = run.graph, _acted(run, replay)
    before: dict[str, list[Node]] = defaultdict(list)
    for node in graph.nodes.values():
        for following in _after(graph, node):
            before[following].append(node)
    found: dict[str, Repeat] = {}
    for at_once in (False, True):
        reached = defaultdict(list)
        for stage in acted:
            for node_id in _leading_to(stage, before, at_once=at_once):
                reached[node_id].append(run.title(stage))
        found |= {id_: Repeat(_warning(titles, at_once=at_once), at_once) for id_, titles in reached.items()}
    return found


def _acted(run: Run, replay: Replay) -> list[str]:
    """Lists the stages that have had an effect or are having it, and the call activities that have called."""
    ids = {
        attempt.node_id
        for attempt in run.attempts.all()
        if attempt.outcome in (Outcome.SUCCEEDED, Outcome.RUNNING)
        and (attempt.effect is not Effect.NONE or run.intents.get(attempt.id))
    }
    ids |= {visit.node_id for visit in replay.visits.values() if visit.child_id and not visit.removed}
    return [node_id for node_id in run.graph.nodes if node_id in ids]


def _after(graph: Graph, node: Node) -> Iterator[str]:
    yield from (boundary.id for boundary in graph.boundaries[node.id])
    if node.kind in CONTAINERS and (entries := graph.entry_nodes(node.id)):
        yield from (entry.id for entry in entries)
    elif link := graph.link_target(node):
        yield link.id
    else:
        # Where a subprocess ends, its own flows go on.
        last = next(id_ for id_ in (node.id, *graph.ancestors(node.id)) if id_ == TOP or graph.outgoing[id_])
        yield from (edge.target for edge in graph.outgoing.get(last, ()))


def _leading_to(stage: str, before: Mapping[str, list[Node]], *, at_once: bool) -> set[str]:
    found, queue = {stage}, [stage]
    while queue:
        for node in before.get(queue.pop(), ()):
            if node.id not in found and not (at_once and _waits(node)):
                found.add(node.id)
                queue.append(node.id)
    return found


def _waits(node: Node) -> bool:
    return node.kind in _WAITING and not any(event.type is EventType.LINK for event in node.events)


def _warning(titles: list[str], *, at_once: bool) -> str:
    more = [f"{len(titles) - NAMED:,} more"] * (len(titles) > NAMED)
    *others, last = *(f"“{title}”" for title in titles[:NAMED]), *more
    names = f"{', '.join(others)} and {last}" if others else last
    has, it = ("have", "each") if len(titles) > 1 else ("has", "it")
    when = "When the token gets there" if at_once else "If the token gets there later"
    return f"{names} {has} run already. {when}, {it} runs anew. Its effect happens again."
