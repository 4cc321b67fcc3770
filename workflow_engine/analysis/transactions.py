"""Reports effects that nothing would undo when their transaction is cancelled."""

from collections.abc import Iterator, Mapping

from workflow_engine.analysis.handlers import RegisteredHandler
from workflow_engine.analysis.routes import Routes
from workflow_engine.analysis.wording import quoted
from workflow_engine.definition.graph import TOP, Graph
from workflow_engine.definition.model import HANDLER_TASKS, Effect, EventType, Kind, Node
from workflow_engine.errors import Problem


def problems(routes: Routes, handlers: Mapping[str, RegisteredHandler]) -> Iterator[Problem]:
    graph = routes.graph
    nodes = graph.nodes.values()
    cancels = [node for node in nodes if node.kind is Kind.END and node.has_event(EventType.CANCEL)]
    for node in nodes:
        if not cancels or not _has_effect(node, handlers):
            continue
        exposed = list(_uncompensated_in(graph, node))
        for cancel in cancels:
            if graph.parent[cancel.id] in exposed and _can_follow(routes, node, cancel):
                message = (
                    f"If {quoted(graph.nodes[graph.parent[cancel.id]])} is cancelled at {quoted(cancel)}, "
                    f"nothing undoes what {quoted(node)} did. Give it a compensation handler or, if it only "
                    "reads, set its effect to 'none'."
                )
                yield Problem("warning", "no_compensation", message, node.id)
                break


def _has_effect(node: Node, handlers: Mapping[str, RegisteredHandler]) -> bool:
    if node.kind not in HANDLER_TASKS or node.verifies:
        return False
    if not node.handler and node.kind is not Kind.SERVICE_TASK:
        return False
    handler = handlers.get(node.handler or "")
    return (handler.effect_on(node) if handler else node.effect) is not Effect.NONE


def _uncompensated_in(graph: Graph, node: Node) -> Iterator[str]:
    """Yields the transactions around a node, up to the first subprocess that is compensated as a whole."""
    for scope in (node.id, *graph.ancestors(node.id)):
        if scope == TOP or scope in graph.compensation_handlers:
            return
        holder = graph.nodes[scope]
        if any(start.has_event(EventType.COMPENSATE) for start in graph.start_events(scope)):
            return
        if holder.kind is Kind.TRANSACTION:
            yield scope
        starts = graph.event_subprocess_starts(scope)
        if holder.compensated_by or any(start.has_event(EventType.COMPENSATE) for start in starts):
            return


def _can_follow(routes: Routes, node: Node, cancel: Node) -> bool:
    """Whether the cancel event can be reached after the node succeeds, not only when it fails."""
    holder, _ = routes.in_common_scope(node.id, cancel.id)
    if holder != node.id or node.for_each or node.loop:
        return routes.may_precede(node.id, cancel.id)
    onward = (edge.target for edge in routes.outgoing[node.id])
    aside = (event.id for event in routes.boundaries[node.id] if not event.interrupting)
    reached = any(step == cancel.id or cancel.id in routes.reach(step) for step in (*onward, *aside))
    return reached or routes.concurrent(node.id, cancel.id)
