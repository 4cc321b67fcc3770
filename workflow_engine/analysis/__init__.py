"""Checks on a definition that go deeper than reading it, and the differences between two versions."""

from collections.abc import Mapping
from dataclasses import replace

from workflow_engine.analysis import changes, rules
from workflow_engine.analysis.changes import Change, FieldChange
from workflow_engine.definition import ProcessDefinition
from workflow_engine.definition.model import Effect
from workflow_engine.errors import Problem

__all__ = ["Change", "FieldChange", "check", "diff"]


def check(definition: ProcessDefinition, handlers: Mapping[str, Effect] | None = None) -> list[Problem]:
    """Every finding about this one process, errors first. Errors block publishing."""
    found = rules.problems(definition.graph, handlers, definition.problems)
    placed = [replace(p, line=definition.line_of(p.element)) if p.element else p for p in found]
    return sorted([*definition.problems, *placed], key=lambda problem: problem.severity != "error")


def diff(old: ProcessDefinition, new: ProcessDefinition) -> list[Change]:
    """What was added, removed and changed: the process's settings, then nodes, then flows."""
    return list(changes.between(old.graph, new.graph))
