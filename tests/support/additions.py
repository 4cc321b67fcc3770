"""Adds a step to a BPMN file in the ways in which an analyst would in the YAML view."""

import random

from workflow_engine.definition import ProcessDefinition, merge_into_bpmn
from workflow_engine.definition.graph import TOP
from workflow_engine.definition.model import ACTIVITIES, GATEWAYS, Edge, Kind, Node
from workflow_engine.definition.yaml.writer import write_yaml

_REMINDER = ProcessDefinition.from_source(
    "nodes: [{id: added_timer, kind: boundary, label: After two working days, timer: {duration: 2d}}]\nid: p"
).nodes[0]


def _step(beside):
    return Node(id="added", kind=Kind.USER_TASK, label="Check the details", lane=beside.lane)


def _end(beside):
    return Node(id="added_end", kind=Kind.END, label="Handled separately", lane=beside.lane)


def _flow(source, target, **more):
    return Edge(id=f"{source}_to_{target}", source=source, target=target, **more)


def _inserted(graph, edge):
    flows = [edge.model_copy(update={"target": "added"}), _flow("added", edge.target)]
    return edge.source, [_step(graph.nodes[edge.source])], flows


def _branch(graph, edge):
    """A way from a gateway that joins one of its other branches."""
    flows = [_flow(edge.source, "added", condition="amount > 1000 and urgent"), _flow("added", edge.target)]
    return edge.source, [_step(graph.nodes[edge.source])], flows


def _boundary(_graph, host):
    timer = _REMINDER.model_copy(update={"attached_to": host.id, "lane": host.lane})
    flows = [_flow(timer.id, "added"), _flow("added", "added_end")]
    return host.id, [timer, _step(host), _end(host)], flows


def _changed(container, scope, nodes, flows, key=TOP):
    if key != scope:
        inner = tuple(_changed(node, scope, nodes, flows, node.id) for node in container.nodes)
        return container.model_copy(update={"nodes": inner})
    edges = {edge.id: edge for edge in (*container.edges, *flows)}
    return container.model_copy(update={"nodes": (*container.nodes, *nodes), "edges": tuple(edges.values())})


def additions(xml, seed=0):
    """Yields each possible way, the node before the step, and the file with the step but no place for it."""
    definition = ProcessDefinition.from_bpmn(xml)
    graph, nodes = definition.graph, definition.graph.nodes
    edges = [edge for edge in graph.edges.values() if {edge.source, edge.target} <= nodes.keys()]
    top = [edge for edge in edges if graph.parent[edge.source] == TOP]
    ways = {
        "into a flow": (
            _inserted,
            [e for e in top if not nodes[e.source].lane],
        ),
        "in a lane": (_inserted, [e for e in edges if nodes[e.source].lane]),
        "in a subprocess": (_inserted, [e for e in edges if graph.parent[e.source] != TOP]),
        "as a branch": (_branch, [e for e in edges if nodes[e.source].kind in GATEWAYS]),
        "after a boundary event": (_boundary, [node for node in nodes.values() if node.kind in ACTIVITIES]),
    }
    for way, (add, places) in ways.items():
        if places:
            beside, new_nodes, flows = add(graph, random.Random(f"{seed} {way} {len(places)}").choice(places))
            process = _changed(definition.process, graph.parent[beside], new_nodes, flows)
            text = write_yaml([process, *(other.process for other in definition.companions)], layout=False)
            yield way, beside, merge_into_bpmn(ProcessDefinition.from_yaml(text, strict=False), xml)
