"""Doubt about an effect, as the other instances of a family know of it.

A called instance tells all its callers at once when an attempt comes into doubt, and again when that ends.
Each caller tells the other instances that it has called for the same item. Each keeps a `Doubt` meanwhile.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any

from workflow_engine.core import outbox
from workflow_engine.core.evidence import currency, repeats
from workflow_engine.core.evidence.attempts import public_id
from workflow_engine.core.evidence.currency import Gap, Lack
from workflow_engine.core.expressions import Context, as_mapping
from workflow_engine.core.places import callers_of, is_same_item, items_of, lane_of
from workflow_engine.core.records import SUCCEEDED, Activity, Attempt, Call, Doubt, Wait
from workflow_engine.core.run import Run, Stuck
from workflow_engine.definition.graph import TOP, Graph
from workflow_engine.definition.model import ACTIVITIES


def announce(run: Run) -> None:
    instance = run.instance
    for attempt in map(run.attempts.__getitem__, sorted(run.doubts_changed)):
        attempt.announced = True
        doubt = Doubt(
            public_id(instance.uid, attempt.id),
            instance.id,
            instance.definition_id,
            attempt.node_id,
            items_of(run, attempt.path),
            f"{currency.name(run, attempt)} in the called instance '{instance.id}'",
            f"in the called instance '{instance.id}', {currency.doubt_about(run, attempt).text}",
            inputs=repeats.inputs_of(run, attempt),
            handler=node.handler if (node := run.graph.nodes.get(attempt.node_id)) else None,
            title=run.title(attempt.node_id),
            waived=attempt.waived,
        )
        for caller, number in callers_of(instance):
            run.outbox.append(_notice(caller, replace(doubt, call=number), _outcome(attempt), attempt.result))
    run.doubts_changed.clear()


def _outcome(attempt: Attempt) -> str | None:
    if attempt.unsettled:
        return None
    return "succeeded" if attempt.outcome is SUCCEEDED and not attempt.compensated else "failed"


def _notice(target: str, doubt: Doubt, outcome: str | None, result: Any = None) -> outbox.Notice:
    return outbox.Notice(target, "doubt", {"doubt": asdict(doubt), "outcome": outcome, "result": result})


def hear(run: Run, arguments: Mapping[str, Any]) -> None:
    doubt, outcome = Doubt(**arguments["doubt"]), arguments["outcome"]
    call, known = _call_of(run, doubt), run.doubts.get(doubt.id)
    if known and outcome is None:
        vars(known).update(vars(doubt))
    elif known:
        run.doubts.remove(known)
    elif outcome is None and (call or not run.instance.state.ended):
        run.doubts.add(doubt)
    if call:
        _record(run, call, doubt, outcome)
    if outcome != "succeeded":
        repeats.release(run, doubt.name)
    else:
        if call and not call.completed:
            call.result = {**(call.result or {}), **as_mapping(arguments["result"])} or None
        for token in _held_by(run, doubt, call):
            repeats.hold_for_other(run, token, doubt, call)
    for other in _other_calls(run, doubt, call):
        run.outbox.append(_notice(other.child_id, replace(doubt, call=0), outcome))
    run.facts_changed = True


def _call_of(run: Run, doubt: Doubt) -> Call | None:
    """Format 1 kept no record of a call that had ended without doubt."""
    if not doubt.call:
        return None
    blank = Call(doubt.call, 0, "", f"{run.instance.id}~{doubt.call}", open=False)
    return run.calls.get(doubt.call) or run.calls.add(blank)


def _record(run: Run, call: Call, doubt: Doubt, outcome: str | None) -> None:
    confirmed = {id_: name for id_, name in (call.confirmed or {}).items() if id_ != doubt.id}
    call.confirmed = confirmed | ({doubt.id: doubt.name} if outcome == "succeeded" else {}) or None
    call.doubted = True
    data = {"child_id": doubt.called_id, "attempt_id": doubt.id}
    if outcome:
        kind, data = "call.settled", data | {"outcome": outcome, "name": doubt.name}
    else:
        kind, data = "call.waived" if doubt.waived else "call.doubted", data | {"message": doubt.text}
    run.events.append((kind, call.node_id or None, call.activity or None, data))


def _held_by(run: Run, doubt: Doubt, call: Call | None) -> Iterator[Activity]:
    """The tokens that would do again what the doubt is about."""
    found = run.activities.find("wait", Wait.BLOCKED) if run.instance.blocked else []
    for node_id in (name for name in run.instance.tokens if _is_its_stage(run, doubt, name)):
        found += [t for t in run.activities.find("node_id", node_id) if t.wait is not Wait.BLOCKED]
    if call and (caller := run.activities.get(call.activity)) and repeats.would_call_anew(run, caller):
        yield caller
    yield from (token for token in found if repeats.is_yet_to_act(run, token) and _bars(run, doubt, token))


def _other_calls(run: Run, doubt: Doubt, call: Call | None) -> list[Call]:
    """Other iterations of the same activity are for other items, so they need not even be read."""
    found = run.calls.find("lane", call.own_lane) if call and call.own_lane else []
    for node_id in run.graph.calls.keys() & run.instance.tokens:
        if call is None or node_id != call.node_id:
            tokens = run.activities.find("node_id", node_id)
            waiting = [t for t in tokens if is_same_item(items_of(run, t.path), doubt.items)]
            found += filter(
                None, (run.calls.get(t.subject) for t in waiting if t.wait is Wait.CALLED_INSTANCE)
            )
    return sorted((other for other in found if other is not call), key=lambda other: other.id)


def hand_down(run: Run, activity: Activity, call: Call) -> None:
    """A new called instance may come to a stage that is in doubt elsewhere in its family."""
    for doubt in run.doubts.all():
        if is_same_item(items_of(run, activity.path), doubt.items):
            run.outbox.append(_notice(call.child_id, replace(doubt, call=0), None))


def forget_those_of_relatives(run: Run) -> None:
    for doubt in run.doubts.all():
        if not doubt.call:
            run.doubts.remove(doubt)


def barring(run: Run, at: Activity | Attempt) -> list[Doubt]:
    """Those that keep a task from starting, or a call activity from calling."""
    return [doubt for doubt in run.doubts.all() if _bars(run, doubt, at)] if run.doubts.size else []


def _bars(run: Run, doubt: Doubt, at: Activity | Attempt) -> bool:
    if not is_same_item(items_of(run, at.path), doubt.items):
        return False
    if isinstance(at, Attempt) or at.node_id not in run.graph.calls:
        return _is_its_stage(run, doubt, at.node_id)
    if not doubt.call:
        return False  # the called instance is told of it, and waits at that very stage
    call = run.calls[doubt.call]
    if call.own_lane == lane_of(run, at):
        return True
    with suppress(Stuck):  # the call activity itself will say what is wrong with its expression
        process = Context(run, at).text(run.node(at).process or "", "a process id")
        return process in (doubt.process, call.process)
    return False


def _is_its_stage(run: Run, doubt: Doubt, node_id: str) -> bool:
    """In a version that has renamed the stage, any task with its handler may be it."""
    if doubt.process != run.instance.definition_id:
        return False
    if doubt.stage in run.graph.nodes:
        return node_id == doubt.stage
    return node_id in run.graph.nodes and run.graph.nodes[node_id].handler == (doubt.handler or "")


def of_calls(run: Run) -> list[tuple[Call, Doubt]]:
    """Those in the instances that this one has called, at any depth."""
    return [(run.calls[doubt.call], doubt) for doubt in run.doubts.all() if doubt.call]


def by_follower(run: Run) -> dict[str, list[Gap]]:
    """The activities that come next after a call in doubt, and `TOP` where the instance's end does."""
    found: dict[str, list[Gap]] = {}
    for call, doubt in of_calls(run):
        token = run.activities.get(call.activity)
        if token and token.call == call.id and not doubt.waived:
            for node_id in _followers(run.graph, token.node_id):
                found.setdefault(node_id, []).extend(gaps([doubt], token.node_id))
    return found


@lru_cache(maxsize=1024)
def _followers(graph: Graph, node_id: str) -> list[str]:
    line, found = [node_id], []
    for current in line:
        if current == TOP or (current != node_id and _is_next(graph, current, node_id)):
            found.append(current)
        else:
            following = [edge.target for edge in graph.outgoing[current]] or [graph.parent[current]]
            line += [name for name in following if name not in line]
    return found


def _is_next(graph: Graph, node_id: str, call: str) -> bool:
    return graph.nodes[node_id].kind in ACTIVITIES and node_id not in graph.ancestors(call)


def gaps(found: Sequence[Doubt], stage: str | None = None) -> list[Gap]:
    return [Gap(Lack.CALL, doubt.text, stage=stage, child_id=doubt.called_id, doubt=doubt) for doubt in found]
