"""Folds an instance's history into its state as of any event: activities, variables, choices and troubles."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, partial
from typing import Any, NamedTuple, Self

from workflow_engine.core.operations.migration import REMOVED
from workflow_engine.core.state import event_types
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.records import Instance
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.inspection.choices import ChoiceLog
from workflow_engine.store.base import HistoryEntry

KEPT = 20
"""How many outputs, decisions and changes of each variable are kept. The history has them all."""

_STATES = {
    event_types.INSTANCE_CREATED: ProcessState.CREATED,
    event_types.INSTANCE_STARTED: ProcessState.RUNNING,
    event_types.INSTANCE_SUSPENDED: ProcessState.SUSPENDED,
    event_types.INSTANCE_RESUMED: ProcessState.RUNNING,
} | {kind: ProcessState(state) for state, kind in event_types.ENDINGS.items()}
_VISIT_ENDS = {
    event_types.ACTIVITY_COMPLETED: "completed",
    event_types.ACTIVITY_CANCELLED: "cancelled",
    event_types.ACTIVITY_MERGED: "merged",
}


@dataclass(slots=True)
class StoredEvent:
    """An event whose data has its stored form, with dates and long decimals tagged."""

    number: int
    at: datetime
    actor: str | None
    type: event_types.EventName
    node_id: str | None
    activity: int | None
    data: Mapping[str, Any]


@dataclass(slots=True)
class Visit:
    """One token's stay at one node, which BPMN calls an activity instance."""

    id: int
    node_id: str
    first_node_id: str
    """The id that its node had when the token came, before any migration."""
    parent: int
    role: str
    index: int | None
    started_at: datetime
    ended_at: datetime | None = None
    state: str = "active"
    """It ends as `completed`, `left` (without a result), `cancelled` or `merged`, and may then be
    `compensating` or `compensated`."""
    before_compensation: str = "active"
    total: int | None = None
    child_id: str | None = None
    children: list["Visit"] = field(default_factory=list)
    removed: int | None = None
    """The number of the event of the migration that removed its node."""
    inputs: Mapping[str, Any] | int | None = None
    """Its inputs, or the id of the attempt that has them."""
    outputs: Mapping[str, Any] | None = None


class Migration(NamedTuple):
    event: int
    before: int
    """The version that the instance left."""


