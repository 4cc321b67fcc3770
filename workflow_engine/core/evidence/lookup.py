"""Finds the attempts that count as a required stage's evidence, and what is wrong with them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from workflow_engine.core.evidence import freshness, items
from workflow_engine.core.evidence.freshness import Blocker, BlockerKind
from workflow_engine.core.state.places import (
    Place,
    body_key,
    completed_body_key,
    iteration_key,
    iteration_key_of,
    multi_instance_around,
    nearest_live_scope,
    place_of,
)
from workflow_engine.core.state.records import ROOT, Attempt, Wait
from workflow_engine.core.state.run import Run
from workflow_engine.definition.graph import TOP


def evidence_from(run: Run, stage: str, place: Place | None) -> tuple[list[Attempt], list[Blocker]]:
    """Return a stage's evidence as seen from `place`, and its blockers. Without a place, all items count."""
    attempts, blockers = _attempts_and_blockers(run, stage, place)
    if all(blocker.kind is BlockerKind.STALE for blocker in blockers):
        return attempts, blockers
    obstacles, unproven = _upstream_blockers(run, stage, place)
    own = [blocker for blocker in blockers if blocker.is_obstacle]
    if not obstacles and not own:
        obstacles = [found for earlier in reversed(unproven) for found in _token_blockers(run, earlier)][:1]
    upstream = [replace(blocker, stage=stage, attempt=None) for blocker in obstacles]
    return attempts, upstream + own or blockers


def _attempts_and_blockers(run: Run, stage: str, place: Place | None) -> tuple[list[Attempt], list[Blocker]]:
    attempts = attempts_that_count(run, stage, place)
    if attempts is None:
        return [], [Blocker(BlockerKind.PENDING, "it has not run", stage=stage)]
    blockers = []
    if place and (repeated := _repeated_outside(run, stage, place)):
        blockers = _new_items(run, stage, place, repeated, attempts)
        attempts = _still_wanted(run, attempts, repeated)
    reasons = ((attempt, invalid_reason_of_latest(run, attempt, place)) for attempt in attempts)
    invalid = [replace(reason, stage=stage, attempt=attempt) for attempt, reason in reasons if reason]
    return attempts, invalid + blockers


def _still_wanted(run: Run, attempts: list[Attempt], repeated: Sequence[str]) -> list[Attempt]:
    """An item that has left its collection needs no evidence, unless its attempt is unsettled."""
    return [
        attempt
        for attempt in attempts
        if attempt.unsettled or not items.removed(run, attempt.copies, attempt.path, repeated)
    ]


def _new_items(
    run: Run, stage: str, place: Place, repeated: Sequence[str], attempts: list[Attempt]
) -> list[Blocker]:
    blockers = []
    for node_id in repeated:
        if attempts:
            found = items.added(run, node_id, attempts)
        else:
            scopes = next(iter(_completed_body(run, stage, place)[2:]), None)
            found = items.added_to_none(run, node_id, scopes)
        if found:
            what = "an item" if len(found) == 1 else f"{len(found):,} items"
            text = f"the items of {run.title(node_id)} have changed, and it has not run for {what}"
            if found[0].key == items.UNREADABLE:
                text = f"the items of {run.title(node_id)} have changed, and can no longer be evaluated"
            blockers.append(Blocker(BlockerKind.STALE, text, stage=stage, new_items=found))
    return blockers


def invalid_reason_of_latest(run: Run, attempt: Attempt, place: Place | None = None) -> Blocker | None:
    """Like `freshness.invalid_reason`, but a verification also fails if its stage has a newer attempt."""
    newest = to_verify(run, attempt, place)
    if newest and newest.id != attempt.subject and not attempt.unsettled:
        return Blocker(BlockerKind.STALE, f"{freshness.name(run, newest)} has not been verified", newest)
    return freshness.invalid_reason(run, attempt)


def to_verify(run: Run, verification: Attempt, place: Place | None = None) -> Attempt | None:
    """Return the latest attempt of the stage that `verification` verifies."""
    node = run.graph.nodes.get(verification.node_id)
    if node is None or not node.verifies:
        return None
    scopes = (place or _around(run, verification)).scopes
    return _latest(run, node.verifies, Place(scopes, verification.path or {}))


def latest_for_same_item(run: Run, attempt: Attempt) -> Attempt:
    """Return the stage's latest attempt for the same item, within the nearest scope that is still live."""
    if attempt.node_id not in run.graph.evidence_stages:
        return attempt
    return _latest(run, attempt.node_id, _around(run, attempt)) or attempt


