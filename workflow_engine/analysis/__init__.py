"""Checks on a definition that go deeper than reading it, and the differences between two versions."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from workflow_engine.analysis import changes, rules
from workflow_engine.analysis.changes import Change, FieldChange
from workflow_engine.analysis.handlers import Served
from workflow_engine.analysis.wording import without_made_up_ids
from workflow_engine.definition import ProcessDefinition
from workflow_engine.errors import Problem

__all__ = ["Change", "FieldChange", "check", "diff"]


def check(
    definition: ProcessDefinition,
    handlers: Mapping[str, Served] | None = None,
    decisions: Collection[str] | None = None,
) -> list[Problem]:
    """Every finding about this one process, errors first. Errors block publishing.

    Given the registered handlers or the ids of the deployed decisions, it also names those that are missing.
    """
    graph = definition.graph
    placed = [
        replace(
            problem,
            message=without_made_up_ids(graph, problem.message),
            line=definition.line_of(problem.element) if problem.element else None,
        )
        for problem in rules.problems(graph, handlers, decisions, definition.problems)
    ]
    return sorted([*definition.problems, *placed], key=lambda problem: problem.severity != "error")


def diff(old: ProcessDefinition, new: ProcessDefinition) -> list[Change]:
    """What was added, removed and changed: the process's settings, then nodes, then flows."""
    return [
        replace(
            change,
            sentence=without_made_up_ids((old if change.kind == "removed" else new).graph, change.sentence),
        )
        for change in changes.between(old.graph, new.graph)
    ]
