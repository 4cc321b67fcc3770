"""Shows what really happened, in the form in which a simulation is shown."""

from collections import Counter
from collections.abc import Mapping

from designer.diagrams import Data
from designer.simulation.display import Canvas, variable_rows
from designer.simulation.log import lines_of
from designer.simulation.session import StepEvent
from workflow_engine.runtime.backtests.records import Course
from workflow_engine.runtime.snapshots import Event, event_types


def recorded_data(members: Mapping[str, Course], instance_id: str, canvas: Canvas) -> Data:
    """`members` are the instance and those that it has called."""
    course = members[instance_id]
    events = [
        event for id_, it in members.items() for entry in it.history for event in Event.each_of(id_, entry)
    ]
    events.sort(key=lambda event: event.at)
    digest = course.instance.definition_digest
    drawn = {id_: it.instance for id_, it in members.items() if it.instance.definition_digest == digest}
    seen = [event for event in events if event.instance_id in drawn]
    tokens = sum((Counter(it.tokens) for it in drawn.values()), Counter[str]())
    # What happened within one second counts as one step.
    steps = [StepEvent(int(event.at.timestamp()), event) for event in events]
    return canvas.marks(seen, tokens, dict.fromkeys(_with_incidents(seen), "failed")) | {
        "state": course.instance.state,
        "variables": variable_rows(course.variables),
        "story": canvas.story(lines_of(steps, {id_: it.graph for id_, it in members.items()})),
    }


def _with_incidents(events: list[Event]) -> set[str]:
    still_open = {}
    for event in events:
        if event.type == event_types.INCIDENT_OPENED and event.node_id:
            still_open[event.instance_id, event.data["incident"]] = event.node_id
        elif event.type == event_types.INCIDENT_RESOLVED:
            still_open.pop((event.instance_id, event.data["incident"]), None)
    return set(still_open.values())
