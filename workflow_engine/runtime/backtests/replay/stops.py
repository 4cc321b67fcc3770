"""Finds the tokens of a replay that wait for something of which history says nothing."""

from collections.abc import Iterator
from datetime import datetime

from workflow_engine.core.state import incidents
from workflow_engine.core.state.records import ROOT, Activity, Wait
from workflow_engine.definition.model import EventType
from workflow_engine.runtime.backtests.records import InputKind, StopKind
from workflow_engine.runtime.backtests.replay.member import Member

_FROM_OUTSIDE = (EventType.MESSAGE, EventType.SIGNAL)
_LACKING = {
    Wait.PERSON: "{} needs an answer that history lacks.",
    Wait.WORKER: "{} needs a call that history lacks.",
    Wait.RESULT: "{} needs an answer that history lacks.",
    Wait.EVENT: "{} waits for an event that history lacks.",
    Wait.CHOICE: "{} needs a choice that history lacks.",
    Wait.SETTLEMENT: "{} would wait for an operator to settle it.",
    Wait.BLOCKED: "{} would be blocked.",
    Wait.INCIDENT: "{} would stop with an incident.",
}


def note_all(member: Member, now: datetime) -> None:
    """At the end, stop every token that does not wait where its counterpart really does."""
    run = member.run
    if run.instance.state.ended:
        return
    # A blocked token is most often a consequence, so it counts only if nothing else does.
    moving = {step[1] for step in (*run.agenda, *run.inbox)}
    for token in sorted(run.activities.all(), key=lambda it: it.wait is Wait.BLOCKED):
        is_cause = token.wait is not Wait.BLOCKED or not member.family.result.stops
        if is_cause and token.id not in moving and _lacks_answer(member, token, now, is_over=True):
            _note(member, token)


def note_new(member: Member) -> None:
    """Stop the tokens at tasks that history does not have, before anything can cancel them."""
    new, member.pairs.unpaired = member.pairs.unpaired, []
    for token in filter(None, map(member.run.activities.get, new)):
        if token.wait in (Wait.PERSON, Wait.WORKER) and _lacks_answer(member, token, member.run.now):
            _note(member, token)


def stop_unanswered(member: Member, scope: Activity, now: datetime, *, receives: bool = False) -> bool:
    """Whether a token in the scope lacks an answer. Nobody knows that it would still have been waiting then.

    With `receives`, the scope's own token is about to get its answer.
    """
    if not member.family.has_diverged:
        return False
    lacking = [
        (holder, token)
        for holder, token in _within(member, scope)
        if token.id in holder.stopped
        or (not (receives and token is scope) and _lacks_answer(holder, token, now))
    ]
    for holder, token in lacking:
        _note(holder, token)
    return bool(lacking)


def _within(member: Member, scope: Activity) -> Iterator[tuple[Member, Activity]]:
    yield member, scope
    for child in member.run.children(scope):
        yield from _within(member, child)
    if scope.wait is Wait.CALLED_INSTANCE and (call := member.run.calls.get(scope.subject)):
        called = member.family.members.get(call.child_id)
        if called and (root := called.run.activities.get(ROOT)):
            yield from _within(called, root)


def _note(member: Member, token: Activity) -> None:
    if token.id in member.stopped or token.wait not in _LACKING:
        return
    reason = _LACKING[token.wait].format(member.run.title(token.node_id))
    if held := incidents.held_by(member.run, token) if token.wait is Wait.INCIDENT else None:
        reason = f"{reason[:-1]} of the kind '{held[0].kind}'."
    needs_operator = token.wait in (Wait.INCIDENT, Wait.BLOCKED, Wait.SETTLEMENT)
    member.stop(StopKind.INCIDENT if needs_operator else StopKind.ANSWER, token, reason)


def _lacks_answer(member: Member, token: Activity, now: datetime, *, is_over: bool = False) -> bool:
    past, wait = member.past, token.wait
    if wait not in _LACKING or (wait is Wait.BLOCKED and not is_over):
        return False
    visit, recorded = member.pairs.visits.get(token.id), member.pairs.recorded.get(token.attempt or 0)
    is_there = visit is not None and (visit.ended_at is None if is_over else visit.was_there(now))
    if wait is Wait.PERSON:
        if token.live_children:  # its listeners are running
            return False
        return recorded is None or bool(recorded.ended_at and (is_over or recorded.ended_at < now))
    if wait is Wait.RESULT:
        reports = past.reports.get(recorded.id, ()) if recorded else ()
        return not (is_there or (not is_over and any(it.at >= now for it in reports)))
    if wait is Wait.WORKER:
        if member.pairs.next_for(token) and not is_over:
            return False
        is_first_or_retried = not token.attempt or bool(recorded and (recorded.will_retry or not is_over))
        return not (visit and is_there and is_first_or_retried and not past.is_held(visit))
    if wait is Wait.SETTLEMENT:
        return not (is_there and recorded and (recorded.unsettled or not is_over))
    if wait in (Wait.INCIDENT, Wait.BLOCKED):
        if visit is None:  # a compensation that is blocked has entered no node
            return wait is Wait.INCIDENT or member.family.has_diverged
        return not (past.is_held(visit) if is_over else visit.incidents)
    if wait is Wait.EVENT:
        return _lacks_event(member, token, is_there, is_over)
    return not is_there


def _lacks_event(member: Member, token: Activity, is_there: bool, is_over: bool) -> bool:
    run = member.run
    own = [
        it for it in run.subscriptions.find("owner", token.id) if not run.graph.nodes[it.node_id].attached_to
    ]
    names = {it.name for it in own if it.type in _FROM_OUTSIDE}
    if is_there:  # but really it may have failed to subscribe
        visit = member.pairs.visits[token.id]
        return is_over and member.past.is_held(visit) and not incidents.held_by(run, token)
    if not names:
        return False
    receiving = (InputKind.MESSAGE, InputKind.SIGNAL, InputKind.ANSWER)
    is_coming = any(
        it.kind in receiving and (it.name in names or it.node_id == token.node_id) for it in member.coming
    )
    return not is_coming
