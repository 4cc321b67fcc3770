"""Folds an instance's history into its steps: what a token did at a node, when, and through whom."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from workflow_engine.core.state import event_types
from workflow_engine.core.state.records import WRAPPERS
from workflow_engine.store.base import HistoryEntry

_STOPS = (event_types.INSTANCE_TERMINATED, event_types.INSTANCE_FAILED)
_PEOPLE = (event_types.ATTEMPT_STARTED, event_types.TASK_ASSIGNED, event_types.TASK_ESCALATED)


class Moment(NamedTuple):
    number: int
    """That of the event in history. The events of one transaction have the same time."""
    at: datetime


@dataclass(slots=True)
class Step:
    id: int
    node_id: str
    entered: Moment
    item: int | None
    """Its number among the items or rounds of the nearest repeated activity, from 1."""
    version: int | None = None
    """The version that it ended on, if the instance has since left that one."""
    later_id: str | None = None
    """What migrations have called its node since it ended."""
    is_waived: bool = False
    first_attempt: Moment | None = None
    attempts: int = 0
    assignments: list[tuple[Moment, str | None]] = field(default_factory=list)
    groups: Sequence[str] = ()
    done_by: str | None = None
    called: str | None = None
    ended: Moment | None = None
    end: str | None = None
    """`completed`, `waived`, `cancelled`, or `stopped` with its instance."""
    result: str | None = None
    """What its attempt came to, if its token went on although that had not succeeded."""

    @property
    def present_id(self) -> str:
        return self.later_id or self.node_id

    @property
    def assignee(self) -> str | None:
        return self.assignments[-1][1] if self.assignments else None


class Steps:
    def __init__(self) -> None:
        self.all: list[Step] = []
        self.last_event = 0
        self._open: dict[int, Step] = {}
        self._items: dict[int, int] = {}

    def add(self, entry: HistoryEntry) -> None:
        cancelled = "stopped" if any(event[0] in _STOPS for event in entry.events) else "cancelled"
        for number, (kind, node_id, token, data) in enumerate(entry.events, entry.number):
            self.last_event = number
            if kind == event_types.ACTIVITY_ENTERED and node_id and token:
                self._enter(token, node_id, Moment(number, entry.at), data)
            elif kind == event_types.INSTANCE_MIGRATED:
                self._migrate(data["before"], data["mapping"])
            elif kind == event_types.ACTIVITY_CANCELLED and (step := self._open.pop(token or 0, None)):
                step.ended, step.end = Moment(number, entry.at), cancelled
            elif step := self._open.get(token or 0):
                self._apply(step, kind, Moment(number, entry.at), entry.actor, data)

    def _enter(self, token: int, node_id: str, moment: Moment, data: Mapping[str, Any]) -> None:
        item = data["index"] + 1 if "index" in data else self._items.get(data.get("parent", 0))
        if item:
            self._items[token] = item
        if data.get("role") not in WRAPPERS:
            self._open[token] = step = Step(token, node_id, moment, item)
            self.all.append(step)

    def _apply(
        self, step: Step, kind: str, moment: Moment, actor: str | None, data: Mapping[str, Any]
    ) -> None:
        if kind == event_types.ATTEMPT_STARTED:
            step.first_attempt, step.attempts = step.first_attempt or moment, step.attempts + 1
            step.is_waived = False
        if kind in _PEOPLE:
            step.groups = data.get("groups", step.groups)
            if data.get("assignee") != step.assignee:
                step.assignments.append((moment, data.get("assignee")))
        elif kind == event_types.TASK_COMPLETED:
            step.done_by, step.groups = data["by"], data["groups"]
        elif kind == event_types.ATTEMPT_SUCCEEDED:
            step.done_by = step.done_by or actor  # Format 1 has no `task.completed`.
        elif kind == event_types.STAGE_WAIVED:
            step.is_waived = True
        elif kind == event_types.ACTIVITY_MAPPED:
            step.called = data.get("child_id")
        elif kind == event_types.ACTIVITY_COMPLETED:
            step.ended, step.result = moment, data.get("outcome")
            step.end = "waived" if step.is_waived or step.result == "waived" else "completed"
            del self._open[step.id]
        elif kind == event_types.ACTIVITY_MERGED:
            del self._open[step.id]

    def _migrate(self, before: int, renamed: Mapping[str, str | None]) -> None:
        for step in self.all:
            if step.id in self._open:
                step.node_id = renamed.get(step.node_id) or step.node_id
            else:
                step.version = step.version or before
                step.later_id = renamed.get(step.present_id) or step.later_id
