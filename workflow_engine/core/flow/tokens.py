"""The one lifecycle of all elements: a token arrives, enters, finishes and leaves, or is cancelled."""

from collections.abc import Mapping, Sequence
from typing import Any

from workflow_engine.core.evidence import scope_ends
from workflow_engine.core.flow import routing, runaway, subscriptions
from workflow_engine.core.flow.element import element_of
from workflow_engine.core.state import (
    compensation_log,
    event_types,
    idempotency_keys,
    incidents,
    listener_chains,
    mappings,
    steps,
    variables,
)
from workflow_engine.core.state.expressions import Context
from workflow_engine.core.state.records import (
    BODY,
    IN_PLACE,
    ITERATION,
    PLAIN,
    ROOT,
    WRAPPERS,
    Activity,
    Role,
    Wait,
)
from workflow_engine.core.state.run import STEP_NAMES, Run, step
from workflow_engine.definition.listeners import USER_TASK
from workflow_engine.definition.model import Edge, Kind


def create(run: Run, parent: Activity, node_id: str, hops: int, **fields: Any) -> Activity:
    token = Activity(run.next_id(), node_id, parent.id)
    token.hops, token.path = hops, parent.path
    for name in fields:
        setattr(token, name, fields[name])
    parent.live_children += 1
    return run.activities.add(token)


def place(run: Run, parent: Activity, node_id: str, hops: int, **fields: Any) -> Activity:
    """Create a token at a node, and queue its arrival."""
    token = create(run, parent, node_id, hops, **fields)
    if run.owed_listeners and not token.chain:
        token.owed_listeners = listener_chains.take_owed(run)
    run.queue_last(arrive, token)
    return token


def place_after(
    run: Run, scope: Activity, source: Activity, node_id: str, hops: int, trigger: Mapping[str, Any]
) -> None:
    """Continue from `source` at an event that no flow leads to: a boundary event or a link."""
    _pass_choice_on(run, scope, source, place(run, scope, node_id, hops, trigger=trigger))


def _pass_choice_on(run: Run, scope: Activity, source: Activity, token: Activity) -> None:
    """In an ad-hoc subprocess, the token continues the path that `source` is on."""
    if source.choice:
        element_of(run, scope).hand_on(run, scope, source, token)


@step("arrive")
def arrive(run: Run, token: Activity) -> None:
    if token.entered_at is None:
        enter(run, token)
    if token.hops > 10:
        runaway.check(run, token)
    if token.via and token.node_id in run.graph.joins:
        run.set_wait(token, Wait.JOIN)
        review_scope(run, run.parent(token))
    else:
        graph = run.graph
        steps.run_now(run, activate if graph.boundaries[token.node_id] or graph.listeners else begin, token)


def enter(run: Run, token: Activity) -> None:
    node_id = token.node_id
    if node_id in run.graph.repeated and token.role is PLAIN:
        token.role = BODY
    token.entered_at = run.now
    data: dict[str, Any] = {} if token.parent == ROOT else {"parent": token.parent}
    if token.role is not PLAIN:
        data["role"] = token.role.value
        if token.role is ITERATION:
            data["index"] = token.index
    run.events.append((event_types.ACTIVITY_ENTERED, node_id, token.id, data))
    if token.role not in WRAPPERS:
        counts = run.instance.tokens
        counts[node_id] = counts.pop(node_id, 0) + 1


@step("activate")
def activate(run: Run, activity: Activity) -> None:
    found = run.graph.listeners and [
        *activity.owed_listeners,
        *listener_chains.of_token(run, activity, "start"),
    ]
    if found:
        activity.phase, activity.owed_listeners = "starting", ()
        payload = (activity.trigger or {}).get("variables")
        call_listeners(run, activity, found, STEP_NAMES[activate_after_listeners], {"pending": payload})
    else:
        _listen_and_begin(run, activity)


@step("activate_after_listeners")
def activate_after_listeners(run: Run, activity: Activity, state: listener_chains.State) -> None:
    activity.phase = None
    if activity.trigger and state["pending"]:
        activity.trigger = {**activity.trigger, "variables": state["pending"]}
    _listen_and_begin(run, activity)


def _listen_and_begin(run: Run, activity: Activity) -> None:
    if activity.role in subscriptions.WITH_BOUNDARIES:
        subscriptions.subscribe(run, activity, run.graph.boundaries[activity.node_id])
    if activity.subscribed and run.variables_changed:
        run.queue_first(
            begin, activity
        )  # a boundary condition that is true already fires before any work is done
    else:
        steps.run_now(run, begin, activity)


@step("begin")
def begin(run: Run, activity: Activity) -> None:
    run.beginning = activity
    element_of(run, activity).begin(run, activity)


def outputs_of(
    run: Run,
    activity: Activity,
    result: Mapping[str, Any],
    extra: Mapping[str, Any] | None = None,
    given: Mapping[str, Any] | None = None,
) -> Mapping[str, Any]:
    """Return the declared outputs or, if there are none, the result itself."""
    node = run.node(activity)
    if node.outputs is None and not node.local:
        return result
    return mappings.outputs(run, activity, node, given or {}, result, {"result": result, **(extra or {})})


