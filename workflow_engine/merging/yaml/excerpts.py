"""Cuts processes down to what was edited and its surroundings, since converting a large one is slow."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from workflow_engine.definition.attributes import attributes_of
from workflow_engine.definition.model import Edge, Node, Process, all_edges, all_nodes
from workflow_engine.yaml_text.entries import interleaved
from workflow_engine.yaml_text.models import runs

E = TypeVar("E", Node, Edge)


def untouched(versions: Sequence[Process]) -> set[str]:
    """Returns the ids of the top-level elements that no edit concerns. A subprocess counts as one element."""
    nodes = [node for version in versions for node in version.nodes]
    edges = [edge for version in versions for edge in version.edges]
    edited = _edited([version.nodes for version in versions]) | _edited([v.edges for v in versions])
    near = edited | {end for edge in edges if edge.id in edited for end in (edge.source, edge.target)}
    flows = [edge for edge in edges if edge.source in near or edge.target in near]
    kept = near | {id_ for edge in flows for id_ in (edge.id, edge.source, edge.target)}
    kept |= {id_ for version in versions for id_ in _mentioned(version)}
    # If both sides add an element under one id, one of them gets a number that must be free.
    ids = [node.id for version in versions for node in all_nodes(version)]
    ids += [edge.id for version in versions for edge in all_edges(version)]
    kept |= {id_ for id_ in ids if id_.rpartition("_")[0] in edited}
    within = [(node.id, inner) for node in nodes for inner in (node, *all_nodes(node))]
    # Events share their messages and signals, so a change to one means something else without the others.
    kept |= {top for top, inner in within if any(event.name for event in inner.events)}
    while True:
        named = kept | {id_ for top, inner in within if top in kept for id_ in _mentioned(inner)}
        named |= {end for edge in edges if edge.id in kept for end in (edge.source, edge.target)}
        if not (more := {top for top, inner in within if inner.id in named} - kept):
            return ({node.id for node in nodes} | {edge.id for edge in edges}) - kept
        kept |= more


def _edited(lists: Sequence[Sequence[E]]) -> set[str]:
    found = [dict(zip(runs(elements), elements, strict=True)) for elements in lists]
    same = set(found[0]).intersection(*found[1:])
    return {element.id for side in found for run, element in side.items() if run not in same}


def _mentioned(model: Process | Node) -> Iterator[str]:
    for name, attribute in attributes_of(type(model)).items():
        if attribute.type in ("node_id", "node_ids") and (value := getattr(model, name)):
            yield from [value] if isinstance(value, str) else value
    if isinstance(model, Node):
        yield from (event.name for event in model.events if event.name)


def without(process: Process, ids: set[str]) -> Process:
    nodes = tuple(node for node in process.nodes if node.id not in ids)
    edges = tuple(edge for edge in process.edges if edge.id not in ids)
    return process.model_copy(update={"nodes": nodes, "edges": edges})


def completed(excerpt: Process, whole: Process, ids: set[str]) -> Process:
    """Puts the elements with these ids back, each after the one that it follows in `whole`."""
    nodes, edges = _filled(excerpt.nodes, whole.nodes, ids), _filled(excerpt.edges, whole.edges, ids)
    return excerpt.model_copy(update={"nodes": nodes, "edges": edges})


def _filled(own: Sequence[E], others: Sequence[E], ids: set[str]) -> tuple[E, ...]:
    found = {other.id: other for other in others if other.id in ids} | {each.id: each for each in own}
    order = [other.id for other in others if other.id in found]
    return tuple(found[id_] for id_ in interleaved([each.id for each in own], order, found))
