"""Works out what an operator may do at each stage. `resolutions` accepts exactly these offers."""

from collections.abc import Iterable
from dataclasses import dataclass

from workflow_engine.core.evidence import freshness, items, lookup, preconditions, repeats
from workflow_engine.core.evidence.freshness import Blocker, BlockerKind
from workflow_engine.core.flow import blocking, continuation
from workflow_engine.core.state import incidents
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.places import multi_instance_around, place_of, tokens_for_same_item
from workflow_engine.core.state.records import Activity, Attempt, Incident, IncidentKind, Outcome, Role, Wait
from workflow_engine.core.state.run import STEP_NAMES, Run
from workflow_engine.definition.graph import TOP
from workflow_engine.definition.model import Kind

_FROM_A_RESULT = (STEP_NAMES[continuation.conclude], "return_from_call")


@dataclass(frozen=True)
class Offer:
    name: str
    node_id: str
    attempt: int | None = None
    activity: int | None = None
    variable: str | None = None
    subject: int | None = None
    """For a verifier, the attempt that it verifies."""
    doubt: str | None = None
    """The attempt's public id, if it belongs to another instance."""


@dataclass(frozen=True)
class Position:
    """What a node has for one item: a token, its latest attempt, or both."""

    node_id: str
    token: Activity | None
    attempt: Attempt | None


def positions(run: Run, node_id: str) -> list[Position]:
    found = [
        Position(node_id, token, run.attempts.get(token.attempt))
        for token in run.activities.find("node_id", node_id)
        if token.role is not Role.UNDO
    ]
    seen = {position.attempt.id for position in found if position.attempt}
    wanted = [request.attempt for request in requests(run) if request.node_id == node_id]
    attempts = [attempt for attempt in run.unsettled() if attempt.node_id == node_id]
    attempts += [run.attempts[number] for number in wanted if number]
    if node_id in run.graph.evidence_stages:
        attempts += lookup.attempts_that_count(run, node_id, None) or ()
        container = run.graph.parent[node_id]
        for scope in run.activities.find("node_id", container) if container != TOP else ():
            if scope.role is Role.PLAIN:
                attempts += lookup.attempts_that_count(run, node_id, place_of(run, scope)) or ()
    for attempt in attempts:
        if attempt.id not in seen:
            seen.add(attempt.id)
            found.append(Position(node_id, None, attempt))
    return [*found, Position(node_id, None, None)] if None in wanted else found


def requests(run: Run) -> list[Incident]:
    """Return the incidents in which a blocked token needs evidence that no token will bring."""
    kinds = (IncidentKind.STUCK, IncidentKind.STALE)
    return [found for kind in kinds for found in run.incidents.find("kind", kind) if found.retry is None]


def position_of(run: Run, attempt: Attempt) -> Position:
    token = run.activities.get(attempt.activity)
    return Position(attempt.node_id, token if token and token.attempt == attempt.id else None, attempt)


def retryable(run: Run, token: Activity) -> list[Incident]:
    found = [incident for incident in incidents.held_by(run, token) if incident.retry]
    # Going on from a stored result starts nothing.
    starts = any(incident.retry and incident.retry[0] not in _FROM_A_RESULT for incident in found)
    return [] if starts and not token.done and preconditions.unsettled_blockers(run, token) else found


def would_repeat(run: Run, token: Activity | None) -> bool:
    """Whether the token waits for an operator to say if an effect that has happened is wanted again."""
    if token is None or token.wait is not Wait.BLOCKED:
        return False
    return bool(repeats.repeated_effects(run, token)) and not preconditions.unsettled_blockers(run, token)


