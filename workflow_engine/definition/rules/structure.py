"""Ids, containers, flows and lanes."""

from collections import Counter

from workflow_engine.definition import limits
from workflow_engine.definition.graph import TOP, Graph
from workflow_engine.definition.keys import KINDS_WITH_KEY, keys_of, misplaced_keys, with_article, written_key
from workflow_engine.definition.model import ACTIVITIES, CONTAINERS, Edge, Kind, Node, Process, all_lanes
from workflow_engine.definition.reading import did_you_mean
from workflow_engine.definition.rules.findings import Findings, dangling, error, warning

_NO_WAY_IN = {Kind.START, Kind.BOUNDARY, Kind.EVENT_SUBPROCESS}
_NO_WAY_OUT = {Kind.END, Kind.EVENT_SUBPROCESS}
_UNCONDITIONAL = {Kind.PARALLEL_GATEWAY, Kind.EVENT_BASED_GATEWAY}
_WITH_DEFAULT = ACTIVITIES | {Kind.EXCLUSIVE_GATEWAY, Kind.INCLUSIVE_GATEWAY, Kind.COMPLEX_GATEWAY}


def check(graph: Graph) -> Findings:
    process = graph.process
    for element, id_ in [(None, process.id), *((id_, id_) for id_ in (*graph.nodes, *graph.edges))]:
        if len(id_) > limits.MAX_ID_LENGTH:
            message = f"An id may have {limits.MAX_ID_LENGTH} characters. Shorten it."
            yield error("limit", element, "id", message)
    lanes = Counter(lane.id for lane in all_lanes(process))
    for id_ in (id_ for id_, uses in lanes.items() if uses > 1):
        yield error("duplicate_id", None, "lanes", f"Two lanes are called '{id_}'. Give each its own id.")
    yield from _container(graph, TOP, process)
    for node in graph.nodes.values():
        yield from _keys(node)
        yield from _outgoing_flows(graph, node)
        if node.lane and node.lane not in lanes:
            yield dangling(node.id, "lane", node.lane, lanes, "lane")
        if node.kind in CONTAINERS:
            yield from _container(graph, node.id, node)


def _keys(node: Node) -> Findings:
    if node.unsupported:
        yield error("unsupported", node.id, "unsupported", node.unsupported)
    for key in misplaced_keys(node):
        written = node.events[0].type.value if key == "events" else written_key(key)
        takers = [kind for kind in Kind if kind in KINDS_WITH_KEY[key]]
        remedy = f"use the kind {' or '.join(takers)}" if len(takers) <= 5 else "change the kind"
        # `output` and `outputs` are both keys, of different kinds.
        plural = f"{written}s" if f"{written}s" in keys_of(node.kind) else None
        advice = did_you_mean("label" if written == "title" else plural) or f" Remove it, or {remedy}."
        message = f"{with_article(node.kind).capitalize()} does not take '{written}'.{advice}"
        yield error("misplaced_key", node.id, written, message)


def _container(graph: Graph, scope: str, container: Process | Node) -> Findings:
    for edge in container.edges:
        yield from _edge(graph, scope, edge)
    if container.nodes and not graph.entry_nodes(scope) and not any(n.instantiate for n in container.nodes):
        yield error("no_start", scope or None, None, "There is nowhere to begin. Add a start event.")
    plain = [start for start in graph.start_events(scope) if not start.events]
    for start in plain[1:]:
        fault = f"Only the first plain start event, '{plain[0].title}', is used"
        yield warning("several_starts", start.id, None, f"{fault}. Fork after that one instead.")


def _edge(graph: Graph, scope: str, edge: Edge) -> Findings:
    for key, name, barred in (("source", edge.source, _NO_WAY_OUT), ("target", edge.target, _NO_WAY_IN)):
        node = graph.nodes.get(name)
        if not name:
            yield error("missing_key", edge.id, None, f"The flow has no '{key}'. Connect both of its ends.")
        elif node is None:
            yield dangling(edge.id, key, name, graph.nodes)
        elif graph.parent[name] != scope:
            message = (
                f"'{node.title}' is on another level than this flow. A flow cannot cross a subprocess's "
                "border, and is listed beside the nodes that it joins."
            )
            yield error("crosses_scope", edge.id, key, message)
        elif node.kind in barred or name in graph.compensation_handlers:
            what = with_article(node.kind) if node.kind in barred else "a compensation handler"
            direction = "leave" if key == "source" else "lead to"
            message = f"No flow may {direction} '{node.title}', {what}. Remove it."
            yield error("bad_flow", edge.id, key, message)


def _outgoing_flows(graph: Graph, node: Node) -> Findings:
    edges = graph.outgoing[node.id]
    defaults = [edge for edge in edges if edge.default]
    for edge in defaults[1:]:
        message = f"'{node.title}' already has a default flow. Keep one."
        yield error("several_defaults", edge.id, "default", message)
    for edge in edges:
        if edge.default and node.kind not in _WITH_DEFAULT:
            message = f"{with_article(node.kind).capitalize()} has no default flow."
            yield error("bad_flow", edge.id, "default", f"{message} Put an exclusive gateway after it.")
        elif edge.condition and node.kind in _UNCONDITIONAL:
            remedy = "Remove it, or use an inclusive gateway."
            message = f"A condition after {with_article(node.kind)} is ignored. {remedy}"
            yield warning("ignored", edge.id, "condition", message)
        elif edge.condition and edge.default:
            message = "The condition of a default flow is ignored. Remove it."
            yield warning("ignored", edge.id, "condition", message)
