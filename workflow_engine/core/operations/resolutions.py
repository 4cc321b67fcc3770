"""What an operator can do about an attempt: settle, retry, verify, rerun, waive or revoke it."""

from typing import Any

from workflow_engine.core.evidence import copies, doubt_notices, freshness, outcomes, preconditions
from workflow_engine.core.flow import blocking, continuation, tokens
from workflow_engine.core.operations import actions, waivers
from workflow_engine.core.operations.actions import Position
from workflow_engine.core.state import event_types, incidents
from workflow_engine.core.state.records import UNDELIVERED, Attempt, Incident, IntentState, Outcome, Wait
from workflow_engine.core.state.run import Run, Stuck
from workflow_engine.core.user_tasks import exclusions
from workflow_engine.core.user_tasks.rights import Rights
from workflow_engine.definition.model import Effect
from workflow_engine.errors import WorkflowError

Target = str | int
"""A node's id, or an activity's."""

_NOT_CALLED_FOR = {
    "retry": "no token waits there after a failure",
    "verify": "it has no attempt that waits to be verified",
    "rerun": "it has no stale or disputed attempt",
    "waive": "it has no failed, unknown or stale attempt",
}


def check_settle(run: Run, attempt: Attempt, outcome: Outcome | None, result: Any, force: bool) -> None:
    name = freshness.name(run, attempt)
    lease = run.jobs.get(attempt.lease_job)
    if not attempt.unsettled and not (lease and attempt.outcome is Outcome.RUNNING):
        raise WorkflowError(f"Cannot settle {name}: {_fate(attempt)}, and nothing about it is in doubt.")
    if _is_running(run, attempt) and not force and (outcome is Outcome.FAILED or not attempt.unsettled):
        how = f" as {outcome}" if outcome else ""
        raise WorkflowError(
            f"Cannot settle {name}{how}: its call is still running on worker '{attempt.worker}'. "
            "Wait for its report, or force the settlement."
        )
    if result is not None and outcome is Outcome.FAILED:
        raise WorkflowError(f"Cannot settle {name} as failed with a result: only a success has one.")


def _is_running(run: Run, attempt: Attempt) -> bool:
    lease = run.jobs.get(attempt.lease_job)
    return lease is not None and lease.due > run.now


def settle(run: Run, attempt: Attempt, outcome: Outcome, note: str, result: Any, force: bool) -> None:
    data: dict[str, Any] = {"forced": True} if force and _is_running(run, attempt) else {}
    if result is not None:
        data |= {"result": result} | ({} if attempt.result is None else {"replaced": attempt.result})
        attempt.result = result
    attempt.settled_by_hand = True
    outcomes.settle(run, attempt, outcome, run.actor or "an operator", note, **data)
    continuation.continue_after(run, attempt)
    blocking.recheck_all(run)


def _fate(attempt: Attempt) -> str:
    if attempt.settled_by:
        return f"it was settled as {attempt.outcome} by {attempt.settled_by}"
    return {
        Outcome.RUNNING: "it is still open",
        Outcome.CANCELLED: "it was cancelled",
        Outcome.UNKNOWN: "its outcome is unknown",
    }.get(attempt.outcome, f"it {attempt.outcome}")


def _positions(run: Run, target: Target) -> tuple[str, list[Position]]:
    if isinstance(target, str):
        return target, actions.positions(run, target)
    if token := run.activities.get(target):
        earlier = [a for a in run.unsettled() if a.activity == target and a.id != token.attempt]
        own = Position(token.node_id, token, run.attempts.get(token.attempt))
        return token.node_id, [own, *(Position(token.node_id, None, attempt) for attempt in earlier)]
    past = run.attempts.find("activity", target)
    if not past:
        raise WorkflowError(f"Activity {target} has ended without an attempt, so there is nothing to act on.")
    found = actions.positions(run, past[-1].node_id)
    return past[-1].node_id, [p for p in found if p.attempt and p.attempt.activity == target]


def _allowing(run: Run, operation: str, node_id: str, candidates: list[Position]) -> list[Position]:
    chosen = [p for p in candidates if any(offer.name == operation for offer in actions.offers(run, p))]
    if not chosen:
        raise _refusal(run, operation, node_id, candidates)
    return chosen


def _refusal(run: Run, operation: str, node_id: str, candidates: list[Position]) -> WorkflowError:
    places = filter(None, (position.token or position.attempt for position in candidates))
    doubts = [blocker for at in places for blocker in preconditions.unsettled_blockers(run, at)]
    node = run.graph.nodes.get(node_id)
    if run.instance.state.ended:
        cause = f"the instance is {run.instance.state}"
    elif operation == "verify" and not (node and node.verifies) and node_id not in run.graph.verifier:
        cause = "no task verifies it"
    elif doubts and operation in ("retry", "rerun"):
        cause = f"{doubts[0].text}, and running it again could repeat its effect"
    elif blocked := [p.token.reasons[0] for p in candidates if p.token and p.token.wait is Wait.BLOCKED]:
        cause = f"it is blocked ({blocked[0]})"
    else:
        cause = _NOT_CALLED_FOR[operation]
    allowed = {
        offer.name if offer.node_id == node_id else f"{offer.name} {run.title(offer.node_id)}": None
        for offer in actions.at_stage(run, node_id)
    }
    title = run.title(node_id) if node_id else "the instance"
    listed = ", ".join(allowed) or "nothing"
    return WorkflowError(f"Cannot {operation} {title}: {cause}. Allowed now: {listed}.")


