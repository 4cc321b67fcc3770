"""Gives a replay the recorded calls of handlers, and their reports. No handler is called."""

from datetime import timedelta

from workflow_engine.core import jobs
from workflow_engine.core.evidence import preconditions
from workflow_engine.core.evidence.outcomes import TIMED_OUT
from workflow_engine.core.flow import continuation
from workflow_engine.core.state.records import Activity, Attempt, Wait
from workflow_engine.definition.schedule import parse_duration
from workflow_engine.runtime.backtests.recording.past import stage_of
from workflow_engine.runtime.backtests.records import Input
from workflow_engine.runtime.backtests.replay.member import Member

_LEASE = timedelta(days=1)
"""No lease runs out in a replay. A worker that was really lost is a report like any other."""


def call(member: Member, found: Input) -> bool:
    if found.attempt is None:
        _claim_without_attempt(member, found)
        return True
    if found.attempt in member.pairs.replayed:
        return True
    recorded = member.past.attempts[found.attempt]
    if not member.is_running or (token := _token_for(member, found, recorded)) is None:
        return False
    _claim(member, token, recorded)
    return found.attempt in member.pairs.replayed


def _token_for(member: Member, found: Input, recorded: Attempt) -> Activity | None:
    run, items = member.run, tuple((recorded.path or {}).values())

    def is_ready(token: Activity) -> bool:
        is_for_it = token.wait is Wait.WORKER and stage_of(run.node(token), token.path) == (
            found.node_id,
            "handler",
            items,
        )
        return (
            is_for_it
            and (job := run.jobs.get(token.job)) is not None
            and job.due <= run.now
            and token.id not in member.stopped
        )

    if (token := member.pairs.token(found.activity)) and is_ready(token):
        return token
    if not member.family.has_diverged or found.node_id not in run.instance.tokens:
        return None
    is_next = member.pairs.next_at((found.node_id, "handler", items)) is recorded
    return next(filter(is_ready, run.activities.find("node_id", found.node_id)), None) if is_next else None


def _claim(member: Member, token: Activity, recorded: Attempt | None) -> None:
    run, last = member.run, member.run.instance.last_attempt
    run.beginning, member.pairs.claiming = token, recorded
    jobs.claim(run, token.job or 0, (recorded and recorded.worker) or "", run.now + _LEASE)
    member.follow()
    member.pairs.claiming = None
    if run.instance.last_attempt > last and not (attempt := run.attempts[run.instance.last_attempt]).inline:
        member.check_call(attempt)


def _claim_without_attempt(member: Member, found: Input) -> None:
    """A worker really took the job, and found that the task was blocked or that its inputs were faulty."""
    token = member.pairs.token(found.activity)
    if not (token and token.wait is Wait.WORKER and member.is_running):
        return
    if not found.details.get("blocks") or preconditions.check_start(member.run, token)[1]:
        _claim(member, token, None)


def report(member: Member, found: Input) -> bool:
    if found.attempt in member.answered_inline:
        return True
    if (attempt := member.pairs.replayed.get(found.attempt or 0)) is None:
        return False
    if attempt.inline and attempt in member.run.inline_calls:
        return True  # it is answered as soon as the instance goes on
    given = found.details["report"]
    if attempt.activity not in member.stopped and not (
        given.kind is TIMED_OUT and _waits_longer(member, attempt)
    ):
        member.note(found, attempt.activity, attempt.id)
        continuation.apply_report(member.run, attempt, given)
    return True


def _waits_longer(member: Member, attempt: Attempt) -> bool:
    timeout = getattr(member.run.graph.nodes.get(attempt.node_id), "timeout", None)
    own = getattr(member.own.nodes.get(attempt.node_id), "timeout", None)
    return bool(own) and (not timeout or parse_duration(timeout) > parse_duration(own or ""))
