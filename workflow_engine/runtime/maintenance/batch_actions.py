"""What a batch does to one instance: an act of the registry, with the same arguments for all."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, get_origin

from workflow_engine.core.evidence.freshness import doubt_about
from workflow_engine.core.operations import releasing
from workflow_engine.core.operations.actions import retryable
from workflow_engine.core.operations.resolutions import retry
from workflow_engine.core.state.lifecycle import TRANSITIONS, ProcessState
from workflow_engine.core.state.run import Run
from workflow_engine.errors import InvalidInput, WorkflowError
from workflow_engine.runtime import arguments as checked
from workflow_engine.runtime.acts import ACTS, Act, kinds
from workflow_engine.runtime.instance import InstanceHandle, perform
from workflow_engine.runtime.transactions import unit_of_work
from workflow_engine.store.codec import to_json
from workflow_engine.store.database.tables import cause_of
from workflow_engine.store.models import Batch

_ARGUMENTS: dict[str, Sequence[kinds.Argument]] = {
    "start": [],
    **{name: [kinds.Stage("node", required=False)] for name in ("retry", "verify")},
    "set_variables": [kinds.Variables("variables")],
    "migrate": [*ACTS["migrate"].arguments[:2], kinds.Flag("dry_run", required=False)],
}
"""For the acts that take other arguments in a batch than by themselves."""


def batch_acts() -> dict[str, Act]:
    return {name: act for name, act in ACTS.items() if act.in_batches}


def batch_act(action: str) -> Act:
    if action not in (acts := batch_acts()):
        raise InvalidInput(f"There is no batch action {action!r}. There are: {', '.join(acts)}.")
    return acts[action]


def arguments_of(act: Act) -> Sequence[kinds.Argument]:
    """The reason is not among them, since a batch has its own."""
    return _ARGUMENTS.get(act.name, [it for it in act.arguments if it is not act.reason])


def applicable(state: ProcessState, *, fenced: bool, has_incident: bool, verifiable: bool) -> list[str]:
    """The actions that may apply to an instance, as far as its row tells. The act may still refuse."""
    live = not state.ended
    known = {name: state in transition.sources for name, transition in TRANSITIONS.items()}
    known |= {
        "release": fenced,
        "set_variables": live,
        "retry": live and has_incident,
        "verify": live and verifiable,
    }
    return [name for name, act in batch_acts().items() if known.get(name, state in act.states)]


def checked_arguments(action: str, given: Mapping[str, Any] | None) -> dict[str, Any]:
    declared, values = arguments_of(batch_act(action)), checked.variables(given)
    if not {it.name for it in declared if it.required} <= values.keys() <= {it.name for it in declared}:
        takes = ", ".join(it.name + " (optional)" * (not it.required) for it in declared)
        raise InvalidInput(f"The action '{action}' takes {takes or 'no arguments'}.")
    for argument in (it for it in declared if values.get(it.name) is not None):
        value, expected = values[argument.name], get_origin(argument.type) or argument.type
        if expected in (str, int, bool, dict) and not isinstance(value, expected):
            raise InvalidInput(f"The argument '{argument.name}' cannot be {to_json(value):.80}.")
        argument.clean(value)
    return values


def apply_to(instance: InstanceHandle, batch: Batch) -> None:
    _PERFORMERS.get(batch.action, _as_declared)(instance, batch)


def _as_declared(instance: InstanceHandle, batch: Batch) -> None:
    act = batch_act(batch.action)
    reason = {act.reason.name: batch.reason} if act.reason else {}
    perform(instance, act.name, batch.actor, **batch.arguments, **reason)


def _release(instance: InstanceHandle, batch: Batch) -> None:
    """An instance without a fence is no failure, since its caller may have come earlier in the batch."""
    unit_of_work.change(
        instance._context,
        instance.id,
        batch.actor,
        lambda run: releasing.release_if_fenced(run, batch.reason),
    )


def _retry(instance: InstanceHandle, batch: Batch) -> None:
    node, cause = batch.arguments.get("node"), (batch.filters or {}).get("incident")

    def command(run: Run) -> None:
        found = [
            i
            for i in run.incidents.all()
            if node in (None, i.node_id) and cause in (None, "", cause_of(i, run.instance))
        ]
        tokens = {
            i.activity: None
            for i in found
            if i.activity is not None and retryable(run, run.activities[i.activity])
        }
        if not found and (doubt := next((it for it in run.unsettled() if not it.waived), None)):
            raise WorkflowError(
                f"A retry does not help here: {doubt_about(run, doubt).text}. Verify or settle it first."
            )
        if not tokens:
            raise WorkflowError(
                f"A retry does not help here. {found[0].message}" if found else "It has no such incident."
            )
        for token in tokens:
            retry(run, token, batch.reason)

    unit_of_work.change(instance._context, instance.id, batch.actor, command)


def _verify(instance: InstanceHandle, batch: Batch) -> None:
    # What has passed can be verified again too, but only when the batch names it.
    node, unknown_at = batch.arguments.get("node"), (batch.filters or {}).get("unknown")
    doubtful = [
        stage
        for stage in instance.stages().values()
        if stage.state in ("unknown", "failed") and unknown_at in (None, "", stage.node_id)
    ]
    offered = {action.node_id or "": None for s in doubtful for action in s.actions if action == "verify"}
    graph = instance.definition.graph
    nodes = [node] if node else [n for n in offered if graph.nodes[n].verifies not in offered]
    if not nodes:
        raise WorkflowError("It has nothing to verify.")
    for name in nodes:
        instance.verify(name, batch.actor, reason=batch.reason)


def _migrate(instance: InstanceHandle, batch: Batch) -> None:
    plan = instance.migrate(**batch.arguments, reason=batch.reason, actor=batch.actor)
    if plan.obstacles:
        raise WorkflowError(" ".join(plan.obstacles))


_PERFORMERS: dict[str, Callable[[InstanceHandle, Batch], None]] = {
    "release": _release,
    "retry": _retry,
    "verify": _verify,
    "migrate": _migrate,
}
