"""An instance's events and outputs, and all instances' events, to be read from where one left off."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from workflow_engine.access.roles import Capability
from workflow_engine.api.http.inputs import Query
from workflow_engine.api.http.pages import MAX_LIMIT, Limit, Page, filled, link
from workflow_engine.api.http.routes import ApiRequest, Routes
from workflow_engine.api.resources import reading
from workflow_engine.core.state import event_numbers
from workflow_engine.runtime.inspection.streams import check_number, transitions
from workflow_engine.runtime.snapshots import Event
from workflow_engine.store.database import feed

routes = Routes("Events", "History and outputs, from where you left off")


class Since(Query):
    after: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """An event's number."""
    limit: Limit = MAX_LIMIT


class SinceCursor(Query):
    after: str = feed.START
    """The `after` of an earlier answer, or `now`."""
    limit: Limit = 100
    """Of commands. Each has several events."""


@dataclass
class Outputs(Page[Any]):
    after: int
    """Send this next time, to get only what is new."""


@dataclass
class Feed(Page[Event]):
    after: str
    """Send this next time, to get only what is new."""


def _read(
    call: ApiRequest, instance_id: str, query: Since, only: str | None
) -> tuple[list[Event], str | None]:
    check_number(call.engine.context, call.engine.instance(instance_id).id, query.after)
    history = transitions(call.engine.context, instance_id, query.after)
    events = (
        event
        for transition in history
        if only is None or any(raw[0] == only for raw in transition.events)
        for event in reading.events(instance_id, transition, query.after)
        if only in (None, event.type)
    )
    found = filled(events, query.limit)
    return found, link(call, "after", found[-1].number) if found.more else None


@routes.add("GET instances/<path:id>/events/", Capability.VIEW)
def list_events(call: ApiRequest, id: str, query: Since) -> Page[Event]:
    """Read an instance's history"""
    events, following = _read(call, id, query, None)
    earlier = None
    if query.after and (stored := call.engine.context.store.instances.read(id)):
        earlier = link(call, "after", event_numbers.moved(stored.instance, query.after, -query.limit))
    return Page(following, earlier, events)


@routes.add("GET instances/<path:id>/outputs/", Capability.VIEW)
def list_outputs(call: ApiRequest, id: str, query: Since) -> Outputs:
    """Read the values that its end events have produced"""
    events, following = _read(call, id, query, "output.produced")
    values = [event.data["value"] for event in events]
    return Outputs(following, None, values, events[-1].number if events else query.after)


@routes.add("GET events/", Capability.VIEW)
def read_feed(call: ApiRequest, query: SinceCursor) -> Feed:
    """Read the events of all instances

    Each comes once, and an instance's come in order. After a restore, an earlier `after` is 410.
    """
    entries, cursor = reading.feed_after(query.after, query.limit)
    events = [event for entry in entries for event in reading.events(entry.instance_id, entry.transition)]
    return Feed(link(call, "after", cursor) if entries.more else None, None, events, cursor)
