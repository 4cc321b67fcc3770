"""Tells the other instances of a family about an unsettled attempt.

A called instance notifies all its callers when an attempt becomes unsettled, and again when it is settled.
Each caller notifies the other instances that it has called for the same item. Each keeps a `Doubt` meanwhile.
"""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from enum import StrEnum
from typing import Any

from workflow_engine.core.evidence import doubts, repeats
from workflow_engine.core.state import event_types, outbox
from workflow_engine.core.state.expressions import as_mapping
from workflow_engine.core.state.places import callers_of, is_same_item, items_of
from workflow_engine.core.state.records import SUCCEEDED, Activity, Attempt, ChildCall, Doubt, Wait
from workflow_engine.core.state.run import Run


class DoubtStatus(StrEnum):
    OPEN = "stands"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    COMPENSATED = "compensated"
    DECIDED = "decided"
    """An operator has said whether its effect is to be repeated."""


def notify_callers(run: Run) -> None:
    for attempt in map(run.attempts.__getitem__, sorted(run.doubts_changed)):
        attempt.callers_notified = True
        _notify_each_caller(run, doubts.describe(run, attempt), _status_of(attempt), attempt.result)
    run.doubts_changed.clear()


def _status_of(attempt: Attempt) -> DoubtStatus:
    if attempt.unsettled:
        return DoubtStatus.OPEN
    if attempt.outcome is not SUCCEEDED:
        return DoubtStatus.FAILED
    return DoubtStatus.COMPENSATED if attempt.compensated else DoubtStatus.SUCCEEDED


def _notify_each_caller(run: Run, doubt: Doubt, status: DoubtStatus, result: Any = None) -> None:
    for caller, number in callers_of(run.instance):
        _notify(run, caller, replace(doubt, call=number), status, result)


def _notify(run: Run, target: str, doubt: Doubt, status: DoubtStatus, result: Any = None) -> None:
    arguments = {"doubt": asdict(doubt), "news": status.value, "result": result}
    run.outbox.append(outbox.Notice(target, "doubt", arguments))


def apply_notice(run: Run, arguments: Mapping[str, Any]) -> None:
    doubt, status = Doubt(**arguments["doubt"]), DoubtStatus(arguments["news"])
    call, known = _call_of(run, doubt), run.doubts.get(doubt.id)
    if status is DoubtStatus.DECIDED:
        if known and known.succeeded:
            repeats.forget_unless_needed(run, known)
    elif known:
        run.doubts.remove(known)
    if call and status is not DoubtStatus.DECIDED:
        _record(run, call, doubt, status, arguments["result"])
    caller = run.activities.get(call.activity) if call else None
    if status is DoubtStatus.OPEN and (call or not run.instance.state.ended):
        run.doubts.add(doubt)
    elif status is DoubtStatus.SUCCEEDED:
        if call and not call.completed and not (caller and caller.subject == call.id):
            doubt = replace(doubt, abandoned=True, inputs=None)
        repeats.record_success(run, doubt)
        if call and caller and repeats.would_call_anew(run, caller):
            repeats.block_call(run, caller, call)
    _notify_other_calls(run, doubt, status, call)
    run.facts_changed = True


def _call_of(run: Run, doubt: Doubt) -> ChildCall | None:
    """Find the call, or make a record of it: format 1 kept none for a call that had ended settled."""
    if not doubt.call:
        return None
    blank = ChildCall(doubt.call, 0, "", f"{run.instance.id}~{doubt.call}", open=False)
    return run.calls.get(doubt.call) or run.calls.add(blank)


def _record(run: Run, call: ChildCall, doubt: Doubt, status: DoubtStatus, result: Any) -> None:
    confirmed = {id_: which for id_, which in (call.confirmed or {}).items() if id_ != doubt.id}
    if status is DoubtStatus.SUCCEEDED:
        confirmed[doubt.id] = [doubt.called_id, doubt.name]
        if not call.completed:
            call.result = {**(call.result or {}), **as_mapping(result)} or None
    call.confirmed, call.was_in_doubt = confirmed or None, True
    data: dict[str, Any] = {"child_id": doubt.called_id, "number": doubt.number}
    if status is DoubtStatus.OPEN:
        kind = event_types.CALL_WAIVED if doubt.waived else event_types.CALL_DOUBTED
        data["message"] = doubt.text
    else:
        kind = event_types.CALL_SETTLED
        data |= {"outcome": status.value, "name": doubts.name(run, doubt)}
    if status is not DoubtStatus.COMPENSATED:
        run.events.append((kind, call.node_id or None, call.activity or None, data))


def _notify_other_calls(run: Run, doubt: Doubt, status: DoubtStatus, call: ChildCall | None) -> None:
    """Other iterations of the same call activity are for other items, so their calls are not even read."""
    found = run.calls.find("iteration_key", call.own_key) if call and call.own_key else []
    for node_id in run.graph.calls.keys() & run.instance.tokens:
        if call is None or node_id != call.node_id:
            tokens = [t for t in run.activities.find("node_id", node_id) if t.wait is Wait.CALLED_INSTANCE]
            related = [t for t in tokens if is_same_item(items_of(run, t.path), doubt.items)]
            found += filter(None, (run.calls.get(token.subject) for token in related))
    for other in sorted(found, key=lambda other: other.id):
        if other is not call:
            _notify(run, other.child_id, replace(doubt, call=0), status)


def notify_new_call(run: Run, activity: Activity, call: ChildCall) -> None:
    """Pass the known doubts to a new called instance, which may come to one of their stages."""
    for doubt in doubts.known(run):
        if doubt.id not in activity.allowed_repeats and is_same_item(
            items_of(run, activity.path), doubt.items
        ):
            _notify(run, call.child_id, replace(doubt, call=0), DoubtStatus.OPEN)


def allow_repeat(run: Run, token: Activity) -> None:
    """Stop blocking a token for earlier successes, because an operator has chosen to rerun or waive it."""
    found = repeats.repeated_effects(run, token)
    token.allowed_repeats = [*token.allowed_repeats, *(doubt.id for doubt in found)]
    for doubt in found:
        if repeats.forget_unless_needed(run, doubt):
            _notify_each_caller(run, doubt, DoubtStatus.DECIDED)
            _notify_other_calls(run, doubt, DoubtStatus.DECIDED, None)


def mark_compensated(run: Run, attempts: Iterable[Attempt], calls: Iterable[ChildCall]) -> None:
    """Record that effects were undone: they may be done again, and no caller may undo them again."""
    for attempt in attempts:
        attempt.compensated = True
        if attempt.settled_by:
            repeats.record_own_attempt(run, attempt, succeeded=False)
        if attempt.callers_notified:
            run.doubts_changed.add(attempt.id)
    for call in calls:
        for id_, (called_id, name) in (call.confirmed or {}).items():
            run.doubts.discard(id_)
            doubt = Doubt(id_, called_id, call.process, "", name=name)
            _notify_each_caller(run, doubt, DoubtStatus.COMPENSATED)
        call.effects, call.confirmed = (), None
