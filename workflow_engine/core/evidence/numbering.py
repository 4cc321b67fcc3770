"""Numbers attempts for people: within their stage, and for each item separately."""

from collections import Counter

from workflow_engine.core.state.places import iteration_key_of
from workflow_engine.core.state.records import ITERATION, Activity, Attempt
from workflow_engine.core.state.run import Run


def assign(run: Run, activity: Activity | None, attempt: Attempt) -> None:
    """Numbers an attempt that is about to start."""
    instance, node_id = run.instance, attempt.node_id
    counts = instance.attempt_counts
    if not counts and instance.last_attempt:  # it is of format 1, or has been migrated
        counts = Counter(earlier.node_id for earlier in run.attempts.all())
    instance.attempt_counts = {**counts, node_id: counts.get(node_id, 0) + 1}
    if not attempt.path:
        attempt.ordinal = instance.attempt_counts[node_id]
        return
    # A count for each item would make the instance's row as large as the collection.
    previous = _previous_for_item(run, activity, attempt)
    attempt.ordinal = 1 + (ordinal(run, previous) if previous else activity.attempts if activity else 0)
    if activity:
        activity.attempts = attempt.ordinal
    attempt.positions = [
        token.index + 1
        for token in reversed(run.lineage(activity))
        if token.role is ITERATION and token.node_id in attempt.path
    ]
    if not attempt.positions and (beside := previous or run.attempts.get(attempt.subject)):
        attempt.positions = beside.positions  # a run in place stands outside its iteration


def _previous_for_item(run: Run, activity: Activity | None, attempt: Attempt) -> Attempt | None:
    if attempt.node_id in run.graph.evidence_stages and (
        latest := run.latest.get(iteration_key_of(run, attempt))
    ):
        return run.attempts.get(latest.attempt)
    own = run.attempts.get(activity.attempt) if activity else None
    return own if own and own.node_id == attempt.node_id else None


def ordinal(run: Run, attempt: Attempt) -> int:
    """Return the attempt's number within its stage. For an attempt of format 1 it has to be counted."""
    return attempt.ordinal or sum(
        other.id <= attempt.id and other.path == attempt.path
        for other in run.attempts.find("node_id", attempt.node_id)
    )


def item(attempt: Attempt) -> str:
    """Return the suffix for a stage's title, such as ` (item 3)`, or an empty string."""
    return f" (item {'.'.join(map(str, attempt.positions))})" if attempt.positions else ""


def label(run: Run, attempt: Attempt) -> str:
    """Return a name without the stage, such as `attempt 2 (item 3)`."""
    return f"attempt {ordinal(run, attempt)}{item(attempt)}"
