"""Writes DMN 1.3."""

from collections.abc import Sequence

from lxml import etree

from workflow_engine.decisions.dmn import diagram
from workflow_engine.decisions.dmn.document import DMN, NAMESPACES, parse
from workflow_engine.decisions.model import ANYTHING, Decision
from workflow_engine.definition.bpmn import xml
from workflow_engine.definition.bpmn.editing import Ids, assign
from workflow_engine.definition.bpmn.xml import INTERLOCK, Element
from workflow_engine.definition.model import Bounds

_EDITED = ["decisionTable", "literalExpression", "rule"]
_EDITED += ["input", "inputExpression", "inputEntry", "output", "outputEntry"]


def rewrite_dmn(source: str) -> str:
    """Converts a file to the version that editors open and adds a diagram, keeping all that it holds."""
    root = parse(source)
    if not diagram.is_drawn(root):
        diagram.draw(root, diagram.positions(root))
    ids = Ids(root)
    # The standard needs no ids on these, but editors tell rows, columns and cells apart by them.
    for element in root.iter(*(DMN + name for name in _EDITED)):
        if not element.get("id"):
            element.set("id", ids.new(xml.local(element.tag)))
    return xml.serialise(root)


def write_dmn(decisions: Sequence[Decision]) -> str:
    root = etree.Element(f"{DMN}definitions", nsmap=NAMESPACES)  # type: ignore[arg-type]
    writer = _Writer(root)
    elements = [writer.decision(decision) for decision in decisions]
    # Only now, so that no generated id takes one that a decision has.
    assign(root, {"id": writer.ids.new("definitions"), "name": decisions[0].title})
    root.set("namespace", "urn:interlock:decisions")
    for element, decision in zip(elements, decisions, strict=True):
        writer.content(element, decision)
    diagram.draw(root, writer.positions)
    etree.indent(root)
    return xml.serialise(root)


class _Writer:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.ids = Ids(root)
        self.positions: dict[str, Bounds] = {}
        self.decisions: dict[str, str] = {}
        self.variables: dict[tuple[str, str | None], str] = {}

    def decision(self, decision: Decision) -> Element:
        element = etree.SubElement(self.root, f"{DMN}decision")
        self.ids.identify(element, decision.id)
        name = decision.name or decision.id
        assign(element, {"name": name, f"{INTERLOCK}unsupported": decision.unsupported})
        self.decisions[decision.id] = self._placed(element, decision.layout)
        return element

    def content(self, element: Element, decision: Decision) -> None:
        _describe(element, decision.description)
        self._add(element, "variable", name=decision.result_names[0])
        for id_ in decision.requires:
            self._require(element, "requiredDecision", self.decisions.get(id_, id_))
        for variable in decision.variables:
            key = variable.name, variable.type
            if key not in self.variables:
                data = self._add(self.root, "inputData", name=variable.name)
                self._add(data, "variable", name=variable.name, typeRef=variable.type)
                self.variables[key] = self._placed(data, variable.layout)
            self._require(element, "requiredInput", self.variables[key])
        if decision.expression:
            self._expression(element, "literalExpression", decision.expression)
        elif decision.inputs or decision.outputs or decision.rules:
            self._table(element, decision)

    def _table(self, element: Element, decision: Decision) -> None:
        policy = decision.hit_policy.upper().replace("_", " ")
        aggregation = decision.aggregation and decision.aggregation.upper()
        table = self._add(element, "decisionTable", hitPolicy=policy, aggregation=aggregation)
        for column in decision.inputs:
            head = self._add(table, "input", label=column.label)
            self._expression(head, "inputExpression", column.expression, typeRef=column.type)
            self._expression(head, "inputValues", column.values)
        for output in decision.outputs:
            head = self._add(table, "output", name=output.name, label=output.label, typeRef=output.type)
            self._expression(head, "outputValues", output.values)
            self._expression(head, "defaultOutputEntry", output.default)
        for number, rule in enumerate(decision.rules, 1):
            id_ = self.ids.new(f"{element.get('id')}_rule{number}")
            row = self._add(table, "rule", id=id_)
            _describe(row, rule.description)
            for place, cell in enumerate(rule.when, 1):
                self._expression(row, "inputEntry", cell or ANYTHING, id=self.ids.new(f"{id_}_in{place}"))
            for place, cell in enumerate(rule.then, 1):
                self._expression(row, "outputEntry", cell, id=self.ids.new(f"{id_}_out{place}"))

    def _require(self, element: Element, tag: str, id_: str) -> None:
        link = self._add(element, "informationRequirement")
        etree.SubElement(link, DMN + tag, href=id_ if "#" in id_ else f"#{id_}")

    def _expression(self, parent: Element, tag: str, text: str | None, **attributes: str | None) -> None:
        if text is not None:
            etree.SubElement(self._add(parent, tag, **attributes), f"{DMN}text").text = text

    def _add(self, parent: Element, tag: str, /, **attributes: str | None) -> Element:
        element = etree.SubElement(parent, DMN + tag)
        assign(element, {"id": attributes.pop("id", None) or self.ids.new(tag), **attributes})
        return element

    def _placed(self, element: Element, bounds: Bounds | None) -> str:
        id_ = element.get("id", "")
        if bounds:
            self.positions[id_] = bounds
        return id_


def _describe(element: Element, text: str | None) -> None:
    if text:
        etree.SubElement(element, f"{DMN}description").text = text
