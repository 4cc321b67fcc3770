"""What a batch does to one instance: an act of the registry, with the same arguments for all."""

from collections.abc import Mapping, Sequence
from functools import partial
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
"""The arguments of those acts that take different ones in a batch."""


def batch_acts() -> dict[str, Act]:
    return {name: act for name, act in ACTS.items() if act.in_batches}


def batch_act(action: str) -> Act:
    if action not in (acts := batch_acts()):
        raise InvalidInput(f"There is no batch action {action!r}. There are: {', '.join(acts)}.")
    return acts[action]


def arguments_of(act: Act) -> Sequence[kinds.Argument]:
    """The act's arguments in a batch. They include no reason, since the batch has its own."""
    return _ARGUMENTS.get(act.name, [it for it in act.arguments if it is not act.reason])


def applicable(state: ProcessState, *, fenced: bool, has_incident: bool, verifiable: bool) -> list[str]:
    """The actions that may apply to an instance, as far as its row tells. The act may still refuse."""
    live = not state.ended
    known = {name: state in transition.sources for name, transition in TRANSITIONS.items()}
    known |= {"release": fenced, "set_variables": live}
    known |= {"retry": live and has_incident, "verify": live and verifiable}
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
    change = partial(unit_of_work.change, instance._context, instance.id, batch.actor)
    match batch.action:
        case "release":
            # An instance without a fence is no failure, since its caller may have come earlier in the batch.
            change(lambda run: releasing.release_if_fenced(run, batch.reason))
        case "retry":
            change(lambda run: _retry(run, batch))
        case "verify":
            _verify(instance, batch)
        case "migrate":
            plan = instance.migrate(**batch.arguments, reason=batch.reason, actor=batch.actor)
            if plan.obstacles:
                raise WorkflowError(" ".join(plan.obstacles))
        case _:
            act = batch_act(batch.action)
            reason = {act.reason.name: batch.reason} if act.reason else {}
            perform(instance, act.name, batch.actor, **batch.arguments, **reason)


def _retry(run: Run, batch: Batch) -> None:
    node, cause = batch.arguments.get("node"), (batch.filters or {}).get("incident")
    at_node = (it for it in run.incidents.all() if node in (None, it.node_id))
    found = [it for it in at_node if cause in (None, "", cause_of(it, run.instance))]
    held = dict.fromkeys(it.activity for it in found if it.activity is not None)
    tokens = [token for token in held if retryable(run, run.activities[token])]
    if not found and (doubt := next((it for it in run.unsettled() if not it.waived), None)):
        problem = doubt_about(run, doubt).text
        raise WorkflowError(f"A retry does not help here: {problem}. Verify or settle it first.")
    if not found:
        raise WorkflowError("It has no such incident.")
    if not tokens:
        raise WorkflowError(f"A retry does not help here. {found[0].message}")
    for token in tokens:
        retry(run, token, batch.reason)


def _verify(instance: InstanceHandle, batch: Batch) -> None:
    # What has passed can be verified again too, but only when the batch names it.
    node, unknown_at = batch.arguments.get("node"), (batch.filters or {}).get("unknown")
    stages = (stage for stage in instance.stages().values() if unknown_at in (None, "", stage.node_id))
    doubtful = [stage for stage in stages if stage.state in ("unknown", "failed")]
    offered = {action.node_id or "": None for s in doubtful for action in s.actions if action == "verify"}
    graph = instance.definition.graph
    nodes = [node] if node else [n for n in offered if graph.nodes[n].verifies not in offered]
    if not nodes:
        raise WorkflowError("It has nothing to verify.")
    for name in nodes:
        instance.verify(name, batch.actor, reason=batch.reason)
