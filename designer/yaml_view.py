"""Converts a diagram to YAML, and merges edited YAML back into the diagram."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from designer.diagrams import Data, canvas_ids, sorted_problems
from workflow_engine.definition import ProcessDefinition, merge_into_bpmn
from workflow_engine.definition.yaml.reader import read_yaml
from workflow_engine.definition.yaml.tree import Item, parse_documents
from workflow_engine.errors import DefinitionError, Problem
from workflow_engine.merging import Side, merge_yaml
from workflow_engine.yaml_text import rewrite

_UNDRAWABLE = {"duplicate_id", "crosses_scope", "bad_attachment", "empty"}


def to_text(user: Any, xml: str, previous: str, *, layout: bool = False) -> Data:
    """Returns `previous`, changed only where it no longer matches the diagram."""
    text, dropped = rewrite(previous, ProcessDefinition.from_bpmn(xml), layout=layout)
    definition = ProcessDefinition.from_yaml(text, strict=False)
    return {"yaml": text, "dropped": dropped} | _annotations(user, definition, xml)


def apply_text(user: Any, xml: str, text: str) -> Data:
    """Returns the diagram changed to match the text. If problems prevent that, `xml` is None."""
    try:
        definition = _drawable(text, xml)
        merged = merge_into_bpmn(definition, xml)
    except DefinitionError as error:
        return _refusal(error)
    return {"xml": merged, "yaml": text} | _annotations(user, definition, merged)


def apply_changes(
    user: Any, xml: str, previous: str, base: str, text: str, choices: Mapping[str, Side]
) -> Data:
    """Applies what was changed between `base` and `text`, and keeps the draft's changes since `base`."""
    current = to_text(user, xml, previous)["yaml"]
    if current == base:
        return apply_text(user, xml, text)
    try:
        _drawable(text, xml)  # Its problems must be given with the lines that the user sees.
        merge = merge_yaml(base or None, text, current, choices)
    except DefinitionError as error:
        return _refusal(error)
    if merge.clashes:
        return {"xml": None, "problems": [], "clashes": list(map(asdict, merge.clashes))}
    return apply_text(user, xml, merge.text)


def _drawable(text: str, xml: str) -> ProcessDefinition:
    definition = ProcessDefinition.from_yaml(text, strict=False)
    if errors := undrawable_errors(definition):
        # Errors that the diagram already has must not prevent editing its text.
        current = ProcessDefinition.from_yaml(ProcessDefinition.from_bpmn(xml).to_yaml(), strict=False)
        known = {(problem.code, problem.element) for problem in undrawable_errors(current)}
        if refused := [problem for problem in errors if (problem.code, problem.element) not in known]:
            raise DefinitionError(refused)
    return definition


def _refusal(error: DefinitionError) -> Data:
    return {"xml": None, "spans": [], "problems": [problem.to_dict() for problem in error.problems]}


def undrawable_errors(definition: ProcessDefinition) -> list[Problem]:
    """Returns the errors with which part of a YAML text would be lost when it is drawn."""
    found = [problem for reading in read_yaml(definition.source) for problem in reading.problems]
    for each in (definition, *definition.companions):
        nodes, edges = each.graph.nodes, each.graph.edges
        loose = {edge.id for edge in edges.values() if not {edge.source, edge.target} <= nodes.keys()}
        loose |= {node.id for node in nodes.values() if node.attached_to and node.attached_to not in nodes}
        found += [p for p in each.problems if p.code in _UNDRAWABLE or p.element in loose]
    return [problem for problem in dict.fromkeys(found) if problem.severity == "error"]


def _annotations(user: Any, definition: ProcessDefinition, xml: str) -> Data:
    ends = dict(sorted(span for item in parse_documents(definition.source) for span in _extents(item)))
    ids = canvas_ids(xml)
    spans = [
        (ids.get(id_, id_), line, ends.get(line, line))
        for each in (definition, *definition.companions)
        for id_ in (*each.graph.nodes, *each.graph.edges)
        if (line := each.line_of(id_))
    ]
    problems = [problem.to_dict() for problem in sorted_problems(user, definition)]
    return {"spans": sorted(spans, key=lambda span: span[1]), "problems": problems}


def _extents(item: Item) -> Iterator[tuple[int, int]]:
    """Yields the first and last line of each item nested in this one, and then of the item itself."""
    last = item.line
    if not isinstance(item.value, str):
        for child in item.value.values() if isinstance(item.value, dict) else item.value:
            for extent in _extents(child):
                last = max(last, extent[1])
                yield extent
    yield item.line, last
