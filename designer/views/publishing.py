"""Reviewing and publishing a draft of either kind."""

from typing import Annotated

from django.http import HttpRequest
from pydantic import BaseModel, Field

from designer.diagrams import Data
from designer.drafts.repository import Drafts
from designer.publishing import Publication, publish_draft, revision_conflict
from designer.simulation import callers, limits, scenarios
from designer.views.editor import Diagram, draft_data
from designer.views.endpoints import Text, Token, endpoint, read_body
from workflow_engine import ProcessDefinition, WorkflowError
from workflow_engine.access import Capability
from workflow_engine.decisions import read_definition


class Review(Diagram):
    revision: Token | None = None


class Publish(BaseModel):
    revision: Token
    note: Annotated[Text, Field(max_length=2000)] = ""
    numbers: dict[str, int] | None = None
    """The version numbers that the review announced, by id."""
    replace: bool = False
    despite_scenarios: bool | list[int] = False
    """The ids of the failing scenarios that the user accepts, or True for all."""


def review_data(publication: Publication, revision: str | None) -> Data:
    """Returns the part of a review that is the same for processes and decisions."""
    conflict = revision and revision_conflict(publication.draft, revision)
    return publication.review() | _run_scenarios(publication) | {"overtaken": conflict}


def _check_scenarios(request: HttpRequest, repository: type[Drafts], pk: int) -> None:
    body, drafts = read_body(request, Publish), repository(request.user)
    draft = drafts.get(pk)
    if reason := revision_conflict(draft, body.revision):
        raise WorkflowError(reason)
    if body.despite_scenarios is True:
        return
    results = _run_scenarios(Publication(drafts, draft, read_definition(draft.xml)))
    failing = [
        f"{it['name']} (of {it['caller']})" if "caller" in it else it["name"]
        for it in (*results["scenarios"], *results["callerScenarios"])
        if it["failure"] and it["id"] not in (body.despite_scenarios or ())
    ]
    if failing:
        raise WorkflowError(f"These scenarios no longer hold: {', '.join(failing)}.")


@endpoint(Capability.PUBLISH, precheck=_check_scenarios)
def publish(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    body, drafts = read_body(request, Publish), repository(request.user)
    draft = publish_draft(drafts, pk, body.revision, body.note.strip(), body.numbers, replace=body.replace)
    return {"draft": draft_data(drafts, draft)}


def _run_scenarios(publication: Publication) -> Data:
    user, draft, definition = publication.drafts.user, publication.draft, publication.definition
    with limits.concurrency_limit(user.get_username()):
        own: Data = {"scenarios": []}
        if isinstance(definition, ProcessDefinition):
            own = scenarios.results(user, scenarios.to_pass(user, draft, definition), definition.source)
        return own | {"callerScenarios": callers.results(user, draft, definition)}
