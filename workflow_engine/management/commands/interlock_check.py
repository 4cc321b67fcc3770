import json
from argparse import ArgumentParser
from collections import Counter
from dataclasses import replace
from typing import Any

from django.apps import apps
from django.core.management.base import CommandError

from workflow_engine.analysis import check, check_decisions
from workflow_engine.decisions import DecisionDefinition, read_definition
from workflow_engine.definition import ProcessDefinition
from workflow_engine.definition.model import all_edges, all_nodes
from workflow_engine.definition.reading import read_file
from workflow_engine.errors import DefinitionError, Problem
from workflow_engine.management.base import InterlockCommand, add_handlers_option, describe
from workflow_engine.runtime.handlers import registry
from workflow_engine.runtime.inspection.checking import unknown_forms

Read = ProcessDefinition | DecisionDefinition | DefinitionError


class Command(InterlockCommand):
    help = "Find the problems in definition files."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="a YAML, BPMN or DMN file")
        parser.add_argument("--json", action="store_true", help="print a JSON object for each file")
        add_handlers_option(parser)

    def handle(self, *, files: list[str], **options: Any) -> None:
        # With no handler loaded, calling each one unknown would be noise.
        loaded = options["handlers"] or apps.ready
        totals: Counter[str] = Counter()
        # Nor is there a database to say which decisions are published: only those in the files are known.
        noise = ["unknown_decision"] if loaded else ["unknown_decision", "unknown_handler", "unknown_form"]
        read = [(path, _read(path)) for path in files]
        mains = [found for _, found in read if isinstance(found, DecisionDefinition)]
        decisions = {each.id: each for main in mains for each in (main, *main.companions)}
        for path, definition in read:
            facts, problems = _examine(definition, decisions)
            problems = [problem for problem in problems if problem.code not in noise]
            totals.update(problem.severity for problem in problems)
            if options["json"]:
                found = [problem.to_dict() for problem in problems]
                self.stdout.write(json.dumps({"file": path, **facts, "problems": found}))
            elif problems:
                self.stdout.write(describe(path, problems))
        counts = {"error": totals["error"], "warning": totals["warning"], "file": len(files)}
        summary = "{} and {} in {}".format(*(f"{n} {noun}{'s' * (n != 1)}" for noun, n in counts.items()))
        if totals["error"]:
            raise CommandError(summary)
        if not options["json"]:
            self.stdout.write(summary)


def _read(path: str) -> Read:
    try:
        return read_definition(read_file(path))
    except DefinitionError as error:
        return error


def _examine(main: Read, decisions: dict[str, DecisionDefinition]) -> tuple[dict[str, Any], list[Problem]]:
    if isinstance(main, DefinitionError):
        return {"readable": False, "flow_nodes": None, "sequence_flows": None}, list(main.problems)
    if isinstance(main, DecisionDefinition):
        return {"readable": True, "flow_nodes": 0, "sequence_flows": 0}, _in_order(check_decisions(main))
    definitions = [main, *main.companions]
    facts = {
        "readable": True,
        "flow_nodes": sum(1 for each in definitions for _ in all_nodes(each.process)),
        "sequence_flows": sum(1 for each in definitions for _ in all_edges(each.process)),
    }
    problems = []
    for definition in definitions:
        found = [*check(definition, registry, decisions), *unknown_forms(definition)]
        if main.process.executable and definition not in (main, *main.runnable_companions):
            # Another party's pool is never deployed, so it cannot hold the file back.
            found = [replace(problem, severity="warning") for problem in found]
        problems += found
    return facts, _in_order(problems)


def _in_order(problems: list[Problem]) -> list[Problem]:
    return sorted(dict.fromkeys(problems), key=lambda problem: problem.line or 0)
