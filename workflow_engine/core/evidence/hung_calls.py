"""The incident for a call that does not return. It lasts as long as the call does."""

from workflow_engine.core.state import incidents
from workflow_engine.core.state.records import RUNNING, Attempt, IncidentKind
from workflow_engine.core.state.run import Run, Stuck


def report(run: Run, attempt: Attempt, *, blocks_others: bool) -> None:
    """Open the incident. A call that no token waits for gets one only if it keeps others from starting."""
    is_awaited = attempt.outcome is RUNNING and not attempt.abandoned
    if attempt.lease_job is None or not (is_awaited or blocks_others):
        return
    if any(found.kind is IncidentKind.HUNG for found in run.incidents.find("attempt", attempt.id)):
        return
    call = f"The call of {run.title(attempt.node_id)} on worker '{attempt.worker}'"
    if is_awaited:
        message = (
            f"{call} has not returned for a long time. Restart that worker if the call hangs. "
            "If it is meant to take this long, give the task a `timeout`."
        )
    else:
        message = (
            f"{call} still hangs, and no other call of its handler can start there. Restart that worker."
        )
    stuck = Stuck(IncidentKind.HUNG, message, None, attempt.id)
    incidents.record(run, stuck, attempt.node_id, attempt.activity if is_awaited else None)


def resolve(run: Run, attempt: Attempt) -> None:
    for incident in run.incidents.find("attempt", attempt.id):
        if incident.kind is IncidentKind.HUNG:
            incidents.resolve(run, incident)
