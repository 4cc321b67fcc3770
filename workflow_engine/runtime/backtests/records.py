"""The plain data of a backtest: what a family of instances did, and what its replay did."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Any

from workflow_engine.core.state import event_types
from workflow_engine.core.state.records import Attempt, Instance, Subscription
from workflow_engine.core.state.run import RawEvent
from workflow_engine.definition.graph import Graph
from workflow_engine.store.base import HistoryEntry


class InputKind(StrEnum):
    START = "start"
    """`values` were set by a start that came after the creation, or are the payload of a start event."""
    CREATE = "create"
    """`values` are the start values, without the defaults of the process's variables."""
    ANSWER = "answer"
    """A user task, or a receive task by hand, was completed with `values`."""
    ASSIGN = "assign"
    CALL = "call"
    """A handler's call began."""
    REPORT = "report"
    """`details["report"]` is the `Report` of a handler's call."""
    MESSAGE = "message"
    SIGNAL = "signal"
    TIMER = "timer"
    DEADLINE = "deadline"
    """A reminder or an escalation of a user task."""
    ACT = "act"
    """`name` is that of an operator's act, or `withdraw`, `acknowledge` or `fence`."""
    WAKE = "wake"
    """A worker took up the instance, for the notices from its family or to go on with its agenda."""


@dataclass(slots=True)
class Input:
    """One thing that reached an instance from outside. Values are in FEEL's stored form."""

    kind: InputKind
    instance_id: str
    at: datetime
    actor: str | None = None
    node_id: str | None = None
    activity: int | None = None
    attempt: int | None = None
    """Like `activity`, an id in the instance that has the input: the recorded one, or the replayed one."""
    name: str = ""
    """Of the message, the signal, the handler or the act."""
    values: Mapping[str, Any] = field(default_factory=dict)
    details: Mapping[str, Any] = field(default_factory=dict)
    """The rest, such as a message's `key`, an `assignee` or an act's arguments."""
    commit: int = 0
    """Orders the commits of a family that have the same time."""
    moves: int = 0
    """How often tokens had moved in the instance before it."""


@dataclass
class Course:
    """What one instance did, in reality or in a replay."""

    instance: Instance
    """Its record at the end, with its `state`. A replayed one has the id of the instance that it replays."""
    history: Sequence[HistoryEntry]
    attempts: Mapping[int, Attempt]
    """By the `attempt` in an event's data. Each has its `inputs` and its `result`."""
    graph: Graph
    """That of the version on which it ended, or of the draft."""
    inputs: Sequence[Input] = ()
    """In order. Those of a replay have the times at which it applied them."""
    payloads: Mapping[int, Mapping[str, Any]] | None = None
    """By index in `events`: the values sent with a message or a signal, or thrown to the caller.

    History does not keep them, so only a replay has them.
    """
    began_on_graph: bool = False
    """It ran on `graph` from its start, whatever migrations its events tell of."""

    @cached_property
    def events(self) -> list[RawEvent]:
        return [event for entry in self.history for event in entry.events]

    @cached_property
    def variables(self) -> dict[str, Any]:
        """The process's variables at the end."""
        written = (data for kind, _, _, data in self.events if kind == event_types.VARIABLE_SET)
        return {data["name"]: data["value"] for data in written if "scope" not in data}


def called_in(events: Iterable[RawEvent]) -> Iterator[str]:
    """The ids of the instances that these events call."""
    mapped = (data for kind, _, _, data in events if kind == event_types.ACTIVITY_MAPPED)
    return (data["child_id"] for data in mapped if "child_id" in data)


def with_called(instance_id: str, instances: Mapping[str, Course]) -> list[Course]:
    """The instance, and then those that it has called at any depth."""
    found = [instances[instance_id]] if instance_id in instances else []
    for course in found if len(instances) > 1 else ():
        found += [instances[id_] for id_ in called_in(course.events) if id_ in instances]
    return found


@dataclass
class Recording:
    """An outermost instance and those that it has called."""

    id: str
    instances: dict[str, Course]
    """By id, a caller before those that it has called."""
    read_at: datetime
    unreadable: str | None = None
    """Why it cannot be replayed. The instances then have their records, but may lack their history."""
    gaps: Sequence[str] = ()
    """What history lacks. It is the likely reason if the family's own versions do not reproduce it."""


class StopKind(StrEnum):
    ANSWER = "answer"
    """History has no answer for a task, a call, a message or a choice."""
    INPUTS = "inputs"
    """The handler is called with other inputs, or is another handler."""
    INCIDENT = "incident"
    """A token would wait for an operator, where really it did not."""
    FORM = "form"
    PEOPLE = "people"
    START = "start"
    MIGRATION = "migration"
    LIMIT = "limit"
    """The draft loops or multiplies."""


@dataclass(frozen=True)
class Stop:
    """Where a replay could not go on without inventing something."""

    kind: StopKind
    instance_id: str
    node_id: str
    reason: str
    """A sentence for people, such as "Approve needs an answer that history lacks."."""
    activity: int | None = None


@dataclass
class Replayed:
    instances: dict[str, Course] = field(default_factory=dict)
    """By id. One that the draft does not call is missing, and one that only the draft calls has a new id."""
    inputs: list[Input] = field(default_factory=list)
    """What was applied to the whole family, in order, with the timers that only the draft has."""
    stops: list[Stop] = field(default_factory=list)
    """In order. With any of them, the family is changed."""
    skipped: str | None = None
    """Why it cannot be replayed. All else is then empty."""
    from_start: Collection[str] = ()
    """The processes whose migrated instances ran on one version from their start."""
    migrated_at: dict[str, Collection[str]] = field(default_factory=dict)
    """For each instance that met the draft only when it migrated: the nodes that then had a token."""
    new_subscriptions: dict[tuple[str, int], Subscription] = field(default_factory=dict)
    """By instance and id: those to a message or a signal that really it did not wait for."""
