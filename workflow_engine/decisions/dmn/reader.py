"""Builds decisions from a DMN file. What cannot be evaluated is named, never skipped."""

import re
from collections.abc import Mapping
from enum import StrEnum
from typing import Any, TypeVar

from workflow_engine.decisions import model, types
from workflow_engine.decisions.dmn import diagram
from workflow_engine.decisions.dmn.document import DMN, target
from workflow_engine.decisions.model import Aggregation, Decision, HitPolicy, Input, InputData, Output, Rule
from workflow_engine.decisions.reading import WHOLE, Reading
from workflow_engine.definition import limits
from workflow_engine.definition.bpmn import juel, xml
from workflow_engine.definition.bpmn.xml import INTERLOCK, Element
from workflow_engine.definition.model import Bounds
from workflow_engine.definition.reading import check_limit, refusal
from workflow_engine.definition.rules.findings import code_span
from workflow_engine.definition.templates import bare

Choice = TypeVar("Choice", bound=StrEnum)

_INPUT_VARIABLE = "{http://camunda.org/schema/1.0/dmn}inputVariable"
_BOXED = ["context", "invocation", "list", "relation", "functionDefinition"]
_BOXED += ["conditional", "filter", "for", "every", "some"]  # since DMN 1.4


def read_dmn(root: Element) -> list[Reading]:
    decisions = list(xml.children(root, f"{DMN}decision"))
    if not decisions:
        raise refusal("empty", "The file has no decision. Add one.")
    check_limit(len(decisions), limits.MAX_DECISIONS, "decisions in a file")
    elements = {element.get("id", ""): element for element in xml.children(root)}
    check_limit(len(elements), limits.MAX_ELEMENTS, "elements in a file")
    types = {item.get("name", ""): item for item in xml.children(root, f"{DMN}itemDefinition")}
    positions = diagram.positions(root)
    return [_Reader(elements, types, positions).read(decision) for decision in decisions]


def _id(decision: Element) -> str:
    """A name stands in for a missing id, which the standard allows."""
    return xml.attribute(decision, f"{INTERLOCK}id", "id", "name") or "decision"


