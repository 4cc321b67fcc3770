"""Is there current evidence from a stage, and if not, why not?"""

from dataclasses import dataclass, replace
from enum import StrEnum

from workflow_engine.core import variables
from workflow_engine.core.places import Place, body_key, lane, lane_of, multi_instance_around
from workflow_engine.core.records import Attempt, Outcome, Wait
from workflow_engine.core.run import Run


class Lack(StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    FAILED = "failed"
    UNKNOWN = "unknown"
    STALE = "stale"
    BLOCKED = "blocked"
    UNSET = "unset"
    CALL = "call"


@dataclass(frozen=True)
class Gap:
    """One reason to wait."""

    lack: Lack
    text: str
    cause: Attempt | None = None
    """The attempt at the root of it."""
    stage: str | None = None
    """The required stage, and below its attempt; the cause may lie further back."""
    attempt: Attempt | None = None
    variable: str | None = None

    @property
    def is_obstacle(self) -> bool:
        """More than a matter of time."""
        return self.lack not in (Lack.PENDING, Lack.RUNNING)

    def sentence(self, run: Run, seeker: str) -> str:
        awaited = f" for {run.title(self.stage)}" if self.stage else ""
        return f"{run.title(seeker)} waits{awaited}: {self.text}"


def name(run: Run, attempt: Attempt) -> str:
    return f"attempt {attempt.id} of {run.title(attempt.node_id)}"


def doubt_about(run: Run, attempt: Attempt) -> Gap:
    if attempt.contradicted:
        return Gap(Lack.STALE, f"a late report contradicts the settlement of {name(run, attempt)}", attempt)
    if attempt.outcome is Outcome.UNKNOWN:
        return Gap(Lack.UNKNOWN, f"the outcome of {name(run, attempt)} is unknown", attempt)
    return Gap(Lack.FAILED, f"the result of {name(run, attempt)} was not accepted", attempt)


def latest_beside(run: Run, attempt: Attempt) -> Attempt:
    """The latest attempt in the same lane."""
    latest = run.latest.get(lane_of(run, attempt))
    return run.attempts[latest.attempt] if latest else attempt


def flaw(run: Run, attempt: Attempt) -> Gap | None:
    """Why an attempt is not current evidence."""
    if attempt.revoked is not None:
        return Gap(Lack.STALE, f"{name(run, attempt)} was revoked ({attempt.revoked})", attempt)
    subject = run.attempts.get(attempt.subject)
    if subject and (newer := latest_beside(run, subject)) is not subject:
        return Gap(Lack.STALE, f"{name(run, newer)} has not been verified", attempt)
    if attempt.waiver:
        return _changed(run, attempt, variables.changed_since(run, attempt.waiver["reads"]))
    if attempt.unsettled or (attempt.discrepancy and attempt.outcome is Outcome.FAILED):
        return doubt_about(run, attempt)
    if attempt.outcome is Outcome.RUNNING or (attempt.again and not attempt.abandoned):
        return Gap(Lack.RUNNING, f"{name(run, attempt)} has no final result yet", attempt)
    if attempt.outcome is Outcome.CANCELLED:
        return Gap(Lack.PENDING, f"{name(run, attempt)} was cancelled", attempt)
    if attempt.outcome is Outcome.FAILED:
        return Gap(Lack.FAILED, f"{name(run, attempt)} failed", attempt)
    return outdated(run, attempt)


def outdated(run: Run, attempt: Attempt) -> Gap | None:
    """Why what an attempt started from no longer holds, whatever its outcome."""
    return inputs_changed(run, attempt) or undermined(run, attempt)


def inputs_changed(run: Run, attempt: Attempt) -> Gap | None:
    return _changed(run, attempt, variables.changed_since(run, attempt.reads))


def undermined(run: Run, attempt: Attempt) -> Gap | None:
    for earlier in basis(run, attempt):
        if gap := flaw(run, earlier):
            return replace(gap, lack=Lack.STALE)
    return None


def basis(run: Run, attempt: Attempt) -> list[Attempt]:
    return [run.attempts[number] for number in (*attempt.relied, attempt.subject) if number]


def _changed(run: Run, attempt: Attempt, names: list[str]) -> Gap | None:
    return (
        Gap(Lack.STALE, f"{', '.join(names)} changed after {name(run, attempt)}", attempt) if names else None
    )


def evidence_from(run: Run, stage: str, place: Place | None) -> tuple[list[Attempt], list[Gap]]:
    """The attempts that count for someone at `place`, and what is wrong with them.

    Without a place, as for a stage that no token has reached, every lane counts.
    """
    attempts = attempts_that_count(run, stage, place)
    gaps = [
        replace(gap, stage=stage, attempt=attempt)
        for attempt in attempts or ()
        if (gap := flaw(run, attempt)) is not None
    ]
    if attempts is None:
        gaps = [Gap(Lack.PENDING, "it has not run", stage=stage)]
    if any(gap.lack is not Lack.STALE for gap in gaps):
        obstacles = [gap for gap in gaps if gap.is_obstacle]
        gaps = [*obstacles, *_obstacles_before(run, stage, place, bool(obstacles))] or gaps
    return attempts or [], gaps


def attempts_that_count(run: Run, stage: str, place: Place | None) -> list[Attempt] | None:
    """None when the stage has not run there, or not for every item."""
    if place is None:
        return [run.attempts[latest.attempt] for latest in run.latest.find("node_id", stage)] or None
    shared = next(scope for scope in run.graph.ancestors(stage) if scope in place.scopes)
    unshared = [name for name in multi_instance_around(run.graph, stage) if name not in place.path]
    # For a multi-instance stage, this lane holds a waiver of the stage as a whole.
    if latest := run.latest.get(lane(run.graph, stage, place.path)):
        attempt = run.attempts[latest.attempt]
        if (attempt.scopes or {}).get(shared) == place.scopes[shared]:
            return [attempt]
    if not unshared or not (finished := run.instance.rounds.get(lane(run.graph, unshared[0], place.path))):
        return None
    body, completed = finished
    attempts = [
        attempt
        for attempt in attempts_that_count(run, stage, None) or ()
        if (attempt.scopes or {}).get(body_key(unshared[0])) == body
        and (attempt.scopes or {}).get(shared) == place.scopes[shared]
        and (attempt.unsettled or not attempt.abandoned)
    ]
    items = {(attempt.path or {})[unshared[0]] for attempt in attempts}
    return attempts if len(items) >= completed else None


def _obstacles_before(run: Run, stage: str, place: Place | None, explained: bool) -> list[Gap]:
    """Why a stage that has no evidence yet will not simply get it."""
    node = run.graph.nodes[stage]
    for earlier in filter(None, (node.verifies, *node.requires)):
        if found := [gap for gap in evidence_from(run, earlier, place)[1] if gap.is_obstacle]:
            return [replace(gap, stage=stage, attempt=None) for gap in found]
    if explained or stage not in run.instance.tokens:
        return []
    for token in run.activities.find("node_id", stage):
        if token.wait is Wait.BLOCKED:
            return [Gap(Lack.BLOCKED, token.reasons[0], stage=stage)]
        if token.wait is Wait.INCIDENT:
            return [Gap(Lack.FAILED, "it has an incident", run.attempts.get(token.attempt), stage)]
    return []
