"""Questions about a file of decisions: its problems, its result, its YAML. They change nothing."""

from typing import Any

from django.http import HttpRequest

from designer.comments import carry_comments
from designer.diagrams import Data
from designer.questions import Typed, answers, read_by
from designer.views.advice import Diagram, Pair, ToText
from designer.views.endpoints import endpoint, read_body
from workflow_engine import DecisionDefinition, DecisionError, DefinitionError, InvalidInput, WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.analysis import decision_changes
from workflow_engine.decisions import DecisionResult
from workflow_engine.errors import Problem
from workflow_engine.feel.json_text import value_text
from workflow_engine.feel.values import to_plain


class Trial(Diagram):
    decision: str
    variables: Typed = []


def problems_in(definition: DecisionDefinition) -> list[Data]:
    problems = WorkflowEngine.durable().check(definition)
    return [_located(problem) for problem in sorted(problems, key=lambda found: found.severity != "error")]


def _located(problem: Problem) -> Data:
    """The list of problems hands `element` to the editor as the place to go. There is no run to play."""
    return problem.to_dict() | {"element": {"id": problem.element, "parts": problem.trace}, "trace": []}


def changes_between(old: DecisionDefinition, new: DecisionDefinition) -> list[Data]:
    return [change.to_dict() for change in decision_changes.between(old, new)]


@endpoint(Capability.VIEW)
def check(request: HttpRequest) -> Data:
    try:
        main = DecisionDefinition.from_dmn(read_body(request, Diagram).xml)
    except DefinitionError as error:
        return {"problems": [_located(problem) for problem in error.problems], "questions": {}}
    questions = {each.id: list(map(vars, read_by(each))) for each in (main, *main.companions)}
    return {"problems": problems_in(main), "questions": questions}


@endpoint(Capability.VIEW)
def trial(request: HttpRequest) -> Data:
    """A failure is an answer too: it is what the analyst came to find out."""
    body = read_body(request, Trial)
    try:
        definition = DecisionDefinition.from_dmn(body.xml, body.decision)
        result = definition.evaluate(answers(body.variables, read_by(definition)))
        return {"steps": [_step(step) for step in (*result.required, result)]}
    except DefinitionError:
        return {"error": "Fix the errors listed under Problems first."}
    except (DecisionError, InvalidInput) as error:
        return {"error": str(error)}


def _step(result: DecisionResult) -> dict[str, Any]:
    record = result.to_dict()
    rules = [rule.number for rule in result.rules]
    return {
        "decision": result.decision,
        "name": result.name,
        "value": to_plain(record["value"]),
        "text": value_text(record["value"]),
        "rules": rules,
    }


@endpoint(Capability.VIEW)
def yaml(request: HttpRequest) -> Data:
    body = read_body(request, ToText)
    text, dropped = carry_comments(body.previous, DecisionDefinition.from_dmn(body.xml).to_yaml())
    return {"yaml": text, "dropped": dropped}


@endpoint(Capability.VIEW)
def diff(request: HttpRequest) -> Data:
    body = read_body(request, Pair)
    return {"changes": changes_between(*map(DecisionDefinition.from_dmn, (body.before, body.after)))}
