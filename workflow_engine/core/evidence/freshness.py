"""Is an attempt current evidence, and if not, why not?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from workflow_engine.core.evidence import copies, items, numbering
from workflow_engine.core.state import variables
from workflow_engine.core.state.records import Attempt, Doubt, IntentState, Outcome
from workflow_engine.core.state.run import Run


class BlockerKind(StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    FAILED = "failed"
    UNKNOWN = "unknown"
    STALE = "stale"
    BLOCKED = "blocked"
    UNSET = "unset"
    CALL = "call"
    REPEAT = "repeat"


@dataclass(frozen=True)
class Blocker:
    """One reason to wait."""

    kind: BlockerKind
    text: str
    cause: Attempt | None = None
    """The attempt at the root of it."""
    stage: str | None = None
    """The required stage, and below its attempt; the cause may lie further back."""
    attempt: Attempt | None = None
    variable: str | None = None
    culprit: str | None = None
    """The stage at the root of it, where that has no attempt to show."""
    child_id: str | None = None
    doubt: Doubt | None = None
    """The attempt at the root of it, where that is another instance's."""
    new_items: Sequence[items.NewItem] = ()

    @property
    def is_obstacle(self) -> bool:
        """More than a matter of time."""
        return self.kind not in (BlockerKind.PENDING, BlockerKind.RUNNING)

    def sentence(self, run: Run, blocked_token: str) -> str:
        """`blocked_token` is the title of what waits."""
        awaited = f" for {run.title(self.stage)}" if self.stage else ""
        return f"{blocked_token} waits{awaited}: {self.text}"


def name(run: Run, attempt: Attempt) -> str:
    stage = run.title(attempt.node_id) + numbering.item(attempt)
    return f"attempt {numbering.ordinal(run, attempt)} of {stage}"


def doubt_about(run: Run, attempt: Attempt) -> Blocker:
    if attempt.contradicted:
        return Blocker(
            BlockerKind.STALE, f"a late report contradicts the settlement of {name(run, attempt)}", attempt
        )
    if attempt.outcome is Outcome.UNKNOWN:
        return Blocker(BlockerKind.UNKNOWN, f"the outcome of {name(run, attempt)} is unknown", attempt)
    return Blocker(BlockerKind.FAILED, f"the result of {name(run, attempt)} was not accepted", attempt)


def invalid_reason(run: Run, attempt: Attempt) -> Blocker | None:
    """Why an attempt is not current evidence."""
    return _own_invalid_reason(run, attempt) or (
        None if _has_full_waiver(attempt) else invalid_dependency(run, attempt)
    )


def outdated(run: Run, attempt: Attempt) -> Blocker | None:
    """Why what an attempt started from no longer holds, whatever its outcome."""
    return inputs_changed(run, attempt) or invalid_dependency(run, attempt)


def inputs_changed(run: Run, attempt: Attempt) -> Blocker | None:
    return _changed(attempt, variables.changed_since(run, attempt.reads), name(run, attempt))


def invalid_dependency(run: Run, attempt: Attempt) -> Blocker | None:
    for earlier in dependencies(run, attempt):
        if blocker := _own_invalid_reason(run, earlier):
            return replace(blocker, kind=BlockerKind.STALE)
    return None


def dependencies(run: Run, attempt: Attempt, *, past_waivers: bool = False) -> Iterator[Attempt]:
    """Each attempt on which this one is built, once, the nearest first."""
    seen, line = {attempt.id}, [attempt]
    for current in line:
        for number in (current.subject, *current.relied_on):
            if number and number not in seen:
                seen.add(number)
                yield (earlier := run.attempts[number])
                if past_waivers or not _has_full_waiver(earlier):
                    line.append(earlier)


def _has_full_waiver(attempt: Attempt) -> bool:
    """A waiver of doubt excuses only the outcome. Any other excuses what the attempt was built on too."""
    return attempt.waiver is not None and "reads" in attempt.waiver


def _own_invalid_reason(run: Run, attempt: Attempt) -> Blocker | None:
    if attempt.revoked is not None:
        return Blocker(BlockerKind.STALE, f"{name(run, attempt)} was revoked ({attempt.revoked})", attempt)
    if attempt.waiver:
        return _waiver_lapsed(run, attempt) if _has_full_waiver(attempt) else _stale_inputs(run, attempt)
    if attempt.unsettled:
        return doubt_about(run, attempt)
    if attempt.outcome is Outcome.RUNNING or (attempt.will_retry and not attempt.abandoned):
        return Blocker(BlockerKind.RUNNING, f"{name(run, attempt)} has no final result yet", attempt)
    if attempt.outcome is Outcome.CANCELLED:
        return Blocker(BlockerKind.PENDING, f"{name(run, attempt)} was cancelled", attempt)
    if attempt.outcome is Outcome.FAILED:
        if attempt.discrepancy and not attempt.settled_by_hand:
            return doubt_about(run, attempt)
        verb = (
            "was settled as failed"
            if attempt.settled_by_hand
            else "was refused"
            if attempt.refused
            else "failed"
        )
        return Blocker(BlockerKind.FAILED, f"{name(run, attempt)} {verb}", attempt)
    if blocker := _stale_inputs(run, attempt):
        return blocker
    # Its reason may have been waived since, but nobody will deliver it any more.
    if (intent := run.intents.get(attempt.id)) and intent.state is IntentState.SUPERSEDED:
        return invalid_dependency(run, attempt) or Blocker(
            BlockerKind.STALE, f"{name(run, attempt)} was superseded", attempt
        )
    return None


def _stale_inputs(run: Run, attempt: Attempt) -> Blocker | None:
    if why := items.lost_input(run, attempt):
        return Blocker(BlockerKind.STALE, f"{name(run, attempt)} no longer counts, as {why}", attempt)
    names = [copied for _, copied in copies.outdated(run, attempt)]
    return inputs_changed(run, attempt) or _changed(attempt, names, name(run, attempt))


def dependency_problems(run: Run, attempt: Attempt) -> dict[str, Attempt]:
    """What is known against the attempts beneath this one, variables aside."""
    found = {}
    for earlier in dependencies(run, attempt, past_waivers=True):
        if earlier.revoked is not None:
            found[f"{earlier.id} revoked"] = earlier
        if earlier.contradicted:
            found[f"{earlier.id} contradicted"] = earlier
        if earlier.outcome is Outcome.FAILED:
            found[f"{earlier.id} {'disputed' if earlier.unsettled else 'failed'}"] = earlier
    return found


def _waiver_lapsed(run: Run, attempt: Attempt) -> Blocker | None:
    """A waiver covers what was known when it was given."""
    waiver = attempt.waiver or {}
    for setback, earlier in dependency_problems(run, attempt).items():
        if (
            setback not in waiver["despite"]
            and not earlier.waiver
            and (blocker := _own_invalid_reason(run, earlier))
        ):
            return replace(blocker, kind=BlockerKind.STALE)
    changed = variables.changed_since(run, waiver["reads"])
    return _changed(attempt, changed, f"the waiver of {run.title(attempt.node_id)}")


def _changed(attempt: Attempt, names: list[str], since: str) -> Blocker | None:
    return (
        Blocker(BlockerKind.STALE, f"{' and '.join(names)} changed after {since}", attempt) if names else None
    )
