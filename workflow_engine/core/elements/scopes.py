"""Elements that hold tokens of their own: the process, subprocesses, event subprocesses, transactions."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from workflow_engine.core.evidence import copies, preconditions, scope_ends
from workflow_engine.core.flow import blocking, ending, joins, subscriptions, tokens
from workflow_engine.core.flow.element import Element
from workflow_engine.core.state import (
    event_types,
    idempotency_keys,
    listener_chains,
    steps,
    targets,
    variables,
)
from workflow_engine.core.state.expressions import Context, business_key_from
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.records import Activity, Role
from workflow_engine.core.state.run import STEP_NAMES, Run, Stuck, step
from workflow_engine.definition.model import EventType, Kind, Node, Variable
from workflow_engine.feel.values import to_stored


def initial_values(declared: Iterable[Variable]) -> dict[str, Any]:
    return {
        variable.name: to_stored(variable.default_value)
        for variable in declared
        if variable.required or variable.default_value is not None
    }


class Scope(Element):
    always_listens = True

    def awaited(self, run: Run, activity: Activity) -> list[Node]:
        handlers = run.graph.event_subprocesses[activity.node_id]
        return [start for handler in handlers for start in run.graph.start_events(handler.id)]

    def begin(self, run: Run, activity: Activity) -> None:
        trigger, graph = activity.trigger, run.graph
        entries = [graph.nodes[trigger["node"]]] if trigger else self.entry_nodes(run, activity)
        if graph.event_subprocesses[activity.node_id]:
            subscriptions.subscribe(run, activity, self.awaited(run, activity))
        activity.trigger = None
        for node in entries:
            tokens.place(run, activity, node.id, activity.hops, trigger=trigger)
        if not entries:
            self.begin_empty(run, activity)

    def begin_empty(self, run: Run, scope: Activity) -> None:
        self.emptied(run, scope)

    def entry_nodes(self, run: Run, activity: Activity) -> list[Node]:
        return run.graph.entry_nodes(activity.node_id)

    def child_left(self, run: Run, scope: Activity, child: Activity) -> None:
        if not scope.live_children:
            if child.role is not Role.IN_PLACE:
                scope.hops = child.hops
            self.emptied(run, scope)

    def emptied(self, run: Run, scope: Activity) -> None:
        raise NotImplementedError

    def review(self, run: Run, scope: Activity) -> None:
        run.review_later(joins.review_joins, scope)


class Subprocess(Scope):
    def begin(self, run: Run, activity: Activity) -> None:
        node = run.node(activity)
        inputs = copies.evaluate_inputs(run, activity)
        declared = {variable.name: None for variable in node.variables} | initial_values(node.variables)
        # Take the seed now, so that runs are numbered as they begin, not as they make calls.
        idempotency_keys.seed_of(run, activity)
        variables.declare(activity, variables.as_kept(run, declared | inputs))
        super().begin(run, activity)
        if inputs:
            run.emit(event_types.ACTIVITY_MAPPED, activity, inputs=inputs)

    def emptied(self, run: Run, scope: Activity) -> None:
        run.queue_last(complete_subprocess, scope)


@step("complete_subprocess")
def complete_subprocess(run: Run, scope: Activity) -> None:
    if not scope.live_children and not scope.done:
        outputs = tokens.outputs_of(run, scope, {})
        with scope_ends.passing_results_out(run, scope):
            tokens.finish(run, scope, outputs)
        steps.run_now(run, tokens.leave, scope)


def identify_early(run: Run, root: Activity) -> None:
    """Let the process's start listeners see who started it, and its business key if that is known already."""
    if run.graph.listeners and listener_chains.of_token(run, root, "start"):
        _set_initiator(run)
        with suppress(Stuck):  # a listener may yet set what it reads
            _set_business_key(run, root)
        targets.work_out(run)  # so that an instance that is held up in a listener can be late


def _set_initiator(run: Run) -> None:
    if name := run.graph.process.initiator_into:
        variables.write(run, None, {name: run.instance.initiator})


def _set_business_key(run: Run, root: Activity) -> None:
    if (template := run.graph.process.business_key) and run.instance.business_key is None:
        context = Context(run, root, (root.trigger or {}).get("variables"))
        run.instance.business_key = business_key_from(context, template)


class Process(Scope):
    def begin(self, run: Run, activity: Activity) -> None:
        if not (run.graph.listeners and listener_chains.of_token(run, activity, "start")):
            _set_initiator(run)
        try:
            _set_business_key(run, activity)
        finally:  # the target may read the key, but does not wait for an incident's repair
            if run.graph.process.target:
                (targets.work_out if targets.awaits_start_event(run.graph) else targets.fix)(run)
        super().begin(run, activity)

    def entry_nodes(self, run: Run, activity: Activity) -> list[Node]:
        """If a process has only triggered starts but is started by hand, a true condition picks one."""
        entries = super().entry_nodes(run, activity)
        if len(entries) == 1 and entries[0].kind is Kind.START and entries[0].events:
            context = Context(run, activity)
            for start in run.graph.start_events(activity.node_id):
                conditions = [e.condition for e in start.events if e.type is EventType.CONDITION]
                if any(condition and context.truth(condition) for condition in conditions):
                    return [start]
        return entries

    def emptied(self, run: Run, scope: Activity) -> None:
        run.queue_last(complete_process, scope)


@step("complete_process")
def complete_process(run: Run, root: Activity) -> None:
    if root.live_children:
        return
    if blockers := preconditions.completion_blockers(run):
        blocking.block(run, root, blockers, complete_process)
    elif (
        run.graph.listeners
        and root.phase != "ending"
        and (found := listener_chains.of_token(run, root, "end"))
    ):
        blocking.unblock(run, root)
        subscriptions.unsubscribe_event_subprocesses(run, root)
        root.phase = "ending"
        tokens.call_listeners(run, root, found, STEP_NAMES[complete_after_listeners], {})
    else:
        ending.end(run, ProcessState.COMPLETED)


@step("complete_after_listeners")
def complete_after_listeners(run: Run, root: Activity, state: listener_chains.State) -> None:
    complete_process(run, root)
