"""Remembers what can be compensated: each completion, in order, with the variables as they stood."""

from workflow_engine.core import variables
from workflow_engine.core.places import place_of
from workflow_engine.core.records import Activity, Compensation, Role
from workflow_engine.core.run import Run
from workflow_engine.definition.model import EventType, Node


def note_completion(run: Run, activity: Activity) -> None:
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
    entry.together = activity.role is Role.BODY and node.for_each is not None
    entry.path, entry.scopes = activity.path, place.scopes
    if handler:
        entry.key = run.host.new_key()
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


def note_unfinished(run: Run, activity: Activity) -> None:
    """A cancelled scope is not compensated as a whole, but the work completed inside it can be."""
    if activity.compensable:
        entry = Compensation(run.next_id(), run.parent(activity).id, activity.id, activity.node_id)
        entry.together = activity.role is Role.BODY and run.node(activity).for_each is not None
        run.compensations.add(entry)
        run.parent(activity).compensable = True


def forget(run: Run, scope: int) -> None:
    for entry in run.compensations.find("scope", scope):
        run.compensations.remove(entry)
        forget(run, entry.activity)
