"""Reports keys of the process as a whole, and of its flows, that have no effect."""

from workflow_engine.analysis.wording import flow, ignored, quoted
from workflow_engine.definition import ProcessDefinition
from workflow_engine.definition.bpmn.vocabulary import compensation_key
from workflow_engine.definition.graph import TOP, Graph
from workflow_engine.definition.model import POOL, EventType, Kind, all_lanes, lane_key
from workflow_engine.definition.reading import suggestion
from workflow_engine.definition.rules.findings import Findings, warning


def check(definition: ProcessDefinition) -> Findings:
    graph = definition.graph
    yield from _defaults(graph)
    # Modelling tools write these into BPMN unasked, so there they say nothing of what the author meant.
    if definition.format == "yaml":
        yield from _executable(definition)
        yield from _interrupting(graph)
        yield from _layout(graph)


def _defaults(graph: Graph) -> Findings:
    for edge in graph.edges.values():
        siblings = graph.outgoing[edge.source]
        if edge.default and edge.source in graph.nodes and not any(other.condition for other in siblings):
            source = graph.nodes[edge.source]
            # At an exclusive gateway the other flow lacks a condition, which has its own finding.
            if source.kind is not Kind.EXCLUSIVE_GATEWAY or len(siblings) == 1:
                message = (
                    f"The {flow(graph, edge)} is always taken, although it is the 'default', because no flow "
                    f"from {quoted(source)} has a condition. Give the other flows theirs, or remove the key."
                )
                yield warning("ignored", edge.id, "default", message)


def _executable(definition: ProcessDefinition) -> Findings:
    everything = (definition, *definition.companions)
    if definition.nodes and not any(each.nodes and each.process.executable for each in everything):
        message = (
            "The process ignores 'executable', because the file has no other process to run: it would be "
            "published and started like any other. Remove the key, or leave the file unpublished."
        )
        yield warning("ignored", None, "executable", message)


def _interrupting(graph: Graph) -> Findings:
    for node in (node for node in graph.nodes.values() if not node.interrupting):
        scope = graph.parent[node.id]
        if node.kind is Kind.START and (scope == TOP or graph.nodes[scope].kind is not Kind.EVENT_SUBPROCESS):
            why = "only the start of an event subprocess has work to interrupt"
            yield ignored(node, "interrupting", why, "Remove the key")
        elif {event.type for event in node.events} == {EventType.COMPENSATE}:
            yield ignored(node, "interrupting", "compensation follows work that has ended", "Remove the key")


def _layout(graph: Graph) -> Findings:
    if not graph.process.layout:
        return
    drawn = {POOL, *graph.nodes, *graph.edges, *map(compensation_key, graph.nodes)}
    drawn.update(lane_key(lane.id) for lane in all_lanes(graph.process))
    for key in (key for key in graph.process.layout if key not in drawn):
        remedy = suggestion(key, drawn) or " Remove the entry."
        yield warning("ignored", None, "layout", f"The 'layout' places '{key}', which is no element.{remedy}")
