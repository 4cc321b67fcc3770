"""Requests: instances that someone has started of a process with `access`, and may follow and withdraw."""

from collections.abc import Iterable
from functools import lru_cache

from workflow_engine.core.flow import ending
from workflow_engine.core.state import event_types
from workflow_engine.core.state.expressions import Context
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.records import Instance
from workflow_engine.core.state.run import Run, Stuck
from workflow_engine.core.user_tasks.initiators import NO_ACCOUNT
from workflow_engine.definition.graph import TOP, Graph
from workflow_engine.definition.model import Access, Effect, EventType, Kind, Node
from workflow_engine.errors import WorkflowError

_ENDINGS = {
    ProcessState.COMPLETED: "Completed",
    ProcessState.TERMINATED: "Stopped",
    ProcessState.FAILED: "Could not be completed",
}
_LEAVE_THE_ENGINE = {
    event_types.INTENT_RECORDED,
    event_types.INTENT_FENCED,
    event_types.MESSAGE_SENT,
    event_types.SIGNAL_SENT,
}


def takes_requests(graph: Graph) -> bool:
    return graph.process.access != Access()


def note_submission(run: Run, submitted: Iterable[str]) -> None:
    """Make a request of an instance that is being created or started, if its process has `access`."""
    instance, accounts = run.instance, run.host.accounts
    if takes_requests(run.graph):
        instance.input_names = list(dict.fromkeys([*instance.input_names, *submitted]))
        if instance.initiator and not instance.requester:
            instance.requester = (accounts and accounts.identity(instance.initiator)) or NO_ACCOUNT


def note_progress(run: Run) -> None:
    """Record what the requester's pages need, so that they never read history."""
    instance = run.instance
    for kind, node_id, _, data in run.events:
        if (node := run.graph.nodes.get(node_id or TOP)) is None:
            continue
        if kind == event_types.ACTIVITY_COMPLETED and node.kind is Kind.END:
            if node.label and node.id in final_end_events(run.graph):
                instance.end_event = node.id
        elif instance.first_effect is None and (
            kind in _LEAVE_THE_ENGINE
            or (
                kind == event_types.ATTEMPT_STARTED
                and run.attempts[data["attempt"]].effect is not Effect.NONE
            )
        ):
            instance.first_effect = step_name(node)


def outcome(instance: Instance, graph: Graph) -> str | None:
    """Say how a request has ended, such as "Approved" or "Withdrawn". An operator's reason is left out."""
    if instance.withdrawn:
        return "Withdrawn"
    end = graph.nodes.get(instance.end_event or "")
    explains_failure = instance.state is ProcessState.FAILED and end and end.has_event(EventType.ERROR)
    if end and (instance.state is ProcessState.COMPLETED or explains_failure):
        return step_name(end)
    return _ENDINGS.get(instance.state)


def step_name(node: Node) -> str:
    """Return what a requester is told that a node is called."""
    words = node.title if node.label else node.title.replace("_", " ").capitalize()
    return " ".join(words.split())


@lru_cache(maxsize=256)
def final_end_events(graph: Graph) -> frozenset[str]:
    """The end events that can say how the process went. That of a reminder's branch cannot."""
    starts = [it for it in graph.event_subprocess_starts(TOP) if it.interrupting]
    reached = [*graph.start_events(TOP), *graph.entry_nodes(TOP), *starts]
    seen = {node.id for node in reached}
    for node in reached:
        following = [graph.nodes[edge.target] for edge in graph.outgoing[node.id]]
        following += [boundary for boundary in graph.boundaries[node.id] if boundary.interrupting]
        for other in filter(None, [*following, graph.link_target(node)]):
            if other.id not in seen:
                seen.add(other.id)
                reached.append(other)
    return frozenset(node.id for node in reached if node.kind is Kind.END)


def obstacle(run: Run, called: Iterable[Instance]) -> str | None:
    """Return why the request cannot be withdrawn now, in words for the requester.

    `called` are all the instances below it, ended ones too.
    """
    instance, allowed = run.instance, run.graph.process.access.withdraw
    if not allowed:
        return "Requests of this kind cannot be withdrawn."
    if instance.state.ended:
        return "It has been withdrawn already." if instance.withdrawn else "It has already ended."
    if instance.state is not ProcessState.RUNNING:
        return "It cannot be withdrawn while it is on hold."
    awaited, is_moving = {call.child_id for call in run.open_calls()}, bool(run.agenda or run.inbox)
    for member in (instance, *called):
        if member.first_effect:
            return f"It can no longer be withdrawn, because “{member.first_effect}” has already begun."
        if member.fenced or member.inline_worker or member.deaths:
            return "It cannot be withdrawn now, because it is not certain what has been done for it."
        is_moving |= member.state.ended and member.id in awaited
    if allowed is True:
        return None
    if is_moving:  # the condition would read variables that are about to change
        return "It is just moving on to its next step. Try again in a moment."
    try:
        holds = Context(run, run.root).truth(allowed.removeprefix("="))
    except Stuck:
        holds = False
    return None if holds else "It cannot be withdrawn at this stage."


def withdraw(run: Run, called: Iterable[Instance], reason: str | None) -> None:
    instance = run.instance
    if instance.parent_id or not instance.requester:
        raise WorkflowError(
            f"Instance '{instance.id}' is not a request. That takes a process with 'access', and an actor "
            "who starts it."
        )
    if run.actor != instance.initiator:
        raise WorkflowError(f"Only {instance.initiator}, who made the request, can withdraw it.")
    if why := obstacle(run, called):
        raise WorkflowError(why)
    instance.withdrawn = True
    ending.end(run, ProcessState.TERMINATED, reason)