def complete(
    run: Run, activity: Activity, outputs: Mapping[str, Any] | None = None, result: Any = None
) -> None:
    finish(run, activity, outputs, result)
    steps.run_now(run, leave, activity)


def finish(
    run: Run, activity: Activity, outputs: Mapping[str, Any] | None = None, result: Any = None, **data: Any
) -> None:
    """Write the activity's outputs and mark it as done. Its token stays until `leave`."""
    node, role = run.node(activity), activity.role
    output = None if node.output is None else Context(run, activity).fill(node.output)
    if role is ITERATION:
        element_of(run, run.parent(activity)).collect(run, activity, outputs or {}, result)
    if outputs:
        data["outputs"] = outputs
        if activity.chain:
            listener_chains.write(run, activity, outputs)
        elif role is ITERATION and node.nodes:
            _write_from_iteration(run, activity, outputs)
        else:
            # An iteration's own locals hold what `collect` reads, so its results may land there.
            scope = activity if role is ITERATION else run.parent(activity)
            variables.write(run, scope, outputs, by=activity)
    if node.output is not None:
        run.emit(event_types.OUTPUT_PRODUCED, activity, value=output)
    if role is not PLAIN:
        data["role"] = role.value
    _stop_waiting(run, activity)
    activity.done = True
    if activity.choice:
        _pass_choice_on(run, run.parent(activity), activity, activity)
    run.events.append((event_types.ACTIVITY_COMPLETED, activity.node_id, activity.id, data))
    if activity.compensable or node.compensated_by or node.nodes:
        compensation_log.record_completion(run, activity)


def _write_from_iteration(run: Run, iteration: Activity, outputs: Mapping[str, Any]) -> None:
    """A repeated subprocess writes its outputs outside, except the item and what `collect` names."""
    node = run.node(iteration)
    own = {*(node.inputs or ()), *(variable.name for variable in node.variables)}.difference(node.local)
    if node.for_each:
        own -= {node.for_each.as_ or "item", (node.for_each.collect or "").strip()}
    for name, value in outputs.items():
        variables.write(run, run.parent(iteration) if name in own else iteration, {name: value}, by=iteration)


def _stop_waiting(run: Run, activity: Activity) -> None:
    if activity.subscribed:
        subscriptions.unsubscribe_all(run, activity)
    if activity.wait:
        run.set_wait(activity, None)


@step("leave")
def leave(run: Run, activity: Activity) -> None:
    if activity.role is ITERATION or activity.role is IN_PLACE or activity.chain:
        take_flows(run, activity, ())
    else:
        edges, quantity = routing.every_true(run, activity), run.node(activity).completion_quantity
        if quantity > 1:
            runaway.check_quantity(run, activity, len(edges) * quantity)
        take_flows(run, activity, edges * quantity)


def take_flows(
    run: Run, activity: Activity, edges: Sequence[Edge], trigger: Mapping[str, Any] | None = None
) -> None:
    """Replace a token by one on each edge. All of them exist before any of them runs."""
    if run.graph.listeners and (found := listener_chains.before_leaving(run, activity)):
        activity.phase = "ending"
        state = {"edges": [edge.id for edge in edges], "trigger": trigger}
        call_listeners(run, activity, found, STEP_NAMES[leave_after_listeners], state)
        return
    scope = run.activities[activity.parent]
    _follow(run, scope, activity, edges, trigger)
    remove(run, activity)
    scope_changed(run, scope, activity)


@step("leave_after_listeners")
def leave_after_listeners(run: Run, activity: Activity, state: listener_chains.State) -> None:
    take_flows(run, activity, [run.graph.edges[id_] for id_ in state["edges"]], state["trigger"])


def _follow(
    run: Run, scope: Activity, activity: Activity, edges: Sequence[Edge], trigger: Mapping[str, Any] | None
) -> None:
    verifier = run.graph.verifier.get(activity.node_id)
    for edge in edges:
        if edge.listeners and not activity.chain:
            chain = {"state": {"edges": [edge.id], "trigger": trigger}}
            found = listener_chains.entries(run, edge.id, "take")
            token = place_listener(run, scope, found, chain, activity.hops)
            token.branches = idempotency_keys.branches_after(run.graph, activity, edge)
            _pass_choice_on(run, scope, activity, token)
            continue
        token = create(run, scope, edge.target, activity.hops + 1)
        run.queue_last(arrive, token)
        token.via, token.trigger = edge.id, trigger
        if activity.branches or activity.trigger or len(edges) > 1:
            token.branches = idempotency_keys.branches_after(run.graph, activity, edge)
        if activity.choice:
            _pass_choice_on(run, scope, activity, token)
        if verifier and verifier.id == token.node_id:
            token.subject = activity.attempt
        run.events.append((event_types.FLOW_TAKEN, token.node_id, token.id, {"edge": token.via}))


