"""Activity instances. Only live ones have rows, so the rest is read from history."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from workflow_engine.core.state import event_types
from workflow_engine.core.state.records import Role
from workflow_engine.core.state.run import Run
from workflow_engine.definition.model import Kind
from workflow_engine.runtime.snapshots import View, activity_id, plain_entries
from workflow_engine.store.base import HistoryEntry


class ActivityState(StrEnum):
    ACTIVE = "active"
    WAITING = "waiting"
    COMPLETED = "completed"
    CANCELLED = "cancelled"
    COMPENSATING = "compensating"
    COMPENSATED = "compensated"


@dataclass
class ActivityInstance(View):
    id: str
    node_id: str
    kind: Kind | None
    """None where the instance has since moved to a version without this node."""
    state: ActivityState
    started_at: datetime
    ended_at: datetime | None = None
    parent_id: str | None = None
    role: str = "plain"
    """`body` is the wrapper around the `iteration`s of a loop; `in_place` is a run for fresh evidence."""
    index: int | None = None
    total: int | None = None
    waits_for: str | None = None
    child_id: str | None = None
    inputs: dict[str, Any] = field(default_factory=dict)
    outputs: dict[str, Any] = field(default_factory=dict)


def activities_of(run: Run, history: Iterable[HistoryEntry]) -> list[ActivityInstance]:
    found: dict[int | None, ActivityInstance] = {}
    attempts = {attempt.id: attempt for attempt in run.attempts.all()}
    for transition in history:
        for kind, node_id, number, data in transition.events:
            activity = found.get(number)
            if kind == event_types.ACTIVITY_ENTERED and node_id:
                node, parent = run.graph.nodes.get(node_id), found.get(data.get("parent"))
                found[number] = ActivityInstance(
                    activity_id(node_id, number) or node_id,
                    node_id,
                    node.kind if node else None,
                    ActivityState.ACTIVE,
                    transition.at,
                    parent_id=parent.id if parent else None,
                    role=data.get("role", "plain"),
                    index=data.get("index"),
                )
            elif activity is None:
                continue
            elif kind == event_types.ATTEMPT_STARTED and data["attempt"] in attempts:
                activity.inputs = plain_entries(attempts[data["attempt"]].inputs)
            elif kind == event_types.ACTIVITY_MAPPED:
                activity.inputs, activity.child_id = plain_entries(data["inputs"]), data.get("child_id")
            elif kind == event_types.ACTIVITY_REPEATED:
                activity.total = data["total"]
            elif kind == event_types.ACTIVITY_MERGED:
                del found[number]
            elif kind in (event_types.ACTIVITY_COMPLETED, event_types.ACTIVITY_CANCELLED):
                activity.state, activity.ended_at = ActivityState(kind.partition(".")[2]), transition.at
                activity.outputs = plain_entries(data.get("outputs"))
            elif kind == event_types.ACTIVITY_COMPENSATED:
                activity.state = ActivityState.COMPENSATED
    for token in run.activities.all():
        # Read from the tokens, because a compensation can be cancelled before it is through.
        if token.role is Role.UNDO and (undone := found.get(run.compensations[token.subject].activity)):
            undone.state = ActivityState.COMPENSATING
        if token.id in found:  # a migration may have renamed its node
            found[token.id].id, found[token.id].node_id = f"{token.node_id}@{token.id}", token.node_id
            found[token.id].kind = run.node(token).kind
        if token.wait and token.id in found and not token.done:
            found[token.id].state, found[token.id].waits_for = ActivityState.WAITING, token.wait.value
    return list(found.values())
