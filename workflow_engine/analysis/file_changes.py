"""All that differs between two files: what they do, and also their layout, annotations and comments."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from workflow_engine.analysis import decision_changes
from workflow_engine.analysis.changes import diff_files
from workflow_engine.decisions import DecisionDefinition
from workflow_engine.decisions.dmn import document
from workflow_engine.definition import ProcessDefinition
from workflow_engine.definition.bpmn import xml
from workflow_engine.definition.bpmn.xml import Element
from workflow_engine.text import shortened
from workflow_engine.yaml_text import models
from workflow_engine.yaml_text.hash_comments import Outline
from workflow_engine.yaml_text.line_ends import normalised
from workflow_engine.yaml_text.models import Model

Definition = ProcessDefinition | DecisionDefinition

_DIAGRAMS = ("BPMNDiagram", "DMNDI")
_DRAWN = {
    "textAnnotation": "annotation",
    "association": "association",
    "group": "group",
    "messageFlow": "message flow",
    "dataObjectReference": "data object",
    "dataStoreReference": "data store",
    "knowledgeSource": "knowledge source",
}
"""Elements that people see in a diagram, but that do not run."""


@dataclass(frozen=True)
class Comparison:
    sentences: list[str]
    differs: bool
    """False also if the files say the same in different ways."""


def compare(old: Definition | None, new: Definition | None) -> Comparison:
    """None stands for a file that does not exist."""
    if old is None or new is None or type(old) is not type(new):
        found = [*_whole("Removed", old), *_whole("Added", new)]
        return Comparison(found, bool(found))
    if old.source == new.source:
        return Comparison([], False)
    before, after = _Contents(old), _Contents(new)
    found = _changes(old, new) + list(_listed(before.unread, after.unread))
    if not found and before.meaning != after.meaning:
        found.append("Details differ, such as the order of the elements or the ids of flows.")
    if before.foreign != after.foreign:
        found.append("The settings of other tools differ.")
    is_alike = old.format == new.format
    remarks = list(_listed(before.remarks, after.remarks))
    if not found and is_alike and before.rest != after.rest and not remarks:
        found.append("Something differs that the engine does not read, or the way in which it is written.")
    if before.layout != after.layout or (is_alike and before.diagram != after.diagram):
        remarks.append("The layout differs.")
    if not found and not remarks:
        return Comparison(["The files say the same, and are only written differently."], False)
    return Comparison([*(found or ["Nothing differs in how it runs."]), *remarks], True)


def _changes(old: Definition, new: Definition) -> list[str]:
    if isinstance(old, ProcessDefinition) and isinstance(new, ProcessDefinition):
        return [change.sentence for change in diff_files(old, new)]
    assert isinstance(old, DecisionDefinition) and isinstance(new, DecisionDefinition)
    return [change.sentence for change in decision_changes.between(old, new)]


def _whole(verb: str, definition: Definition | None) -> list[str]:
    noun = "process" if isinstance(definition, ProcessDefinition) else "decision"
    everything = (definition, *definition.companions) if definition else ()
    return [f"{verb} the {noun} '{each.name or each.id}'." for each in everything]


def _listed(old: Counter[tuple[str, str]], new: Counter[tuple[str, str]]) -> Iterator[str]:
    for verb, found in (("Removed", old - new), ("Added", new - old)):
        for noun, text in found:
            yield f"{verb} the {noun} {shortened(' '.join(text.split()), 200)}."


class _Contents:
    """What a file holds, sorted by how much it matters."""

    def __init__(self, definition: Definition) -> None:
        found: list[Model]
        if isinstance(definition, ProcessDefinition):
            found = [each.process for each in (definition, *definition.companions)]
        else:
            found = list(definition.decisions)
        self.meaning = models.meaning([models.with_layout_of(model, None) for model in found])
        self.layout: list[object] = [model.layout for model in found if model.layout]
        if isinstance(definition, DecisionDefinition):
            self.layout += [it.layout for each in definition.decisions for it in each.variables if it.layout]
        self.remarks: Counter[tuple[str, str]] = Counter()
        self.unread: Counter[tuple[str, str]] = Counter()
        self.foreign: Counter[object] = Counter()
        self.diagram: list[object] = []
        self.rest: list[object] = []
        if definition.format == "yaml":
            self._read_yaml(normalised(definition.source), type(found[0]))
        else:
            self._read_xml((document if definition.format == "dmn" else xml).parse(definition.source))

    def _read_yaml(self, text: str, kind: type[Model]) -> None:
        outline, lines = Outline(text), text.split("\n")
        self.remarks.update(("comment", f"'{each}'") for note in outline.notes for each in note.comments)
        errors = models.read(text, kind)[1]
        self.unread.update(
            ("faulty line", f"'{lines[n - 1].strip()}'") for n in {e.line for e in errors} if n
        )
        self.rest = [outline.file.data] if errors else []

    def _read_xml(self, root: Element) -> None:
        outside = (*root.itersiblings(etree.Comment, preceding=True), *root.itersiblings(etree.Comment))
        comments = (*outside, *root.iter(etree.Comment))
        self.remarks.update(("comment", f"'{each.text.strip()}'") for each in comments if each.text)
        for child in root.iterchildren("*"):
            facts = self.diagram if xml.local(child.tag) in _DIAGRAMS else self.rest
            for element in child.iter("*"):
                facts.append((element.tag, sorted(element.items()), (element.text or "").strip()))
                if facts is self.rest:
                    self._note(element)

    def _note(self, element: Element) -> None:
        if noun := _DRAWN.get(xml.local(element.tag)):
            text = (
                "".join(map(str, element.itertext())).strip() if noun == "annotation" else element.get("name")
            )
            ends = [element.get(end) for end in ("sourceRef", "targetRef")]
            joins = f" from {ends[0]} to {ends[1]}" if all(ends) else ""
            self.remarks[noun, (f"'{text}'" if text else "" if joins else element.get("id", "")) + joins] += 1
        holder = next((e.get("id") for e in (element, *element.iterancestors()) if e.get("id")), None)
        values = {str(name): value for name, value in element.attrib.items()}
        if _is_foreign(element.tag):
            self.foreign[holder, element.tag, repr(sorted(values.items())), (element.text or "").strip()] += 1
        else:
            self.foreign.update((holder, name, value) for name, value in values.items() if _is_foreign(name))


def _is_foreign(name: str) -> bool:
    known = ("omg.org/", "w3.org/", xml.INTERLOCK, xml.ZEEBE)
    return name.startswith("{") and not any(part in name for part in known)
