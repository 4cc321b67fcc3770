"""How doubt about an effect travels through a family of instances.

A called instance tells all its callers at once when an attempt comes into doubt, and again when that ends.
Each caller tells the other instances that it has called for the same item. Each keeps a `Doubt` meanwhile.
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


class News(StrEnum):
    STANDS = "stands"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    COMPENSATED = "compensated"
    DECIDED = "decided"
    """An operator has said whether its effect is to be repeated."""


def announce(run: Run) -> None:
    for attempt in map(run.attempts.__getitem__, sorted(run.doubts_changed)):
        attempt.announced = True
        _tell_callers(run, doubts.describe(run, attempt), _news_of(attempt), attempt.result)
    run.doubts_changed.clear()


def _news_of(attempt: Attempt) -> News:
    if attempt.unsettled:
        return News.STANDS
    if attempt.outcome is not SUCCEEDED:
        return News.FAILED
    return News.COMPENSATED if attempt.compensated else News.SUCCEEDED


def _tell_callers(run: Run, doubt: Doubt, news: News, result: Any = None) -> None:
    for caller, number in callers_of(run.instance):
        _tell(run, caller, replace(doubt, call=number), news, result)


def _tell(run: Run, target: str, doubt: Doubt, news: News, result: Any = None) -> None:
    arguments = {"doubt": asdict(doubt), "news": news.value, "result": result}
    run.outbox.append(outbox.Notice(target, "doubt", arguments))


def hear(run: Run, arguments: Mapping[str, Any]) -> None:
    doubt, news = Doubt(**arguments["doubt"]), News(arguments["news"])
    call, known = _call_of(run, doubt), run.doubts.get(doubt.id)
    if news is News.DECIDED:
        if known and known.succeeded:
            repeats.forget_unless_needed(run, known)
    elif known:
        run.doubts.remove(known)
    if call and news is not News.DECIDED:
        _record(run, call, doubt, news, arguments["result"])
    caller = run.activities.get(call.activity) if call else None
    if news is News.STANDS and (call or not run.instance.state.ended):
        run.doubts.add(doubt)
    elif news is News.SUCCEEDED:
        if call and not call.completed and not (caller and caller.subject == call.id):
            doubt = replace(doubt, abandoned=True, inputs=None)
        repeats.note_success(run, doubt)
        if call and caller and repeats.would_call_anew(run, caller):
            repeats.hold_call(run, caller, call)
    _tell_other_calls(run, doubt, news, call)
    run.facts_changed = True


def _call_of(run: Run, doubt: Doubt) -> ChildCall | None:
    """Format 1 kept no record of a call that had ended without doubt."""
    if not doubt.call:
        return None
    blank = ChildCall(doubt.call, 0, "", f"{run.instance.id}~{doubt.call}", open=False)
    return run.calls.get(doubt.call) or run.calls.add(blank)


def _record(run: Run, call: ChildCall, doubt: Doubt, news: News, result: Any) -> None:
    confirmed = {id_: which for id_, which in (call.confirmed or {}).items() if id_ != doubt.id}
    if news is News.SUCCEEDED:
        confirmed[doubt.id] = [doubt.called_id, doubt.name]
        if not call.completed:
            call.result = {**(call.result or {}), **as_mapping(result)} or None
    call.confirmed, call.doubted = confirmed or None, True
    data: dict[str, Any] = {"child_id": doubt.called_id, "number": doubt.number}
    if news is News.STANDS:
        kind = event_types.CALL_WAIVED if doubt.waived else event_types.CALL_DOUBTED
        data["message"] = doubt.text
    else:
        kind, data = event_types.CALL_SETTLED, data | {"outcome": news.value, "name": doubts.name(run, doubt)}
    if news is not News.COMPENSATED:
        run.events.append((kind, call.node_id or None, call.activity or None, data))


def _tell_other_calls(run: Run, doubt: Doubt, news: News, call: ChildCall | None) -> None:
    """Other iterations of the same activity are for other items, so they need not even be read."""
    found = run.calls.find("lane", call.own_lane) if call and call.own_lane else []
    for node_id in run.graph.calls.keys() & run.instance.tokens:
        if call is None or node_id != call.node_id:
            tokens = [t for t in run.activities.find("node_id", node_id) if t.wait is Wait.CALLED_INSTANCE]
            related = [t for t in tokens if is_same_item(items_of(run, t.path), doubt.items)]
            found += filter(None, (run.calls.get(token.subject) for token in related))
    for other in sorted(found, key=lambda other: other.id):
        if other is not call:
            _tell(run, other.child_id, replace(doubt, call=0), news)


def hand_down(run: Run, activity: Activity, call: ChildCall) -> None:
    """A new called instance may come to a stage that is in doubt elsewhere in its family."""
    for doubt in doubts.known(run):
        if doubt.id not in activity.despite and is_same_item(items_of(run, activity.path), doubt.items):
            _tell(run, call.child_id, replace(doubt, call=0), News.STANDS)


def let_pass(run: Run, token: Activity) -> None:
    """An operator has decided what a token is to do about the effects that it would repeat."""
    found = repeats.holding(run, token)
    token.despite = [*token.despite, *(doubt.id for doubt in found)]
    for doubt in found:
        if repeats.forget_unless_needed(run, doubt):
            _tell_callers(run, doubt, News.DECIDED)
            _tell_other_calls(run, doubt, News.DECIDED, None)


def note_compensated(run: Run, attempts: Iterable[Attempt], calls: Iterable[ChildCall]) -> None:
    """What is undone may be done again, and must not be undone again by a caller."""
    for attempt in attempts:
        attempt.compensated = True
        if attempt.settled_by:
            repeats.note_own(run, attempt, succeeded=False)
        if attempt.announced:
            run.doubts_changed.add(attempt.id)
    for call in calls:
        for id_, (called_id, name) in (call.confirmed or {}).items():
            run.doubts.discard(id_)
            _tell_callers(run, Doubt(id_, called_id, call.process, "", name=name), News.COMPENSATED)
        call.effects, call.confirmed = (), None
