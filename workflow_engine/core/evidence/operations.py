"""The operator's answers to doubt and failure: settle, retry, verify, rerun, waive, revoke."""

from typing import Any

from workflow_engine.core import incidents, tokens, variables
from workflow_engine.core.elements.tasks import withdraw
from workflow_engine.core.evidence import actions, attempts, blocking, currency, gate, outcomes, sequel
from workflow_engine.core.evidence.actions import Position
from workflow_engine.core.places import place_of
from workflow_engine.core.records import Attempt, IncidentKind, IntentState, Outcome, Wait
from workflow_engine.core.run import Run
from workflow_engine.errors import WorkflowError

Target = str | int
"""A node's id, or an activity's."""


def settle(run: Run, attempt: Attempt, outcome: Outcome, note: str, result: Any, *, force: bool) -> None:
    name = currency.name(run, attempt)
    lease = run.jobs.get(attempt.lease)
    if not attempt.unsettled and not (lease and attempt.outcome is Outcome.RUNNING):
        raise WorkflowError(
            f"Cannot settle {name}: it is {attempt.outcome}, and nothing about it is in doubt."
        )
    is_running = lease is not None and lease.due > run.now
    if is_running and not force and (outcome is Outcome.FAILED or not attempt.unsettled):
        raise WorkflowError(
            f"Cannot settle {name} as {outcome}: its call is still running on worker '{attempt.worker}'. "
            "Wait for its report, or force the settlement."
        )
    if result is not None:
        attempt.result = result
    attempt.by_hand = True
    if outcome is Outcome.FAILED:
        attempt.waived, attempt.waiver = False, None
    outcomes.settle(run, attempt, outcome, run.actor or "an operator", note)
    sequel.follow(run, attempt)


def _positions(run: Run, target: Target) -> list[Position]:
    if isinstance(target, str):
        return actions.positions(run, target)
    if token := run.activities.get(target):
        return [Position(token.node_id, token, run.attempts.get(token.attempt))]
    return [
        Position(attempt.node_id, None, attempt) for attempt in run.attempts.find("activity", target)[-1:]
    ]


def _allowing(run: Run, operation: str, target: Target, candidates: list[Position]) -> list[Position]:
    offered = [(position, [offer.name for offer in actions.offers(run, position)]) for position in candidates]
    if chosen := [position for position, names in offered if operation in names]:
        return chosen
    raise _refusal(run, operation, target, candidates)


def _refusal(run: Run, operation: str, target: Target, candidates: list[Position]) -> WorkflowError:
    names = {offer.name: None for position in candidates for offer in actions.around(run, position)}
    doubts = [doubt for p in candidates if (at := p.token or p.attempt) for doubt in gate.in_doubt(run, at)]
    if run.instance.state.ended:
        cause = f"the instance is {run.instance.state}"
    elif doubts:
        cause = currency.doubt_about(run, doubts[0]).text
    else:
        cause = "nothing there calls for it"
    title = (
        run.title(target if isinstance(target, str) else candidates[0].node_id)
        if candidates
        else f"'{target}'"
    )
    return WorkflowError(
        f"Cannot {operation} {title}: {cause}. Allowed now: {', '.join(names) or 'nothing'}."
    )


def retry(run: Run, target: Target) -> None:
    candidates = _positions(run, target)
    found = [incident for p in candidates if p.token for incident in actions.retryable(run, p.token)]
    if not found:
        raise _refusal(run, "retry", target, candidates)
    for incident in found:
        run.emit("stage.retried", run.activities[incident.activity])
        incidents.retry(run, incident)


def verify(run: Run, target: Target) -> None:
    candidates = _positions(run, target)
    node = run.graph.nodes.get(candidates[0].node_id if candidates else str(target))
    if node and node.verifies and not any(position.token for position in candidates):
        candidates = actions.positions(run, node.verifies)
    for position in _allowing(run, "verify", target, candidates):
        attempt = position.attempt
        waiting = (
            [position.token]
            if position.token
            else sequel.verifiers_of(run, run.attempts[attempt.id if attempt else None])
        )
        for token in waiting:
            retry(run, token.id)
        if attempt and not waiting:
            token = blocking.token_in_place(run, attempt, run.graph.verifier[attempt.node_id].id)
            token.subject = attempt.id
            run.emit("stage.retried", token)
            run.receive(tokens.arrive, token)


