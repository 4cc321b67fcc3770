"""The backtest in the Publish dialog, one step for each request."""

from functools import lru_cache
from typing import Annotated

from django.core import signing
from django.db import transaction
from django.http import HttpRequest
from pydantic import BaseModel, Field

from designer.backtest_results import instances_data, result_data
from designer.diagrams import Data
from designer.drafts.repository import Drafts
from designer.views.endpoints import Token, endpoint, read_body
from workflow_engine.access import Capability
from workflow_engine.decisions import read_definition
from workflow_engine.errors import Busy, InvalidInput
from workflow_engine.queries import backtests, definitions
from workflow_engine.runtime.backtests.running import DEFAULT_LIMIT
from workflow_engine.runtime.backtests.summary import Summary

_read = lru_cache(maxsize=backtests.MAX_AT_ONCE)(read_definition)


class Place(BaseModel):
    cursor: str
    summary: str
    """The totals so far. The browser carries them, so that any server process can take the next step."""


class NextStep(BaseModel):
    revision: Token
    since: str | None = None
    limit: Annotated[int, Field(ge=1, le=backtests.MAX_INSTANCES)] = DEFAULT_LIMIT
    place: Place | None = None


@transaction.non_atomic_requests  # A project's transaction around each request would lock SQLite for a step.
@endpoint(Capability.PUBLISH, once=False)
def step(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    """Like a review, it is of the stored draft, and only of the `revision` that the dialog shows."""
    body, drafts, user = read_body(request, NextStep), repository(request.user), request.user
    draft = drafts.get(pk)
    if draft.revision != body.revision:
        return {"outdated": True}
    definition, cursor = _read(draft.xml), body.place.cursor if body.place else None
    summary = _unpacked(body.place) if body.place else Summary()
    try:
        taken = backtests.step(user, definition, since=body.since, limit=body.limit, cursor=cursor)
    except Busy:
        return {"busy": True}
    for outcome in taken.outcomes:
        summary.add(outcome)
    return {
        "done": taken.done,
        "total": taken.total,
        "result": result_data(drafts, definition, summary) | {"titles": _titles(user, summary)},
        "instances": instances_data(user, taken.outcomes, summary),
        "place": taken.cursor and _packed(taken.cursor, summary),
    }


def _titles(user: object, summary: Summary) -> dict[str, str]:
    named = {group.process for group in summary.groups}
    return {id_: title for id_, title in definitions.titles(user).items() if id_ in named} if named else {}


def _packed(cursor: str, summary: Summary) -> Data:
    for group in summary.groups:
        group.examples.clear()  # The browser has them all.
    return {"cursor": cursor, "summary": signing.dumps(summary.to_data(), salt=cursor, compress=True)}


def _unpacked(place: Place) -> Summary:
    try:
        return Summary.from_data(signing.loads(place.summary, salt=place.cursor))
    except signing.BadSignature:
        raise InvalidInput("These totals are not of this backtest. Start it again.") from None
