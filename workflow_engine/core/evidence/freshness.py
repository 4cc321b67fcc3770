"""Decides whether an attempt is current evidence, and says why if it is not."""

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
    """One reason why a token must wait."""

    kind: BlockerKind
    text: str
    cause: Attempt | None = None
    """The attempt that is the root cause."""
    stage: str | None = None
    """The required stage. `attempt` is that stage's attempt; the root cause may lie further back."""
    attempt: Attempt | None = None
    variable: str | None = None
    culprit: str | None = None
    """The stage that is the root cause, if it has no attempt."""
    child_id: str | None = None
    doubt: Doubt | None = None
    """The root cause, if it is an attempt of another instance."""
    new_items: Sequence[items.NewItem] = ()

    @property
    def is_obstacle(self) -> bool:
        """Whether waiting alone will not remove it."""
        return self.kind not in (BlockerKind.PENDING, BlockerKind.RUNNING)

    def sentence(self, run: Run, blocked_token: str) -> str:
        """Describe it. `blocked_token` is the title of the node that waits."""
        awaited = f" for {run.title(self.stage)}" if self.stage else ""
        return f"{blocked_token} waits{awaited}: {self.text}"


def name(run: Run, attempt: Attempt) -> str:
    stage = run.title(attempt.node_id) + numbering.item(attempt)
    return f"attempt {numbering.ordinal(run, attempt)} of {stage}"


def doubt_about(run: Run, attempt: Attempt) -> Blocker:
    if attempt.contradicted:
        text = f"a late report contradicts the settlement of {name(run, attempt)}"
        return Blocker(BlockerKind.STALE, text, attempt)
    if attempt.outcome is Outcome.UNKNOWN:
        return Blocker(BlockerKind.UNKNOWN, f"the outcome of {name(run, attempt)} is unknown", attempt)
    return Blocker(BlockerKind.FAILED, f"the result of {name(run, attempt)} was not accepted", attempt)


def invalid_reason(run: Run, attempt: Attempt) -> Blocker | None:
    """Return why an attempt is not current evidence, or None if it is."""
    own = _own_invalid_reason(run, attempt)
    return own if own or _has_full_waiver(attempt) else invalid_dependency(run, attempt)


def outdated(run: Run, attempt: Attempt) -> Blocker | None:
    """Return why the inputs or the evidence that an attempt started from no longer hold."""
    return inputs_changed(run, attempt) or invalid_dependency(run, attempt)


def inputs_changed(run: Run, attempt: Attempt) -> Blocker | None:
    return _changed(attempt, variables.changed_since(run, attempt.reads), name(run, attempt))


def invalid_dependency(run: Run, attempt: Attempt) -> Blocker | None:
    for earlier in dependencies(run, attempt):
        if blocker := _own_invalid_reason(run, earlier):
            return replace(blocker, kind=BlockerKind.STALE)
    return None


def dependencies(run: Run, attempt: Attempt, *, past_waivers: bool = False) -> Iterator[Attempt]:
    """Yield each attempt that this one relied on or verified, directly or not, the nearest first."""
    seen, line = {attempt.id}, [attempt]
    for current in line:
        for number in (current.subject, *current.relied_on):
            if number and number not in seen:
                seen.add(number)
                yield (earlier := run.attempts[number])
                if past_waivers or not _has_full_waiver(earlier):
                    line.append(earlier)


def _has_full_waiver(attempt: Attempt) -> bool:
    """A full waiver also covers the attempt's dependencies. The other kind covers only its outcome."""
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
        verb = "was refused" if attempt.refused else "failed"
        verb = "was settled as failed" if attempt.settled_by_hand else verb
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
    """Return the revoked, contradicted and failed attempts among this one's dependencies."""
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
    """A waiver covers only what was known when it was given, so any later problem ends it."""
    waiver = attempt.waiver or {}
    for problem, earlier in dependency_problems(run, attempt).items():
        is_covered = problem in waiver["despite"] or earlier.waiver
        if not is_covered and (blocker := _own_invalid_reason(run, earlier)):
            return replace(blocker, kind=BlockerKind.STALE)
    changed = variables.changed_since(run, waiver["reads"])
    return _changed(attempt, changed, f"the waiver of {run.title(attempt.node_id)}")


def _changed(attempt: Attempt, names: list[str], since: str) -> Blocker | None:
    text = f"{' and '.join(names)} changed after {since}"
    return Blocker(BlockerKind.STALE, text, attempt) if names else None
