"""Reacts to changed variables and outcomes: supersedes intents, reopens tasks, and unblocks tokens."""

from workflow_engine.core.elements.tasks import withdraw
from workflow_engine.core.evidence import copies, freshness
from workflow_engine.core.flow import blocking, continuation
from workflow_engine.core.state import event_types, incidents, steps
from workflow_engine.core.state.records import UNDELIVERED, Activity, IncidentKind, IntentState, Wait
from workflow_engine.core.state.run import STEPS, Run, step
from workflow_engine.definition.model import Effect


def is_needed(run: Run) -> bool:
    return bool(run.instance.blocked or run.graph.evidence_stages)


def supersede_stale_intents(run: Run) -> None:
    """This runs at once, even while suspended, so that a consumer is never handed a stale intent."""
    for intent in [found for state in UNDELIVERED for found in run.intents.find("state", state)]:
        attempt = run.attempts[intent.id]
        if blocker := freshness.invalid_reason(run, attempt):
            intent.state = IntentState.SUPERSEDED
            run.emit(event_types.INTENT_SUPERSEDED, attempt, reason=blocker.text)


@step("review_evidence")
def review_evidence(run: Run, root: Activity) -> None:
    _reopen_user_tasks(run)
    _retry_corrected(run)
    for blocked_token in run.activities.find("wait", Wait.BLOCKED) if run.instance.blocked else ():
        if blocking.is_calling(run, blocked_token.blocked_behind):
            continue
        if blocked_token.resume and blocked_token.wait is Wait.BLOCKED and run.is_live(blocked_token):
            steps.run_now(run, STEPS[blocked_token.resume[0]], blocked_token)


def _reopen_user_tasks(run: Run) -> None:
    """Nobody should be asked to decide on values that no longer hold."""
    for stage in sorted(run.graph.evidence_stages.intersection(run.instance.tokens)):
        for task in run.user_tasks.find("node_id", stage):
            attempt = run.attempts[task.id]
            # Opening it again would not bring a newer copy.
            check = freshness.invalid_dependency if copies.outdated(run, attempt) else freshness.outdated
            if (blocker := check(run, attempt)) and not attempt.subject:
                token = run.activities[task.activity]
                withdraw(run, token, f"Opened again because {blocker.text}")
                run.queue_last(continuation.restart, token)


def _retry_corrected(run: Run) -> None:
    for incident in run.incidents.find("kind", IncidentKind.DISCREPANCY):
        attempt = run.attempts[incident.attempt]
        if attempt.effect is not Effect.NONE or incident.activity is None:
            continue
        # A verifier's subject being in doubt is why it ran, not a correction.
        check = freshness.inputs_changed if attempt.subject else freshness.outdated
        if check(run, attempt) and not copies.outdated(run, attempt):
            incidents.retry(run, incident)
