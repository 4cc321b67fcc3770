"""Checks on a definition that go deeper than reading it, and the differences between two versions."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import islice

from workflow_engine.analysis import calendars, ignored, money, requests, rules, values
from workflow_engine.analysis.changes import Change, FieldChange, diff, diff_files
from workflow_engine.analysis.handlers import RegisteredHandler
from workflow_engine.analysis.wording import without_made_up_ids
from workflow_engine.decisions import DecisionDefinition
from workflow_engine.definition import ProcessDefinition, limits
from workflow_engine.definition.rules.findings import Finding, Findings
from workflow_engine.errors import Problem

__all__ = ["Change", "FieldChange", "check", "diff", "diff_files"]

_BLOCK_PUBLISHING = ("expression", "limit", "unknown_type")
"""Warnings with these codes let a file deploy, but count as errors when it is published."""


def check(
    definition: ProcessDefinition,
    handlers: Mapping[str, RegisteredHandler] | None = None,
    decisions: Collection[str] | Mapping[str, DecisionDefinition] | None = None,
) -> list[Problem]:
    """Returns every finding about one process, errors first. Errors block publishing.

    Given the registered handlers or the ids of the deployed decisions, it also reports those that are
    missing. Given the decisions themselves by id, it also reports variables that they read and the process
    never sets.
    """
    graph = definition.graph
    families = (
        values.of_expressions(graph),
        values.of_variables(graph),
        money.findings(graph),
        ignored.findings(definition),
    )
    found = [definition.placed(finding) for family in families for finding in _most_severe(family)]
    found += map(definition.placed, _most_severe(calendars.findings(definition)))
    found += map(definition.placed, _most_severe(requests.findings(graph)))
    found += [
        replace(problem, line=definition.line_of(problem.element) if problem.element else None)
        for problem in rules.problems(graph, handlers, decisions, definition.problems)
    ]
    worded = [replace(problem, message=without_made_up_ids(graph, problem.message)) for problem in found]
    problems = dict.fromkeys([*map(_for_publishing, definition.problems), *worded])
    return sorted(problems, key=lambda problem: problem.severity != "error")


def check_decisions(definition: DecisionDefinition) -> list[Problem]:
    """Every finding about the decisions of one file."""
    everything = (definition, *definition.companions)
    found = [_for_publishing(problem) for decision in everything for problem in decision.problems]
    unknown = (it for decision in everything for it in _most_severe(calendars.findings(decision)))
    return found + [Problem(it.severity, it.code, it.message, it.element) for it in unknown]


def _most_severe(family: Findings) -> list[Finding]:
    found = sorted(islice(family, limits.MAX_ERRORS), key=lambda finding: finding.severity != "error")
    return found[: rules.MOST_WARNINGS]


def _for_publishing(problem: Problem) -> Problem:
    return replace(problem, severity="error") if problem.code in _BLOCK_PUBLISHING else problem