def scope_changed(run: Run, scope: Activity, gone: Activity) -> None:
    if gone.chain:
        _after_listener(run, scope, gone, gone.chain)
    else:
        element_of(run, scope).child_left(run, scope, gone)


def call_listeners(
    run: Run, owner: Activity, found: Sequence[listener_chains.Entry], then: str, state: listener_chains.State
) -> None:
    """Run listeners inside an activity, and after them the step that is named `then`."""
    chain = {"then": then, "for": owner.id, "state": state}
    if not found:
        run.agenda.appendleft([then, owner.id, state])
    for part in listener_chains.split(run, found):
        place_listener(run, owner, part, chain)


def place_owed_listeners(run: Run) -> None:
    """No token has taken the place of what was cancelled, so its listeners run by themselves."""
    found = listener_chains.take_owed(run)
    if scope := listener_chains.nearest_scope(run, run.owed_within):
        for part in listener_chains.split(run, found):
            place_listener(run, scope, part, {"state": {}})


def place_listener(
    run: Run,
    scope: Activity,
    found: Sequence[listener_chains.Entry],
    chain: Mapping[str, Any],
    hops: int | None = None,
) -> Activity:
    """Put a token at the first of some listeners."""
    (node_id, *detached), state = found[0], chain["state"]
    token = place(
        run, scope, node_id, scope.hops if hops is None else hops, chain={**chain, "next": found[1:]}
    )
    if detached:
        token.frozen, token.path = detached
    elif seen := {**(state.get("pending") or {}), **({USER_TASK: state["task"]} if "task" in state else {})}:
        token.frozen = seen
    return token


def _after_listener(run: Run, scope: Activity, gone: Activity, chain: Mapping[str, Any]) -> None:
    if listener_chains.gave_no_answer(run, gone):
        chain = {**chain, "state": {**chain["state"], "unanswered": True}}
    state, then = chain["state"], chain.get("then")
    if chain["next"] and "denied" not in state:
        token = place_listener(run, scope, chain["next"], chain, gone.hops)
        token.branches = gone.branches
        _pass_choice_on(run, scope, gone, token)
        return
    is_inside = chain.get("for") == scope.id
    if then and not (is_inside and any(child.chain for child in run.children(scope))):
        run.agenda.appendleft([then, chain["for"], state])
    elif not then and "edges" in state:
        _follow(run, scope, gone, [run.graph.edges[id_] for id_ in state["edges"]], state["trigger"])
    if not is_inside:
        element_of(run, scope).child_left(run, scope, gone)


def remove(run: Run, activity: Activity) -> None:
    if activity.subscribed or activity.wait:
        _stop_waiting(run, activity)
    if activity.job:
        run.jobs.discard(activity.job)
    if run.incidents.size:
        incidents.release(run, activity)
    if activity.variables and run.graph.evidence_stages:
        scope_ends.keep_changes(run, activity)
    run.activities.remove(activity)
    if activity.id == ROOT:
        return
    scope = run.activities[activity.parent]
    scope.live_children -= 1
    review_scope(run, scope)
    if activity.entered_at and activity.role not in WRAPPERS:
        counts = run.instance.tokens
        counts[activity.node_id] -= 1
        if not counts[activity.node_id]:
            del counts[activity.node_id]
    if run.instance.blocked:
        run.facts_changed = True  # it may have been the last token that could bring their evidence


def review_scope(run: Run, scope: Activity) -> None:
    if scope.tokens_at_joins or scope.fired_gateways:
        element_of(run, scope).review(run, scope)


def cancel(run: Run, activity: Activity, *, keep_compensations: bool = False) -> None:
    """Remove a token and all inside it. The caller decides whether to tell the scope (`scope_changed`)."""
    cancel_children(run, activity, keep_compensations=keep_compensations)
    if run.graph.listeners:
        listener_chains.note_cancellation(run, activity)
    if activity.entered_at and not activity.done:
        element_of(run, activity).cancel(run, activity)
        if activity.role is not Role.UNDO and activity.id != ROOT:
            run.emit(event_types.ACTIVITY_CANCELLED, activity)
        if activity.role is Role.BODY or (keep_compensations and activity.role is not Role.UNDO):
            compensation_log.record_unfinished(run, activity)
        elif activity.role is not Role.UNDO and activity.id != ROOT and run.node(activity).nodes:
            compensation_log.record_cancelled_scope(run, activity)
        elif activity.compensable:
            compensation_log.forget(run, activity.id)
    remove(run, activity)


def cancel_children(
    run: Run, scope: Activity, sparing: Activity | None = None, *, keep_compensations: bool = False
) -> None:
    for child in run.children(scope):
        if child is not sparing:
            if child.chain:
                listener_chains.note_interruption(run, child)
            cancel(run, child, keep_compensations=keep_compensations)
    scope.fired_gateways = None


def is_event_subprocess(run: Run, activity: Activity) -> bool:
    return activity.id != ROOT and run.node(activity).kind is Kind.EVENT_SUBPROCESS
