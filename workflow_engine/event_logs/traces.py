"""An instance as a trace, with the keys and the lifecycle words of IEEE 1849 (XES)."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from workflow_engine.core.operations.requests import final_end_events
from workflow_engine.core.state.records import Instance
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import EVENTS, Kind, Node
from workflow_engine.event_logs.activities import CREATED, ENDINGS, Activity, activities_of
from workflow_engine.event_logs.steps import Moment, Step, Steps
from workflow_engine.feel.values import from_stored, to_exact
from workflow_engine.reports.instances import outcome_of
from workflow_engine.reports.names import Names

NAME, TIME, TRANSITION = "concept:name", "time:timestamp", "lifecycle:transition"
START, SCHEDULED = "start_timestamp", "schedule_timestamp"
"""The standard has no key for a start. pm4py knows it by this one."""

TRACE_KEYS = (
    *(NAME, "state", "outcome", "version", "title", "business_key", "initiator", "caller"),
    *("created_at", "started_at", "ended_at", "target_at"),
)
EVENT_KEYS = (
    *(NAME, TIME, START, SCHEDULED, TRANSITION, "org:resource", "org:group", "org:role", "concept:instance"),
    *("position", "node", "kind", "version", "subprocess", "item", "attempts", "result", "called_instance"),
)
_VARIABLE = "variable_"

Attributes = dict[str, Any]


class Trace(NamedTuple):
    attributes: Attributes
    events: list[Attributes]


def variable_key(name: str) -> str:
    """A variable cannot take the place of another attribute, nor of another variable that was renamed."""
    return _VARIABLE + name if name in TRACE_KEYS or ":" in name or name.startswith(_VARIABLE) else name


class Tracer:
    """Makes the traces of one process.

    A tool that ignores the lifecycle takes each event for a run of its activity, and would find a loop at
    every step. So without `lifecycle` a step is one event, its completion, which also says when it began.
    """

    def __init__(self, graphs: Mapping[int, Graph], names: Names, *, lifecycle: bool) -> None:
        self.graphs, self._names, self._lifecycle = graphs, names, lifecycle
        self._activities = activities_of(graphs, names)

    def trace(self, instance: Instance, variables: Mapping[str, Any], steps: Steps) -> Trace:
        state = outcome_of(instance, None)
        found: list[tuple[int, Attributes]] = []
        for step in steps.all:
            version, activity = self._place(step, instance.definition_version)
            if activity:
                found += self._events(instance, step, activity, version)
        graph = self.graphs[instance.definition_version]
        ends = [it for it in steps.all if it.end == "completed" and it.present_id in final_end_events(graph)]
        last_end = graph.nodes[max(ends, key=attrgetter("ended")).present_id] if ends else None
        events = [event for _, event in sorted(found, key=itemgetter(0))]
        if state in ENDINGS:
            events.append(
                self._of_instance(instance, ENDINGS[state], instance.ended_at or instance.updated_at)
            )
        elif not events:  # A table has no row for an empty trace.
            events.append(self._of_instance(instance, CREATED, instance.created_at))
        for position, event in enumerate(events, 1):
            event["position"] = position
        attributes = {
            NAME: instance.id,
            "state": state,
            "outcome": instance.ended_at and self._names.outcome(outcome_of(instance, last_end)),
            "version": instance.definition_version,
            "title": instance.title,
            "business_key": instance.business_key,
            "initiator": instance.initiator,
            "caller": instance.parent_id,
            "created_at": instance.created_at,
            "started_at": instance.started_at,
            "ended_at": instance.ended_at,
            "target_at": instance.target_at,
        }
        return Trace(attributes | {variable_key(name): _scalar(it) for name, it in variables.items()}, events)

    def _place(self, step: Step, present: int) -> tuple[int, Activity | None]:
        """An imported instance may have been migrated from a version that is not here."""
        for version in (step.version or present, present):
            if version in self.graphs and step.node_id in self.graphs[version].nodes:
                activity = self._activities[version].get(step.node_id)
                return version, activity and self._renamed(activity, step.later_id)
        task = Activity(step.node_id, Node(id=step.node_id, kind=Kind.TASK), None, None)
        return present, self._renamed(task, step.later_id) if step.attempts else None

    def _renamed(self, activity: Activity, later_id: str | None) -> Activity:
        """As in a report, a migration takes what was done along to the node's new id."""
        later = later_id and next((it[later_id] for it in self._activities.values() if later_id in it), None)
        return replace(activity, name=later.name) if later else activity

    def _events(
        self, instance: Instance, step: Step, activity: Activity, version: int
    ) -> Iterator[tuple[int, Attributes]]:
        if not self._lifecycle and step.end != "completed":
            return
        is_human = activity.node.kind is Kind.USER_TASK
        person = (step.done_by or step.assignee) if is_human else None
        common = {
            "org:resource": person,
            "org:group": ", ".join(step.groups) or None,
            "org:role": activity.lane,
            "concept:instance": f"{instance.uid}-{step.id}",
            "node": step.present_id,
            "kind": activity.node.kind.value,
            "version": version,
            "subprocess": activity.subprocess,
            "item": step.item,
            "attempts": step.attempts or None,
            "result": step.result,
            "called_instance": step.called,
        }
        start = _start(step, activity)
        if not self._lifecycle and step.ended:
            times = {TIME: step.ended.at, START: (start or step.ended).at, SCHEDULED: step.entered.at}
            yield step.ended.number, {NAME: activity.name, **times, TRANSITION: "complete", **common}
            return
        for moment, word, resource in _transitions(step, activity, start, person):
            event = {
                NAME: activity.name,
                TIME: moment.at,
                TRANSITION: word,
                **common,
                "org:resource": resource,
            }
            yield moment.number, event

    def _of_instance(self, instance: Instance, name: str, at: datetime) -> Attributes:
        times = {TIME: at} if self._lifecycle else {TIME: at, START: at, SCHEDULED: at}
        own = {"concept:instance": f"{instance.uid}-0", "kind": "instance"}
        return {NAME: name, **times, TRANSITION: "complete", **own, "version": instance.definition_version}