def to_retry(run: Run, target: Target) -> list[Incident]:
    """Return what a retry applies to. Like the other `to_` functions, it raises if there is nothing."""
    node_id, candidates = _positions(run, target)
    found = [incident for p in candidates if p.token for incident in actions.retryable(run, p.token)]
    if not found:
        raise _refusal(run, "retry", node_id, candidates)
    if any(Rights.of(run, task).excludes(run.actor) for task in run.user_tasks.find("node_id", node_id)):
        exclusions.check_steering(run, "retry")
    return found


def retry(run: Run, target: Target, reason: str | None = None) -> None:
    for incident in to_retry(run, target):
        run.emit(
            event_types.STAGE_RETRIED, run.activities[incident.activity], **event_types.with_reason(reason)
        )
        attempt = run.attempts.get(incident.attempt)
        if attempt and attempt.discrepancy and attempt.effect is Effect.NONE:
            _replace_inputs(run, attempt)  # a check is retried for what has been corrected
        incidents.retry(run, incident)


def _replace_inputs(run: Run, attempt: Attempt) -> None:
    try:
        copies.replace_outdated(run, attempt)
    except Stuck as stuck:
        raise WorkflowError(stuck.message) from stuck


def to_verify(run: Run, target: Target) -> list[Position]:
    node_id, candidates = _positions(run, target)
    node = run.graph.nodes.get(node_id)
    if node and node.verifies and not any(p.token and actions.retryable(run, p.token) for p in candidates):
        subjects = {p.attempt.subject for p in candidates if p.attempt}
        verified = actions.positions(run, node.verifies)
        candidates = [p for p in verified if target == node_id or (p.attempt and p.attempt.id in subjects)]
    return _allowing(run, "verify", node_id, candidates)


def verify(run: Run, target: Target, reason: str | None) -> None:
    for position in to_verify(run, target):
        if position.token:
            retry(run, position.token.id, reason)
        elif position.attempt:
            _verify_attempt(run, position.attempt, reason)


def _verify_attempt(run: Run, attempt: Attempt, reason: str | None) -> None:
    waiting = continuation.verifiers_of(run, attempt)
    for token in waiting:
        retry(run, token.id, reason)
    if not waiting:
        token = blocking.token_in_place(run, attempt, run.graph.verifier[attempt.node_id].id)
        token.subject = attempt.id
        run.emit(event_types.STAGE_RETRIED, token, verifies=attempt.id, **event_types.with_reason(reason))
        run.queue_input(tokens.arrive, token)


def to_rerun(run: Run, target: Target) -> list[Position]:
    return _allowing(run, "rerun", *_positions(run, target))


def rerun(run: Run, target: Target, reason: str | None = None) -> None:
    rerun_positions(run, to_rerun(run, target), reason)


def rerun_positions(run: Run, positions: list[Position], reason: str | None) -> None:
    for position in positions:
        if token := position.token:
            run.emit(event_types.STAGE_RERUN, token, **event_types.with_reason(reason))
            doubt_notices.allow_repeat(run, token)
            blocking.unblock(run, token)
            run.queue_input(tokens.begin, token)
            continue
        assert position.attempt
        attempt = position.attempt
        _replace_inputs(run, attempt)
        outcomes.close_incidents(run, attempt)
        run.emit(event_types.STAGE_RERUN, attempt, **event_types.with_reason(reason))
        if token := continuation.return_from_verifier(run, attempt):
            token.attempt = None
            run.queue_input(continuation.restart, token)
        else:
            run.queue_input(tokens.arrive, blocking.token_in_place(run, attempt, attempt.node_id))


def to_waive(run: Run, target: Target) -> list[Position]:
    return _allowing(run, "waive", *_positions(run, target))


def waive(run: Run, target: Target, reason: str) -> None:
    for position in to_waive(run, target):
        waivers.grant(run, position, reason)
    blocking.recheck_all(run)


def check_revoke(run: Run, attempt: Attempt) -> None:
    if not actions.is_evidence(run, attempt):
        blocker = freshness.invalid_reason(run, attempt)
        cause = blocker.text if blocker else f"nothing requires or verifies {run.title(attempt.node_id)}"
        raise WorkflowError(f"Cannot revoke {freshness.name(run, attempt)}: it is not evidence, as {cause}.")


def revoke(run: Run, attempt: Attempt, reason: str) -> None:
    attempt.revoked, attempt.waived, attempt.waiver = reason, False, None
    run.facts_changed = run.outcome_changed = True
    if attempt.unsettled:
        run.doubts_changed.add(attempt.id)
    run.emit(event_types.ATTEMPT_REVOKED, attempt, reason=reason)


def acknowledge(run: Run, number: int, reason: str | None = None) -> None:
    intent = run.intents[number]
    if intent.state is IntentState.SUPERSEDED:
        raise WorkflowError(
            f"Cannot acknowledge the intent of {run.title(intent.node_id)}: it was superseded, because what "
            "it was based on has changed. It must not be delivered."
        )
    if intent.state in UNDELIVERED:
        intent.state = IntentState.ACKNOWLEDGED
        run.emit(event_types.INTENT_ACKNOWLEDGED, run.attempts[number], **event_types.with_reason(reason))
