"""Events that catch (start, intermediate, boundary) and events that throw (intermediate, end)."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from workflow_engine.core.elements import compensation
from workflow_engine.core.flow import propagation, subscriptions, tokens, triggers
from workflow_engine.core.flow.element import Element
from workflow_engine.core.state import (
    event_types,
    idempotency_keys,
    mappings,
    outbox,
    steps,
    targets,
    variables,
)
from workflow_engine.core.state.expressions import Context, as_key, check_names
from workflow_engine.core.state.records import ROOT, Activity, Role, Wait
from workflow_engine.core.state.run import Run, step
from workflow_engine.definition.model import EventDefinition, EventType, Kind, Node
from workflow_engine.definition.templates import is_expression
from workflow_engine.feel.values import to_plain


class CatchEvent(Element):
    def awaited(self, run: Run, activity: Activity) -> list[Node]:
        return [run.node(activity)]

    def begin(self, run: Run, activity: Activity) -> None:
        node, trigger = run.node(activity), activity.trigger or {}
        if node.parallel_multiple and len(node.events) > 1 and "index" in trigger:
            # One of its events started the instance; the others are still to come.
            subscriptions.wait_for(run, activity, skip=trigger["index"])
            activity.trigger, activity.partial_triggers = None, {node.id: trigger["variables"]}
        elif trigger or node.kind is Kind.START or not node.events:
            payload = trigger.get("variables", {})
            extra = {"error": trigger["error"]} if "error" in trigger else None
            if node.keep_result and "escalation" in trigger:
                extra = {"escalation": trigger["escalation"]}
            given = mappings.local_inputs(run, activity, node.outputs)
            tokens.finish(run, activity, tokens.outputs_of(run, activity, payload, extra, given))
            if node.kind is Kind.START and activity.parent == ROOT and targets.awaits_start_event(run.graph):
                targets.fix(run)
            steps.run_now(run, tokens.leave, activity)
        else:
            subscriptions.wait_for(run, activity)

    def triggered(self, run: Run, activity: Activity, trigger: Mapping[str, Any]) -> None:
        subscriptions.unsubscribe_all(run, activity)
        activity.trigger = trigger
        run.set_wait(activity, None)
        run.queue_last(tokens.begin, activity)


def outgoing(
    context: Context, event: EventDefinition, payload: Mapping[str, Any], hops: int
) -> outbox.Message | outbox.Signal:
    name = context.text(event.name or "", f"a {event.type} name")
    if event.type is EventType.SIGNAL:
        return outbox.Signal(name, payload, hops + 1)
    key = context.text(f"={event.key}", "a correlation key") if event.key else None
    return outbox.Message(name, key, payload, hops + 1)


def send(run: Run, sender: Activity, item: outbox.Message | outbox.Signal) -> None:
    run.outbox.append(replace(item, origin=idempotency_keys.origin(run, sender)))
    if isinstance(item, outbox.Message):
        run.emit(event_types.MESSAGE_SENT, sender, name=item.name, key=item.key)
    else:
        run.emit(event_types.SIGNAL_SENT, sender, name=item.name)
        signal = item.name, item.variables, item.hops, None, run.instance.id
        run.queue_last(triggers.deliver_signal, run.root, *signal)


class ThrowEvent(Element):
    """Throws in three phases: messages and signals, then compensation, then errors and other endings."""

    def begin(self, run: Run, activity: Activity) -> None:
        node = run.node(activity)
        if not node.events:
            given = mappings.local_inputs(run, activity, node.outputs) if node.own_scope else {}
            tokens.complete(run, activity, _outputs_of_throw(run, activity, given))
            return
        context = Context(run, activity)
        payload = mappings.inputs(context, node)
        if node.local:
            context = context.with_names({name: payload[name] for name in node.local if name in payload})
        if node.pass_all:
            payload = variables.visible(run, activity) | payload
        check_names(node, payload)
        broadcasts = [e for e in node.events if e.type in (EventType.MESSAGE, EventType.SIGNAL) and e.name]
        for item in [outgoing(context, event, payload, activity.hops) for event in broadcasts]:
            send(run, activity, item)
        activity.trigger = {"variables": payload}
        if broadcasts:
            run.queue_last(let_catchers_enter, activity)
        else:
            throw_compensation(run, activity)

    def child_left(self, run: Run, scope: Activity, child: Activity) -> None:
        if compensation.start_next(run, scope):
            run.queue_last(finish_throw, scope)

    def cancel(self, run: Run, activity: Activity) -> None:
        compensation.release_queue(run, activity)


def _outputs_of_throw(run: Run, thrower: Activity, given: Mapping[str, Any]) -> Mapping[str, Any] | None:
    return tokens.outputs_of(run, thrower, {}, given=given) if run.node(thrower).own_scope else None


def _event(run: Run, thrower: Activity, kind: EventType) -> EventDefinition | None:
    return next((event for event in run.node(thrower).events if event.type is kind), None)


def _code(run: Run, thrower: Activity, event: EventDefinition) -> str | None:
    """Format 1 threw a code that starts with `=` as it was written, and its versions go on doing so."""
    if not is_expression(event.name) or run.host.format_of(run.instance) == 1:
        return event.name
    payload = (thrower.trigger or {}).get("variables")
    return Context(run, thrower, payload).text(event.name or "", f"an {event.type} code")


@step("let_catchers_enter")
def let_catchers_enter(run: Run, thrower: Activity) -> None:
    run.queue_last(throw_compensation, thrower)


@step("throw_compensation")
def throw_compensation(run: Run, thrower: Activity) -> None:
    if _event(run, thrower, EventType.CANCEL):
        compensation.queue_entries(run, thrower, _halt_transaction(run, thrower))
    elif event := _event(run, thrower, EventType.COMPENSATE):
        compensation.queue_entries(run, thrower, compensation.scopes_for(run, thrower), event.name)
    if compensation.start_next(run, thrower):
        steps.run_now(run, finish_throw, thrower)


def _halt_transaction(run: Run, thrower: Activity) -> list[int]:
    """Cancel all tokens in a transaction except the thrower. Return the scopes whose work is to be undone."""
    outermost = _transaction(run, thrower)
    if outermost.role is Role.ITERATION and run.node(outermost).for_each:
        # The activity leaves by its cancel boundary as a whole, so no iteration's work may stand.
        outermost = run.parent(outermost)
        outermost.total = outermost.spawned
    scopes, inner = [], thrower
    while inner is not outermost:
        scope = run.parent(inner)
        subscriptions.unsubscribe_event_subprocesses(run, scope)
        tokens.cancel_children(run, scope, sparing=inner, keep_compensations=True)
        scopes.append(scope.id)
        inner = scope
    return scopes


def _transaction(run: Run, thrower: Activity) -> Activity:
    scopes = run.lineage(run.parent(thrower))
    return next((s for s in scopes[:-1] if run.node(s).kind is Kind.TRANSACTION), scopes[0])


@step("divert")
def finish_throw(run: Run, thrower: Activity) -> None:
    payload = (thrower.trigger or {}).get("variables", {})
    event = _event(run, thrower, EventType.ESCALATION)
    code = _code(run, thrower, event) if event else None
    if not thrower.done:
        tokens.finish(run, thrower, _outputs_of_throw(run, thrower, payload))
    if event and propagation.escalate(run, thrower, code, payload, [run.instance.id, thrower.id]):
        # A caller may interrupt this instance, so the token waits for its answer.
        run.set_wait(thrower, Wait.EVENT)
    elif run.is_live(thrower):
        steps.run_now(run, end_throw, thrower)


@step("end_throw")
def end_throw(run: Run, thrower: Activity) -> None:
    payload = (thrower.trigger or {}).get("variables", {})
    run.set_wait(thrower, None)
    if event := _event(run, thrower, EventType.ERROR):
        message = to_plain(Context(run, thrower, payload).fill(run.node(thrower).error_message))
        text = "" if message is None else as_key(message)
        error = {"code": _code(run, thrower, event), "message": text, "variables": payload}
        propagation.throw_error(run, thrower, error, end_throw)
    elif _event(run, thrower, EventType.CANCEL):
        _leave_by_cancel_boundary(run, thrower)
    elif _event(run, thrower, EventType.TERMINATE):
        scope = run.parent(thrower)
        tokens.cancel_children(run, scope, sparing=thrower)
        subscriptions.unsubscribe_event_subprocesses(run, scope)
        tokens.take_flows(run, thrower, ())
    elif target := run.graph.link_target(run.node(thrower)):
        tokens.place_after(
            run, run.parent(thrower), thrower, target.id, thrower.hops + 1, {"node": target.id}
        )
        tokens.take_flows(run, thrower, ())
    else:
        steps.run_now(run, tokens.leave, thrower)


def _leave_by_cancel_boundary(run: Run, thrower: Activity) -> None:
    transaction = _transaction(run, thrower)
    if transaction.parent is None:
        tokens.take_flows(run, thrower, ())
        return
    if transaction.role is Role.ITERATION:
        transaction = run.parent(transaction)
    scope = run.parent(transaction)
    tokens.cancel(run, transaction)
    for boundary in run.graph.boundaries[transaction.node_id]:
        if any(event.type is EventType.CANCEL for event in boundary.events):
            tokens.place_after(run, scope, transaction, boundary.id, thrower.hops + 1, {"node": boundary.id})
            break
    tokens.scope_changed(run, scope, transaction)
