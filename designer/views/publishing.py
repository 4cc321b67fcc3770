"""Reviewing and publishing, as the editors of processes and of decisions both do it."""

from typing import Annotated

from django.http import HttpRequest
from pydantic import BaseModel, Field

from designer import publishing
from designer.call_graph import Definition
from designer.diagrams import Data
from designer.drafts import Shelf
from designer.models import BaseDraft
from designer.simulation import callers, limits, scenarios
from designer.views.advice import Diagram
from designer.views.endpoints import Text, Token, read_body
from workflow_engine import ProcessDefinition, WorkflowError
from workflow_engine.decisions import read_definition


class Review(Diagram):
    revision: Token | None = None


class Publish(BaseModel):
    revision: Token
    note: Annotated[Text, Field(max_length=2000)] = ""
    numbers: dict[str, int] | None = None
    """The versions that the review promised, by id."""
    replace: bool = False
    despite_scenarios: bool | list[int] = False
    """All that fail, or those with these ids."""


def review(request: HttpRequest, publication: publishing.Publication, revision: str | None) -> Data:
    draft, definition = publication.draft, publication.definition
    stale = revision and publishing.overtaken(draft, revision)
    return publication.review() | _rerun(request, draft, definition) | {"overtaken": stale}


def check(request: HttpRequest, shelf: Shelf, pk: int) -> None:
    """What has to hold before `publish`, and is too slow for its transaction."""
    body, draft = read_body(request, Publish), shelf.drafts.get(pk=pk)
    if reason := publishing.overtaken(draft, body.revision):
        raise WorkflowError(reason)
    if body.despite_scenarios is not True:
        _insist(_rerun(request, draft, read_definition(draft.xml)), body.despite_scenarios or [])


def publish(request: HttpRequest, shelf: Shelf, pk: int) -> BaseDraft:
    body = read_body(request, Publish)
    return publishing.publish(
        shelf,
        pk,
        revision=body.revision,
        note=body.note.strip(),
        author=request.user.get_username(),
        numbers=body.numbers,
        replace=body.replace,
    )


def _rerun(request: HttpRequest, draft: BaseDraft, definition: Definition) -> Data:
    with limits.concurrency_limit(request.user.get_username()):
        own: Data = {"scenarios": []}
        if isinstance(definition, ProcessDefinition):
            own = scenarios.results(scenarios.guarding(draft, definition), definition.source)
        return own | {"callerScenarios": callers.results(draft, definition)}


def _insist(results: Data, accepted: list[int]) -> None:
    failing = [
        f"{it['name']} (of {it['caller']})" if "caller" in it else it["name"]
        for it in (*results["scenarios"], *results["callerScenarios"])
        if it["failure"] and it["id"] not in accepted
    ]
    if failing:
        raise WorkflowError(f"These scenarios no longer hold: {', '.join(failing)}.")