def _is_scheduled(activity: Activity) -> bool:
    """Whether its steps wait for a person or a worker before they start."""
    return activity.node.kind is Kind.USER_TASK or bool(activity.node.handler)


def _start(step: Step, activity: Activity) -> Moment | None:
    """When the work began. A user task that nobody had is taken to have been done at once."""
    if not _is_scheduled(activity):
        return step.entered
    if activity.node.kind is not Kind.USER_TASK:
        began = step.first_attempt
    else:
        began = step.assignments[-1][0] if step.assignee else None
    return began or (step.ended if step.end == "completed" else None)


def _transitions(
    step: Step, activity: Activity, start: Moment | None, person: str | None
) -> Iterator[tuple[Moment, str, str | None]]:
    if _is_scheduled(activity):
        yield step.entered, "schedule", None
    for count, (moment, assignee) in enumerate(step.assignments):
        yield moment, "reassign" if count else "assign", assignee
    if start and not (activity.node.kind in EVENTS - {Kind.CATCH} and step.end == "completed"):
        yield start, "start", person
    if step.ended and step.end:
        unstarted = {} if start else {"waived": "manualskip", "cancelled": "withdraw"}
        words = {"completed": "complete", "stopped": "pi_abort", **unstarted}
        yield step.ended, words.get(step.end, "ate_abort"), person


def _scalar(stored: Any) -> Any:
    """A date, and a time in a zone, keep their type. Other temporal values are ISO 8601 text."""
    value = from_stored(stored) if isinstance(stored, dict) else None
    if isinstance(value, datetime):
        return value.astimezone(UTC) if value.tzinfo and MINYEAR < value.year < MAXYEAR else to_exact(stored)
    return value if isinstance(value, date) else to_exact(stored)
