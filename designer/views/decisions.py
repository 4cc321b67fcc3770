"""The decision editor's page, and the endpoints that only it has."""

from functools import partial
from typing import cast

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from designer.diagrams import Data, sorted_problems
from designer.drafts.decisions import DecisionDrafts
from designer.publishing import Publication
from designer.questions import Typed, answers, read_by
from designer.views.editor import Diagram, Diff, page_config, version_data, xml_file
from designer.views.endpoints import endpoint, read_body
from designer.views.publishing import Review, review_data
from workflow_engine import (
    DecisionDefinition,
    DecisionError,
    DefinitionError,
    InvalidInput,
    NotFound,
)
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.analysis import decision_changes
from workflow_engine.decisions import DecisionResult
from workflow_engine.errors import Problem
from workflow_engine.feel.json_text import value_text
from workflow_engine.feel.values import to_plain
from workflow_engine.queries import definitions


class Trial(Diagram):
    decision: str
    variables: Typed = []


@never_cache
@requires(Capability.VIEW)
def page(request: HttpRequest, pk: int) -> HttpResponse:
    context = {"config": page_config(DecisionDrafts(request.user), pk), "bundle": "designer-decision"}
    return render(request, "interlock_designer/editor.html", context)


def _problem_data(problem: Problem) -> Data:
    """`element` tells the editor which cells to go to. `trace` is empty, as a decision has no run to play."""
    return problem.to_dict() | {"element": {"id": problem.element, "parts": problem.trace}, "trace": []}


def _changes_between(old: DecisionDefinition, new: DecisionDefinition) -> list[Data]:
    return [change.to_dict() for change in decision_changes.between(old, new)]


@endpoint(Capability.VIEW)
def check(request: HttpRequest) -> Data:
    try:
        main = DecisionDefinition.from_dmn(read_body(request, Diagram).xml)
    except DefinitionError as error:
        return {"problems": list(map(_problem_data, error.problems)), "questions": {}}
    questions = {each.id: list(map(vars, read_by(each))) for each in (main, *main.companions)}
    return {"problems": list(map(_problem_data, sorted_problems(request.user, main))), "questions": questions}


@endpoint(Capability.VIEW)
def trial(request: HttpRequest) -> Data:
    """Evaluates a decision with sample inputs. A failed evaluation is a normal response, with `error`."""
    body = read_body(request, Trial)
    try:
        definition = DecisionDefinition.from_dmn(body.xml, body.decision)
        result = definition.evaluate(answers(body.variables, read_by(definition)))
        return {"steps": [_step(step) for step in (*result.required, result)]}
    except DefinitionError:
        return {"error": "Fix the errors listed under Problems first."}
    except (DecisionError, InvalidInput) as error:
        return {"error": str(error)}


def _step(result: DecisionResult) -> Data:
    value, rules = result.to_dict()["value"], [rule.number for rule in result.rules]
    shown = {"value": to_plain(value), "text": value_text(value)}
    return {"decision": result.decision, "name": result.name, "rules": rules, **shown}


@endpoint(Capability.VIEW)
def diff(request: HttpRequest) -> Data:
    body = read_body(request, Diff)
    return {"changes": _changes_between(*map(DecisionDefinition.from_dmn, (body.before, body.after)))}


@endpoint(Capability.VIEW, "GET")
def versions(request: HttpRequest, pk: int) -> Data:
    draft = DecisionDrafts(request.user).get(pk)
    # A decision that is drawn above the published one becomes the file's main one, and has no versions yet.
    found = definitions.decision_versions(request.user, draft.definition_id)
    found = found or definitions.decision_versions(request.user, draft.published_as or "")
    url = partial(reverse, "interlock_designer:decision_version")
    return {
        "versions": [
            version_data(it, url(query={"decision": it.definition_id, "version": it.number})) for it in found
        ]
    }


@requires(Capability.VIEW)
def version(request: HttpRequest) -> HttpResponse:
    try:
        found = definitions.decision(request.user, request.GET["decision"], int(request.GET["version"]))
    except (NotFound, KeyError, ValueError) as error:
        raise Http404 from error
    return xml_file(found.definition.to_dmn(), f"version-{found.number}.dmn")


@endpoint(Capability.PUBLISH, once=False)
def review(request: HttpRequest, pk: int) -> Data:
    """Says what publishing the draft would do."""
    body, drafts = read_body(request, Review), DecisionDrafts(request.user)
    draft = drafts.get(pk)
    main = DecisionDefinition.from_dmn(draft.xml)
    current = drafts.find_version(draft.definition_id) or drafts.find_version(draft.published_as)
    return review_data(Publication(drafts, draft, main), body.revision) | {
        "problems": list(map(_problem_data, sorted_problems(request.user, main))),
        "changes": current and _changes_between(cast(DecisionDefinition, current.definition), main),
    }
