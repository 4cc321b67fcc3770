"""The states of an attempt, and the one table of the transitions between them.

A state is stored as four fields of the attempt, which only `move` writes. Whether an attempt is waived,
revoked, abandoned or stale is independent of its state.
"""

from enum import StrEnum

from workflow_engine.core.state import records
from workflow_engine.core.state.records import Attempt, Outcome


class AttemptState(StrEnum):
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    UNKNOWN = "unknown"
    CANCELLED = "cancelled"
    RETRIED = "retried"
    """It failed, and the engine follows it with another attempt."""
    DISPUTED = "disputed"
    """It may have had an effect, and `accept` rejected its result."""
    CONTRADICTED = "contradicted"
    """It was settled, and a late report says otherwise."""


RUNNING, SUCCEEDED, FAILED, UNKNOWN, CANCELLED, RETRIED, DISPUTED, CONTRADICTED = AttemptState

UNSETTLED = frozenset({UNKNOWN, DISPUTED, CONTRADICTED})
"""In these states nobody knows what the call did, so whatever depends on it is blocked."""

_REPORTED = {SUCCEEDED, FAILED, UNKNOWN, RETRIED, DISPUTED}

TRANSITIONS = {
    "report": {RUNNING: _REPORTED, UNKNOWN: _REPORTED},
    "give up": {RUNNING: {UNKNOWN, CANCELLED}, RETRIED: {UNKNOWN, FAILED}},
    "settle": {state: {SUCCEEDED, FAILED} for state in (RUNNING, UNKNOWN, DISPUTED, CONTRADICTED)},
    "contradict": {SUCCEEDED: {CONTRADICTED}, FAILED: {CONTRADICTED}},
}
"""Cause -> state before -> the possible states after."""

_STATES = {outcome: AttemptState(outcome) for outcome in Outcome}
_OUTCOMES = {state: outcome for outcome, state in _STATES.items()}
_OUTCOMES[RETRIED] = _OUTCOMES[DISPUTED] = Outcome.FAILED


def state_of(attempt: Attempt) -> AttemptState:
    if attempt.unsettled and attempt.outcome is not Outcome.UNKNOWN:
        return CONTRADICTED if attempt.contradicted else DISPUTED
    return RETRIED if attempt.will_retry else _STATES[attempt.outcome]


def move(attempt: Attempt, cause: str, after: AttemptState) -> None:
    """Put an attempt into another state. A transition that the table lacks is a fault of the engine."""
    before = RUNNING if attempt.outcome is records.RUNNING else state_of(attempt)
    if after not in TRANSITIONS[cause].get(before, ()):
        raise RuntimeError(f"Attempt {attempt.id} cannot go from {before} to {after} by '{cause}'")
    attempt.outcome = _OUTCOMES.get(after, attempt.outcome)  # a contradicted one keeps what was settled
    if before is not RUNNING or after is not SUCCEEDED:  # the usual case leaves the flags at their defaults
        attempt.unsettled, attempt.will_retry = after in UNSETTLED, after is RETRIED
        attempt.contradicted = after is CONTRADICTED


def cancel_retry(attempt: Attempt) -> None:
    if attempt.will_retry:
        move(attempt, "give up", FAILED)
