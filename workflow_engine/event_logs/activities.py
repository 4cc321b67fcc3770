"""Which nodes are the activities of an event log, and what they are called there."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from workflow_engine.definition.graph import TOP, Graph
from workflow_engine.definition.model import GATEWAYS, EventType, Kind, Node, all_lanes
from workflow_engine.reports.names import Names

CREATED = "Instance created"
ENDINGS = {"terminated": "Instance terminated", "failed": "Instance failed", "withdrawn": "Request withdrawn"}


@dataclass(frozen=True)
class Activity:
    name: str
    node: Node
    subprocess: str | None
    lane: str | None


def activities_of(graphs: Mapping[int, Graph], known: Names) -> dict[int, dict[str, Activity]]:
    """Returns each version's activities by the id of their node.

    A miner knows an activity by its name alone. So a node has its newest label in all versions, and two nodes
    of one version that have the same label are told apart by their ids.
    """
    labels = {
        id_: known.label(id_) or id_ for id_ in {id_ for graph in graphs.values() for id_ in graph.nodes}
    }
    logged = {
        number: [it for it in graph.nodes.values() if _is_logged(graph, it)]
        for number, graph in graphs.items()
    }
    ambiguous = {CREATED, *ENDINGS.values()}
    for nodes in logged.values():
        namesakes = defaultdict(list)
        for node in nodes:
            namesakes[labels[node.id]].append(node)
        ambiguous |= {label for label, found in namesakes.items() if len(found) > 1}
    names = {id_: f"{label} ({id_})" if label in ambiguous else label for id_, label in labels.items()}
    return {
        number: {node.id: _activity(graphs[number], node, names[node.id], labels) for node in nodes}
        for number, nodes in logged.items()
    }


def _is_logged(graph: Graph, node: Node) -> bool:
    """What only gives the process its structure is left for the miner to discover."""
    if node.id in graph.listeners or node.kind in GATEWAYS or node.nodes or node.has_event(EventType.LINK):
        return False
    is_inner_edge = node.kind in (Kind.START, Kind.END) and graph.parent[node.id] != TOP
    return not is_inner_edge or bool(node.events or (node.kind is Kind.END and node.label))


def _activity(graph: Graph, node: Node, name: str, labels: Mapping[str, str]) -> Activity:
    lanes = {lane.id: lane.label or lane.id for lane in all_lanes(graph.process)}
    around = (graph.nodes[id_] for id_ in (node.id, *graph.ancestors(node.id)) if id_ != TOP)
    lane = next((lanes.get(it.lane, it.lane) for it in around if it.lane), None)
    return Activity(name, node, labels.get(graph.parent[node.id]), lane)
