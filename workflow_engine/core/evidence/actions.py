"""What an operator may do next. The same answers guard the operations and fill the buttons."""

from collections.abc import Iterable
from dataclasses import dataclass

from workflow_engine.core import incidents
from workflow_engine.core.evidence import currency, gate, sequel
from workflow_engine.core.evidence.currency import Gap, Lack
from workflow_engine.core.places import tokens_in_lane
from workflow_engine.core.records import Activity, Attempt, Incident, IncidentKind, Outcome, Role, Wait
from workflow_engine.core.run import Run


@dataclass(frozen=True)
class Offer:
    name: str
    node_id: str
    attempt: int | None = None
    activity: int | None = None
    variable: str | None = None


@dataclass(frozen=True)
class Position:
    """Where one lane of a node stands: its token, its latest attempt, or both."""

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
    doubtful = [attempt for attempt in run.unsettled() if attempt.node_id == node_id]
    for attempt in (*doubtful, *(currency.attempts_that_count(run, node_id, None) or ())):
        if attempt.id not in seen:
            seen.add(attempt.id)
            found.append(Position(node_id, None, attempt))
    if any(wanted.node_id == node_id and not wanted.attempt for wanted in _requests(run)):
        found.append(Position(node_id, None, None))
    return found


def _requests(run: Run) -> list[Incident]:
    """Incidents in which a blocked token asks for evidence that nothing will bring."""
    return [incident for incident in run.incidents.find("kind", IncidentKind.STUCK) if incident.retry is None]


def position_of(run: Run, attempt: Attempt) -> Position:
    token = run.activities.get(attempt.activity)
    return Position(attempt.node_id, token if token and token.attempt == attempt.id else None, attempt)


def retryable(run: Run, token: Activity) -> list[Incident]:
    if not token.done and gate.in_doubt(run, token):
        return []
    return [incident for incident in incidents.held_by(run, token) if incident.retry]


def offers(run: Run, position: Position) -> list[Offer]:
    attempt, token = position.attempt, position.token
    allowed = {"settle": bool(attempt and attempt.unsettled), "waive": _may_waive(run, position)}
    if not run.instance.state.ended:
        allowed = {
            "complete": bool(token and token.wait is Wait.PERSON),
            "verify": _may_verify(run, position),
            "retry": bool(token and retryable(run, token) and not _is_verifier(run, position)),
            "rerun": _may_rerun(run, position),
            **allowed,
        }
    allowed["revoke"] = bool(
        attempt and position.node_id in run.graph.evidence_stages and currency.flaw(run, attempt) is None
    )
    return [
        Offer(name, position.node_id, attempt.id if attempt else None, token.id if token else None)
        for name, ok in allowed.items()
        if ok
    ]


def _is_verifier(run: Run, position: Position) -> bool:
    return bool(position.node_id and run.graph.nodes[position.node_id].verifies)


def _may_verify(run: Run, position: Position) -> bool:
    attempt, token = position.attempt, position.token
    if _is_verifier(run, position):
        return bool(token and retryable(run, token))
    if token or not attempt or position.node_id not in run.graph.verifier:
        return False
    if attempt.outcome not in (Outcome.UNKNOWN, Outcome.SUCCEEDED):
        return False
    is_latest = currency.latest_beside(run, attempt) is attempt
    busy = tokens_in_lane(run, attempt.node_id, attempt.path)
    return (
        is_latest and not busy and all(retryable(run, found) for found in sequel.verifiers_of(run, attempt))
    )


def _may_rerun(run: Run, position: Position) -> bool:
    attempt = position.attempt
    if position.token or not attempt or attempt.subject or position.node_id not in run.graph.evidence_stages:
        return False
    if attempt.outcome is Outcome.RUNNING or gate.in_doubt(run, attempt):
        return False
    if tokens_in_lane(run, attempt.node_id, attempt.path):
        return False
    disputed = any(
        incidents.held_by(run, verifier, IncidentKind.DISCREPANCY)
        for verifier in sequel.verifiers_of(run, attempt)
    )
    return disputed or currency.flaw(run, attempt) is not None


def _may_waive(run: Run, position: Position) -> bool:
    attempt, token = position.attempt, position.token
    if attempt and attempt.unsettled and not attempt.waived:
        return True
    if run.instance.state.ended:
        return False
    if token is None:
        if attempt is None:
            return True
        gap = currency.flaw(run, attempt)
        return gap is not None and gap.lack is not Lack.RUNNING and not _is_superseded(run, attempt)
    if token.done or (attempt and attempt.waived):
        return False
    if _is_verifier(run, position):
        return token.wait in (Wait.INCIDENT, Wait.WORKER, Wait.RESULT, Wait.PERSON)
    return token.wait is Wait.INCIDENT and attempt is not None and attempt.outcome is Outcome.FAILED


def _is_superseded(run: Run, attempt: Attempt) -> bool:
    """A newer run is there or under way, so waiving this one would change nothing."""
    subject = run.attempts.get(attempt.subject)
    moved_on = subject is not None and currency.latest_beside(run, subject) is not subject
    return moved_on or bool(tokens_in_lane(run, attempt.node_id, attempt.path))


def around(run: Run, position: Position) -> list[Offer]:
    """A position's own offers and, for a verifier in trouble, those on the attempt it verifies."""
    found = offers(run, position)
    token = position.token
    if token and token.wait is Wait.INCIDENT and _is_verifier(run, position) and token.subject:
        found += offers(run, position_of(run, run.attempts[token.subject]))
    return distinct(offer for offer in found if offer.name != "revoke" or offer.node_id == position.node_id)


def to_close(run: Run, gaps: Iterable[Gap]) -> list[Offer]:
    """What would help something that is blocked."""
    found: list[Offer] = []
    for gap in gaps:
        if gap.variable:
            found.append(Offer("set_variable", "", variable=gap.variable))
        if gap.cause:
            found += around(run, position_of(run, gap.cause))
        # Between the required stage and the cause there may be one that waits for a decision.
        stale = [run.attempts[i.attempt] for i in run.incidents.find("kind", IncidentKind.STALE)]
        found += [
            o for attempt in stale if gap.lack is Lack.STALE for o in offers(run, position_of(run, attempt))
        ]
        if gap.stage:
            found += [offer for position in positions(run, gap.stage) for offer in around(run, position)]
    return distinct(offer for offer in found if offer.name != "revoke")


def distinct(found: Iterable[Offer]) -> list[Offer]:
    """Verifying is one action, whether it is asked of the verifier or of the stage."""
    unique: dict[tuple[object, ...], Offer] = {}
    listed = list(found)
    by_verifier = any(offer.name == "verify" and offer.activity for offer in listed)
    for offer in listed:
        if not (by_verifier and offer.name == "verify" and not offer.activity):
            unique.setdefault(
                (offer.name, offer.node_id, offer.attempt, offer.activity, offer.variable), offer
            )
    return list(unique.values())
