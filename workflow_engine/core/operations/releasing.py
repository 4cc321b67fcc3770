"""Releases an instance that was fenced after a restore, so that it makes the calls that it withheld."""

from workflow_engine.core.flow import fence
from workflow_engine.core.operations import actions, resolutions
from workflow_engine.core.state import event_types, outbox
from workflow_engine.core.state.records import IntentState, Outcome
from workflow_engine.core.state.run import Run
from workflow_engine.errors import WorkflowError

RELEASE = "release"
"""The name of the notice to a called instance, and of the batch action."""


def check_release(run: Run) -> None:
    if not run.instance.fenced:
        raise WorkflowError(f"Cannot release instance '{run.instance.id}': it is not fenced.")


def release(run: Run, reason: str | None) -> None:
    """Record an operator's statement that the withheld calls were not made, and make them."""
    run.instance.fenced = False
    run.emit(event_types.INSTANCE_RELEASED, **event_types.with_reason(reason))
    for attempt in fence.withheld(run):
        resolutions.check_settle(run, attempt, Outcome.FAILED, None, False)
        resolutions.settle(run, attempt, Outcome.FAILED, "Released after a restore", None, False)
        token = run.activities.get(attempt.activity)
        if token and token.attempt == attempt.id and actions.retryable(run, token):
            resolutions.retry(run, token.id)
    for intent in run.intents.find("state", IntentState.FENCED):
        intent.state = IntentState.RECORDED
        run.emit(event_types.INTENT_RECORDED, run.attempts[intent.id])
    run.outbox.extend(outbox.Notice(call.child_id, RELEASE, {"reason": reason}) for call in run.open_calls())


def release_if_fenced(run: Run, reason: str | None) -> None:
    if run.instance.fenced:
        release(run, reason)
