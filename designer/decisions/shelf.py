"""Drafts of decisions: where they are kept, and the ways in which one begins."""

import re
from collections.abc import Iterable
from importlib.resources import files

from django.utils.text import slugify
from lxml import etree

from designer import drafts, published
from designer.models import BaseDraft, DecisionDraft
from workflow_engine import DecisionDefinition, DefinitionError, WorkflowEngine
from workflow_engine.decisions.dmn import document
from workflow_engine.decisions.dmn.document import DMN
from workflow_engine.definition.bpmn import xml
from workflow_engine.definition.reading import unused

_OWN_ID = f"{xml.INTERLOCK}id"
_LOST_IN_DMN = ("unknown_key", "bad_value", "cell_count", "misplaced_key")
"""Faults of a YAML file that the table would not show."""


def _describe(source: str) -> tuple[str, str | None, str | None]:
    if xml.child(document.parse(source), f"{DMN}decision") is None:
        return "decision", None, None  # The last one was just deleted, and the draft is saved all the same.
    definition = DecisionDefinition.from_dmn(source)
    return definition.id, definition.name, definition.description


def _content(source: str) -> drafts.Content:
    definition = DecisionDefinition.from_source(source)
    return drafts.Content(definition.to_dmn(), source if definition.format == "yaml" else "")


DECISIONS = drafts.Shelf(
    DecisionDraft.objects, _describe, _content, lambda: published.newest(WorkflowEngine.durable().decisions())
)


def starter() -> str:
    return DecisionDefinition.from_yaml((files(__package__) / "starter.yaml").read_bytes()).to_dmn()


def import_file(definition: DecisionDefinition, author: str) -> BaseDraft:
    problems = WorkflowEngine.durable().check(definition) if definition.format == "yaml" else []
    if lost := [problem for problem in problems if problem.code in _LOST_IN_DMN]:
        raise DefinitionError(lost)
    return drafts.create(_content(definition.source), author, shelf=DECISIONS)


def create_named(source: str, name: str, author: str) -> BaseDraft:
    """A new file made from another: publishing it never replaces the original's decisions."""
    taken = {*DECISIONS.latest(), *DecisionDraft.objects.values_list("definition_id", flat=True)}
    id_ = re.sub(r"^[^a-z]+", "", slugify(name)[:60]) or "decision"
    return drafts.create(drafts.Content(_renamed(source, name, id_, taken)), author, name, DECISIONS)


def _renamed(source: str, name: str, id_: str, taken: Iterable[str]) -> str:
    main, root = _describe(source)[0], document.parse(source)
    used = {*taken, *(element.get("id", "") for element in root.iter(etree.Element))}
    new_ids = {}
    for decision in xml.children(root, f"{DMN}decision"):
        written = decision.get("id", "")
        own_id = decision.get(_OWN_ID) or written
        decision.attrib.pop(_OWN_ID, "")
        new_ids[written] = unused(id_ if own_id == main else f"{written}-copy", used)
        used.add(new_ids[written])
        decision.set("id", new_ids[written])
        variable = xml.child(decision, f"{DMN}variable")
        if own_id == main:
            for named in (root, decision, *([] if variable is None else [variable])):
                named.set("name", name)
        elif variable is None:
            _call_result(decision, own_id)
        elif variable.get("name") == decision.get("name"):
            variable.set("name", own_id)  # Expressions may know the result by the id that it had.
    for element in root.iter(etree.Element):
        for attribute, sign in (("href", "#"), ("dmnElementRef", "")):
            if target := new_ids.get(element.get(attribute, "?").removeprefix(sign)):
                element.set(attribute, sign + target)
    return xml.serialise(root)


def _call_result(decision: xml.Element, name: str) -> None:
    earlier = ("description", "extensionElements", "question", "allowedAnswers")
    position = len(list(xml.children(decision, *(DMN + tag for tag in earlier))))
    decision.insert(position, decision.makeelement(f"{DMN}variable", {"name": name}))