def rerun(run: Run, target: Target) -> None:
    for position in _allowing(run, "rerun", target, _positions(run, target)):
        assert position.attempt
        attempt = position.attempt
        outcomes.close_incidents(run, attempt)
        run.emit("stage.rerun", attempt)
        if token := sequel.recall(run, attempt):
            token.attempt = None
            run.receive(sequel.restart, token)
        else:
            run.receive(tokens.arrive, blocking.token_in_place(run, attempt, attempt.node_id))


def waive(run: Run, target: Target, reason: str) -> None:
    for position in _allowing(run, "waive", target, _positions(run, target)):
        for attempt in _to_waive(run, position):
            subject = run.attempts.get(attempt.subject)
            if subject and subject.unsettled and not subject.waived:
                _waive(run, subject, reason)  # going on without the verifier is going on without knowing
            _waive(run, attempt, reason)
            if token := attempts.token_of(run, attempt):
                incidents.release(run, token)
                run.hold(token, None)
                run.receive(sequel.conclude, token, attempt.id)


def _to_waive(run: Run, position: Position) -> list[Attempt]:
    """A waiver lives on an attempt, so a stage that has none gets one that never ran."""
    token, attempt = position.token, position.attempt
    if (
        token
        and token.wait in (Wait.WORKER, Wait.RESULT, Wait.PERSON)
        and not (attempt and attempt.unsettled)
    ):
        withdraw(run, token, "It was waived")
        run.jobs.discard(token.job)
        attempt = None
    if attempt:
        return [attempt]
    requests = [i for i in run.incidents.find("kind", IncidentKind.STUCK) if i.node_id == position.node_id]
    blanks = []
    for seeker in [token] if token else [run.activities[request.activity] for request in requests]:
        place = place_of(run, seeker)
        blank = Attempt(
            0, position.node_id, token.id if token else 0, run.now, Outcome.CANCELLED, reported=True
        )
        blank.scopes, blank.path, blank.subject = place.scopes, place.path, token.subject if token else None
        blank.ended_at, blank.error = run.now, "It was waived without a run"
        blanks.append(attempts.start(run, token, blank))
    return blanks


def _waive(run: Run, attempt: Attempt, reason: str) -> None:
    """The waiver holds for the variables as they are now. A further change makes it stale."""
    reads: dict[str, int] = {}
    pending = [attempt]
    while pending:
        current = pending.pop()
        pending += currency.basis(run, current)
        reads |= {
            at: version
            for at in current.reads or ()
            if (version := variables.version_at(run, at)) is not None
        }
    attempt.waived, attempt.revoked = True, None
    attempt.waiver = {"reason": reason, "by": run.actor, "reads": reads}
    outcomes.close_incidents(run, attempt)
    run.facts_changed = True
    run.emit("stage.waived", attempt, reason=reason)


def revoke(run: Run, attempt: Attempt, reason: str) -> None:
    if attempt.revoked is not None or not (attempt.outcome is Outcome.SUCCEEDED or attempt.waived):
        state = "already revoked" if attempt.revoked is not None else attempt.outcome
        raise WorkflowError(
            f"Cannot revoke {currency.name(run, attempt)}: it is {state}, and so not evidence."
        )
    attempt.revoked, attempt.waived, attempt.waiver = reason, False, None
    run.facts_changed = True
    run.emit("attempt.revoked", attempt, reason=reason)


def acknowledge(run: Run, number: int) -> None:
    intent = run.intents[number]
    if intent.state is IntentState.SUPERSEDED:
        raise WorkflowError(
            f"Cannot acknowledge the intent of {run.title(intent.node_id)}: it was superseded, because what "
            "it was based on has changed. It must not be delivered."
        )
    if intent.state is IntentState.RECORDED:
        intent.state = IntentState.ACKNOWLEDGED
        run.emit("intent.acknowledged", run.attempts[number])
