"""Each task's state as a stage, derived from its tokens and attempts."""

from dataclasses import dataclass, field
from enum import StrEnum

from workflow_engine.core.evidence import doubts, lookup, preconditions
from workflow_engine.core.evidence.freshness import Blocker, BlockerKind
from workflow_engine.core.operations import actions
from workflow_engine.core.operations.actions import Offer, Position
from workflow_engine.core.state.places import iteration_key_of
from workflow_engine.core.state.records import ROOT, Activity, Attempt, Outcome, Role, Wait
from workflow_engine.core.state.run import Run


class StageState(StrEnum):
    """If a stage's items are in different states, it shows the one that comes first here."""

    UNKNOWN = "unknown"
    FAILED = "failed"
    BLOCKED = "blocked"
    RUNNING = "running"
    READY = "ready"
    SUCCEEDED = "succeeded"
    PENDING = "pending"


_BY_WAIT = {
    Wait.BLOCKED: StageState.BLOCKED,
    Wait.INCIDENT: StageState.FAILED,
    Wait.WORKER: StageState.READY,
}
_BY_OUTCOME = {
    Outcome.RUNNING: StageState.RUNNING,
    Outcome.SUCCEEDED: StageState.SUCCEEDED,
    Outcome.FAILED: StageState.FAILED,
    Outcome.UNKNOWN: StageState.UNKNOWN,
    Outcome.CANCELLED: StageState.PENDING,
}


@dataclass
class StageStatus:
    state: StageState
    blockers: list[Blocker] = field(default_factory=list)
    stale: list[Blocker] = field(default_factory=list)
    waived: bool = False
    offers: list[Offer] = field(default_factory=list)
    remedies: list[Offer] = field(default_factory=list)
    """Those of the offers that would remove its blockers."""


def status_of(run: Run, node_id: str, last: Attempt | None) -> StageStatus:
    """Work out a stage's status. `last`, its last attempt, is used if it has neither token nor evidence."""
    positions = [p for p in actions.positions(run, node_id) if p.attempt or (p.token and _matters(p.token))]
    if not positions and last:
        positions = [Position(node_id, None, last)]
    busy = {iteration_key_of(run, position.token) for position in positions if position.token}
    states = {
        _state(position)
        for position in positions
        if position.token
        or (
            position.attempt
            and (position.attempt.unsettled or iteration_key_of(run, position.attempt) not in busy)
        )
    }
    result = StageStatus(next((state for state in StageState if state in states), StageState.PENDING))
    for position in positions:
        attempt = position.attempt
        if position.token and position.token.wait is Wait.BLOCKED:
            result.blockers += blockers_of(run, position.token)
        if attempt and node_id in run.graph.evidence_stages:
            blocker = lookup.invalid_reason_of_latest(run, attempt)
            result.stale += [blocker] if blocker and blocker.kind is BlockerKind.STALE else []
        result.waived |= bool(attempt and attempt.waived)
    if result.state is StageState.BLOCKED and not result.blockers:
        result.state = StageState.READY  # it goes on when tokens next move
    if result.state is StageState.PENDING and not result.waived and not run.instance.state.ended:
        for stage in run.graph.nodes[node_id].requires:
            blockers = lookup.evidence_from(run, stage, None)[1]
            result.blockers += [blocker for blocker in blockers if blocker.is_obstacle]
        result.blockers += doubts.by_follower(run).get(node_id, ())
        if result.blockers:
            result.state = StageState.BLOCKED
    result.remedies = actions.remedies(run, result.blockers)
    result.offers = actions.distinct([*actions.at_stage(run, node_id), *result.remedies])
    if last and not result.offers and actions.is_evidence(run, last):
        result.offers = actions.offers(run, Position(node_id, None, last))  # a plain intent
    return result


def _matters(token: Activity) -> bool:
    return token.role is not Role.BODY or token.wait is Wait.INCIDENT


def _state(position: Position) -> StageState:
    token, attempt = position.token, position.attempt
    if token and token.wait in _BY_WAIT and not token.done and not (attempt and attempt.unsettled):
        return _BY_WAIT[token.wait]
    return _BY_OUTCOME[attempt.outcome] if attempt else StageState.READY


def blockers_of(run: Run, blocked: Activity) -> list[Blocker]:
    """Return why a blocked token waits, as of now."""
    if blocked.id == ROOT:
        return preconditions.completion_blockers(run)
    if blocked.role is Role.UNDO:
        return preconditions.compensation_blockers(run, run.compensations[blocked.subject])
    return preconditions.check_start(run, blocked)[1]
