"""Puts YAML through the element merge, as BPMN or DMN whose ids are the same on all sides."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from workflow_engine.decisions import DecisionDefinition
from workflow_engine.decisions.dmn import document
from workflow_engine.decisions.dmn.document import DMN
from workflow_engine.decisions.dmn.writer import write_dmn
from workflow_engine.decisions.model import Decision
from workflow_engine.definition.bpmn import xml
from workflow_engine.definition.bpmn.context import Document
from workflow_engine.definition.bpmn.editing import Ids, remove
from workflow_engine.definition.bpmn.reader import read_bpmn
from workflow_engine.definition.bpmn.writer import write_bpmn
from workflow_engine.definition.bpmn.xml import Element
from workflow_engine.definition.model import Process, all_edges, all_nodes
from workflow_engine.definition.reading import unused
from workflow_engine.definition.yaml.reader import default_edge_id
from workflow_engine.merging.outcome import Clash, Side
from workflow_engine.merging.xml.merge import merge_xml
from workflow_engine.yaml_text import models
from workflow_engine.yaml_text.hash_comments import Outline
from workflow_engine.yaml_text.matching import elements
from workflow_engine.yaml_text.models import Container, Model
from workflow_engine.yaml_text.parts import Part


@dataclass
class Version:
    """One of the three texts."""

    outline: Outline
    models: list[Model]
    is_complete: bool
    """Whether the models hold all that the text says."""

    @classmethod
    def read(cls, text: str, kind: type[Model], *, may_be_empty: bool) -> Self:
        if may_be_empty and not (outline := Outline(text)).file.children:
            return cls(outline, [], True)
        found, errors = models.read(text, kind)
        outline = outline if may_be_empty else Outline(text)
        documents = outline.file.children
        fits = len(found) == len(documents) == len({model.id for model in found})
        return cls(outline, found, fits and not errors and all(map(_lines_up, found, documents)))

    @cached_property
    def aligned(self) -> list[Model]:
        """The models without positions. A flow without an id has the one that it has on the other sides."""
        found = []
        for model, written in zip(self.models, self.outline.file.children, strict=True):
            if isinstance(model, Process):
                flows = zip(all_edges(model), elements(written, "edges"), strict=True)
                taken = {node.id for node in all_nodes(model)}
                ids = {edge.id: unused(part.key, taken) for edge, part in flows if not part.word("id")}
                model = _with_edge_ids(model, ids)
            found.append(models.with_layout_of(model, None))
        return found

    @cached_property
    def xml(self) -> str | None:
        if decisions := [model for model in self.aligned if isinstance(model, Decision)]:
            return _dmn(decisions, self.outline.file.children)
        processes = [model for model in self.aligned if isinstance(model, Process)]
        return write_bpmn(processes) if processes else None

    @property
    def written_ids(self) -> set[str]:
        return {edge.word("id") for each in self.outline.file.children for edge in elements(each, "edges")}


def _lines_up(model: Model, written: Part) -> bool:
    """Whether the text has an entry for each flow, column and rule, which `<<` or a null can spoil."""
    if isinstance(model, Process):
        return len(list(all_edges(model))) == len(elements(written, "edges"))
    return all(
        len(getattr(model, name)) == len(written.items(name)) for name in ("inputs", "outputs", "rules")
    )


class ElementMerge:
    def __init__(self, base: Version, ours: Version, theirs: Version) -> None:
        self.base, self.ours, self.theirs = self.versions = base, ours, theirs

    def merge(
        self, choices: Mapping[str, Side], default: Side
    ) -> tuple[list[Model], tuple[Clash, ...]] | None:
        """Returns the merged models without positions, or None if a text has what they cannot hold."""
        if not all(version.is_complete for version in self.versions):
            return None
        merge = merge_xml(self.base.xml, self.ours.xml or "", self.theirs.xml or "", choices, default)
        was, left, right = (version.written_ids for version in self.versions)
        written = (left & right) | ((left | right) - was)
        # An id that is missing because its whole flow is gone has not been taken out of the flow.
        for own, other in ((left, self.theirs), (right, self.ours)):
            written |= own - {
                edge.id for model in other.aligned if isinstance(model, Process) for edge in all_edges(model)
            }
        return [_with_generated_ids(model, written) for model in self._read(merge.text)], merge.clashes

    def loses_nothing(self) -> bool:
        return all(
            models.meaning(self._read(version.xml)) == models.meaning(version.aligned)
            for version in self.versions
            if version.xml
        )

    def _read(self, text: str) -> list[Model]:
        found: Sequence[Model]
        if isinstance(self.ours.models[0], Decision):
            found = DecisionDefinition.from_dmn(text).decisions
        else:
            found = [reading.process for reading in read_bpmn(Document(xml.parse(text)))]
        return [models.with_layout_of(model, None) for model in found]


def _with_edge_ids(container: Container, ids: Mapping[str, str]) -> Container:
    edges = tuple(
        edge if ids.get(edge.id, edge.id) == edge.id else edge.model_copy(update={"id": ids[edge.id]})
        for edge in container.edges
    )
    nodes = tuple(_with_edge_ids(node, ids) if node.nodes or node.edges else node for node in container.nodes)
    return container.model_copy(update={"nodes": nodes, "edges": edges})


def _with_generated_ids(model: Model, written: set[str]) -> Model:
    """Gives the flows that have no id in the text the ids that reading it will give them."""
    if not isinstance(model, Process):
        return model
    taken = {node.id for node in all_nodes(model)} | {
        edge.id for edge in all_edges(model) if edge.id in written
    }
    ids = {}
    for edge in all_edges(model):
        if edge.id not in written:
            ids[edge.id] = unused(default_edge_id(edge.source, edge.target), taken)
            taken.add(ids[edge.id])
    return _with_edge_ids(model, ids)


def _dmn(decisions: Sequence[Decision], documents: Sequence[Part]) -> str:
    """Writes DMN without a diagram, whose ids say what an element is rather than where it stands."""
    root = document.parse(write_dmn(decisions))
    remove([child for child in root if xml.local(child.tag) == "DMNDI"])
    root.attrib.update({"id": "definitions", "name": "definitions"})
    ids, links = Ids(root), {}
    ids.taken = {element.get("id", "") for element in xml.children(root, f"{DMN}decision")}
    for data in xml.children(root, f"{DMN}inputData"):
        former = data.get("id")
        links[f"#{former}"] = "#" + _identify(data, f"data {data.get('name')}", ids)
    for element, written in zip(xml.children(root, f"{DMN}decision"), documents, strict=True):
        for link in element.iter(f"{DMN}requiredInput"):
            link.set("href", links[link.get("href", "")])
        for child, wish in _named(element, written):
            _identify(child, f"{written.key} {wish}", ids)
    return xml.serialise(root)


def _named(decision: Element, written: Part) -> Iterator[tuple[Element, str]]:
    """Yields a decision's children, and then the columns, rules and cells of its table."""
    for child in decision:
        if child.get("id"):
            yield (
                child,
                " ".join(
                    [xml.local(child.tag), *(link.get("href", "") for link in child if link.get("href"))]
                ),
            )
    if (table := xml.child(decision, f"{DMN}decisionTable")) is None:
        return
    for tag in ("input", "output"):
        for column, part in zip(xml.children(table, DMN + tag), written.items(f"{tag}s"), strict=True):
            yield column, f"{tag} {part.key}"
    for rule, row in zip(xml.children(table, f"{DMN}rule"), written.items("rules"), strict=True):
        yield rule, f"rule {row.key}"
        for tag in ("input", "output"):
            for cell, part in zip(
                xml.children(rule, f"{DMN}{tag}Entry"), written.items(f"{tag}s"), strict=False
            ):
                yield cell, f"rule {row.key} {tag} {part.key}"


def _identify(element: Element, wish: str, ids: Ids) -> str:
    element.set("id", id_ := ids.new(wish))
    if element.tag not in (f"{DMN}decisionTable", f"{DMN}rule"):
        for child in element:
            if child.get("id"):
                _identify(child, f"{id_}_{xml.local(child.tag)}", ids)
    return id_
