"""A waiver lets work go on without evidence. It is stored on an attempt, and covers as little as it can."""

from typing import Any

from workflow_engine import feel
from workflow_engine.core.elements.tasks import withdraw
from workflow_engine.core.evidence import attempts, copies, doubt_notices, freshness, lookup, outcomes
from workflow_engine.core.evidence.freshness import BlockerKind
from workflow_engine.core.flow import blocking, continuation
from workflow_engine.core.operations import actions
from workflow_engine.core.operations.actions import Position
from workflow_engine.core.state import attempt_states, event_types, incidents, variables
from workflow_engine.core.state.places import multi_instance_around, place_of
from workflow_engine.core.state.records import Activity, Attempt, Outcome, Wait
from workflow_engine.core.state.run import Run
from workflow_engine.definition.forms import variables_relied_on
from workflow_engine.definition.graph import TOP
from workflow_engine.definition.model import Node
from workflow_engine.definition.templates import expressions_in


def grant(run: Run, position: Position, reason: str) -> None:
    if position.token and actions.would_repeat(run, position.token):
        run.emit(event_types.STAGE_WAIVED, position.token, reason=reason)
        doubt_notices.allow_repeat(run, position.token)
        blocking.unblock(run, position.token)
        run.queue_input(continuation.skip, position.token)
        return
    for attempt in _to_waive(run, position):
        subject = run.attempts.get(attempt.subject)
        # Waiving a verifier also waives the unsettled attempt that it was to verify.
        for each in [subject, attempt] if subject and subject.unsettled and not subject.waived else [attempt]:
            _waive(run, each, reason)
            if token := attempts.token_of(run, each):
                incidents.release(run, token)
                run.set_wait(token, None)
                run.queue_input(continuation.conclude, token, each.id)


def _to_waive(run: Run, position: Position) -> list[Attempt]:
    token, attempt = position.token, position.attempt
    is_unsettled = attempt is not None and attempt.unsettled
    if token and token.wait in (Wait.WORKER, Wait.RESULT, Wait.PERSON) and not is_unsettled:
        withdraw(run, token, "It was waived")
        run.jobs.discard(token.job)
        token.job = attempt = None
    if attempt:
        return [attempt]
    if token:
        return [attempts.start(run, token, _blank(run, position.node_id, token))]
    asking = [r for r in actions.requests(run) if r.node_id == position.node_id and r.attempt is None]
    blanks = [_blank(run, position.node_id, run.activities[request.activity]) for request in asking]
    for request in asking:
        incidents.resolve(run, request)
    return [attempts.start(run, None, blank) for blank in blanks]


def _blank(run: Run, node_id: str, blocked_token: Activity) -> Attempt:
    """Make an attempt that never ran, for a stage that has no attempt to store the waiver on."""
    node, place = run.graph.nodes[node_id], place_of(run, blocked_token)
    own = blocked_token.node_id == node_id
    token_id = blocked_token.id if own else 0
    blank = Attempt(0, node_id, token_id, run.now, outcome=Outcome.CANCELLED, handler_answered=True)
    blank.scopes, blank.path = place.scopes, place.path
    blank.context = variables.local_values(run, blocked_token)
    blank.ended_at, blank.error = run.now, "It was waived without a run"
    newest = lookup.to_verify(run, blank, place)
    blank.subject = (blocked_token.subject if own else None) or (newest.id if newest else None)
    blank.reads = _would_read(run, node, blocked_token) or None
    return blank


def _would_read(run: Run, node: Node, blocked_token: Activity) -> dict[str, int]:
    """Return the reads of a stage's inputs and items, as far as they can be told without running it."""
    around = [run.graph.nodes[name] for name in run.graph.ancestors(node.id) if name != TOP]
    unentered = [scope for scope in around if scope.id not in place_of(run, blocked_token).scopes]
    texts = [text for each in (node, *unentered) for text in expressions_in(each.inputs or {})]
    for name in multi_instance_around(run.graph, node.id):
        texts += [spec.items] if (spec := run.graph.nodes[name].for_each) and spec.items else []
    context = copies.TracingContext(run, blocked_token)
    names = {name for text in texts for name in feel.parse(text).names} - {"attempt"}
    for name in sorted(names | (variables_relied_on(node.form) - set(node.inputs or ()))):
        context.get(name)
    return variables.versions_now(run, context.reads)


def _waive(run: Run, attempt: Attempt, reason: str) -> None:
    waiver: dict[str, Any] = {"reason": reason, "by": run.actor}
    if not _is_about_doubt(run, attempt):
        addresses = {
            address
            for each in (attempt, *freshness.dependencies(run, attempt, past_waivers=True))
            for address in (*(each.reads or ()), *copies.collection_sources(each.copies))
        }
        waiver["reads"] = variables.versions_now(run, addresses)
        waiver["despite"] = list(freshness.dependency_problems(run, attempt))
    attempt.waived, attempt.waiver, attempt.revoked = True, waiver, None
    attempt_states.cancel_retry(attempt)
    outcomes.close_incidents(run, attempt)
    if attempt.unsettled:
        run.doubts_changed.add(attempt.id)
    run.facts_changed = True
    run.emit(event_types.STAGE_WAIVED, attempt, reason=reason)


def _is_about_doubt(run: Run, attempt: Attempt) -> bool:
    """Whether the waiver covers only the unknown outcome. Then a changed input still makes the stage
    stale."""
    if attempt.unsettled and not attempt.waived:
        return True
    subject, blocker = run.attempts.get(attempt.subject), freshness.invalid_reason(run, attempt)
    is_sound = subject is not None and (subject.waived or subject.outcome is Outcome.SUCCEEDED)
    return is_sound and not (blocker and blocker.kind is BlockerKind.STALE)