class _Reader:
    def __init__(
        self, elements: Mapping[str, Element], types: Mapping[str, Element], positions: Mapping[str, Bounds]
    ) -> None:
        self.elements = elements
        self.types = types
        self.positions = positions
        self.reading = Reading()
        self.unsupported: list[str] = []

    def read(self, element: Element) -> Reading:
        self._locate(WHOLE, element)
        name, variable = xml.attribute(element, "name"), xml.child(element, f"{DMN}variable")
        fields: dict[str, Any] = {
            "id": _id(element),
            "name": name if name != _id(element) else None,
            "description": xml.text(xml.child(element, f"{DMN}description")),
            "layout": self.positions.get(element.get("id", "")),
            **self._requirements(element),
            **self._logic(element),
        }
        if (known_as := xml.attribute(variable, "name")) not in (name, fields["id"]):
            fields["as"] = known_as
        first_reason = next(iter(self.unsupported), None)
        fields["unsupported"] = xml.attribute(element, f"{INTERLOCK}unsupported") or first_reason
        self.reading.decision = Decision.model_validate(fields)
        return self.reading

    def _locate(self, part: str, element: Element) -> None:
        self.reading.places[part] = xml.line(element), None

    def _requirements(self, decision: Element) -> dict[str, Any]:
        requires: dict[str, None] = {}
        variables = {}
        for link in xml.children(decision, f"{DMN}informationRequirement"):
            if id_ := target(xml.child(link, f"{DMN}requiredDecision")):
                requires[_id(self.elements[id_]) if id_ in self.elements else id_] = None
            elif (data := self.elements.get(target(xml.child(link, f"{DMN}requiredInput")))) is not None:
                variable = xml.child(data, f"{DMN}variable")
                if name := xml.attribute(variable, "name") or xml.attribute(data, "name"):
                    layout = self.positions.get(data.get("id", ""))
                    variables[name] = InputData(name=name, type=self._type(variable)[0], layout=layout)
        for link in xml.children(decision, f"{DMN}knowledgeRequirement"):
            knowledge = self.elements.get(target(xml.child(link, f"{DMN}requiredKnowledge")))
            name = xml.attribute(knowledge, "name")
            self.unsupported.append(
                f"The business knowledge model '{name or 'without a name'}' cannot be called. "
                "Make it a decision that this one requires."
            )
        return {"requires": tuple(requires), "variables": tuple(variables.values())}

    def _logic(self, decision: Element) -> dict[str, Any]:
        if (formula := xml.child(decision, f"{DMN}literalExpression")) is not None:
            self._locate("expression", formula)
            return {"expression": self._feel(formula) or None}
        if (table := xml.child(decision, f"{DMN}decisionTable")) is None:
            if (boxed := xml.child(decision, *(DMN + name for name in _BOXED))) is not None:
                self.unsupported.append(
                    f"A boxed '{xml.local(boxed.tag)}' cannot be evaluated. "
                    "Write it as a literal expression in FEEL, or as a table."
                )
            return {}
        parts = {}
        for noun, read in (("input", self._input), ("output", self._output), ("rule", self._rule)):
            numbered = [(f"{noun} {n}", found) for n, found in enumerate(xml.children(table, DMN + noun), 1)]
            for part, found in numbered:
                self._locate(part, found)
            parts[f"{noun}s"] = tuple(read(found) for _, found in numbered)
        self._refuse_input_variables(table, parts["rules"])
        return {
            **parts,
            "hit_policy": self._choice(table, "hitPolicy", HitPolicy) or HitPolicy.UNIQUE,
            "aggregation": self._choice(table, "aggregation", Aggregation),
        }

    def _choice(self, table: Element, name: str, options: type[Choice]) -> Choice | None:
        written = xml.attribute(table, name)
        try:
            return options(written.lower().replace(" ", "_")) if written else None
        except ValueError:
            known = ", ".join(option.upper().replace("_", " ") for option in options)
            self.unsupported.append(f"The table's {name} cannot be '{written}'. Use one of {known}.")
            return None

    def _input(self, column: Element) -> Input:
        expression = xml.child(column, f"{DMN}inputExpression")
        type_, values = self._type(expression)
        return Input(
            expression=self._feel(expression),
            label=xml.attribute(column, "label"),
            type=type_,
            values=_text(xml.child(column, f"{DMN}inputValues")) or values,
        )

    def _output(self, column: Element) -> Output:
        type_, values = self._type(column)
        return Output(
            name=xml.attribute(column, "name"),
            label=xml.attribute(column, "label"),
            type=type_,
            values=_text(xml.child(column, f"{DMN}outputValues")) or values,
            default=self._feel(xml.child(column, f"{DMN}defaultOutputEntry")) or None,
        )

    def _rule(self, rule: Element) -> Rule:
        notes = [xml.text(xml.child(rule, f"{DMN}description"))]
        notes += map(_text, xml.children(rule, f"{DMN}annotationEntry"))
        return Rule(
            when=tuple(self._feel(cell) or model.ANYTHING for cell in xml.children(rule, f"{DMN}inputEntry")),
            then=tuple(self._feel(cell) for cell in xml.children(rule, f"{DMN}outputEntry")),
            description="; ".join(filter(None, notes)) or None,
        )

    def _type(self, element: Element | None) -> tuple[str | None, str | None]:
        """A type's name and allowed values. One that the file defines is traced back to FEEL's own."""
        name, values = xml.unprefixed(xml.attribute(element, "typeRef") or ""), None
        for _ in range(limits.MAX_NESTING):
            item = self.types.get(name)
            base = xml.text(xml.child(item, f"{DMN}typeRef"))
            if item is None or (types.kinds_of(name) and not base):
                break
            if xml.flag(item, "isCollection"):
                return "list", values
            if not base:
                return "Any" if xml.child(item, f"{DMN}itemComponent") is None else "context", values
            name, values = xml.unprefixed(base), values or _text(xml.child(item, f"{DMN}allowedValues"))
        return name or None, values

    def _feel(self, expression: Element | None) -> str:
        if expression is None or not (text := _text(expression)):
            return ""
        language = xml.attribute(expression, "expressionLanguage") or "feel"
        is_juel = language.lower() == "juel" or text.startswith(("${", "#{"))
        # In an input entry JUEL is a condition of its own, where FEEL tests the column's value.
        if is_juel and expression.tag != f"{DMN}inputEntry":
            translated = juel.translate(text if juel.has_placeholder(text) else f"${{{text}}}")
            if translated:
                return translated
        if "feel" not in language.lower():
            self.unsupported.append(f"{code_span(text)} is written in {language}. Rewrite it in FEEL.")
        return bare(text)

    def _refuse_input_variables(self, table: Element, rules: tuple[Any, ...]) -> None:
        """Camunda 7 lets a cell name its input, where the standard writes `?`. That name would be null."""
        for position, column in enumerate(xml.children(table, f"{DMN}input")):
            name = xml.attribute(column, _INPUT_VARIABLE) or "cellInput"
            is_variable = name == _text(xml.child(column, f"{DMN}inputExpression"))
            mention = re.compile(rf'(?<![\w".]){re.escape(name)}(?![\w"])')
            cells = (cell for rule in rules for cell in rule.when[position:][:1])
            if not is_variable and any(map(mention.search, cells)):
                self.unsupported.append(
                    f"The cells of input {position + 1} call it '{name}'. Write ? instead."
                )


def _text(expression: Element | None) -> str | None:
    return xml.text(xml.child(expression, f"{DMN}text"))
