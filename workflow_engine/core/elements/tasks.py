"""Tasks. A task starts once its preconditions hold, and each run of it is an attempt."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from workflow_engine.core.elements import events
from workflow_engine.core.evidence import attempts, freshness, outcomes, preconditions
from workflow_engine.core.evidence.outcomes import Report, ReportKind
from workflow_engine.core.flow import blocking, continuation, fence, retries, subscriptions, tokens
from workflow_engine.core.flow.element import Element
from workflow_engine.core.state import compensation_log, event_types, incidents, mappings, steps
from workflow_engine.core.state.expressions import Context, as_mapping, cannot_evaluate, check_lengths
from workflow_engine.core.state.records import (
    FOR_RESULT,
    FOR_WORKER,
    Activity,
    Attempt,
    IncidentKind,
    Intent,
    JobKind,
    Outcome,
    Wait,
)
from workflow_engine.core.state.run import STEP_NAMES, HandlerTraits, Run, Stuck
from workflow_engine.core.user_tasks import assignment
from workflow_engine.definition.limits import MAX_NAME
from workflow_engine.definition.model import Effect, Node
from workflow_engine.definition.schedule import parse_duration
from workflow_engine.definition.templates import is_expression


class TaskElement(Element):
    """The plain task, which passes straight through."""

    def begin(self, run: Run, activity: Activity) -> None:
        relied_on = check_start(run, activity)
        if relied_on is not None:
            self.perform(run, activity, relied_on)

    def perform(self, run: Run, activity: Activity, relied_on: Sequence[int]) -> None:
        finish_at_once(
            run, activity, attempts.start(run, activity, attempts.prepare(run, activity, relied_on))
        )

    def cancel(self, run: Run, activity: Activity) -> None:
        attempt = withdraw(run, activity, "Its token was cancelled before there was a result")
        # A settlement as failed may yet be contradicted.
        if attempt and (attempt.unsettled or attempt.settled_by_hand or attempt.outcome is Outcome.SUCCEEDED):
            compensation_log.record_completion(run, activity)


def check_start(run: Run, activity: Activity) -> Sequence[int] | None:
    """Return the ids of the attempts that the task relies on. If it must wait, hold it and return None."""
    relied_on, blockers = preconditions.check_start(run, activity)
    if blockers:
        blocking.block(run, activity, blockers, tokens.begin)
        return None
    if activity.wait:
        blocking.unblock(run, activity)
    if activity.path and (why := preconditions.lost_item(run, activity)):
        remedy = "Cancel its token, or put the item back and retry."
        stuck = Stuck(IncidentKind.STALE, f"{run.title(activity.node_id)} does not start, as {why}. {remedy}")
        incidents.stop_token(run, activity, stuck, [STEP_NAMES[tokens.begin]])
        return None
    return relied_on


def finish_at_once(run: Run, activity: Activity, attempt: Attempt, result: Any = None) -> None:
    outcomes.record(run, attempt, Report(ReportKind.RETURNED, result))
    steps.run_now(run, continuation.conclude, activity, [attempt.id])


def withdraw(run: Run, activity: Activity, why: str) -> Attempt | None:
    """Stop a token from waiting for its attempt. The attempt's record stays."""
    attempt = run.attempts.get(activity.attempt)
    if attempt:
        attempt.abandoned = True
        outcomes.give_up(run, attempt, why)
        assignment.close(run, attempt.id)
    return attempt


class ScriptTask(TaskElement):
    def perform(self, run: Run, activity: Activity, relied_on: Sequence[int]) -> None:
        attempt = attempts.prepare(run, activity, relied_on)
        context = attempts.context_of(run, activity, attempt)
        node = run.node(activity)
        result = context.value(node.expression or "null")
        if not node.into and node.outputs is None:
            check_lengths(node.expression, "a variable's name", as_mapping(result))
        if activity.node_id in run.graph.evidence_stages:
            attempt.reads = {**(attempt.reads or {}), **context.reads}
        finish_at_once(run, activity, attempts.start(run, activity, attempt), result)


class SendTask(TaskElement):
    def perform(self, run: Run, activity: Activity, relied_on: Sequence[int]) -> None:
        attempt = attempts.prepare(run, activity, relied_on)
        context = Context(run, activity)
        messages = [event for event in run.node(activity).events if event.name]
        for item in [
            events.outgoing(context, event, attempt.inputs or {}, activity.hops) for event in messages
        ]:
            events.send(run, activity, item)
            attempt.effect, attempt.inline = Effect.ONCE, True  # stale evidence must not send it again
        finish_at_once(run, activity, attempts.start(run, activity, attempt))


class IntentTask(TaskElement):
    def perform(self, run: Run, activity: Activity, relied_on: Sequence[int]) -> None:
        attempt = attempts.start(run, activity, attempts.prepare(run, activity, relied_on))
        via = (run.node(activity).inputs or {}).get("via")  # as written, so that no variable decides it
        run.intents.add(Intent(attempt.id, activity.node_id, run.now, via=str(via or "").lower()[:MAX_NAME]))
        if run.instance.fenced:
            fence.withhold_intent(run, run.intents[attempt.id])
        else:
            run.emit(event_types.INTENT_RECORDED, attempt)
        finish_at_once(run, activity, attempt)


