"""Takes the fence of an instance down, and has it make the calls that it has withheld."""

from workflow_engine.core.flow import fence
from workflow_engine.core.operations import actions, resolutions
from workflow_engine.core.state import event_types, outbox
from workflow_engine.core.state.records import IntentState, Outcome
from workflow_engine.core.state.run import Run
from workflow_engine.errors import WorkflowError

RELEASE = "release"
"""The name of the notice to a called instance, and of the batch action."""


def release(run: Run, reason: str | None) -> None:
    """An operator's word that the calls which are still to be settled or to come have not been made."""
    instance = run.instance
    if not instance.fenced:
        raise WorkflowError(f"Cannot release instance '{instance.id}': it is not fenced.")
    instance.fenced = False
    run.emit(event_types.INSTANCE_RELEASED, **({"reason": reason} if reason else {}))
    for attempt in fence.withheld(run):
        resolutions.settle(run, attempt, Outcome.FAILED, "Released after a restore", None, force=False)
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
