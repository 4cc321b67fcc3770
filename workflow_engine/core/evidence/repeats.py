"""A token that waited for the outcome of an effect does not repeat that effect when it proves a success.

It stays blocked until an operator says that it is to run again (`rerun`) or to go on without (`waive`).
"""

from contextlib import suppress

from workflow_engine.core import incidents
from workflow_engine.core.evidence import currency, items
from workflow_engine.core.evidence.currency import Gap, Lack
from workflow_engine.core.expressions import Context
from workflow_engine.core.places import lane_of, tokens_in_lane
from workflow_engine.core.records import BODY, FAILED, UNDO, Activity, Attempt, Call, Doubt, Wait
from workflow_engine.core.run import Run, Stuck

BEGIN = "begin"
"""The step that starts an activity's work."""


def inputs_of(run: Run, attempt: Attempt) -> str | None:
    """A digest by which another run can show that it is for something else. None if no run can.

    An attempt whose token was cancelled has moved nothing, so whatever comes next is another try of it.
    """
    node = run.graph.nodes.get(attempt.node_id)
    return items.digest(attempt.inputs) if node and node.inputs and not attempt.abandoned else None


def is_yet_to_act(run: Run, token: Activity) -> bool:
    if token.done or token.role in (BODY, UNDO) or token.wait is Wait.CALLED_INSTANCE:
        return False
    last = run.attempts.get(token.attempt)
    return last is None or (last.outcome is FAILED and not (last.doubt or last.unsettled or last.waived))


def would_call_anew(run: Run, token: Activity) -> bool:
    return any(incident.retry == [BEGIN] for incident in incidents.held_by(run, token))


def review_own(run: Run, attempt: Attempt, *, succeeded: bool) -> None:
    """An attempt has proved a success, or has come into doubt."""
    if not succeeded:
        if attempt.contradicted:
            release(run, currency.name(run, attempt))
        return
    if attempt.path and not attempt.abandoned:
        # Of ten thousand items that wait for their turn, none is this one: its token is still there.
        found = [token for token in _blocked(run) if lane_of(run, token) == lane_of(run, attempt)]
    else:
        found = tokens_in_lane(run, attempt)
    for token in found:
        if token.attempt != attempt.id and is_yet_to_act(run, token):
            _hold(run, token, currency.name(run, attempt), inputs_of(run, attempt))


def release(run: Run, name: str) -> None:
    """The success of that attempt is in doubt again."""
    for token in _blocked(run):
        if token.repeats == name:
            token.repeats = None


def _blocked(run: Run) -> list[Activity]:
    return run.activities.find("wait", Wait.BLOCKED) if run.instance.blocked else []


def hold_for_other(run: Run, token: Activity, doubt: Doubt, call: Call | None) -> None:
    if token.node_id not in run.graph.calls:
        _hold(run, token, doubt.name, doubt.inputs)
    elif call and token.id == call.activity and would_call_anew(run, token):
        token.repeats = doubt.name
        incidents.release(run, token)
        run.hold(token, None)
        run.inbox.append([BEGIN, token.id])
    else:
        _hold(run, token, doubt.name, call.inputs if call else None)


def _hold(run: Run, token: Activity, name: str, inputs: str | None) -> None:
    if token.node_id in run.graph.compensation_handlers:
        return  # each of its runs undoes another completion
    declared = run.node(token).inputs
    with suppress(Stuck):
        if inputs and declared and items.digest(Context(run, token).fill(declared)) != inputs:
            return
    token.repeats = name


def gaps(token: Activity) -> list[Gap]:
    if not token.repeats:
        return []
    text = f"{token.repeats} has proved to have succeeded, and another run would repeat its effect"
    return [Gap(Lack.REPEAT, text, culprit=token.node_id)]
