"""Turns what is heard of an attempt into its outcome. No token moves here, so it also works under
suspension and in an instance that has ended."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from workflow_engine import feel
from workflow_engine.core import incidents
from workflow_engine.core.evidence import currency
from workflow_engine.core.evidence.attempts import names_of
from workflow_engine.core.expressions import describe
from workflow_engine.core.records import Attempt, IncidentKind, Outcome
from workflow_engine.core.run import Run, Stuck
from workflow_engine.definition.model import Effect, Retry
from workflow_engine.errors import WorkflowError

MAX_LOSSES = 3
"""How often a lost worker's attempt is repeated without a retry policy."""


class Word(Enum):
    RETURNED = auto()
    REFUSED = auto()
    BUSINESS_ERROR = auto()
    CRASHED = auto()
    TIMED_OUT = auto()
    LOST = auto()


@dataclass(frozen=True)
class Report:
    word: Word
    result: Any = None
    """What was returned, or a business error's variables."""
    message: str = ""
    code: str | None = None
    retry: bool = True
    traceback: str | None = None
    delay: float | None = None
    """Seconds after which the other system has asked to be tried again."""


def record(run: Run, attempt: Attempt, report: Report) -> bool:
    """True if the attempt's outcome changed."""
    if attempt.reported:
        return False
    run.jobs.discard(attempt.timeout)
    attempt.timeout = None
    if report.word is not Word.TIMED_OUT:
        run.jobs.discard(attempt.lease)
        attempt.lease = None
        attempt.reported = report.word is not Word.LOST
    if attempt.outcome is not Outcome.RUNNING:
        return attempt.reported and _late(run, attempt, report)
    _decide(run, attempt, report)
    return True


def _decide(run: Run, attempt: Attempt, report: Report, **data: Any) -> None:
    attempt.ended_at = run.now
    attempt.error, attempt.traceback = report.message or None, report.traceback
    if report.word is Word.RETURNED:
        attempt.result = report.result
        outcome = _judge(run, attempt)
    elif report.word is Word.BUSINESS_ERROR:
        attempt.business_error = {
            "code": report.code,
            "message": report.message,
            "variables": report.result or {},
        }
        attempt.doubt, outcome = False, Outcome.FAILED
    else:
        outcome = _fail(run, attempt, report)
    disputed = attempt.discrepancy is not None and attempt.effect is not Effect.NONE
    _set(run, attempt, outcome, unsettled=outcome is Outcome.UNKNOWN or disputed)
    details = {"error": attempt.error, "discrepancy": attempt.discrepancy, "again": attempt.again, **data}
    run.emit(f"attempt.{outcome}", attempt, **{name: value for name, value in details.items() if value})
    subject = run.attempts.get(attempt.subject)
    if (
        subject
        and subject.outcome is Outcome.UNKNOWN
        and outcome is Outcome.SUCCEEDED
        and run.node(attempt).accept
    ):
        settle(run, subject, Outcome.SUCCEEDED, currency.name(run, attempt), None)


def _fail(run: Run, attempt: Attempt, report: Report) -> Outcome:
    attempt.refused = report.word is Word.REFUSED
    if attempt.refused and attempt.doubt:
        attempt.error = f"{attempt.error or 'Refused'} (an earlier call under this key may have taken effect)"
    if not attempt.refused and not attempt.inline and attempt.effect is not Effect.NONE:
        attempt.doubt = True
    attempt.delay = report.delay or 0
    policy = run.node(attempt).retry or (None if report.delay is None else Retry())
    if report.retry and not attempt.abandoned and not (attempt.doubt and attempt.effect is Effect.ONCE):
        if policy and attempt.retries < policy.max_retries:
            attempt.again = True
            attempt.retries += 1
        elif report.word is Word.LOST and attempt.losses < MAX_LOSSES:
            attempt.again = True
            attempt.losses += 1
    return Outcome.UNKNOWN if attempt.doubt and not attempt.again else Outcome.FAILED


def _judge(run: Run, attempt: Attempt) -> Outcome:
    accepted, values = acceptance(run, attempt, attempt.result)
    if accepted:
        attempt.doubt = False
        return Outcome.SUCCEEDED
    condition = (run.node(attempt).accept or "").strip()
    compared = ", ".join(f"{text} = {describe(value)}" for text, value in values.items())
    verdict = "is false" if accepted is False else "is neither true nor false"
    attempt.error = f"`{condition}` {verdict}" + (f" for {compared}" if compared else "")
    if accepted is None and attempt.effect is not Effect.NONE and not attempt.inline:
        return Outcome.UNKNOWN
    attempt.discrepancy = {"condition": condition, "values": values}
    return Outcome.FAILED


