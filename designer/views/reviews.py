"""Asking for a review, answering it, and the library's list of the reviews that wait."""

from typing import Annotated

from django.http import HttpRequest
from django.template.loader import render_to_string
from pydantic import BaseModel, Field

from designer.diagrams import Data
from designer.drafts.decisions import DecisionDrafts
from designer.drafts.processes import ProcessDrafts
from designer.drafts.repository import Drafts
from designer.reviews.state import Action, under_review
from designer.reviews.steps import take_step
from designer.views.editor import draft_data
from designer.views.endpoints import Text, endpoint, read_body
from workflow_engine.access import Capability
from workflow_engine.access.review_rules import current_rule


class Step(BaseModel):
    action: Action
    remark: Annotated[Text, Field(max_length=2000)] = ""
    basis: str = ""
    """For an approval, the token from the review that the reviewer was shown."""
    despite_scenarios: list[int] = []


@endpoint(Capability.PUBLISH)
def step(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    body, drafts = read_body(request, Step), repository(request.user)
    draft = take_step(drafts, pk, body.action, body.remark.strip(), body.basis, body.despite_scenarios)
    return {"draft": draft_data(drafts, draft)}


def library_reviews(request: HttpRequest) -> Data:
    """Returns the reviews of either kind that wait for the user, and each draft's badge by its URL."""
    has_rule = current_rule().is_on
    kinds: list[type[Drafts]] = [ProcessDrafts, DecisionDrafts] if has_rule else []
    states = [it for kind in kinds for it in under_review(kind(request.user))]
    waiting = [it for it in states if it.awaits_user and not it.draft.archived]
    return {
        "has_rule": has_rule,
        "waiting": sorted(waiting, key=lambda it: it.request.pk if it.request else 0),
        "badges": {it.draft.get_absolute_url(): it.badge() for it in states},
    }


@endpoint(Capability.VIEW, "GET")
def overview(request: HttpRequest) -> Data:
    """An open library asks for this from time to time."""
    found = library_reviews(request)
    return found | {"waiting": render_to_string("interlock_designer/library/waiting.html", found)}
