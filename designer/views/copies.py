"""Merging a copy, or the live version, into a draft of either kind."""

from dataclasses import asdict
from typing import Annotated, Literal

from django.http import HttpRequest
from pydantic import BaseModel, Field

from designer.copies import bases, merges, scenarios
from designer.diagrams import Data
from designer.drafts.repository import Drafts
from designer.models import BaseDraft, Thread, TypedText
from designer.views.editor import draft_data
from designer.views.endpoints import Token, endpoint, read_body
from workflow_engine.access import Capability
from workflow_engine.merging import Side

Number = Annotated[int, Field(gt=0, lt=2**31)]


class Preview(BaseModel):
    source: Number | Literal["live"]
    """The id of a copy, or the live version."""
    base: Number | Literal["none", "automatic"] = "automatic"
    choices: dict[str, Side] = {}

    @property
    def request(self) -> merges.Request:
        return merges.Request(None if self.source == "live" else self.source, self.base, self.choices)


class Merge(Preview):
    token: Token


@endpoint(Capability.PUBLISH, once=False)
def preview(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    """Says what the merge would do. Its `token` is needed to make it."""
    drafts = repository(request.user)
    proposal = merges.propose(drafts, pk, read_body(request, Preview).request)
    data = {
        "token": proposal.token,
        "base": proposal.base and proposal.base.number,
        "clashes": list(map(asdict, proposal.clashes)),
        "changes": proposal.changes,
        "notTaken": proposal.not_taken,
    }
    if isinstance(proposal.source, BaseDraft):
        return data | _about_copy(drafts, proposal.draft, proposal.source)
    return data | {"version": proposal.source.number}


def _about_copy(drafts: Drafts, draft: BaseDraft, copy: BaseDraft) -> Data:
    live = drafts.find_version(bases.published_id(draft, copy))
    return {
        "live": live and live.number,
        "recordedBase": bases.latest_possible(draft, copy),
        "scenarios": [it.name for it in scenarios.additions(draft, copy)],
        "threads": Thread.objects.filter(**Thread.of(copy)).count(),
        "hasTyped": bool(copy.typed) or TypedText.objects.filter(**TypedText.of(copy)).exists(),
    }


@endpoint(Capability.PUBLISH)
def merge(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    """Returns the draft's texts on either side of the merge, of which the tab makes a step to undo."""
    body, drafts = read_body(request, Merge), repository(request.user)
    before, draft = merges.merge(drafts, pk, body.request, body.token)
    return {
        "draft": draft_data(drafts, draft),
        "before": {"xml": before.xml, "yaml": before.yaml},
        "after": {"xml": draft.xml, "yaml": draft.yaml},
    }