class Replay:
    """Inputs and outputs can be large, so visits have them only with `keep_values`."""

    def __init__(self, *, keep_values: bool = False) -> None:
        self._keep_values = keep_values
        self.last_event = 0
        self.state = ProcessState.CREATED
        self.states: dict[ProcessState, StoredEvent] = {}
        """The event by which the instance last came into each state."""
        self.version = 0
        self.migrations: list[Migration] = []
        self.variables: dict[str, deque[StoredEvent]] = defaultdict(lambda: deque(maxlen=KEPT))
        self.outputs: deque[StoredEvent] = deque(maxlen=KEPT)
        self.decisions: deque[StoredEvent] = deque(maxlen=KEPT)
        self.choice_log = ChoiceLog()
        self.visits: dict[int, Visit] = {}
        self.top: list[Visit] = []
        self.flows: set[str] = set()
        self.placed = 0
        """How many tokens were added or moved by hand."""
        self.troubles: dict[tuple[str, int | str], str] = {}
        """Maps a state and what is in it (an incident, attempt, token or stage) to the node concerned."""

    def advance(self, history: Iterable[HistoryEntry], until: int | None = None) -> Self:
        """Applies the events that come after `last_event`, up to and including `until`."""
        for first, at, actor, events in history:
            for number, event in enumerate(events, first):
                if until is not None and number > until:
                    return self
                if number > self.last_event:
                    self.last_event = number
                    self._apply(StoredEvent(number, at, actor, *event))
                    self.choice_log.apply(number, at, event)
        return self

    def _apply(self, event: StoredEvent) -> None:
        kind, node_id, data = event.type, event.node_id, event.data
        if kind.startswith("activity.") and node_id and event.activity:
            self._apply_to_visit(event, node_id, event.activity)
        elif kind == event_types.FLOW_TAKEN:
            self.flows.add(data["edge"])
        elif kind.startswith("attempt.") and node_id:
            self._apply_to_attempt(event, node_id)
        elif kind == event_types.VARIABLE_SET and "scope" not in data:
            self.variables[data["name"]].append(event)
        elif kind in _STATES:
            self.state = _STATES[kind]
            self.states[self.state] = event
            self.version = data.get("version", self.version)
        elif kind == event_types.INSTANCE_MIGRATED:
            self._migrate(event)
        elif kind in (event_types.TOKEN_ADDED, event_types.TOKEN_MOVED):
            self.placed += 1
        elif kind == event_types.OUTPUT_PRODUCED:
            self.outputs.append(event)
        elif kind == event_types.DECISION_EVALUATED:
            self.decisions.append(event)
        elif kind == event_types.CALL_DOUBTED and node_id:
            self.troubles["unknown", "{child_id} {number}".format_map(data)] = node_id
        elif kind == event_types.CALL_SETTLED:
            self.troubles.pop(("unknown", "{child_id} {number}".format_map(data)), None)
        elif kind == event_types.INCIDENT_OPENED and node_id and data["kind"] not in ("repeat", "hung"):
            self.troubles["stale" if data["kind"] == "stale" else "failed", data["incident"]] = node_id
        elif kind == event_types.INCIDENT_RESOLVED:
            for state in ("stale", "failed"):
                self.troubles.pop((state, data["incident"]), None)

    def _apply_to_attempt(self, event: StoredEvent, node_id: str) -> None:
        kind, data = event.type, event.data
        if kind == event_types.ATTEMPT_SETTLED:
            kind = event_types.OUTCOMES[data["outcome"]]
        if kind == event_types.ATTEMPT_STARTED and (visit := self.visits.get(event.activity or 0)):
            visit.inputs = data["attempt"]
        if kind == event_types.ATTEMPT_UNKNOWN:
            self.troubles["unknown", data["attempt"]] = node_id
        elif kind in (event_types.ATTEMPT_STARTED, event_types.ATTEMPT_SUCCEEDED, event_types.ATTEMPT_FAILED):
            self.troubles.pop(("unknown", data["attempt"]), None)
            self.troubles.pop(("failed", node_id), None)
            if kind == event_types.ATTEMPT_FAILED and not data.get("again"):
                self.troubles["failed", node_id] = node_id

    def _apply_to_visit(self, event: StoredEvent, node_id: str, number: int) -> None:
        kind, data, visit = event.type, event.data, self.visits.get(number)
        if kind == event_types.ACTIVITY_ENTERED:
            parent = self.visits.get(data.get("parent", 0))
            role, index = data.get("role", "plain"), data.get("index")
            visit = Visit(number, node_id, node_id, parent.id if parent else 0, role, index, event.at)
            self.visits[number] = visit
            (parent.children if parent else self.top).append(visit)
        elif kind == event_types.ACTIVITY_BLOCKED:
            self.troubles["blocked", number] = node_id
        elif kind == event_types.ACTIVITY_UNBLOCKED:
            self.troubles.pop(("blocked", number), None)
        elif visit is None:
            return
        elif kind in _VISIT_ENDS:
            visit.state, visit.ended_at = "left" if "outcome" in data else _VISIT_ENDS[kind], event.at
            visit.outputs = data.get("outputs") if self._keep_values else None
            self.troubles.pop(("blocked", number), None)
        elif kind == event_types.ACTIVITY_MAPPED:
            visit.inputs, visit.child_id = data["inputs"] if self._keep_values else None, data.get("child_id")
        elif kind == event_types.ACTIVITY_REPEATED:
            visit.total = data["total"]
        elif kind == event_types.ACTIVITY_COMPENSATING and visit.state != "compensating":
            visit.before_compensation, visit.state = visit.state, "compensating"
        elif kind == event_types.ACTIVITY_COMPENSATED:
            visit.state = "compensated"

    def _migrate(self, event: StoredEvent) -> None:
        self.version, names = event.data["after"], event.data["mapping"]
        self.migrations.append(Migration(event.number, event.data["before"]))
        for visit in self.visits.values():
            if not visit.removed and (counterpart := names.get(visit.node_id, visit.node_id)):
                visit.node_id = counterpart
            else:
                visit.removed = visit.removed or event.number
        self.troubles = {key: names.get(node_id) or node_id for key, node_id in self.troubles.items()}

    def tokens(self) -> Counter[str]:
        return Counter(v.node_id for v in self.visits.values() if v.state == "active" and v.role != "body")


class Titles:
    """The titles of nodes in all the versions that an instance has run on."""

    def __init__(self, context: EngineContext, instance: Instance, migrations: Sequence[Migration]) -> None:
        self._migrations = migrations
        self._graph_of = cache(partial(context.catalog.graph_of, instance))

    def of(self, node_id: str | None, event: int | None = None) -> str:
        """Returns the node's title at that event, or else in the last version that had the node."""
        if not node_id:
            return "The instance"
        left = [it.before for it in self._migrations if event and it.event >= event][:1]
        current = [] if node_id.endswith(REMOVED) else [None]
        for version in (*left, *current, *(it.before for it in reversed(self._migrations))):
            if node := self._graph_of(version).nodes.get(node_id.removesuffix(REMOVED)):
                return node.title
        return node_id