class ReceiveTask(TaskElement):
    def awaited(self, run: Run, activity: Activity) -> list[Node]:
        return [run.node(activity)]

    def perform(self, run: Run, activity: Activity, relied_on: Sequence[int]) -> None:
        attempt = attempts.prepare(run, activity, relied_on)
        if activity.trigger:
            attempts.start(run, activity, attempt)
            finish_at_once(run, activity, attempt, activity.trigger["variables"])
            return
        subscriptions.subscribe(run, activity, self.awaited(run, activity))
        attempts.start(run, activity, attempt)
        run.set_wait(activity, Wait.EVENT)

    def triggered(self, run: Run, activity: Activity, trigger: Mapping[str, Any]) -> None:
        stop_receiving(run, activity)
        attempt = run.attempts[activity.attempt]
        attempt.inline = True  # so its token goes on before input that came after the message
        continuation.apply_report(run, attempt, Report(ReportKind.RETURNED, trigger["variables"]))


def stop_receiving(run: Run, activity: Activity) -> None:
    owned = subscriptions.owned_by(run, activity)
    subscriptions.unsubscribe(run, [found for found in owned if found.node_id == activity.node_id])
    run.set_wait(activity, None)


class ServiceTask(TaskElement):
    """Any node with a handler. An inline handler is called in this transaction; any other gets a job."""

    def perform(self, run: Run, activity: Activity, relied_on: Sequence[int]) -> None:
        node = run.node(activity)
        name = node.handler or ""
        if name[:1] == "=":
            name = handler_name(run, activity)
        handler = run.host.handler(name)
        if handler and handler.inline and not run.host.is_paused(run.instance.definition_id, name):
            if run.host.may_call_inline(run.instance):
                _start_call(run, activity, node, relied_on, name, handler)
            else:
                run.postponed = activity
                run.queue_first(tokens.begin, activity)
        else:
            activity.job = run.schedule(JobKind.CALL, activity.id, run.now, name)
            run.set_wait(activity, FOR_WORKER)


def handler_name(run: Run, token: Activity) -> str:
    """Return the name of the handler that a token is to call. A retry calls the same one again."""
    node, previous = run.node(token), run.attempts.get(token.attempt)
    if not is_expression(written := node.handler or ""):
        return written
    if previous and previous.will_retry and previous.handler:
        return previous.handler
    context = Context(run, token, mappings.inputs(Context(run, token), node))
    name = context.text(written, "a handler's name").strip()
    if not name or name.startswith("interlock."):
        # Or else whoever sets a variable could send mail or requests.
        raise cannot_evaluate(written[1:], f"'{name}' is not a handler that an expression may choose")
    return name


def effect_of(node: Node, handler: HandlerTraits | None) -> Effect:
    if handler is None:
        return node.effect or (Effect.NONE if node.verifies else Effect.ONCE)
    return handler.effect_on(node)


def _start_call(
    run: Run,
    activity: Activity,
    node: Node,
    relied_on: Sequence[int],
    name: str,
    handler: HandlerTraits | None,
) -> Attempt:
    effect = effect_of(node, handler)
    attempt = attempts.prepare(run, activity, relied_on, may_act=effect is not Effect.NONE)
    if node.retry:
        retries.plan(run, activity, attempt, node.retry)
    if name != node.handler:
        attempt.handler = name
    attempt.effect = effect
    attempt.inline = bool(handler and handler.inline)
    attempts.start(run, activity, attempt)
    run.set_wait(activity, FOR_RESULT)
    if attempt.inline:
        run.inline_calls.append(attempt)
    return attempt


def claim(run: Run, activity: Activity, name: str, worker: str, lease_until: datetime) -> Attempt | None:
    """Start the attempt that a job stands for, if the task's preconditions still hold."""
    activity.job = None
    previous = run.attempts.get(activity.attempt)
    reuses_key = previous and previous.will_retry and previous.effect_in_doubt
    if previous and reuses_key and (blocker := freshness.invalid_dependency(run, previous)):
        outcomes.give_up(run, previous, f"It cannot be repeated under its key, because {blocker.text}")
        continuation.continue_after(run, previous)
        return None
    relied_on = check_start(run, activity)
    if relied_on is None:
        return None
    node = run.node(activity)
    try:
        attempt = _start_call(run, activity, node, relied_on, name, run.host.handler(name))
    except Stuck as stuck:
        incidents.stop_token(run, activity, stuck, [STEP_NAMES[tokens.begin]])
        return None
    if attempt.inline or fence.withhold(run, activity, attempt):
        return None
    fence.assume_key_used(run, activity, attempt)
    attempt.worker = worker
    attempt.lease_job = run.schedule(JobKind.LEASE, attempt.id, lease_until)
    if node.timeout:
        attempt.timeout_job = run.schedule(
            JobKind.TIMEOUT, attempt.id, run.now + parse_duration(node.timeout)
        )
    return attempt