def _around(run: Run, attempt: Attempt) -> Place:
    ended = run.instance.state.ended
    scopes = {TOP: ROOT} if ended else place_of(run, nearest_live_scope(run, attempt)).scopes
    return Place(scopes, attempt.path or {})


def _shared_scope(run: Run, stage: str, place: Place) -> str:
    return next(scope for scope in run.graph.ancestors(stage) if scope in place.scopes)


def _latest(run: Run, stage: str, place: Place) -> Attempt | None:
    key = iteration_key(run.graph, stage, place.path)
    latest = run.latest.get(key)
    if latest is None:
        return None
    shared = _shared_scope(run, stage, place)
    attempt = run.attempts[latest.attempt]
    if (attempt.scopes or {}).get(shared) == place.scopes[shared]:
        return attempt
    # The subprocess has run more than once, perhaps at the same time.
    for attempt in reversed(run.attempts.find("node_id", stage)):
        if (attempt.scopes or {}).get(shared) == place.scopes[shared] and iteration_key_of(
            run, attempt
        ) == key:
            return attempt
    return None


def attempts_that_count(run: Run, stage: str, place: Place | None) -> list[Attempt] | None:
    """Return the stage's latest attempt for each item, or None if it has not run there for every item."""
    if place is None:
        every = [run.attempts[latest.attempt] for latest in run.latest.find("node_id", stage)]
        return _still_wanted(run, every, multi_instance_around(run.graph, stage)) or every or None
    # For a multi-instance stage, this key holds a waiver of the stage as a whole.
    whole = _latest(run, stage, place)
    unshared = _repeated_outside(run, stage, place)
    if not unshared:
        return [whole] if whole else None
    shared = _shared_scope(run, stage, place)
    body, owed, *_ = _completed_body(run, stage, place)
    by_item: dict[str, Attempt] = {}
    for attempt in run.attempts.find("node_id", stage) if body else ():
        scopes, item = attempt.scopes or {}, iteration_key_of(run, attempt)
        # The round decides which items count. A newer attempt for one of them may come from another token.
        in_round = scopes.get(body_key(unshared[0])) == body
        if scopes.get(shared) == place.scopes[shared] and (in_round or item in by_item):
            by_item[item] = attempt
    if whole and all(attempt.id < whole.id for attempt in by_item.values()):
        return [whole]
    attempts = [attempt for attempt in by_item.values() if attempt.unsettled or not attempt.abandoned]
    keys = {(attempt.path or {})[unshared[0]] for attempt in attempts}
    return attempts if len(keys) >= owed else None


def _repeated_outside(run: Run, stage: str, place: Place) -> list[str]:
    """Return the multi-instance activities that repeat the stage, but do not contain the place."""
    return [name for name in multi_instance_around(run.graph, stage) if name not in place.path]


def _completed_body(run: Run, stage: str, place: Place) -> Sequence[Any]:
    key = iteration_key(run.graph, _repeated_outside(run, stage, place)[0], place.path)
    rounds = run.instance.completed_bodies
    shared = place.scopes[_shared_scope(run, stage, place)]
    return rounds.get(completed_body_key(key, shared)) or rounds.get(key) or (None, 1)


def _upstream_blockers(run: Run, stage: str, place: Place | None) -> tuple[list[Blocker], list[str]]:
    """Return the obstacles among all that a stage requires, and those stages that have no evidence."""
    seen, unproven = {stage}, [stage]
    obstacles: list[Blocker] = []
    for current in unproven:
        node = run.graph.nodes[current]
        for earlier in filter(None, (node.verifies, *node.requires)):
            if earlier not in seen:
                seen.add(earlier)
                blockers = _attempts_and_blockers(run, earlier, place)[1]
                obstacles += [blocker for blocker in blockers if blocker.is_obstacle]
                if any(blocker.kind is not BlockerKind.STALE for blocker in blockers):
                    unproven.append(earlier)
    return obstacles, unproven


def _token_blockers(run: Run, stage: str) -> Iterator[Blocker]:
    """Yield a blocker for each token at the stage that is blocked or has an incident."""
    for token in run.activities.find("node_id", stage) if stage in run.instance.tokens else ():
        if token.wait is Wait.BLOCKED:
            yield Blocker(BlockerKind.BLOCKED, f"{run.title(stage)} is blocked", culprit=stage)
        elif token.wait is Wait.INCIDENT:
            yield Blocker(BlockerKind.FAILED, f"{run.title(stage)} has an incident", culprit=stage)
