"""What must hold before a stage starts, and before an instance completes."""

from collections.abc import Sequence

from workflow_engine import feel
from workflow_engine.core import variables
from workflow_engine.core.evidence.currency import Gap, Lack, doubt_about
from workflow_engine.core.evidence.lookup import evidence_from
from workflow_engine.core.places import lane_of, place_of
from workflow_engine.core.records import Activity, Attempt
from workflow_engine.core.run import Run
from workflow_engine.definition.graph import TOP
from workflow_engine.definition.templates import expressions_in


def admit(run: Run, activity: Activity) -> tuple[Sequence[int], list[Gap]]:
    """The attempts on whose evidence the stage may start, or the reasons why it may not."""
    node = run.node(activity)
    if not (run.instance.unsettled or node.inputs or node.requires):
        return (), []
    gaps = [doubt_about(run, attempt) for attempt in in_doubt(run, activity)] + unset_inputs(run, activity)
    relied: list[int] = []
    for stage in node.requires:
        if stage != node.verifies:  # a verifier may always investigate
            attempts, missing = evidence_from(run, stage, place_of(run, activity))
            relied += [attempt.id for attempt in attempts]
            gaps += missing
    return relied or (), gaps


def in_doubt(run: Run, at: Activity | Attempt) -> list[Attempt]:
    """Attempts that bar this lane. A waiver lets work go on past a stage, never through it again."""
    return run.attempts.find("bars", lane_of(run, at)) if run.instance.unsettled else []


def unset_inputs(run: Run, activity: Activity) -> list[Gap]:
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
        Gap(Lack.UNSET, f"the required variable {name} is still to be filled in", variable=name)
        for name in sorted(required & taken)
        if variables.read(run, activity, name)[0] is None
    ]


def completion_gaps(run: Run) -> list[Gap]:
    gaps = [
        gap
        for stage in run.graph.process.completion
        for gap in evidence_from(run, stage, place_of(run, run.root))[1]
    ]
    named = {gap.cause.id for gap in gaps if gap.cause}
    return gaps + [doubt_about(run, a) for a in run.unsettled() if not a.waived and a.id not in named]


def open_calls(run: Run, lane: str | None = None) -> list[Gap]:
    """Earlier called instances that have not yet said that nothing in them is in doubt."""
    calls = [c for c in run.calls.all() if not c.excused] if lane is None else run.calls.find("lane", lane)
    return [
        Gap(
            Lack.CALL,
            f"the called instance '{call.child_id}' has not yet settled all its attempts",
            child_id=call.child_id,
        )
        for call in calls
        if (caller := run.activities.get(call.activity)) is None or caller.subject != call.id
    ]
