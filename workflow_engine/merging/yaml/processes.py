"""Puts the processes of YAML files through the element merge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from workflow_engine.definition.bpmn import xml
from workflow_engine.definition.bpmn.context import Document
from workflow_engine.definition.bpmn.reader import read_bpmn
from workflow_engine.definition.bpmn.writer import write_bpmn
from workflow_engine.definition.model import Process, all_edges, all_nodes
from workflow_engine.definition.reading import unused
from workflow_engine.definition.yaml.reader import default_edge_id
from workflow_engine.merging.choices import Choices
from workflow_engine.merging.order import merge_order
from workflow_engine.merging.xml.merge import merge_xml
from workflow_engine.merging.yaml import excerpts
from workflow_engine.merging.yaml.versions import Unconvertible, Version
from workflow_engine.yaml_text.matching import elements
from workflow_engine.yaml_text.models import Container, Model, meaning
from workflow_engine.yaml_text.parts import Part


@dataclass
class _Aligned:
    process: Process
    """It has no positions, and a flow without an id has the one that it has on the other sides."""
    has_id: dict[str, bool]
    """For each flow, whether the text gives its id."""


def merge_processes(versions: Sequence[Version], asked: Choices) -> list[Model]:
    """Merges each process by itself, since processes may use the same ids and one BPMN file may not."""
    base, ours, theirs = (
        {
            written.key: _aligned(model, written)
            for model, written in zip(version.models, version.documents, strict=True)
            if isinstance(model, Process)
        }
        for version in versions
    )
    merged: list[Model] = []
    for key in merge_order(list(base), list(ours), list(theirs), asked.default)[0]:
        if key in ours and key in theirs:
            merged.append(_merge(base.get(key), ours[key], theirs[key], asked))
            continue
        own = ours.get(key) or theirs[key]
        if key not in base or _outlives_removal(base[key].process, own.process, key in ours, asked):
            merged.append(_with_generated_ids(own.process, own.has_id))
    return merged


def _outlives_removal(was: Process, now: Process, is_ours: bool, asked: Choices) -> bool:
    if meaning([was]) == meaning([now]):
        return False
    subject, values = f"The process '{now.name or now.id}'", (meaning([now]), None)
    side = asked.ask(was.id, None, subject, ("Changed", None), values, "ours" if is_ours else "theirs")
    return (side == "ours") == is_ours


def _aligned(process: Process, written: Part) -> _Aligned:
    flows = list(zip(all_edges(process), elements(written, "edges"), strict=True))
    taken = {node.id for node in all_nodes(process)} | {part.word("id") for _, part in flows}
    ids = {edge.id: unused(part.key, taken) for edge, part in flows if not part.word("id")}
    has_id = {ids.get(edge.id, edge.id): edge.id not in ids for edge, _ in flows}
    return _Aligned(_with_edge_ids(process, ids).model_copy(update={"layout": {}}), has_id)


def _merge(base: _Aligned | None, ours: _Aligned, theirs: _Aligned, asked: Choices) -> Process:
    wholes = [side.process for side in (base, ours, theirs) if side]
    left_out = excerpts.untouched(wholes) if base else set()
    texts = [_bpmn(excerpts.without(process, left_out)) for process in wholes]
    merge = merge_xml(texts[0] if base else None, texts[-2], texts[-1], asked.given, asked.default)
    asked.open |= {clash.id: clash for clash in merge.clashes}
    if len(merged := _read(merge.text)) != 1:
        raise Unconvertible
    was = base.has_id if base else {}
    changed = {id_: has for side in (theirs, ours) for id_, has in side.has_id.items() if has != was.get(id_)}
    return _with_generated_ids(excerpts.completed(merged[0], ours.process, left_out), was | changed)


def _bpmn(process: Process) -> str:
    text = write_bpmn([process])
    if meaning(_read(text)) != meaning([process]):
        raise Unconvertible
    return text


def _read(text: str) -> list[Process]:
    return [each.process.model_copy(update={"layout": {}}) for each in read_bpmn(Document(xml.parse(text)))]


def _with_edge_ids(container: Container, ids: Mapping[str, str]) -> Container:
    edges = tuple(
        edge if ids.get(edge.id, edge.id) == edge.id else edge.model_copy(update={"id": ids[edge.id]})
        for edge in container.edges
    )
    nodes = tuple(_with_edge_ids(node, ids) if node.nodes or node.edges else node for node in container.nodes)
    return container.model_copy(update={"nodes": nodes, "edges": edges})


def _with_generated_ids(process: Process, has_id: Mapping[str, bool]) -> Process:
    """Gives the flows that have no id in the text the ids that reading it will give them."""
    taken = {node.id for node in all_nodes(process)}
    taken |= {edge.id for edge in all_edges(process) if has_id.get(edge.id)}
    ids = {}
    for edge in all_edges(process):
        if not has_id.get(edge.id):
            ids[edge.id] = unused(default_edge_id(edge.source, edge.target), taken)
            taken.add(ids[edge.id])
    return _with_edge_ids(process, ids)
