"""Activity instances. Only live ones have rows, so the rest is read from history."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from workflow_engine.core.state.records import Role
from workflow_engine.core.state.run import Run
from workflow_engine.definition.model import Kind
from workflow_engine.runtime.inspection.replay import Replay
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
    """It is None if the instance has since moved to a version without this node."""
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
    visits, found = Replay(keep_values=True).advance(history).visits, {}
    attempts = {attempt.id: attempt for attempt in run.attempts.all()}
    for visit in visits.values():
        if visit.state == "merged":
            continue
        node, parent = run.graph.nodes.get(visit.first_node_id), visits.get(visit.parent)
        state = visit.before_compensation if visit.state == "compensating" else visit.state
        inputs = attempts[visit.inputs].inputs if isinstance(visit.inputs, int) else visit.inputs
        found[visit.id] = ActivityInstance(
            f"{visit.first_node_id}@{visit.id}",
            visit.first_node_id,
            node.kind if node else None,
            ActivityState.COMPLETED if state == "left" else ActivityState(state),
            visit.started_at,
            visit.ended_at,
            activity_id(parent.first_node_id, parent.id) if parent else None,
            visit.role,
            visit.index,
            visit.total,
            child_id=visit.child_id,
            inputs=plain_entries(inputs),
            outputs=plain_entries(visit.outputs),
        )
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