def offers(run: Run, position: Position) -> list[Offer]:
    attempt, token = position.attempt, position.token
    if token and would_repeat(run, token):
        return [Offer(name, position.node_id, activity=token.id) for name in ("waive", "rerun")]
    allowed = {"settle": bool(attempt and attempt.unsettled), "waive": _may_waive(run, position)}
    if not run.instance.state.ended:
        allowed = {
            "complete": bool(token and _is_open(run, token)),
            "verify": _may_verify(run, position),
            "retry": bool(token and retryable(run, token) and not _is_verifier(run, position)),
            "rerun": _may_rerun(run, position),
            **allowed,
        }
    allowed["revoke"] = bool(attempt and is_evidence(run, attempt))
    subject = token.subject if token and _is_verifier(run, position) else attempt.subject if attempt else None
    return [
        Offer(
            name,
            position.node_id,
            attempt.id if attempt else None,
            token.id if token else None,
            None,
            subject,
        )
        for name, ok in allowed.items()
        if ok
    ]


def is_evidence(run: Run, attempt: Attempt) -> bool:
    """Whether the attempt can be revoked. Any intent counts, since revoking is how to withdraw one."""
    counts = attempt.node_id in run.graph.evidence_stages or run.intents.get(attempt.id) is not None
    return counts and freshness.invalid_reason(run, attempt) is None


def _is_open(run: Run, token: Activity) -> bool:
    receives = token.wait is Wait.EVENT and run.node(token).kind is Kind.RECEIVE_TASK
    return run.instance.state is ProcessState.RUNNING and (token.wait is Wait.PERSON or receives)


def _is_verifier(run: Run, position: Position) -> bool:
    node = run.graph.nodes.get(position.node_id)
    return bool(node and node.verifies)


def _may_verify(run: Run, position: Position) -> bool:
    attempt, token = position.attempt, position.token
    if _is_verifier(run, position):
        return bool(token and retryable(run, token))
    if token or not attempt or position.node_id not in run.graph.verifier:
        return False
    return (
        attempt.outcome in (Outcome.UNKNOWN, Outcome.SUCCEEDED)
        and lookup.latest_for_same_item(run, attempt) is attempt
        and not tokens_for_same_item(run, attempt)
        and all(retryable(run, found) for found in continuation.verifiers_of(run, attempt))
    )


def _may_rerun(run: Run, position: Position) -> bool:
    attempt = position.attempt
    if position.token or not attempt or position.node_id not in run.graph.evidence_stages:
        return False
    if items.lost_input(run, attempt) or (
        not attempt.path and multi_instance_around(run.graph, attempt.node_id)
    ):
        return False  # there is no item to run it for
    if position.node_id in run.graph.compensation_handlers:
        return False  # it runs once per completion
    is_running = attempt.outcome is Outcome.RUNNING
    if _is_verifier(run, position) or is_running or preconditions.unsettled_blockers(run, attempt):
        return False
    verifiers = continuation.verifiers_of(run, attempt)
    disputed = any(incidents.held_by(run, verifier, IncidentKind.DISCREPANCY) for verifier in verifiers)
    is_invalid = disputed or freshness.invalid_reason(run, attempt) is not None
    return is_invalid and not tokens_for_same_item(run, attempt)


def _may_waive(run: Run, position: Position) -> bool:
    attempt, token = position.attempt, position.token
    if attempt and attempt.unsettled and not attempt.waived:
        return True
    if run.instance.state.ended:
        return False
    if token is None:
        return attempt is None or _is_permanently_invalid(run, attempt)
    if token.done or token.role is Role.BODY or (attempt and attempt.waived):
        return False
    if _is_verifier(run, position):
        undecided = attempt is None or attempt.outcome is not Outcome.SUCCEEDED
        return undecided and token.wait in (Wait.INCIDENT, Wait.WORKER, Wait.RESULT, Wait.PERSON)
    return token.wait is Wait.INCIDENT and attempt is not None and attempt.outcome is Outcome.FAILED