def acceptance(run: Run, attempt: Attempt, result: Any) -> tuple[bool | None, Mapping[str, Any]]:
    """The value of `accept`, and the values it compared. It sees the attempt's inputs, not today's."""
    condition = run.node(attempt).accept
    if not condition:
        return True, {}
    names = {**(attempt.bound or {}), **(attempt.inputs or {}), **names_of(run, attempt)}
    names |= {"result": result, feel.NOW: run.now}
    expression = feel.parse(condition)
    try:
        value = expression.evaluate(names)
        return (value if isinstance(value, bool) else None), {} if value is True else expression.operands(
            names
        )
    except WorkflowError:
        return None, {}


def _late(run: Run, attempt: Attempt, report: Report) -> bool:
    """The handler has answered after its attempt timed out, was given up for lost, or was settled."""
    proven = _proves(run, attempt, report)
    if attempt.outcome is Outcome.UNKNOWN and (proven or report.word is Word.RETURNED):
        attempt.doubt = False
        _decide(run, attempt, report, late=True)
        attempt.settled_by = None if attempt.unsettled else "late report"
        return True
    run.emit("attempt.reported_late", attempt, word=report.word.name.lower(), message=report.message)
    if report.word is Word.RETURNED and attempt.result is None:
        attempt.result = report.result
    if attempt.settled_by is None or proven is None:
        return False
    # A result that is not accepted does not show that nothing happened.
    if proven is not attempt.outcome or (report.word is Word.RETURNED and proven is Outcome.FAILED):
        _contradict(run, attempt, report)
    return True


def _proves(run: Run, attempt: Attempt, report: Report) -> Outcome | None:
    if report.word is Word.RETURNED:
        return {True: Outcome.SUCCEEDED, False: Outcome.FAILED, None: None}[
            acceptance(run, attempt, report.result)[0]
        ]
    if report.word is Word.BUSINESS_ERROR:
        return Outcome.FAILED
    # A refusal speaks for its own call only, and an idempotent one may have had predecessors.
    alone = attempt.effect is Effect.ONCE or not (attempt.retries or attempt.losses)
    return Outcome.FAILED if report.word is Word.REFUSED and alone else None


def _contradict(run: Run, attempt: Attempt, report: Report) -> None:
    attempt.contradicted = True
    attempt.waived, attempt.waiver = False, None
    _set(run, attempt, attempt.outcome, unsettled=True)
    said = f"returned {describe(report.result)}" if report.word is Word.RETURNED else "reported a failure"
    message = (
        f"A late report contradicts a settlement: {currency.name(run, attempt)} was settled as "
        f"{attempt.outcome} by {attempt.settled_by}, but its handler {said}. Find out which is true, "
        "and settle it again."
    )
    incidents.record(run, Stuck(IncidentKind.CONTRADICTION, message, None, attempt.id), attempt.node_id, None)


def settle(run: Run, attempt: Attempt, outcome: Outcome, by: str, note: str | None) -> None:
    attempt.settled_by, attempt.note = by, note
    attempt.ended_at = attempt.ended_at or run.now
    attempt.doubt = attempt.contradicted = attempt.again = False
    _set(run, attempt, outcome, unsettled=False)
    close_incidents(run, attempt)
    run.emit("attempt.settled", attempt, outcome=outcome.value, by=by, note=note)


def close_incidents(run: Run, attempt: Attempt) -> None:
    for incident in run.incidents.find("attempt", attempt.id):
        incidents.resolve(run, incident)


def give_up(run: Run, attempt: Attempt, why: str) -> None:
    """No answer is awaited any more. What may have had an effect is unknown from now on."""
    in_flight = attempt.outcome is Outcome.RUNNING and (attempt.lease is not None or attempt.inline)
    may_have_acted = in_flight and attempt.effect is not Effect.NONE and not attempt.inline
    if may_have_acted or (attempt.again and attempt.doubt):
        outcome = Outcome.UNKNOWN
        attempt.doubt = True
    elif attempt.outcome is Outcome.RUNNING and not in_flight:
        outcome = Outcome.CANCELLED
    else:
        attempt.again = False
        return
    attempt.error, attempt.ended_at, attempt.again = why, run.now, False
    _set(run, attempt, outcome, unsettled=outcome is Outcome.UNKNOWN)
    run.emit(f"attempt.{outcome}", attempt, error=why)


def _set(run: Run, attempt: Attempt, outcome: Outcome, *, unsettled: bool) -> None:
    run.instance.unsettled += unsettled - attempt.unsettled
    attempt.outcome, attempt.unsettled = outcome, unsettled
    run.facts_changed = True
