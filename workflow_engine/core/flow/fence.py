"""After a restore, an instance may already have done what it is about to do.

A fenced instance goes on, but makes no `once` call. Each is recorded as an attempt of unknown outcome, which
a verifier or a person settles like any other. Its intents wait too.
"""

from workflow_engine.core.evidence.outcomes import Report, ReportKind
from workflow_engine.core.flow import continuation
from workflow_engine.core.state import event_numbers, event_types
from workflow_engine.core.state.records import Activity, Attempt, Intent, IntentState
from workflow_engine.core.state.run import Run
from workflow_engine.definition.model import Effect

WITHHELD = (
    "The call was withheld, because it may have been made after the backup that the database was restored "
    "from. Look in the other system, then settle it or release the instance"
)


def apply(run: Run) -> None:
    instance = run.instance
    event_numbers.skip(run)
    instance.fenced, instance.fenced_after = True, instance.last_attempt
    run.emit(event_types.INSTANCE_FENCED)
    for intent in run.intents.find("state", IntentState.RECORDED):
        withhold_intent(run, intent)


def withhold_intent(run: Run, intent: Intent) -> None:
    intent.state = IntentState.FENCED
    run.emit(event_types.INTENT_FENCED, run.attempts[intent.id])


def withhold(run: Run, token: Activity, attempt: Attempt) -> bool:
    """Whether the call of an attempt that has just started must not be made."""
    instance = run.instance
    is_cleared = token.cleared_attempt > instance.fenced_after
    if not instance.fenced or attempt.effect is not Effect.ONCE or is_cleared:
        return False
    attempt.withheld = True
    continuation.apply_report(run, attempt, Report(ReportKind.CRASHED, message=WITHHELD))
    return True


def assume_key_used(run: Run, token: Activity, attempt: Attempt) -> None:
    """After a restore an idempotent call may have been made already, whatever a refusal now says."""
    instance = run.instance
    if instance.fenced and attempt.effect is Effect.IDEMPOTENT and not attempt.effect_in_doubt:
        earlier = run.attempts.find("activity", token.id)
        is_settled = any(found.settled_by_hand and found.id > instance.fenced_after for found in earlier)
        attempt.effect_in_doubt = not is_settled


def withheld(run: Run) -> list[Attempt]:
    return [attempt for attempt in run.unsettled() if attempt.withheld and not attempt.waived]


def drop_if_idle(run: Run) -> None:
    """Remove the fence of an ended instance once a release would have nothing left to do."""
    if run.instance.state.ended and not (
        run.open_calls() or withheld(run) or run.intents.find("state", IntentState.FENCED)
    ):
        run.instance.fenced = False
