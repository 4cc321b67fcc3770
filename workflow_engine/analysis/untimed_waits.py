"""Reports waits for a message, a signal or a condition that have no time limit.

User tasks are not reported, because people see them in their inbox.
"""

from collections.abc import Iterator

from workflow_engine.analysis.runs import Runs
from workflow_engine.analysis.wording import quoted
from workflow_engine.definition.model import EventType, Kind, Node
from workflow_engine.errors import Problem

REMEDIES = {
    Kind.RECEIVE_TASK: "Attach a timer boundary event to it",
    Kind.CATCH: "Put it behind an event-based gateway, next to a timer",
    Kind.EVENT_BASED_GATEWAY: "Add a timer as one of its branches",
}


def problems(runs: Runs) -> Iterator[Problem]:
    nodes = runs.graph.nodes.values()
    endings = [node.id for node in nodes if runs.throws.ends_scope(node.id)]
    for node in nodes:
        if node.kind in REMEDIES and (awaited := _awaited(runs, node)) and not _is_timed(runs, node, endings):
            message = (
                f"{quoted(node)} waits for {awaited} with no time limit, so an instance may stay there for "
                f"ever. {REMEDIES[node.kind]}."
            )
            yield Problem("warning", "no_timeout", message, node.id)


def _awaited(runs: Runs, node: Node) -> str | None:
    nodes, routes = runs.graph.nodes, runs.routes
    if node.instantiate or any(nodes[n].kind is Kind.EVENT_BASED_GATEWAY for n in routes.before[node.id]):
        return None
    if node.kind is Kind.EVENT_BASED_GATEWAY:
        awaited = [_untimed_event(runs, nodes[event]) for event in routes.after[node.id]]
        return "one of its events" if awaited and all(awaited) else None
    return _untimed_event(runs, node)


def _untimed_event(runs: Runs, node: Node) -> str | None:
    if node.has_event(EventType.TIMER) and not node.parallel_multiple:
        return None
    for event in node.events:
        if event.type is EventType.CONDITION:
            return "a condition"
        # A signal that the process throws itself only synchronises its branches.
        is_outside = event.type is EventType.SIGNAL and event.name not in runs.throws.signals
        if is_outside or event.type is EventType.MESSAGE:
            return f"the {event.type} '{event.name}'" if event.name else f"a {event.type}"
    return None


def _is_timed(runs: Runs, node: Node, endings: list[str]) -> bool:
    """Whether a timer watches the node, even a non-interrupting one, or a parallel branch ends its scope."""
    graph = runs.graph
    watchers = (*graph.boundaries[node.id], *runs.throws.catchers_around(node.id))
    if any(event.has_event(EventType.TIMER) for event in watchers):
        return True
    scopes = set(graph.ancestors(node.id))
    return any(graph.parent[end] in scopes and runs.routes.concurrent(node.id, end) for end in endings)