def _is_permanently_invalid(run: Run, attempt: Attempt) -> bool:
    """Whether the attempt is no evidence, and no newer run exists or is under way to replace it."""
    blocker = freshness.invalid_reason(run, attempt) if attempt.node_id in run.graph.evidence_stages else None
    if blocker is None or blocker.kind is BlockerKind.RUNNING or tokens_for_same_item(run, attempt):
        return False
    newest = lookup.to_verify(run, attempt)
    return newest is None or newest.id == attempt.subject


def at_stage(run: Run, node_id: str) -> list[Offer]:
    """Return a stage's offers. A verifier also gets those for the attempt that it verifies."""
    found: list[Offer] = []
    for position in positions(run, node_id):
        found += offers(run, position)
        token = position.token
        if token and token.wait is Wait.INCIDENT and _is_verifier(run, position) and token.subject:
            shared = offers(run, position_of(run, run.attempts[token.subject]))
            found += [offer for offer in shared if offer.name != "revoke"]
    if (node := run.graph.nodes.get(node_id)) and node.verifies:
        found += [o for p in positions(run, node.verifies) for o in offers(run, p) if o.name == "verify"]
    return distinct(found)


def remedies(run: Run, blockers: Iterable[Blocker]) -> list[Offer]:
    """Return the offers that would remove these blockers, however far back their cause lies."""
    found: list[Offer] = []
    line: list[str] = []

    def follow(more: Iterable[Blocker]) -> None:
        for blocker in more:
            if blocker.variable:
                found.append(Offer("set_variable", "", variable=blocker.variable))
            if blocker.doubt:
                found.append(Offer("settle", blocker.stage or "", doubt=blocker.doubt.id))
            names = (blocker.stage, blocker.cause.node_id if blocker.cause else blocker.culprit)
            line.extend(name for name in dict.fromkeys(names) if name and name not in line)

    follow(blockers)
    asked = {request.attempt for request in requests(run)}
    for stage in line:
        node = run.graph.nodes[stage]
        for position in positions(run, stage):
            found += _helpful(run, position, asked)
            if position.token and position.token.wait is Wait.BLOCKED:
                follow(preconditions.check_start(run, position.token)[1])
        if node.verifies:
            follow([Blocker(BlockerKind.PENDING, "", stage=node.verifies)])
            found += [
                offer
                for position in positions(run, node.verifies)
                if position.attempt and not _is_verified(run, position.attempt)
                for offer in offers(run, position)
                if offer.name in ("verify", "rerun")
            ]
    return distinct(offer for offer in found if offer.name != "revoke")


def _helpful(run: Run, position: Position, asked: set[int | None]) -> list[Offer]:
    attempt = position.attempt
    if position.token or attempt is None or attempt.id in asked:
        return [offer for offer in offers(run, position) if offer.name != "verify" or position.token]
    blocker = freshness.invalid_reason(run, attempt)
    if blocker is None and not attempt.unsettled:
        return []
    is_stale = blocker is not None and blocker.kind is BlockerKind.STALE
    if is_stale and not attempt.unsettled and not blocking.may_have_effect(run, attempt):
        # The engine runs it again when a token needs it, so there is nothing to waive.
        return [offer for offer in offers(run, position) if offer.name == "rerun"]
    return [offer for offer in offers(run, position) if offer.name != "verify"]


def _is_verified(run: Run, attempt: Attempt) -> bool:
    verifier = run.graph.verifier[attempt.node_id].id
    return any(
        found.subject == attempt.id and (found.waived or found.outcome is Outcome.SUCCEEDED)
        for found in lookup.attempts_that_count(run, verifier, place_of(run, attempt)) or ()
    )


def distinct(found: Iterable[Offer]) -> list[Offer]:
    """Remove duplicates. An offer on a verifier replaces the same one on the attempt that it verifies."""
    listed = list(dict.fromkeys(found))
    covered = {(o.name, o.subject) for o in listed if o.activity and o.name in ("verify", "waive")}
    return [o for o in listed if o.attempt is None or (o.name, o.attempt) not in covered]
