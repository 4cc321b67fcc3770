"""What the checks have in common."""

from enum import StrEnum
from typing import NamedTuple

from workflow_engine.core.state import incidents
from workflow_engine.core.state.records import ROOT, Activity, IncidentKind, Wait
from workflow_engine.core.state.run import STEP_NAMES, Run, StepFunction, Stuck


class Kind(StrEnum):
    TOKEN_WITHOUT_WAIT = "token_without_wait"
    WAIT_WITHOUT_TOKEN = "wait_without_token"
    LOST_JOB = "lost_job"
    WRONG_COUNTER = "wrong_counter"
    FAMILY = "family"
    MISSING_FILE = "missing_file"
    UNREADABLE = "unreadable"


class Fault(NamedTuple):
    kind: Kind
    message: str
    remedy: str


def is_queued(run: Run, token: Activity) -> bool:
    """Whether a step for the token is still to run, in which case its wait may be over already."""
    return any(step[1] == token.id for queue in (run.agenda, run.reviews, run.inbox) for step in queue)


def open_incident(run: Run, token: Activity, message: str, retry: StepFunction) -> str:
    """Returns the remedy's text. It ignores `on_incident`, because a repair must not end an instance."""
    if token.id != ROOT:
        run.set_wait(token, Wait.INCIDENT)
    stuck = Stuck(IncidentKind.STUCK, message)
    incidents.record(run, stuck, token.node_id, token.id, [STEP_NAMES[retry]])
    return "open an incident, since an operator must decide"
