"""What must hold before a stage starts, and before an instance completes."""

from collections.abc import Sequence

from workflow_engine import feel
from workflow_engine.core.evidence import copies, doubts, items, repeats
from workflow_engine.core.evidence.freshness import Blocker, BlockerKind, doubt_about
from workflow_engine.core.evidence.lookup import evidence_from
from workflow_engine.core.state import compensation_log, variables
from workflow_engine.core.state.places import iteration_key_of, multi_instance_around, place_of
from workflow_engine.core.state.records import IN_PLACE, Activity, Attempt, ChildCall, Compensation
from workflow_engine.core.state.run import Run
from workflow_engine.definition.graph import TOP
from workflow_engine.definition.templates import expressions_in


def check_start(run: Run, activity: Activity) -> tuple[Sequence[int], list[Blocker]]:
    """Return the ids of the attempts that a task or call relies on, and the blockers that keep it waiting."""
    node = run.node(activity)
    if not (run.instance.unsettled or node.inputs or node.requires or run.calls.size or run.doubts.size):
        return (), []
    blockers = unsettled_blockers(run, activity) or repeats.blockers(run, activity)
    blockers += unset_inputs(run, activity)
    relied_on: list[int] = []
    for stage in node.requires:
        if stage != node.verifies:  # a verifier may always investigate
            attempts, missing = evidence_from(run, stage, place_of(run, activity))
            relied_on += [attempt.id for attempt in attempts]
            blockers += missing
    return relied_on or (), blockers


def unsettled_blockers(run: Run, at: Activity | Attempt) -> list[Blocker]:
    """Return a blocker for each unsettled attempt, in any instance, that a new run here could repeat.

    Waived attempts count too: a waiver lets a token leave a stage, but never run it again.
    """
    blockers = doubts.blockers(doubts.blocking_start(run, at))
    if at.node_id in run.graph.calls:
        calls = run.calls.find("iteration_key", iteration_key_of(run, at))
        return blockers + _unreported_calls(run, calls, blockers)
    own = run.attempts.find("unsettled_key", iteration_key_of(run, at)) if run.instance.unsettled else []
    return [doubt_about(run, attempt) for attempt in own] + blockers


def lost_item(run: Run, activity: Activity) -> str | None:
    """Return a reason if the token's item has left its collection and the task requires a stage outside the
    iteration. That stage's evidence covers only the current items."""
    graph, requires = run.graph, run.node(activity).requires
    others = {
        n for n in activity.path or () for stage in requires if n not in multi_instance_around(graph, stage)
    }
    if activity.role is IN_PLACE or not others:
        return None
    return items.removed(run, copies.scopes_around(run, activity), activity.path, others)


def unset_inputs(run: Run, activity: Activity) -> list[Blocker]:
    inputs = run.node(activity).inputs
    if not inputs:
        return []
    required = {
        variable.name
        for scope in run.graph.ancestors(activity.node_id)
        for variable in (run.graph.process if scope == TOP else run.graph.nodes[scope]).variables
        if variable.required
    }
    if not required:
        return []
    taken = {name for text in expressions_in(inputs) for name in feel.parse(text).names}
    return [
        Blocker(BlockerKind.UNSET, f"the required variable {name} is still to be filled in", variable=name)
        for name in sorted(required & taken)
        if variables.read(run, activity, name)[0] is None
    ]


def completion_blockers(run: Run) -> list[Blocker]:
    blockers: list[Blocker] = []
    for stage in run.graph.process.completion:
        blockers += evidence_from(run, stage, place_of(run, run.root))[1]
    named = {blocker.cause.id for blocker in blockers if blocker.cause}
    blockers += [doubt_about(run, a) for a in run.unsettled() if not a.waived and a.id not in named]
    if run.calls.size:
        blockers += doubts.blockers([doubt for _, doubt in doubts.of_calls(run) if not doubt.waived])
        blockers += _unreported_calls(run, [call for call in run.open_calls() if not call.waived], blockers)
    return blockers


def compensation_blockers(run: Run, entry: Compensation) -> list[Blocker]:
    """A compensation waits until it is known what was done."""

    def is_part(part: Attempt | ChildCall) -> bool:
        named = entry.calls if isinstance(part, ChildCall) else (entry.attempt, *entry.attempts)
        is_inside = entry.handler and compensation_log.is_within(run, part, entry.node_id, entry)
        return bool(part.id in named or is_inside)

    blockers = [doubt_about(run, a) for a in run.unsettled() if not a.waived and is_part(a)]
    below = [doubt for call, doubt in doubts.of_calls(run) if not doubt.waived and is_part(call)]
    blockers += doubts.blockers(below)
    return blockers + _unreported_calls(
        run, [call for call in run.open_calls() if not call.waived and is_part(call)], blockers
    )


def _unreported_calls(run: Run, calls: Sequence[ChildCall], known: Sequence[Blocker]) -> list[Blocker]:
    """Return blockers for cancelled calls that have not yet reported whether their attempts are settled."""
    explained = {blocker.doubt.call for blocker in known if blocker.doubt}
    return [
        Blocker(
            BlockerKind.CALL,
            f"the called instance '{call.child_id}' has not yet settled all its attempts",
            child_id=call.child_id,
        )
        for call in calls
        if call.id not in explained and not is_awaited(run, call)
    ]


def is_awaited(run: Run, call: ChildCall) -> bool:
    caller = run.activities.get(call.activity)
    return caller is not None and caller.subject == call.id
