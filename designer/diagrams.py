"""Finds the problems of a diagram, and its differences from another."""

from functools import lru_cache
from typing import Any

from lxml import etree

from designer.call_graph import Definition
from workflow_engine.analysis import diff_files
from workflow_engine.definition import ProcessDefinition
from workflow_engine.definition.bpmn import xml
from workflow_engine.errors import DefinitionError, Problem
from workflow_engine.queries import definitions

Data = dict[str, Any]


@lru_cache(maxsize=4)
def _read(source: str) -> ProcessDefinition:
    """Each tab that shows a draft has the same text checked."""
    return ProcessDefinition.from_bpmn(source)


def canvas_ids(source: str) -> dict[str | None, str]:
    """Maps each element id that is not a valid XML name to the id that the canvas uses for it."""
    own = f"{xml.INTERLOCK}id"
    return {e.get(own): e.get("id", "") for e in xml.parse(source).iter(etree.Element) if e.get(own)}


def sorted_problems(user: Any, definition: Definition) -> list[Problem]:
    """Returns the problems of every definition in the file, errors first."""
    return sorted(definitions.problems(user, definition), key=lambda problem: problem.severity != "error")


def problems_in(user: Any, source: str) -> list[Data]:
    try:
        problems, ids = sorted_problems(user, _read(source)), canvas_ids(source)
    except DefinitionError as error:
        problems, ids = list(error.problems), {}
    return [
        p.to_dict() | {"element": ids.get(p.element, p.element), "trace": [ids.get(i, i) for i in p.trace]}
        for p in problems
    ]


def changes_between(old: ProcessDefinition, new: ProcessDefinition) -> list[Data]:
    ids = canvas_ids(old.to_bpmn()) | canvas_ids(new.to_bpmn())
    return [
        {"element": ids.get(change.element, change.element), "kind": change.kind, "sentence": change.sentence}
        for change in diff_files(old, new)
    ]
