"""An instance as its history tells it, up to any event."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from monitor.instances.titles import Migration
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.records import Instance
from workflow_engine.core.state.run import RawEvent
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.inspection.choices import ChoiceLog
from workflow_engine.runtime.inspection.streams import transitions

KEPT = 20
"""Of each variable's changes, of outputs, and of decisions. The history has them all."""

_STATES = {f"instance.{state}": state for state in ProcessState} | dict.fromkeys(
    ("instance.started", "instance.resumed"), ProcessState.RUNNING
)


@dataclass(slots=True)
class Fact:
    """An event, as it is kept here."""

    number: int
    type: str
    at: datetime
    actor: str | None
    node_id: str | None
    data: Mapping[str, Any]


@dataclass(slots=True)
class Visit:
    """An activity instance."""

    id: int
    node_id: str
    parent: int
    role: str
    index: int | None
    started_at: datetime
    ended_at: datetime | None = None
    state: str = "active"
    total: int | None = None
    child_id: str | None = None
    children: list["Visit"] = field(default_factory=list)
    removed: int | None = None
    """The event of the migration that removed its node."""


class Replay:
    def __init__(self) -> None:
        self.last: Fact | None = None
        self.state = ProcessState.CREATED
        self.states: dict[ProcessState, Fact] = {}
        """How it last came into each state."""
        self.version = 0
        self.migrations: list[Migration] = []
        self.variables: dict[str, deque[Fact]] = defaultdict(lambda: deque(maxlen=KEPT))
        self.outputs: deque[Fact] = deque(maxlen=KEPT)
        self.decisions: deque[Fact] = deque(maxlen=KEPT)
        self.log = ChoiceLog()
        self.visits: dict[int, Visit] = {}
        self.top: list[Visit] = []
        self.flows: set[str] = set()
        self.placed = 0
        """How many tokens were added or moved by hand."""
        self.troubles: dict[tuple[str, int | str], str] = {}
        """A state and what has it (an incident, attempt, token or stage), and the node where that is."""

    def advance(self, context: EngineContext, instance_id: str, until: int) -> None:
        seen = self.last.number if self.last else 0
        for first, at, actor, events in transitions(context, instance_id, seen) if seen < until else ():
            for number, event in enumerate(events, first):
                if number > until:
                    return
                if number > seen:
                    self.last = Fact(number, event[0], at, actor, event[1], event[3])
                    self._hear(event, self.last)
                    self.log.hear(number, at, event)

    def _hear(self, event: RawEvent, fact: Fact) -> None:
        kind, node_id, activity, data = event
        if kind.startswith("activity.") and node_id and activity:
            self._hear_of_visit(kind.removeprefix("activity."), node_id, activity, fact)
        elif kind in _STATES:
            self.state = _STATES[kind]
            self.states[self.state] = fact
            self.version = data.get("version", self.version)
        elif kind == "instance.migrated":
            self._migrate(fact)
        elif kind in ("token.added", "token.moved"):
            self.placed += 1
        elif kind == "flow.taken":
            self.flows.add(data["edge"])
        elif kind == "variable.set" and "scope" not in data:
            self.variables[data["name"]].append(fact)
        elif kind == "output.produced":
            self.outputs.append(fact)
        elif kind == "decision.evaluated":
            self.decisions.append(fact)
        elif kind == "call.doubted" and node_id:
            self.troubles["unknown", "{child_id} {number}".format_map(data)] = node_id
        elif kind == "call.settled":
            self.troubles.pop(("unknown", "{child_id} {number}".format_map(data)), None)
        elif kind == "incident.opened" and node_id and data["kind"] not in ("repeat", "hung"):
            self.troubles["stale" if data["kind"] == "stale" else "failed", data["incident"]] = node_id
        elif kind == "incident.resolved":
            for state in ("stale", "failed"):
                self.troubles.pop((state, data["incident"]), None)
        elif kind.startswith("attempt.") and node_id:
            self._hear_of_attempt(data.get("outcome", kind.removeprefix("attempt.")), node_id, data)

    def _hear_of_attempt(self, what: str, node_id: str, data: Mapping[str, Any]) -> None:
        if what == "unknown":
            self.troubles["unknown", data["attempt"]] = node_id
        elif what in ("started", "succeeded", "failed"):
            self.troubles.pop(("unknown", data["attempt"]), None)
            self.troubles.pop(("failed", node_id), None)
            if what == "failed" and not data.get("again"):
                self.troubles["failed", node_id] = node_id

    def _hear_of_visit(self, what: str, node_id: str, number: int, fact: Fact) -> None:
        data, visit = fact.data, self.visits.get(number)
        if what == "entered":
            parent = self.visits.get(data.get("parent", 0))
            role = data.get("role", "plain")
            visit = Visit(number, node_id, parent.id if parent else 0, role, data.get("index"), fact.at)
            self.visits[number] = visit
            (parent.children if parent else self.top).append(visit)
        elif what == "blocked":
            self.troubles["blocked", number] = node_id
        elif what == "unblocked":
            self.troubles.pop(("blocked", number), None)
        elif visit is None:
            return
        elif what == "mapped":
            visit.child_id = data.get("child_id")
        elif what == "repeated":
            visit.total = data["total"]
        elif what in ("completed", "cancelled", "merged"):
            visit.state, visit.ended_at = "left" if "outcome" in data else what, fact.at
            self.troubles.pop(("blocked", number), None)
        elif what in ("compensating", "compensated"):
            visit.state = what

    def _migrate(self, fact: Fact) -> None:
        self.version, names = fact.data["after"], fact.data["mapping"]
        self.migrations.append(Migration(fact.number, fact.data["before"]))
        for visit in self.visits.values():
            if not visit.removed and (counterpart := names.get(visit.node_id, visit.node_id)):
                visit.node_id = counterpart
            else:
                visit.removed = visit.removed or fact.number
        self.troubles = {key: names.get(node_id) or node_id for key, node_id in self.troubles.items()}

    def tokens(self) -> Counter[str]:
        return Counter(v.node_id for v in self.visits.values() if v.state == "active" and v.role != "body")


def as_of(context: EngineContext, instance: Instance, event: int) -> Replay:
    replay = Replay()
    replay.advance(context, instance.id, event)
    return replay
