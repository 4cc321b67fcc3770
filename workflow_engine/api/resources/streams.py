"""An instance's events and outputs, and all instances' events, to be read from where one left off."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from workflow_engine.api.http.inputs import Query
from workflow_engine.api.http.pages import MAX_LIMIT, Limit, Page, fit_on_page, link
from workflow_engine.api.http.routes import ApiRequest, Routes
from workflow_engine.queries import feed, history
from workflow_engine.runtime.snapshots import Event, event_types
from workflow_engine.users.roles import Capability

routes = Routes("Events", "History and outputs, from where you left off")


class Since(Query):
    after: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """An event's number."""
    limit: Limit = MAX_LIMIT


class SinceCursor(Query):
    after: str = feed.START
    """The `after` of an earlier answer, or `now`."""
    limit: Limit = 100
    """How many commands to read. Each has several events."""


@dataclass
class Outputs(Page[Any]):
    after: int
    """Send this next time, to get only what is new."""


@dataclass
class Feed(Page[Event]):
    after: str
    """Send this next time, to get only what is new."""


def _read(call: ApiRequest, id: str, query: Since, only: str | None) -> tuple[list[Event], str | None]:
    found = fit_on_page(history.following(call.user, id, query.after, only), query.limit)
    return found, link(call, "after", found[-1].number) if found.more else None


@routes.add("GET instances/<path:id>/events/", Capability.VIEW)
def list_events(call: ApiRequest, id: str, query: Since) -> Page[Event]:
    """Read an instance's history"""
    found, following = _read(call, id, query, None)
    if not query.after:
        return Page(following, None, found)
    earlier = history.number_before(call.user, id, query.after, query.limit)
    return Page(following, link(call, "after", earlier), found)


@routes.add("GET instances/<path:id>/outputs/", Capability.VIEW)
def list_outputs(call: ApiRequest, id: str, query: Since) -> Outputs:
    """Read the values that its end events have produced"""
    found, following = _read(call, id, query, event_types.OUTPUT_PRODUCED)
    values = [event.data["value"] for event in found]
    return Outputs(following, None, values, found[-1].number if found else query.after)


@routes.add("GET events/", Capability.VIEW)
def read_feed(call: ApiRequest, query: SinceCursor) -> Feed:
    """Read the events of all instances

    Each comes once, and an instance's come in order. After a restore, an earlier `after` is 410.
    """
    found, cursor, more = feed.events(call.user, query.after, query.limit)
    return Feed(link(call, "after", cursor) if more else None, None, found, cursor)
