"""Remembers what can be compensated: each completion, in order, with the variables as they stood."""

from collections.abc import Sequence

from workflow_engine.core.state import idempotency_keys, variables
from workflow_engine.core.state.places import place_of
from workflow_engine.core.state.records import Activity, Attempt, ChildCall, Compensation, Role
from workflow_engine.core.state.run import Run
from workflow_engine.definition.model import EventType, Node


def record_completion(
    run: Run, activity: Activity, attempts: Sequence[Attempt] = (), calls: Sequence[ChildCall] = ()
) -> None:
    """Log a completion. With `attempts` or `calls`, it is undone only if one of them has taken effect."""
    if activity.allowed_repeats and not (activity.call or activity.attempt):
        return  # it was waived without a run
    node = run.node(activity)
    handler = None if activity.role is Role.BODY else _handler(run, node)
    if handler is None and not activity.compensable:
        return
    place = place_of(run, activity)
    scope = run.parent(activity)
    attempt = run.attempts.get(activity.attempt)
    if attempt and attempt.settled_by:
        # Its token may have left while the outcome was unknown, and have been brought back since.
        for earlier in run.compensations.find("scope", scope.id):
            if earlier.attempt == attempt.id and not earlier.taken:
                run.compensations.remove(earlier)
    entry = Compensation(run.next_id(), scope.id, activity.id, node.id, handler, attempt=activity.attempt)
    if activity.role is Role.IN_PLACE:
        entry.scope = place.scopes.get(run.graph.parent[node.id], scope.id)
    entry.parallel = activity.role is Role.BODY and node.for_each is not None
    entry.path, entry.scopes = activity.path, place.scopes
    entry.attempts = [found.id for found in attempts]
    entry.calls = [activity.call] if activity.call else [found.id for found in calls]
    if handler:
        entry.key = idempotency_keys.compensation_key(run, activity)
        entry.snapshot = variables.visible(run, activity)
    run.compensations.add(entry)
    scope.compensable = True


def _handler(run: Run, node: Node) -> str | None:
    if node.compensated_by or not node.nodes:
        return node.compensated_by
    for handler in run.graph.event_subprocesses[node.id]:
        for start in run.graph.start_events(handler.id):
            if any(event.type is EventType.COMPENSATE for event in start.events):
                return handler.id
    return None


def record_unfinished(run: Run, activity: Activity) -> None:
    """A cancelled scope is not compensated as a whole, but the work completed inside it can be."""
    if activity.compensable:
        entry = Compensation(run.next_id(), run.parent(activity).id, activity.id, activity.node_id)
        entry.parallel = activity.role is Role.BODY and run.node(activity).for_each is not None
        run.compensations.add(entry)
        run.parent(activity).compensable = True


def record_cancelled_scope(run: Run, scope: Activity) -> None:
    """A cancelled subprocess is compensated only for its unsettled attempts, which may prove a success."""
    if _handler(run, run.node(scope)):
        attempts = [found for found in run.unsettled() if is_within(run, found, scope.node_id, scope)]
        calls = [found for found in run.open_calls() if is_within(run, found, scope.node_id, scope)]
        if attempts or calls:
            record_completion(run, scope, attempts, calls)
            return
    if scope.compensable:
        scope.compensable = _keep_doubtful(run, scope.id)
        record_unfinished(run, scope)


def _keep_doubtful(run: Run, scope: int) -> bool:
    kept = False
    for entry in run.compensations.find("scope", scope):
        attempts = filter(None, map(run.attempts.get, (entry.attempt, *entry.attempts)))
        calls = filter(None, map(run.calls.get, entry.calls))
        is_doubtful = any(found.unsettled for found in attempts) or any(found.open for found in calls)
        if is_doubtful or (not entry.handler and _keep_doubtful(run, entry.activity)):
            kept = True
        else:
            run.compensations.remove(entry)
            forget(run, entry.activity)
    return kept


def is_within(run: Run, part: Attempt | ChildCall, node_id: str, scope: Activity | Compensation) -> bool:
    """Whether an attempt or call ran inside that run of a subprocess, or a later one for the same item."""
    first = scope.id if isinstance(scope, Activity) else scope.activity
    return (
        part.activity > first
        and part.node_id in run.graph.nodes
        and node_id in run.graph.ancestors(part.node_id)
        and (scope.path or {}).items() <= (part.path or {}).items()
    )


def forget(run: Run, scope: int) -> None:
    for entry in run.compensations.find("scope", scope):
        run.compensations.remove(entry)
        forget(run, entry.activity)
